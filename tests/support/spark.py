"""A Spark session for tests."""

from contextlib import contextmanager

import polars as pl

from fofgraph.engines.sparse import rank_users
from fofgraph.output.tables import suggestion_frame
from fofgraph.stores.neo4j.server.java import java_version, usual_javas
from tests.support.environment import unavailable

# On tiny tables, planning and compiling take longer than the work.
QUICK = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
}


def require_spark():
    try:
        import pyspark  # noqa: F401
    except ImportError:
        unavailable('PySpark is missing: pip install ".[spark]".')
    if not any(map(java_version, usual_javas())):
        unavailable("Spark needs Java.")


@contextmanager
def spark_session():
    """Quiet, on loopback and with no UI. Inside another, it is that one."""
    require_spark()
    from fofgraph.engines.spark.session import open_session

    with open_session("local[2]", settings=QUICK) as session:
        yield session


def export_table(session, rows):
    """A DataFrame from rows like ("follow", a, b) and ("hidden", a), which is read without a Python task."""
    import pyarrow as pa

    cells = {
        name: [(*row, None)[place] for row in rows] for place, name in enumerate(("kind", "source", "target"))
    }
    return session.createDataFrame(pa.table(cells, pa.schema(dict.fromkeys(cells, pa.string()))))


def local_rows(graph, ranking):
    """The sparse engine's answer."""
    ids = graph.ids.to_series()
    return in_order(pl.concat(suggestion_frame(ids, ranked) for ranked in rank_users(graph, ranking)))


def in_order(rows):
    return pl.DataFrame(rows).sort("user", "rank")


def parts_in(folder):
    return in_order(pl.concat(map(pl.read_parquet, folder.glob("part-*"))))
