"""Starting, stopping, being killed, and commands that run beside the service."""

import os
import random
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPException
from itertools import count

import numpy as np
import psutil
import pytest

import fofgraph
from benchmarks.service_process import running_service
from fofgraph.service.limits import MAX_WAITING
from tests.service.client import Client, answers_meanwhile, client_of_each_worker, eventually
from tests.support.cli import SAMPLE

pytestmark = pytest.mark.slow


@pytest.fixture
def service(home, cli):
    cli("load", SAMPLE)
    with running_service(home, "--workers", 2) as running:
        yield running


def have_ended(processes):
    def ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(ended, processes))


def test_sigkill_under_load_loses_no_acknowledged_event(service):
    acknowledged, numbers = [], count()

    def edit():
        with Client(service) as client, suppress(OSError, HTTPException):
            for number in numbers:
                client.edit(f"add follow new{number} ana", f"add follow new{number} ben")
                acknowledged.append(f"new{number}")

    with ThreadPoolExecutor(8) as pool:
        editors = [pool.submit(edit) for _ in range(8)]
        try:
            eventually(lambda: len(acknowledged) > 500)
        finally:
            os.killpg(service.process.pid, signal.SIGKILL)
    assert [editor.result() for editor in editors] == [None] * 8
    with fofgraph.open_store() as store:
        graph = store.graph()
    following = {user: graph.following[n] for n, user in enumerate(graph.ids) if user.startswith("new")}
    assert following.keys() >= set(acknowledged)
    assert set(following.values()) == {2}


def test_sigterm_finishes_what_was_accepted(service, cli):
    body = b'[{"action": "add", "kind": "dismiss", "source": "ana", "target": "fay"}]'
    with Client(service) as client, Client(service) as idle:
        idle.get("/healthz")
        expecting = {"Content-Length": str(len(body)), "Expect": "100-continue"}
        client.connection.request("POST", "/v1/events", None, client.headers | expecting)
        assert client.connection.sock.recv(100).startswith(b"HTTP/1.1 100")
        workers = service.workers()
        service.process.terminate()
        eventually(lambda: any(have_ended([worker]) for worker in workers))
        client.connection.send(body)
        assert client.response().json() == {"changed": 1}
        assert service.process.wait(30) == 0
    assert "fay" not in dict(cli.candidates("ana"))
    assert len(service.log.read_text().splitlines()) == 1
    assert list(service.log.parent.iterdir()) == [service.log]


def test_a_dead_worker_is_replaced_and_none_outlives_the_first_process(service):
    def warm_workers():
        with suppress(OSError), Client(service) as client:
            text = client.get("/metrics").text
            return "fofgraph_workers 2.0" in text and f'pid="{victim.pid}"' not in text

    victim = service.workers()[0]
    victim.kill()
    eventually(warm_workers)
    workers = service.workers()
    service.process.kill()
    eventually(lambda: have_ended(workers))


def test_a_new_graph_or_model_is_picked_up_whole_with_no_failed_request(service, cli, tmp_path):
    chance = random.Random(1)
    people = ["ana", *(f"p{number}" for number in range(299))]
    rows = [
        f"{one},{people[(n + chance.randint(1, 30)) % 300]}\n"
        for n, one in enumerate(people)
        for _ in range(12)
    ]
    (file := tmp_path / "other.csv").write_text("follower,followee\n" + "".join(rows))
    old = cli.json("suggest", "ana")
    with answers_meanwhile(service, user="ana") as answers:
        with client_of_each_worker(service) as clients:
            cli("load", file, "--replace")
            new = cli.json("suggest", "ana")
            for client in clients:
                assert client.rows(user="ana") == new
                assert client.get("/v1/suggestions", user="ana", score="learned").status == 400
        cli("train")
        learned = cli.json("suggest", "ana", "--score", "learned")
        with client_of_each_worker(service) as clients:
            assert [client.rows(user="ana", score="learned") for client in clients] == [learned, learned]
    assert answers == [old, new]


def test_a_flood_of_heavy_requests_is_refused_and_light_ones_are_answered(home):
    with fofgraph.open_store(home) as store:
        fofgraph.load(store, np.random.default_rng(0).integers(50_000, size=(500_000, 2)))
    with running_service(home, "--workers", 1) as service, ExitStack() as stack:
        light, *flood = (stack.enter_context(Client(service)) for _ in range(3 * MAX_WAITING))
        for client in flood:
            client.connection.request("GET", "/v1/stats", None, client.headers)
        assert light.candidates("1")
        statuses = Counter(client.response().status for client in flood)
    assert statuses.keys() == {200, 429}
    assert statuses[200] >= MAX_WAITING


def test_it_does_not_start_without_a_graph_or_with_unsafe_tokens(cli, home, monkeypatch):
    monkeypatch.delenv("FOFGRAPH_TOKEN", raising=False)
    assert "load" in cli.error("serve", "--port", 0)
    (home / "token").chmod(0o644)
    assert "Other users can read" in cli.error("serve", "--port", 0)
    monkeypatch.setenv("FOFGRAPH_TOKEN", "two words")
    assert "two words" not in cli.error("serve", "--port", 0, code=2)
    for name in ("FOFGRAPH_TOKEN", "FOFGRAPH_READ_TOKEN"):
        monkeypatch.setenv(name, "twice")
    assert "could edit" in cli.error("serve", "--port", 0, code=2)
