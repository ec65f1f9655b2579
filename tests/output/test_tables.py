import csv
import errno
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fofgraph.base.text import spreadsheet_safe
from fofgraph.errors import OutputError
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.ranking import Ranked
from fofgraph.output import tables
from fofgraph.output.tables import suggestion_frames, write_frames, write_lists

IDS = pl.Series(["7", "007", "NA", 'q"', "Zoë"])
MUTUALS = np.array([3, 1, 2], np.int32)
BLOCK = Ranked(1, np.array([0, 2, 2, 3]), np.array([4, 0, 2], np.int32), MUTUALS / 2, MUTUALS)
NOTHING = Ranked(4, np.array([0, 0]), MUTUALS[:0], np.empty(0), MUTUALS[:0])
GRAPH = Graph.of(Ids.as_given(IDS), {}, {})


def frame_of(block):
    return next(suggestion_frames(GRAPH, [block]))


FRAME = frame_of(BLOCK)

READERS = {
    "csv": lambda data: pl.read_csv(data, schema=FRAME.schema).to_dicts(),
    "json": json.loads,
    "jsonl": lambda data: [json.loads(line) for line in data.splitlines()],
    "parquet": lambda data: pl.read_parquet(data).to_dicts(),
}


def written(frames, format):
    """Through a pipe, which cannot seek."""
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as reader, ThreadPoolExecutor() as pool:
        data = pool.submit(reader.read)
        with os.fdopen(write_end, "wb") as writer:
            write_frames(frames, writer, format)
        return data.result()


def write_sample(file, format):
    if format == "lists":
        write_lists(IDS, [BLOCK], file)
    else:
        write_frames([FRAME], file, format)


def test_rows_have_ids_and_ranks_from_one():
    assert FRAME.columns == ["user", "rank", "candidate", "score", "mutuals"]
    assert FRAME.rows() == [("007", 1, "Zoë", 1.5, 3), ("007", 2, "7", 0.5, 1), ('q"', 1, "NA", 1.0, 2)]
    filled = frame_of(replace(BLOCK, filled=np.array([False, True, False])))
    assert filled["filled"].to_list() == [False, True, False]


@pytest.mark.parametrize("format", READERS)
@pytest.mark.parametrize("blocks", [[NOTHING], [BLOCK], [NOTHING, BLOCK, NOTHING, BLOCK, NOTHING]])
def test_frames_make_one_table(format, blocks):
    frames = [frame_of(block) for block in blocks]
    assert READERS[format](written(frames, format)) == pl.concat(frames).to_dicts()


def test_small_frames_share_a_row_group(monkeypatch):
    monkeypatch.setattr(tables, "ROW_GROUP", 10)
    metadata = pq.read_metadata(io.BytesIO(written([FRAME] * 9, "parquet")))
    assert [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)] == [12, 12, 3]


@given(st.lists(st.text("=+-@'\t\r\n.,\"a1é²\u0301", min_size=1, max_size=4), min_size=1))
@example(["=1+1", "@ana", "-1", "+1.5", "'=x", "@SUM(A1)", "@²", "@e\u0301", "@a\n"])
def test_csv_guards_every_text_column_as_the_rule_does(cells):
    frame = pl.DataFrame({"a": cells, "n": -1, "b": [None, *cells[1:]]}, schema_overrides={"b": pl.String})
    rows = list(csv.reader(io.StringIO(written([frame], "csv").decode(), newline="")))
    safe = list(map(spreadsheet_safe, cells))
    assert rows[1:] == [[a, "-1", b] for a, b in zip(safe, ["", *safe[1:]], strict=True)]


def test_lists_have_a_line_for_every_user():
    file = io.BytesIO()
    write_lists(IDS, [BLOCK, NOTHING], file)
    assert file.getvalue().decode() == '007\tZoë,7\nNA\t\nq"\tNA\nZoë\t\n'


@pytest.mark.parametrize("awkward", ["a,b", "a\tb", "a\nb", "a\rb", "a\u2028b"])
def test_lists_refuse_an_ambiguous_id_before_writing(awkward):
    file = io.BytesIO()
    with pytest.raises(OutputError, match="use csv"):
        write_lists(pl.Series([*IDS, awkward]), [BLOCK], file)
    assert file.getvalue() == b""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", [*READERS, "lists"])
def test_a_closed_pipe_is_a_broken_pipe_error(format):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with os.fdopen(write_end, "wb", buffering=0) as pipe, pytest.raises(BrokenPipeError):
        write_sample(pipe, format)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", [*READERS, "lists"])
def test_a_disk_that_fills_is_an_os_error(format):
    class SmallDisk(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > 10:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    with pytest.raises(OSError, match="No space left") as raised:
        write_sample(SmallDisk(), format)
    assert raised.value.errno == errno.ENOSPC
