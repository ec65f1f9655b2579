"""Files give what the local readers make of them, or are refused."""

import gzip
from datetime import datetime

import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from fofgraph.api.spark import write_suggestions_on_spark
from fofgraph.errors import InputError
from fofgraph.graph.erasure import erasure_of
from fofgraph.graph.ranking import Ranking
from fofgraph.readers import read
from fofgraph.readers.options import Reading
from fofgraph.recommender.request import filters_of
from tests.support.environment import public_file
from tests.support.spark import local_rows, parts_in

pytestmark = pytest.mark.usefixtures("spark")

SPREADSHEET = (
    "\ufeffFollows, März export\r\n\r\nFollowee;Note;Follower\r\nJosé;;Zoë\r\n;;\r\n"
    ' Łukasz\xa0;"a;b";Jose\u0301\r\nFollowee;Note;Follower\r\n"x;""y""";;"José";\r\n007;;José\r\nNA;5";José\r\n'
)
EXPORT = (
    "kind,source,target,time\nsetting,undirected,true,\nsetting,case,fold,\nfollow,A,b,1\nfollow,B,'=c,\n"
    "follow,b,d,\nfollow,b,e,\nfollow,b,f,\nfollow,b,''=g,\nblock,d,a,\nHidden,e\ndismiss,a,f,\nuser,z,,\n"
)
ERASURES = (
    f"kind,source,target,time\nerased,{erasure_of('x', False)},,\navoid,a,spam.example,\n"
    'profile,s,"{""group"": ""spam.example""}",\nprofile,y,"{""name"": ""Yo""}",\n'
    "follow,a,b,\nfollow,b,x,\nfollow,b,y,\nfollow,b,s,\nfollow,x,b,\n"
)
STATES = "source,target,status\na,b,accepted\nb,c,accepted\nb,d,pending\n"
BAD_ROWS = 'source,target\nme,a\na,x\na,\na,9.06E+17\na,y,z\nb\na,\\N\na,"q"r\na,w\n'
MESSY = {
    "spreadsheet": ({"a [1] b%.csv": SPREADSHEET}, {}),
    "export": ({"f.csv": EXPORT}, {}),
    "comments": (
        {"f.txt.gz": "# From To\n1  2\n 2\t3 \n# more\n\n2 c#1\r2\xa010\n2 2\n2 3"},
        {"reverse": True},
    ),
    "parts": (
        {"p/0.tsv.zst": "from\tto\nΑΣ\tb\n", "p/1.tsv": "from\tto\nB\tİ\n", "p/_SUCCESS": ""},
        {"case": "fold"},
    ),
    "skipped": (
        {"f.txt": "a b\nb x\na b\nb c\nC b\n"},
        {"skip_lines": 2, "undirected": True, "case": "keep"},
    ),
    "kept": ({"f.csv": STATES}, {"keep": "status=accepted"}),
    "lists": ({"f.txt": "a: b c\nb: d e\nc: d\nd:\n"}, {}),
    "bad rows": ({"f.csv": BAD_ROWS}, {"skip_bad_rows": True}),
}


def save(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = text if isinstance(text, bytes) else text.encode()
        packers = {".gz": gzip.compress, ".zst": lambda data: pa.compress(data, "zstd", asbytes=True)}
        path.write_bytes(packers.get(path.suffix, bytes)(data))
    return folder


def run(path, tmp_path, ranking=None, **options):
    write_suggestions_on_spark(
        [str(path)], str(tmp_path / "out"), ranking=ranking or Ranking(), reading=Reading(**options)
    )
    return parts_in(tmp_path / "out")


def assert_as_local(path, tmp_path, given=None, **options):
    expected = local_rows(read(path, Reading(**options)).graph, Ranking())
    assert len(expected)
    assert_frame_equal(run(given or path, tmp_path, **options), expected)


@pytest.mark.parametrize("name", MESSY)
def test_messy_tables_give_the_local_rows(name, tmp_path):
    files, options = MESSY[name]
    assert_as_local(save(tmp_path / "in", files), tmp_path, **options)


def test_a_uri_is_read_by_spark_alone(tmp_path):
    files, options = MESSY["parts"]
    folder = save(tmp_path / "in put", files | {"README.md": "Not a table, at all."})
    assert_as_local(folder, tmp_path, f"file://{folder}", **options)


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_parquet_keeps_64_bit_ids(scheme, tmp_path):
    columns = {"at": [datetime(2020, 1, 1)] * 3, "followee": [2, 2**64 - 1, 2**53 + 1], "follower": [1, 2, 2]}
    types = {"at": pl.Datetime("ns"), "followee": pl.UInt64, "follower": pl.Int32}
    pl.DataFrame(columns, types).write_parquet(path := tmp_path / "follows.parquet")
    assert_as_local(path, tmp_path, f"{scheme}{path}")


def test_an_export_brings_its_erasures_avoids_and_names(tmp_path):
    assert run(save(tmp_path / "in", {"f.csv": ERASURES}), tmp_path).rows() == [("a", 1, "y", 1, 1, "Yo")]


def test_profiles_filter_before_the_cut(tmp_path):
    people = "id,login,name,age,lang\n1,Me,M,20,en\n2,w,W,9,en\n3,x,X,30,de\n4,y,Y,40,en\n5,z,=Z,18,en\n"
    save(tmp_path, {"f.csv": "source,target\nme,a\na,w\na,x\na,y\na,z\n", "people.csv": people})
    ranking = Ranking(1, filters=filters_of(where="age>=18", same="lang", exclude="Y"))
    found = run(tmp_path / "f.csv", tmp_path, ranking, users=[tmp_path / "people.csv"], case="fold")
    assert found.rows() == [("me", 1, "z", 1, 1, "=Z")]


def test_every_user_of_twitter_gets_the_local_rows(tmp_path):
    assert_as_local(public_file("twitter.txt.gz"), tmp_path)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("source,target\nme,a\na,\n", r"'a,' of /.*/é 100%/.*f\.csv: an id is missing.*skip_bad_rows"),
        ("source,target\n12,3\n3,9.06E+17\n", r"9\.06E\+17.*spreadsheet"),
        ("me jyo\nJyo kai\n", "'Jyo' and 'jyo' differ only by case; give case="),
        ("source,target\n1,12\n12.0,3\n", "'12.0' looks like a number"),
        ("source;target\nme;1200\n1 200;3\n", "'1 200' looks like a number"),
        (b"source,target\n" + b"a,b\n" * 70_000 + b"b,Jos\xe9\n", "f.csv is not UTF-8"),
        (STATES, "pending.*keep="),
        ("kind,source,target,time\nsetting,rows,9,\nfollow,a,b,\n", "force=True"),
        ("source,target\na,b\nb,c\nTotal,2\n", "counts the others"),
        ("a b\n" * 70_000 + "#b c\n", "comments=True.*comments=False"),
    ],
    ids=[
        "missing",
        "ruined",
        "case",
        "float",
        "thousands",
        "encoding",
        "meaning",
        "cut off",
        "total",
        "comment",
    ],
)
def test_what_stops_the_local_reader_stops_spark(text, says, tmp_path):
    (tmp_path := tmp_path / "é 100%").mkdir()  # Spark spells such a path otherwise
    path = save(tmp_path, {"f.csv": text}) / "f.csv"
    with pytest.raises(InputError) as local:
        read(path)
    with pytest.raises(InputError, match=says) as on_spark:
        run(path, tmp_path)
    assert on_spark.value.code == local.value.code
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"f.jsonl": '{"source": "a", "target": "b"}\n'}, {}),
        ({"f.csv": "a,b\nb,c\n"}, {"encoding": "cp1252"}),
        ({"0.csv": "source,target\na,b\n", "1.csv": "target,source\nc,b\n"}, {}),
        ({"f.csv": 'source,target,bio\na,b,"one\nb,c,two"\n'}, {"skip_bad_rows": True}),
    ],
)
def test_what_only_the_local_reader_takes_is_refused_with_the_way_out(files, options, tmp_path):
    with pytest.raises(InputError, match="convert"):
        run(save(tmp_path / "in", files), tmp_path, **options)


def test_a_damaged_file_is_one_sentence(tmp_path):
    rows = "".join(f"{number},{number + 1}\n" for number in range(100_000))
    (path := tmp_path / "f.csv.gz").write_bytes(gzip.compress(rows.encode())[:-1000])
    with pytest.raises(InputError, match=r"\ASpark failed .*f\.csv\.gz.*\.\Z"):
        run(path, tmp_path)
