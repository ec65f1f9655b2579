import pytest

import fofgraph
from benchmarks.service_process import running_service
from tests.service.client import READ_TOKEN, Client
from tests.support.cli import SAMPLE

PROFILES = {
    "ana": {"name": "Ana Lima", "group": "north.example", "age": 31},
    "ben": {"name": "בן לוי", "group": "north.example"},
    "fay": {"name": "Fay Wong", "group": "north.example", "age": 17, "joined": "2020-05-01"},
    "gus": {"name": "<img src=x onerror=alert(1)>", "group": "south.example", "age": 40},
}


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def service(shared_home):
    """Two workers on the sample, with profiles. A test undoes its edits, or keeps to ids of its own."""
    with fofgraph.open_store(shared_home) as store:
        fofgraph.load(store, SAMPLE)
        events = [
            {"action": "add", "kind": "profile", "source": id, "profile": row} for id, row in PROFILES.items()
        ]
        fofgraph.apply(store, events)
    with running_service(
        shared_home, "--workers", 2, FOFGRAPH_TOKEN="", FOFGRAPH_READ_TOKEN=READ_TOKEN
    ) as running:
        yield running
        log = running.log.read_text()
    assert (running.token in log, READ_TOKEN in log, "Traceback" in log) == (False, False, False), log


@pytest.fixture
def client(service, shared_home, monkeypatch):
    """The command line then uses the service's home."""
    monkeypatch.setenv("FOFGRAPH_HOME", str(shared_home))
    with Client(service) as connected:
        yield connected
