"""With Neo4j as the store."""

import psutil
import pytest

from benchmarks.service_process import running_service
from tests.service.client import Client, answers_meanwhile, client_of_each_worker, eventually
from tests.support.cli import SAMPLE
from tests.support.neo4j import own_server

CURRENT_RELEASE = pytest.mark.parametrize("cypher", ["2026.08"], indirect=True)


@CURRENT_RELEASE
def test_events_are_in_neo4j_and_edits_by_hand_and_loads_show(on_neo4j, cypher, cli, home, tmp_path):
    cli("load", SAMPLE)
    with running_service(home, "--workers", 2) as service, client_of_each_worker(service) as clients:
        clients[0].edit("add block ana fay")
        assert cypher("MATCH (a)-[:BLOCKS]->(b) RETURN a.id, b.id") == [["ana", "fay"]]
        with answers_meanwhile(service, user="ana") as answers:
            cypher("MATCH (u:User {id: 'gus'}) SET u:Hidden")
            eventually(lambda: all("gus" not in client.candidates("ana") for client in clients))
            (file := tmp_path / "other.csv").write_text("follower,followee\nana,x\nx,y\n")
            cli("load", file, "--replace")
            assert [client.candidates("ana") for client in clients] == [["y"], ["y"]]
        assert len(answers) <= 3
        assert all(answers)


def test_a_silent_or_stopped_neo4j_gives_503_unless_offline_and_the_service_recovers(cli, home):
    def statuses(client):
        return (
            client.get("/healthz").status,
            client.get("/v1/suggestions", user="ana").status,
            client.post().status,
        )

    server = own_server(home / "neo4j")
    try:
        cli("load", SAMPLE, "--neo4j")
        with (
            running_service(home, "--workers", 1) as strict,
            running_service(home, "--workers", 1, "--offline") as lenient,
            Client(strict) as client,
            Client(lenient) as offline,
        ):
            rows, silent = client.rows(user="ana"), psutil.Process(server.status().pid)
            try:
                silent.suspend()  # its connections stay open
                eventually(lambda: client.get("/v1/suggestions", user="ana").status == 503, seconds=20)
                assert client.get("/v1/suggestions", user="ana").error()[:2] == (503, "unconfirmed")
                assert offline.rows(user="ana") == rows
            finally:
                silent.resume()
            eventually(lambda: statuses(client) == (200, 200, 200))
            cli("db", "stop")
            eventually(lambda: statuses(client) == (503, 503, 503))
            assert client.get("/v1/suggestions", user="ana").error()[:2] == (503, "unconfirmed")
            assert offline.rows(user="ana") == rows
            # Until this worker has noticed too, the commit itself fails, under another code.
            eventually(lambda: offline.post().error()[:2] == (503, "unconfirmed"))
            assert offline.post("add user new").error()[:2] == (503, "unconfirmed")
            assert "fofgraph_confirmed_age_seconds " in client.get("/metrics").text
            cli("db", "start")
            eventually(lambda: statuses(client) == statuses(offline) == (200, 200, 200))
            assert client.edit("add block ana zoe") == 1
            assert offline.candidates("ana") == [row["candidate"] for row in rows[1:]]
    finally:
        server.stop()
