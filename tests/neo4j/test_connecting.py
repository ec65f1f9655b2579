"""Slow and broken links, deadlocks, threads and forks."""

import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import fofgraph
from tests.neo4j.proxy import Proxy

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # the message in Bolt
BLOCK = {"action": "add", "kind": "block", "source": "ana", "target": "zoe"}


def candidates(store, user="ana"):
    return [row.candidate for row in fofgraph.suggest(store, user)]


def test_a_slow_link_is_not_unreachable(loaded, neo4j, use):
    with Proxy(neo4j, round_trip=0.7) as slow:
        use(slow.credentials)
        with fofgraph.open_store() as store:
            assert store.settings() == loaded.settings()


def test_a_server_without_tls_is_not_called_unreachable(neo4j, use, cli):
    use(replace(neo4j, uri=neo4j.uri.replace("bolt:", "bolt+s:")))
    assert "TLS failed" in cli.error("stats")


def test_a_link_that_breaks_is_mended(loaded, neo4j, use):
    with Proxy(neo4j) as link:
        use(link.credentials)
        with fofgraph.open_store() as store:
            link.drop_after = b"through"
            assert candidates(store) == candidates(loaded)
            link.drop_after = COMMIT
            with pytest.raises(fofgraph.StoreError, match="may or may not"):
                fofgraph.apply(store, [BLOCK])
            fofgraph.apply(store, [BLOCK])
            assert "zoe" not in candidates(store)


def test_an_edit_that_loses_a_deadlock_is_tried_again(loaded, cypher):
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with cypher.driver.session() as session, ThreadPoolExecutor() as pool:
        theirs = session.begin_transaction()
        # Neo4j breaks a deadlock by ending the transaction that holds fewer locks.
        theirs.run("MATCH (u:User) WHERE u.id <> 'ana' SET u.seen = 1").consume()
        edit = pool.submit(fofgraph.add, loaded, "hidden", "zoe")
        while not cypher(waiting):
            assert not edit.done()
            time.sleep(0.01)
        theirs.run("MATCH (m:FofgraphMeta) SET m.seen = 1").consume()
        theirs.commit()
        assert edit.result().changed == 1


def test_on_a_cluster_a_read_waits_for_the_write_before_it(loaded, neo4j, use, caplog):
    use(replace(neo4j, uri=neo4j.uri.replace("bolt:", "neo4j:")))
    with fofgraph.open_store() as store:
        fofgraph.apply(store, [BLOCK])
        _, written = loaded.database.connection.read_marked("RETURN 1")
        with caplog.at_level("DEBUG", "neo4j.io"):
            assert "zoe" not in candidates(store)
    queries = [line for line in caplog.messages if "C: RUN" in line]
    assert queries
    assert all(written in query for query in queries)


def test_120_threads_share_a_store(loaded):
    users, together = list(loaded.graph().ids), threading.Barrier(120)
    with fofgraph.open_store() as store, ThreadPoolExecutor(120) as pool:

        def ask(number):
            together.wait()
            return candidates(store, users[number % len(users)])

        answers = list(pool.map(ask, range(120)))
    assert answers == ([candidates(loaded, user) for user in users] * 10)[:120]


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_forked_workers_get_their_own_answers(loaded, cypher):
    expected = {user: candidates(loaded, user) for user in ("ana", "ben", "cara", "eli")}
    theirs = fofgraph.open_store(driver=cypher.driver)
    candidates(theirs)
    cypher("CREATE (:User {id: 'by hand'})")  # so that a worker has to read the graph again

    def work(user):
        assert "by hand" in list(loaded.graph().ids)
        assert all(candidates(loaded, user) == expected[user] for _ in range(20))
        with pytest.raises(fofgraph.UsageError, match="across a fork"):
            candidates(theirs)

    workers = [multiprocessing.get_context("fork").Process(target=work, args=[user]) for user in expected]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(60)
        worker.kill()
    assert [worker.exitcode for worker in workers] == [0] * 4
    assert candidates(loaded) == expected["ana"]
