import pytest

from tests.support.spark import require_spark, spark_session


def pytest_pycollect_makemodule():
    require_spark()


@pytest.fixture(scope="module")
def spark():
    with spark_session() as session:
        yield session
