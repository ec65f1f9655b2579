"""`suggest_all_on_spark`."""

import pytest

import fofgraph
from fofgraph.engines.spark.cluster import resources_of
from fofgraph.errors import InputError, UnknownUserError, UsageError
from tests.support.graphs import graph_of
from tests.support.spark import export_table


def test_nothing_is_cached_broadcast_or_sampled(spark):
    found = fofgraph.suggest_all_on_spark(spark.sql("VALUES (1, 2), (2, 3)").toDF("source", "target"))
    plan = found._jdf.queryExecution().executedPlan().toString()
    assert plan.count("Exchange") == 4
    assert not any(word in plan for word in ("Broadcast", "InMemory", "rangepartitioning", "RoundRobin"))


def test_a_task_may_use_half_of_its_share_of_the_heap(spark):
    heap = spark._jvm.java.lang.Runtime.getRuntime().maxMemory()
    assert resources_of(spark.sparkContext, None) == (pytest.approx(heap / 2 / 2, rel=0.01), 2)


def test_columns_are_found_by_name_and_numbers_are_ids(spark):
    rows = spark.sql("VALUES (2, 'x', 1.0D), (10, 'x', 2.0D), (9, 'x', 2.0D)")
    follows = rows.toDF("followee", "a.b", "follower")
    found = fofgraph.suggest_all_on_spark(follows, task_memory="1.5 MiB").collect()
    assert sorted(found) == [("1", 1, "9", 1, 1), ("1", 2, "10", 1, 1)]
    assert fofgraph.suggest_all_on_spark(follows, reverse=True).select("candidate").collect() == [("1",)] * 2


def test_lists_and_profiles_may_be_dataframes(spark):
    follows = spark.sql("VALUES ('me', array('a')), ('a', array('x', 'y', 'z'))").toDF("user", "following")
    users = spark.sql("VALUES ('x', 'Xi', 9), ('y', 'Yo', 30), ('z', 'Zed', 40)").toDF("id", "name", "age")
    found = fofgraph.suggest_all_on_spark(follows, users=users, where="age>=18", exclude="z")
    assert [row.asDict() for row in found.collect()] == [
        {"user": "me", "rank": 1, "candidate": "y", "score": 1, "mutuals": 1, "name": "Yo"}
    ]


def test_no_follows_give_no_rows(spark):
    table = export_table(graph_of([("block", "a", "b"), ("user", "c")]))
    assert fofgraph.suggest_all_on_spark(spark.createDataFrame(table)).count() == 0


def test_an_input_that_changes_between_the_passes_is_a_failure(spark, tmp_path):
    (path := tmp_path / "f.csv").write_text("a,b\nb,c\n")
    found = fofgraph.suggest_all_on_spark(spark.read.csv(str(path)).toDF("source", "target"))
    path.write_text("a,x\nx,y\n")
    with pytest.raises(Exception, match="The input changed"):
        found.collect()


@pytest.mark.parametrize(
    ("values", "options", "error", "says"),
    [
        ("('a', 'b')", {"score": "learned"}, UsageError, "`score`"),
        ("('a', 'b')", {"task_memory": 0}, UsageError, "`task_memory` takes a size"),
        ("('a', 'b')", {"task_memory": "plenty"}, UsageError, "`task_memory` takes a size"),
        ("('a', 'b')", {"where": "age>1"}, UsageError, "no profile column 'age'"),
        ("('a', 'b')", {"exclude": ["a", "B"]}, UnknownUserError, "no user 'B'"),
        ("('a', map('b', 1))", {}, InputError, "ids"),
        ("(1, 9007199254740994D)", {"skip_bad_rows": True}, InputError, "rounded"),
        ("('a', 'b'), ('b', NULL)", {}, InputError, "'b,' of the DataFrame: an id is missing"),
    ],
)
def test_refusals(spark, values, options, error, says):
    with pytest.raises(error, match=says):
        fofgraph.suggest_all_on_spark(spark.sql(f"VALUES {values}").toDF("source", "target"), **options)
