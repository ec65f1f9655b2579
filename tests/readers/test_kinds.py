"""The export table, and files of blocks, hidden accounts and the like."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fofgraph.base.text import spreadsheet_safe
from fofgraph.errors import InputError
from fofgraph.readers import read, read_kind
from fofgraph.readers.options import Reading
from tests.readers.writers import written_by
from tests.support.graphs import graph_of, rows_in

EXPORT = (
    "kind,source,target,time\nsetting,undirected,true,\nsetting,case,fold,\n"
    "follow,A,b,5\nblock,a,c,\nhidden,c,,\nuser,d,,\n"
)
HARD_IDS = [
    "source",
    "kind",
    "'=1",
    "=1",
    "''",
    "#a",
    "\\N",
    "e\u0301",
    "é",
    "\ufeffa",
    '"',
    '""',
    "a\r\nb",
    "a,\n#b",
]

ids = st.sampled_from(HARD_IDS) | st.text("a1'\"\\,;\t\n\r #%=@-\0", min_size=1, max_size=5).filter(
    lambda text: text == text.strip()
)
rows = st.tuples(st.sampled_from(["follow", "block", "dismiss"]), ids, ids) | st.tuples(
    st.sampled_from(["hidden", "private", "user"]), ids
)


def exported(rows, form):
    guard = spreadsheet_safe if form == "csv" else str
    cells = [(kind, *map(guard, users), None, None)[:4] for kind, *users in rows]
    table = pl.DataFrame(cells, {"kind": str, "source": str, "target": str, "time": int}, orient="row")
    return written_by(getattr(table, f"write_{form}"))


@pytest.mark.parametrize("form", ["csv", "json", "ndjson", "parquet"])
@given(st.lists(rows, min_size=1, max_size=8))
def test_an_export_comes_back_whatever_its_ids_hold(save, form, rows):
    assert rows_in(read(save(exported(rows, form))).graph) == rows_in(graph_of(rows))


def test_an_export_brings_its_settings_and_exclusions(save):
    graph = read(save(EXPORT)).graph
    expected = [("follow", "a", "b"), ("block", "a", "c"), ("hidden", "c"), ("user", "d")]
    assert rows_in(graph) == rows_in(graph_of(expected, undirected=True))
    assert (graph.undirected, graph.fold_case, graph.times.tolist()) == (True, True, [5, 5])
    assert "A" in list(read(save(EXPORT), Reading(case="keep")).graph.ids)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("blok,a,b,", "line 8: the kind 'blok'"), ("block,a,,", "line 8"), ("setting,x,y,", "'x y'")],
)
def test_a_bad_row_of_an_export_is_refused(save, refusal, row, cause):
    assert cause in refusal(save(EXPORT + row))


def held(kind, data, **options):
    found = rows_in(read_kind(kind, data, Reading(**options)).graph)
    assert {row[0] for row in found} <= {kind, "user"}
    return sorted(">".join(users) for each, *users in found if each == kind)


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("block", "a b\n", ["a>b"]),
        ("block", "blocked_id,blocker_id\nb,a\n", ["a>b"]),
        ("dismiss", "user,rank,candidate,score,mutuals\na,1,b,2,2\n", ["a>b"]),
        ("block", EXPORT, ["a>c"]),
        ("hidden", EXPORT, ["c"]),
        ("private", EXPORT, []),
        ("hidden", "ana\n\n# gone\nBo Li\n7\n", ["7", "Bo Li", "ana"]),
        ("hidden", "Ana Paz\nBo Li\n", ["Ana Paz", "Bo Li"]),
        ("hidden", "ana\n1\n2\n", ["1", "2", "ana"]),
        ("hidden", "user1\nuser2\n", ["user1", "user2"]),
        ("hidden", "ana\nuser\nbo\n", ["ana", "bo", "user"]),
        ("hidden", "Bo Li\n\nuser\n", ["Bo Li", "user"]),
        ("private", "user_id\n1\n", ["1"]),
        ("private", "reason,username\nspam,ana\n", ["ana"]),
        ("user", json.dumps(["a", 2]), ["2", "a"]),
        ("user", json.dumps([{"id": 2, "name": "Bo"}]), ["2"]),
        ("hidden", "Account address,Hide notifications\nbo@b.org,true\n", ["bo@b.org"]),
    ],
)
def test_a_file_is_read_as_one_kind(save, kind, text, expected):
    assert held(kind, save(text)) == expected


def test_only_follows_are_mirrored(save):
    assert held("follow", save("a b\n"), undirected=True) == ["a>b", "b>a"]
    assert held("block", save("a b\n"), undirected=True) == ["a>b"]


def test_a_personal_list_is_read_with_its_owner(save):
    assert held("block", f"ana@a.org={save('bo@b.org')}") == ["ana@a.org>bo@b.org"]


@pytest.mark.parametrize("text", ["1 2\n2 3\n", "a,b\n", "source,target\na,b\n"])
def test_pairs_are_not_taken_for_single_ids(save, text):
    with pytest.raises(InputError, match="--source-column"):
        read_kind("hidden", save(text))


def test_lists_are_not_taken_for_single_ids(save):
    with pytest.raises(InputError, match="single ids"):
        read_kind("hidden", save('{"a": ["b"], "c": []}'))
