from importlib.util import find_spec

import pytest

from tests.support.environment import unavailable


def pytest_pycollect_makemodule():
    if not find_spec("pyspark"):
        unavailable('PySpark is missing: pip install ".[spark]".')


@pytest.fixture(scope="module")
def spark():
    from tests.support.spark import spark_session

    with spark_session() as session:
        yield session


@pytest.fixture(params=[1, 3, 16], ids="{} slices".format)
def slices(request, monkeypatch):
    """A graph with too few accounts for so many gets a slice for each."""
    monkeypatch.setattr("fofgraph.engines.spark.plan.slice_count", lambda fewest, cores: request.param)
    return request.param
