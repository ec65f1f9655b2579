"""JSON, Parquet, xlsx and the graph formats."""

import io
import json
import zipfile
from datetime import datetime

import polars as pl
import pytest

from fofgraph.readers import read, source
from tests.readers.writers import workbook, written_by

BIG = 2**53 + 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'[{{"from": 1, "to": {BIG}}}, {{"from": "1", "to": {10**25}}}]', f"1>{BIG} 1>{10**25}"),
        (f'{{"from": 1, "to": {BIG}}}\n\n{{"to": "x", "from": 2}}\n', f"1>{BIG} 2>x"),
        ('{"from": 1, "to": 2.0}\n{"from": 2, "to": 3}\n', "1>2 2>3"),
        ('{"from": "a", "to": "b"}', "a>b"),
        ('["a", "b"]\n["b", "c"]\n', "a>b b>c"),
        ('{"user": "a", "follows": ["b", "c"]}\n{"user": "d", "follows": []}\n', "a>b a>c d"),
        ('[{"id": "a", "followers": ["b"]}, {"id": "d", "followers": null}]', "b>a d"),
        ('[{"follower": {"id": 1}, "followee": {"id": 2}}]', "1>2"),
        ('{"count": 1, "data": [{"src": "a", "dst": "b"}]}', "a>b"),
        ('{"source": ["a", "b"], "target": ["b", "c"]}', "a>b b>c"),
        ('{"source": {"0": "a"}, "target": {"0": "b"}}', "a>b"),
        ('{"user1": ["user2"], "user2": ["user3"]}', "user1>user2 user2>user3"),
        ('{"directed": false, "nodes": [{"id": 3}], "edges": [{"source": 1, "target": 2}]}', "1>2 2>1 3"),
        ('{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}', "b>a"),
        ('{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}]}', "b>a"),
        ('[{"login": "a", "following_url": "", "following": ["b"]}]', "a>b"),
        ('*Vertices 3\n1 "a b"\n2 c\n3 d\n*Arcs\n1 2\n*Edges\n2 3 1.0\n', "a b>c c>d d>c"),
        ("% note\n*Network n\n*Vertices 3\n*Arcs\n*Edgeslist\n1 2 3\n", "1>2 1>3 2>1 3>1"),
        ('*Vertices 3\n1 "x"\n2 "x"\n3 "y"\n*Arcs\n1 2\n', "1>2 3"),
        ("graph [ directed 1 node [ id 1 ] node [ id 2 ] " + "edge [ source 1 target 2 ] " * 2 + "]", "1>2"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0.5\n2 3 0\n", "1>2 3"),
    ],
)
def test_what_a_document_holds(save, follows, text, expected):
    assert follows(save(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"from": 1, "to": 2}\n{"from": 1, "to": 9.06e17}\n', "line 2: the id 9.06"),
        ('{"from": 1, "to": 2}\n{"from": 1, "to": true}\n', "line 2: an id is missing"),
        ('{"from": 1, "to": 2}\n\n{"from": 1, "to"\n', "line 3: it is not a JSON record"),
        ('[{"from": 1, "to": 2}, {"from": 1}]', "record 2: an id is missing"),
        ('[{"from": "\\ud800", "to": 2}]', "f.txt"),
        ('{"name": "x", "size": 3}', "no one list of follows"),
        ('{"blocks": [{"from": 1, "to": 2}]}', "add block"),
        ('{"a": ["b"], "a": ["c"]}', "twice"),
        ("[" * 100_000, "cannot be read as JSON"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "2 by 3"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "MatrixMarket"),
        ("%%MatrixMarket matrix coordinate pattern general\n2000000000 2000000000 1\n1 2\n", "limit"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 9000000000\n1 2\n", "cut short"),
        ("*Vertices 2000000000\n*Arcs\n1 2\n", "limit"),
        ("*Vertices 2\n*Arcs\n1 3\n", "*Vertices"),
        ("% bip unweighted\n1 1\n", "two kinds"),
        ('<!DOCTYPE g [<!ENTITY x SYSTEM "other.txt">]><graphml>&x;</graphml>', "entities"),
        ("<!DOCTYPE html>\n<p>Not found</p>", "HTML"),
        ("digraph G {\n a -> b;\n}", "Graphviz"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_refused(save, refusal, text, cause):
    assert cause in refusal(save(text))


def test_parquet_keeps_large_ids_and_refuses_rounded_ones(save, follows, refusal):
    table = pl.DataFrame({"dst": [BIG], "src": [1.0]})
    assert follows(save(written_by(table.write_parquet))) == f"1>{BIG}"
    assert "rounded" in refusal(save(written_by(table.cast(pl.Float64).write_parquet)))


def test_a_sheet_is_read_like_csv(save, follows):
    rows = [
        ["Our club"],
        [],
        ["", "To", "From", "Since"],
        ["", 2, 1, datetime(1970, 1, 2)],
        ["", str(BIG), "007"],
    ]
    path = save(workbook(notes=[["Read me"]], club=rows))
    assert follows(path) == f"1>2 007>{BIG}"
    assert read(path).graph.times[0] == 86_400


@pytest.mark.parametrize("cell", [906000000000000000, datetime(2024, 3, 1)])
def test_an_id_that_a_sheet_has_made_a_number_or_date_is_refused(save, refusal, cell):
    assert "row 3: the id" in refusal(save(workbook(s=[["from", "to"], [1, 2], [1, cell]])))


def test_two_sheets_of_follows_need_a_choice(save, follows, refusal):
    path = save(workbook(May=[["from", "to"], [1, 2]], June=[["from", "to"], [1, 3]]))
    assert "--sheet" in refusal(path)
    assert follows(path, sheet="june") == "1>3"


def rewritten(book, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1.xml" in name else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'<row r="2"', b'<row r="2000000000"', "limit"),
        (b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "aaaa">]><worksheet', "cannot be read as xlsx"),
    ],
)
def test_a_small_workbook_cannot_unfold_into_a_huge_one(save, refusal, old, new, cause):
    book = workbook(s=[["from", "to"], [1, 2]])
    assert cause in refusal(save(rewritten(book, lambda xml: xml.replace(old, new))))


def test_a_document_or_line_past_its_limit_is_refused(save, refusal, monkeypatch):
    for limit in ("MAX_DOCUMENT_BYTES", "MAX_LINE_BYTES", "HEAD_BYTES", "BLOCK_BYTES"):
        monkeypatch.setattr(source, limit, 1000)
    assert "limit" in refusal(save(json.dumps([["a", "b"]] * 1000, indent=1)))
    assert "limit" in refusal(save("a " + "b " * 5000))
