"""Only what is a follow is read as one: what is asked about, what is not, and the rules that settle it."""

import json
import shlex

import networkx as nx
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from fofgraph.errors import InputError, UsageError
from fofgraph.readers import read, source
from fofgraph.readers.options import Reading
from tests.readers.writers import workbook, written_by

# A column, its value in a follow, and its value in another row.
DIFFERING = [
    ("status", "accepted", "pending"),
    ("relationship", "following", "not following"),
    ("request_state", "1", "0"),
    (":TYPE", "FOLLOWS", "LIKES"),
    ("edgeType", "friend", "colleague"),
    ("target_type", "User", "Page"),
    ("sign", "+1", "-1"),
    ("rating", "10", "-10"),
    ("weight", "0.5", "0"),
    ("label", "1", "0"),
    ("accepted", "t", "f"),
    ("is_active", "True", "False"),
    ("is_deleted", "0", "1"),
    ("pending", "no", "yes"),
    ("deleted_at", "", "2024-05-01 10:00:00"),
    ("end_date", "NULL", "01/05/2024"),
    ("unfollowed", "", "1714557600"),
    ("accepted_at", "2024-05-01", ""),
    ("estado", "aceptado", "rechazado"),
    ("what", "knows", "blocks"),
]


def offered(message):
    words = shlex.split(message.partition("; give ")[2].partition(" to read")[0])
    assert words[0] == "--keep"
    return words[1]


@pytest.mark.parametrize(("name", "good", "other"), DIFFERING)
def test_a_column_by_which_rows_differ_is_shown_with_the_rule_that_settles_it(
    save, follows, refusal, name, good, other
):
    path = save(f"source,target,{name}\na,b,{good}\nb,x,{other}\nb,c,{good}\nc,d,{good}\n")
    message = refusal(path)
    assert all(piece in message for piece in (f"column 3 ('{name}')", "(3)", "(1)", "--keep all"))
    assert follows(path, keep=offered(message)) == "a>b b>c c>d"
    assert follows(path, keep="all") == "a>b b>c b>x c>d"
    assert refusal(path, source_column="source", target_column="target") == message


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("weight", "1 2.5 300 1"),
        ("show_reblogs", "t f t f"),
        ("notification_type", "all none all none"),
        ("id", "0 1 2 3"),
        ("Unnamed: 0", "0 1 2 3"),
        ("updated_at", "2024-05-01 2024-05-02 NULL NULL"),
        ("requested_at", "2024-05-01 2024-05-02 2024-05-02 2024-05-02"),
        ("deleted_at", "NULL NULL NULL NULL"),
        ("is_deleted", "false false false false"),
        ("status", "accepted Accepted accepted accepted"),
        (":TYPE", "FRIENDS_WITH FRIENDS_WITH FRIENDS_WITH FRIENDS_WITH"),
        ("mutual_friends", "1 0 1 0"),
        ("muted", "true false true false"),
        ("is_mutual", "1 0 1 0"),
        ("country", "fr de fr de"),
        ("action_user_id", "1 0 1 0"),
        ("likes", "0 1 12 0"),
        ("anything", "p q r s"),
    ],
)
def test_a_column_that_changes_no_meaning_raises_no_question(save, follows, name, values):
    rows = [f"{value},{a},{b}\n" for value, a, b in zip(values.split(), "abcd", "bcde", strict=True)]
    assert follows(save(f"{name},from,to\n{''.join(rows)}")) == "a>b b>c c>d d>e"


@pytest.mark.parametrize("value", ["block", "pending", "ACTED_IN", "false"])
def test_rows_that_are_all_something_else_are_not_follows(save, refusal, value):
    assert f"'{value}' (2)" in refusal(save(f"from,to,type\na,b,{value}\nb,c,{value}\n"))


SIGNED = [("a", "b", 1), ("b", "c", 2), ("b", "x", -1)]
TABLE = pl.DataFrame(SIGNED, ["source", "target", "weight"], orient="row")
GRAPH = nx.DiGraph((a, b, {"weight": weight}) for a, b, weight in SIGNED)


@pytest.mark.parametrize(
    "data",
    [
        *(
            TABLE,
            TABLE.to_pandas(),
            TABLE.to_arrow(),
            TABLE.to_dicts(),
            SIGNED,
            GRAPH,
            GRAPH.edges(data=True),
        ),
        *(written_by(getattr(TABLE, f"write_{form}")) for form in ("json", "ndjson", "parquet")),
        *(written_by(getattr(nx, f"write_{form}"), GRAPH) for form in ("graphml", "gexf", "gml", "pajek")),
        *(written_by(nx.write_edgelist, GRAPH, delimiter=mark) for mark in " ,\t"),
        written_by(nx.write_weighted_edgelist, GRAPH),
        json.dumps(nx.node_link_data(GRAPH)).encode(),
        workbook(s=[TABLE.columns, *SIGNED]),
        nx.to_pandas_adjacency(GRAPH),
        b"# FromNodeId\tToNodeId\tSign\na\tb\t1\nb\tc\t1\nb\tx\t-1\n",
        b"% asym signed\na b 1\nb c 1\nb x -1\n",
        b"a;b;0,5\nb;c;1\nb;x;-0,125\n",
        b"a follows b\nb follows c\nb likes x\n",
    ],
    ids=lambda data: repr(data[:20]) if isinstance(data, bytes) else type(data).__name__,
)
def test_a_foe_is_no_follow_in_any_format(save, follows, refusal, data):
    data = save(data) if isinstance(data, bytes) else data
    assert follows(data, keep=offered(refusal(data))).removesuffix(" x") == "a>b b>c"


def test_a_matrix_with_negative_entries_is_asked_about(refusal):
    assert "--keep 'weight>0'" in refusal(sparse.csr_array([[0, 1], [-1, 0]]))


@pytest.mark.parametrize("form", ["json", "ndjson", "parquet"])
def test_booleans_tell_rows_apart_too(save, follows, refusal, form):
    table = pl.DataFrame({"src": ["a", "b"], "dst": ["b", "x"], "accepted": [True, False]})
    path = save(written_by(getattr(table, f"write_{form}")))
    assert follows(path, keep=offered(refusal(path))) == "a>b"


def test_a_row_far_down_is_found_and_counted(save, monkeypatch):
    monkeypatch.setattr(source, "HEAD_BYTES", 100)
    monkeypatch.setattr(source, "BLOCK_BYTES", 4000)
    with pytest.raises(InputError) as caught:
        read(save("from,to,status\n" + "a,b,ok\n" * 1500 + "a,c,blocked\n"))
    assert (caught.value.code, caught.value.facts["values"]) == ("rows_differ", {"ok": 1500, "blocked": 1})


def test_a_rule_settles_only_its_own_column(save, follows, refusal):
    path = save("from,to,status,deleted\na,b,ok,0\nb,c,ok,1\nb,d,pending,0\n")
    assert "--keep deleted=0" in refusal(path, keep="status=ok")
    assert follows(path, keep=["status=ok", "deleted=false"]) == "a>b"
    assert follows(path, keep=["status=ok", "all"]) == "a>b b>c"
    assert read(path, Reading(keep=["status=ok", "all"])).summary()[-1] == "Dropped 1 unwanted row."


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        *(("score>9", "b"), ("score = 9.0", "7"), ("3!=9", "b"), ("score=", "007"), ("score!=", "7 b")),
        *(
            ("to=007", "007"),
            ("to=7", "7"),
            ("to>=a", "b"),
            ("Seen On<2024-02-01", "7"),
            ("4=2024-03-14", "b"),
        ),
    ],
)
def test_a_rule_compares_numbers_and_dates_as_such(save, follows, rule, kept):
    path = save("from,to,score,seen_on\na,7,9,14/01/2024\na,b,10,14/03/2024\na,007,,\n")
    assert follows(path, keep=rule) == " ".join(f"a>{user}" for user in kept.split())


def test_a_rule_that_cannot_work_says_why(save, refusal):
    path = save("from,to,status\na,b,ok\n")
    assert "no column 'state'; give --keep one of 'from', 'to', 'status'" in refusal(path, keep="state=ok")
    assert "No row of f.txt satisfies --keep status=OK" in refusal(path, keep="status=OK")
    with pytest.raises(UsageError, match="COLUMN OP VALUE"):
        Reading(keep="status")


@pytest.mark.parametrize(
    "text",
    [
        "user_id,photo_id,created_at\n1,2,2025-03-01\n",
        "userId,movieId,rating\n1,2,5\n",
        "user,group\n1,chess\n",
        "member_id,widget_id\n1,2\n",
        "Person.id|Post.id\n1|2\n",
        "Forum.id|Person.id\n1|2\n",
        ":START_ID(User),:END_ID(Band)\n1,2\n",
        "liker,liked\n1,2\n",
    ],
)
def test_columns_of_two_kinds_of_thing_have_to_be_named(save, follows, refusal, text):
    assert "--source-column and --target-column" in refusal(save(text, "likes.csv"))
    assert follows(save(text, "likes.csv"), source_column="1", target_column="2").startswith("1>")


@pytest.mark.parametrize("name", ["blocks.csv", "user_mutes.csv", "follow_requests.csv.txt", "likes.csv"])
def test_a_table_that_is_called_blocks_is_asked_about(save, follows, refusal, name):
    path = save("account_id,target_account_id\n1,2\n", name)
    assert "--keep all" in refusal(path)
    assert follows(path, keep="all") == follows(save("1 2\n", "blocks/block_1.csv")) == "1>2"


def test_a_dynamic_network_says_that_removals_are_not_replayed(save, refusal):
    assert "takes back" in refusal(save("% asym dynamic\n1 2 +1 100\n1 2 -1 200\n"))


def test_konect_attributes_are_skipped_in_a_folder_and_refused_alone(save, follows, refusal, tmp_path):
    save("% asym unweighted\n1 2\n", "club/out.club")
    assert "KONECT" in refusal(save("Ana Paz\nBo Li\n", "club/ent.club.person.name"))
    assert follows(tmp_path / "club") == "1>2"


@pytest.mark.parametrize(
    ("name", "text"), [("f.txt", "circle0\t1\t2\ncircle1\t3\n"), ("12.circles", "0\t5\t6\n")]
)
def test_circles_are_not_follows(save, refusal, name, text):
    assert "circles" in refusal(save(text, name)).removeprefix(name)


@pytest.mark.parametrize(
    ("counts", "rows", "expected"),
    [("2\n", "p q\nq r\n", "p>q q>r"), ("9\n", "1 2\n1 3\n", "1>2 1>3"), ("3\n2\n", "1 2\n2 3\n", "1>2 2>3")],
)
def test_a_count_on_the_first_line_is_asked_about(save, follows, refusal, counts, rows, expected):
    lines = counts.count("\n")
    assert f"--skip-lines {lines}" in refusal(save(counts + rows))
    assert follows(save(counts + rows), skip_lines=lines) == expected


FORK = nx.DiGraph([("a", "b"), ("b", "c"), ("b", "d")])
EDGES, MATRIX = nx.to_pandas_edgelist(FORK), nx.to_pandas_adjacency(FORK)


@pytest.mark.parametrize(
    "text",
    [
        "a b {'weight': 2}\nb c {}\nb d {'weight': 1, 'color': 'red, dark'}\n",
        "a,b,{'weight': 2, 'x': 1}\nb,c,{'weight': np.float64(1.5), 'x': 1}\nb,d,{}\n",
        *(
            EDGES.to_csv(),
            EDGES.set_axis([0, 1], axis=1).to_csv(),
            EDGES.set_axis([0, 1], axis=1).to_csv(index=False),
        ),
        '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"7" "b" "d"\n',
        '"V1" "V2"\n"1" "a" "b"\n"2" "b" "c"\n"3" "b" "d"\n',
        "from\tto\n1\ta\tb\n2\tb\tc\n3\tb\td\n",
        '"","from","to"\n"1","a","b"\n"2","b","c"\n"3","b","d"\n',
        *(
            MATRIX.to_csv(),
            MATRIX.astype(int).to_csv(sep=";", index_label="name"),
            MATRIX.astype(bool).to_csv(),
        ),
        MATRIX.to_csv(sep=" ", index_label=False),
        "Our club\n\nwho,a,b,c,d\nb,0,-,1,1\na,-,1,0,0\n",
        "Unnamed: 0,0,1\n0,a,b\n1,b,c\n2,b,d\n",
        "who,d,c,b,a\na,,,x,\nb,x,x,,\nc,,,,\nd,,,,\n",
    ],
)
def test_what_other_tools_write_is_read_as_they_mean_it(save, follows, text):
    assert follows(save(text)) == "a>b b>c b>d"


def test_a_matrix_is_never_taken_for_lists(save, follows, refusal):
    assert follows(save("who,a,\xe9\na,0,1\ne\u0301,0,0\n")) == "a>\xe9"
    assert "matrix" in refusal(save("who,a,b,Remarks\na,0,1,seen\nb,0,0,seen\n"))


def test_numbered_columns_under_an_index_are_no_follow(save, follows):
    assert follows(save(pd.DataFrame([(5, 0), (0, 3)]).to_csv())) == "0>3 5>0"
    assert follows(save(nx.to_pandas_adjacency(nx.DiGraph([(0, 1), (1, 2)])).to_csv())) == "0>1 1>2"


@pytest.mark.parametrize("text", ['user_id,name,friends\na,Al,"b, NA"\nc,Cy,None\n', "a\tb,NA\nc\tNone\n"])
def test_none_is_an_empty_list(save, follows, text):
    assert follows(save(text)) == "a>NA a>b c"
