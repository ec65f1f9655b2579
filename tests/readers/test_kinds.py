"""The export table, and files of blocks, hidden accounts and the like."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fofgraph.base.text import spreadsheet_safe
from fofgraph.errors import InputError
from fofgraph.graph.erasure import erasure_of
from fofgraph.graph.ids import normal_id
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
    "é",
    "account",
    "user",
    "id",
    '"',
    '""',
    "a\r\nb",
    "a,\n#b",
]

ids = st.sampled_from(HARD_IDS) | st.text("a1'\"\\,;\t\n\r #%=@-\0", min_size=1, max_size=5).filter(
    lambda text: text == normal_id(text)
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
    [
        ("blok,a,b,", "line 8: the kind 'blok'"),
        ("block,a,,", "line 8"),
        ("setting,x,y,", "'x y'"),
        ("erased,ana,,", "hash"),
        ("profile,a,[1],", "JSON object"),
    ],
)
def test_a_bad_row_of_an_export_is_refused(save, refusal, row, cause):
    assert cause in refusal(save(EXPORT + row))


@pytest.mark.parametrize("user", ["account", "user", "id", "target", "#go", "post"])
def test_an_export_is_never_guessed_at(save, user):
    text = f"kind,source,target,time\nfollow,me,{user},\nfollow,{user},zoe,\nblock,me,kim,\n"
    expected = [("follow", "me", user), ("follow", user, "zoe"), ("block", "me", "kim")]
    assert rows_in(read(save(text)).graph) == rows_in(graph_of(expected))


def test_an_export_brings_profiles_avoided_groups_and_erasures(save):
    gone = erasure_of("eve", fold_case=False)
    rows = f'erased,{gone},,\navoid,a,Spam.example,\nprofile,b,"{{""name"": ""Bo"", ""age"": 7}}",\n'
    graph = read(save(EXPORT + rows), Reading(case="keep")).graph
    assert graph.erased == {gone}
    assert graph.profiles.of(graph.ids.find("b")) == {"name": "Bo", "age": 7}
    assert [graph.profiles.texts[group] for group in graph.profiles.avoids.targets] == ["Spam.example"]


COUNTED = "kind,source,target,time\nsetting,rows,4,\nblock,a,c,\nfollow,a,b,\nfollow,b,zoë,\n".encode()


@pytest.mark.parametrize("lost", [3, 4, 9, 15])
def test_an_export_that_is_cut_off_needs_force(save, follows, refusal, lost):
    assert follows(save(COUNTED)) == follows(save(COUNTED[:-1])) == "a>b b>zoë c"
    assert "3 of the 4 rows that it states; export it again, or give --force" in refusal(
        save(COUNTED[:-lost])
    )
    assert follows(save(COUNTED[:-lost]), force=True) == "a>b c"


def test_rows_may_be_added_to_an_export_by_hand(save):
    assert read(save(COUNTED + b"block,b,a")).graph.counts()["block"] == 2


def test_a_rule_leaves_the_exclusions_of_an_export_unless_it_names_the_kind(save):
    assert read(save(EXPORT), Reading(keep="time>5")).graph.counts()["block"] == 1
    graph = read(save(EXPORT), Reading(keep="kind=follow")).graph
    assert (graph.counts()["block"], len(graph.follows), graph.undirected) == (0, 2, True)


@pytest.mark.parametrize(
    ("text", "options", "stated"),
    [
        ("a b\n", {}, (False, False)),
        ("a b\n", {"directed": True, "case": "keep"}, (True, True)),
        ("% asym unweighted\n1 2\n", {}, (True, False)),
        ("# Directed graph (each unordered pair of nodes is saved once)\n1 2\n", {}, (False, False)),
        ("kind,source,target,time\nfollow,a,b,\n", {}, (False, False)),
        ("kind,source,target,time\nsetting,undirected,false,\nsetting,case,keep,\n", {}, (True, True)),
        (EXPORT, {"directed": True}, (True, True)),
    ],
)
def test_a_dataset_knows_whether_direction_and_case_were_stated(save, text, options, stated):
    dataset = read(save(text), Reading(**options))
    assert (dataset.states_direction, dataset.states_case, dataset.graph.undirected) == (*stated, False)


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
    with pytest.raises(InputError, match="source_column"):
        read_kind("hidden", save(text))


def test_lists_are_not_taken_for_single_ids(save):
    with pytest.raises(InputError, match="single ids"):
        read_kind("hidden", save('{"a": ["b"], "c": []}'))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("id,erase\nana,yes\nbo,no\n", "erase=yes"),
        ("id,delete\nana,1\nbo,0\n", "delete=1"),
        ("user_id,deleted\nana,true\nbo,false\n", "deleted=true"),
        ("user_id,deleted_at\nana,2024-01-02\nbo,\n", "deleted_at!="),
        ("username,decision\nana,erase\nbo,keep\n", "decision=erase"),
        ("id,gone\nana,x\nbo,\n", "gone=x"),
    ],
)
def test_a_column_beside_single_ids_may_say_that_they_differ(save, text, rule):
    with pytest.raises(InputError, match=f"keep='{rule}'"):
        held("user", save(text))
    assert held("user", save(text), keep=rule) == ["ana"]


def test_a_list_of_blocks_may_have_rows_that_are_none(save):
    with pytest.raises(InputError, match="keep='blocked=no' or keep='blocked=yes'"):
        held("block", save("source,target,blocked\na,b,yes\na,c,no\n"))


def test_a_column_that_says_no_throughout_is_asked_about_and_details_are_not(save):
    with pytest.raises(InputError, match=r"'no' \(2\)"):
        held("user", save("id,erase\nana,no\nbo,no\n"))
    text = "id,name,reason,erase,deleted_at\nana,Ana,spam,yes,2024-01-02\nbo,Bo,asked,yes,2024-01-03\n"
    assert held("user", save(text)) == ["ana", "bo"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("block", "blocker,blocked\n"),
        ("follow", "source,target\n"),
        ("user", "id\n"),
        ("profile", "id,name\n"),
    ],
)
def test_a_header_alone_is_no_rows(save, kind, text):
    assert read_kind(kind, save(text)).graph.users == 0
