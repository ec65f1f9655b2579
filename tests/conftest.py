import os
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from tests.support.cli import Cli
from tests.support.cypher import Cypher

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


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOFGRAPH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def neo4j_servers(tmp_path_factory):
    """Gives the server of a release, which starts when it is first asked for."""
    from tests.support.neo4j import running_neo4j, running_newest_neo4j

    @cache
    def server(release):
        running = running_neo4j if release == NEO4J_RELEASES[0] else running_newest_neo4j
        credentials = started.enter_context(running(tmp_path_factory.mktemp("neo4j")))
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


@pytest.fixture(params=["snapshot", *NEO4J_RELEASES])
def store(request, neo4j_servers, monkeypatch):
    """Each kind of store in turn, which the command line then uses too."""
    import fofgraph

    if request.param != "snapshot":
        _point_at(neo4j_servers(request.param).wipe().credentials, monkeypatch)
    with fofgraph.open_store() as opened:
        yield opened
