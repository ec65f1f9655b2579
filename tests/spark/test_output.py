"""What is written, and what is never overwritten."""

import sys

import polars as pl
import pytest
from pyspark.sql import functions as F

from fofgraph.api import spark as api
from fofgraph.base.text import spreadsheet_safe
from fofgraph.engines.spark.failures import explained
from fofgraph.engines.spark.writing import Destination
from fofgraph.errors import FofgraphError, OutputError, SetupError, UsageError
from fofgraph.graph.ranking import Ranking
from fofgraph.readers.options import Reading
from tests.support.graphs import AWKWARD_IDS


@pytest.fixture
def write(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "part-0-follows.csv").write_text("source,target\na,b\nb,c\n")

    def write(out, **options):
        options = {"ranking": Ranking(), "reading": Reading()} | options
        api.write_suggestions_on_spark([str(tmp_path / "in")], str(out), **options)

    return write


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_ids_stay_text_in_csv(spark, tmp_path):
    ids = [*AWKWARD_IDS, "'=1", "-x", "@zoë", "+1", "@a\nb", "-1\n", '=HYPERLINK("x")']
    rows = spark.range(1).select(F.explode(F.lit(ids)).alias("user"), F.lit("=").alias("candidate"))
    Destination(spark, str(tmp_path / "out"), [], overwrite=False).write(rows.coalesce(1), "csv")
    written = pl.read_csv(tmp_path / "out" / "part-*", infer_schema=False)
    assert written.rows() == [(spreadsheet_safe(user), "'=") for user in ids]


def test_overwrite_replaces_the_last_result(spark, write, tmp_path):
    write(out := tmp_path / "out.jsonl")
    row = {"user": "a", "rank": 1, "candidate": "c", "score": 1, "mutuals": 1}
    assert pl.read_ndjson(out / "part-*").to_dicts() == [row]
    write(out, format="parquet", overwrite=True)
    assert pl.read_parquet(out / "part-*").to_dicts() == [row]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.jsonl"]


def test_a_failed_run_leaves_the_last_result(spark, tmp_path):
    Destination(spark, out := str(tmp_path / "out"), [], overwrite=False).write(spark.range(3), "parquet")
    before = contents(tmp_path)
    failing = spark.range(0, 4, 1, 4).selectExpr("if(id < 3, id, raise_error('broken')) AS id")
    with pytest.raises(FofgraphError, match=r"\ASpark failed \(broken\); .*\.\Z"), explained():
        Destination(spark, out, [], overwrite=True).write(failing, "parquet")
    assert contents(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("scheme", ["", "file://"])
@pytest.mark.parametrize(
    ("out", "overwrite", "error", "says"),
    [
        ("last", False, OutputError, "overwrite=True"),
        ("notes", True, OutputError, "more than Spark's part files"),
        ("in", True, UsageError, "overlaps the input"),
        ("link", True, UsageError, "overlaps the input"),
        ("in/out", True, UsageError, "overlaps the input"),
        ("in/part-0-follows.csv", True, UsageError, "overlaps the input"),
    ],
)
def test_nothing_else_is_overwritten(spark, write, tmp_path, scheme, out, overwrite, error, says):
    for file in (tmp_path / "last" / "_SUCCESS", tmp_path / "notes" / "thesis.tex"):
        file.parent.mkdir()
        file.write_text("keep")
    (tmp_path / "link").symlink_to("in")
    before = contents(tmp_path)
    with pytest.raises(error, match=says):
        write(f"{scheme}{tmp_path / out}", overwrite=overwrite)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("out", "options", "says"),
    [
        ("out", {"format": "lists"}, "parquet, csv, jsonl"),
        ("out.json", {}, "parquet, csv, jsonl"),
        ("out", {"ranking": Ranking(score="learned")}, "learned"),
    ],
)
def test_what_spark_cannot_do_is_wrong_usage(write, tmp_path, out, options, says):
    with pytest.raises(UsageError, match=says):
        write(tmp_path / out, **options)


def test_a_missing_extra_names_the_command(write, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(SetupError, match=r'pip install "\.\[spark\]"'):
        write(tmp_path / "out")


def test_missing_java_is_named(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(SetupError, match=r"\ASpark needs Java 25"):
        write(tmp_path / "out")
