import os
import secrets
from contextlib import ExitStack, suppress
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from tests.support.cli import Cli
from tests.support.cypher import Cypher
from tests.support.environment import QUICK
lazy import fofgraph
lazy from tests.support.container import neo4j_container
lazy from tests.support.neo4j import RELEASES, running_neo4j

pytest.register_assert_rewrite("tests.equivalence.contract")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")

NEO4J_RELEASES = ["5.26", "2026.08"]

# No test may reach the database of whoever runs it.
for name in [name for name in os.environ if name.startswith("NEO4J_")]:
    del os.environ[name]

# A test's Neo4j or Spark lives for seconds, so Java's optimising compiler would cost more than it gives.
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"

# `make quick` leaves out every test that uses one of these.
SLOW_FIXTURES = {"neo4j_servers", "spark", "chromium", "postgres"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the slow tests and all that need Java.")
    parser.addoption("--docker", action="store_true", help="Run the current Neo4j in a container.")


def pytest_configure(config):
    if config.getoption("quick"):
        os.environ[QUICK] = "1"
    # Stores sync every edit to disk, which is free in memory. A container's /dev/shm is often tiny or noexec.
    with suppress(OSError):
        memory = os.statvfs("/dev/shm")
        if memory.f_bavail * memory.f_frsize > 4 * 2**30 and not memory.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        return item.get_closest_marker("slow") or SLOW_FIXTURES.intersection(item.fixturenames)

    if config.getoption("quick"):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOFGRAPH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def neo4j_servers(pytestconfig, tmp_path_factory):
    """Gives the server of a release, which starts when it is first asked for."""

    @cache
    def server(release):
        if pytestconfig.getoption("docker") and release == NEO4J_RELEASES[-1]:
            running = neo4j_container(secrets.token_hex(16))
        else:
            running = running_neo4j(tmp_path_factory.mktemp("neo4j"), RELEASES[release])
        credentials = started.enter_context(running)
        return started.enter_context(Cypher(credentials))

    with ExitStack() as started:
        yield server


@pytest.fixture(params=NEO4J_RELEASES)
def cypher(request, neo4j_servers):
    """Runs queries on an emptied database, as someone in Browser would."""
    return neo4j_servers(request.param).wipe()


@pytest.fixture
def neo4j(cypher):
    """The credentials of an emptied database."""
    return cypher.credentials


@pytest.fixture
def on_neo4j(neo4j, monkeypatch):
    """Makes that database the store."""
    _point_at(neo4j, monkeypatch)


def _point_at(credentials, monkeypatch):
    for name in ("uri", "username", "password"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(credentials, name))


@pytest.fixture
def cli(capfd):
    return Cli(capfd)


@pytest.fixture(params=["snapshot", *(pytest.param(each, marks=pytest.mark.slow) for each in NEO4J_RELEASES)])
def store(request, monkeypatch):
    """Each kind of store in turn, which the command line then uses too."""
    if request.param != "snapshot":
        server = request.getfixturevalue("neo4j_servers")(request.param)
        _point_at(server.wipe().credentials, monkeypatch)
    with fofgraph.open_store() as opened:
        yield opened
