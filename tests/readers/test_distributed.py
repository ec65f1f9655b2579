"""A layout and batches of lines give what reading the file gives."""

import pickle
from collections import Counter

import polars as pl
import pytest

from fofgraph.errors import InputError
from fofgraph.readers import distributed
from fofgraph.readers.options import Reading


def test_a_layout_tells_another_reader_where_the_rows_are(save, tmp_path):
    parts = [save("Title\n\nid|to|from|status\n1|a|b|ok\n", f"out/{name}") for name in "ab"]
    layout = distributed.file_layout(tmp_path / "out", Reading(reverse=True, keep="status=ok"))
    assert (layout.text.separator, layout.text.skip_lines, layout.files) == ("|", 3, tuple(parts))
    lines = ['1|"a"| Jose\u0301|ok', "# note", "2|a|b|no", "3|a||ok", "id|to|from|status"]
    tidy = distributed.tidy_lines(pickle.loads(pickle.dumps(layout)), lines)
    assert tidy.kinds["follow"].select("source", "target").rows() == [("a", "Jos\xe9")]
    assert tidy.bad.rows() == [(4, "an id is missing")]


def test_the_counts_of_all_batches_decide(save):
    layout = distributed.frame_layout(
        "It", pl.DataFrame({"src": [1], "dst": [2], "sign": [1]}).to_arrow(), Reading()
    )
    batches = [pl.DataFrame([[1], [2], [sign]]).to_arrow() for sign in (1, -1)]
    counts = sum((distributed.tidy_columns(layout, batch).counts for batch in batches), Counter())
    with pytest.raises(InputError, match="sign>0"):
        distributed.conclude(layout, counts, Reading())
    export = distributed.file_layout(save("kind,source,target,time\n"), Reading())
    counts = distributed.tidy_lines(export, ["setting,undirected,true,", "setting,case,fold,"]).counts
    assert distributed.conclude(export, counts, Reading()) == (True, "fold")


def test_only_like_tables_whose_rows_stand_alone_have_a_layout(save):
    assert distributed.file_layout(save(",a,b\na,0,1\nb,0,0\n"), Reading()) is None
    assert distributed.file_layout([save("a,b\n", "a"), save("a;b\n", "b")], Reading()) is None
