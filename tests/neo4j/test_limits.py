"""A server with TLS and tight limits, and the writers' lock."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import fofgraph
from fofgraph.stores.neo4j.writing.locking import Job
from fofgraph.stores.neo4j.writing.writer import Writer
from tests.support.cli import SAMPLE
from tests.support.graphs import graph_of, rows_in

SIZE = "RETURN COUNT { (:User) }, COUNT { ()-[]->() }"


def during_a_load(monkeypatch, interlude):
    """Calls `interlude` once, when a load over Bolt has written its users."""
    create_users = Writer.create_users

    def interrupted(*arguments):
        monkeypatch.setattr(Writer, "create_users", create_users)
        nodes = create_users(*arguments)
        interlude()
        return nodes

    monkeypatch.setattr(Writer, "create_users", interrupted)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_certificate_that_is_not_trusted_is_named(strict, use, cli, monkeypatch, scheme):
    def by(ending):
        use(replace(strict.credentials, uri=strict.credentials.uri.replace("bolt", scheme + ending)))

    by("+s")
    assert "not trusted (self-signed certificate)" in cli.error("stats")
    by("+ssc")
    assert "No graph is loaded" in cli.error("stats")
    by("+s")
    monkeypatch.setenv("SSL_CERT_FILE", str(strict.certificate))
    assert "No graph is loaded" in cli.error("stats")


def test_the_lock_outlasts_the_transaction_timeout(strict, monkeypatch):
    with fofgraph.open_store() as store, ThreadPoolExecutor() as pool:
        edits = []

        def edit_and_dawdle():
            edits.append(pool.submit(fofgraph.apply, store, [("add", "hidden", "zoe")]))
            time.sleep(6)
            assert not edits[0].done()

        during_a_load(monkeypatch, edit_and_dawdle)
        fofgraph.load(store, SAMPLE)
        assert edits[0].result().changed == 1


def test_a_load_that_has_lost_the_lock_stops(strict, monkeypatch, tmp_path):
    other = graph_of([("follow", "a", "b")])

    def overtake():
        [[held]] = strict(
            "SHOW TRANSACTIONS YIELD transactionId, activeLockCount WHERE activeLockCount > 0 RETURN transactionId"
        )
        strict("TERMINATE TRANSACTION $held", held=held)
        with fofgraph.open_store(tmp_path / "other") as store:
            fofgraph.load(store, other, replace=True)

    during_a_load(monkeypatch, overtake)
    with fofgraph.open_store() as store:
        with pytest.raises(fofgraph.StoreError) as refusal:
            fofgraph.load(store, SAMPLE)
        assert refusal.value.code == "lock_lost"
        assert rows_in(store.graph()) == rows_in(other)
    assert strict(SIZE) == [[2, 1]]


def test_a_replacement_is_never_larger_than_the_old_graph_or_the_new(strict, monkeypatch):
    old, new = (graph_of([("follow", f"{name}{n}", f"{name}{n + 1}") for n in range(9)]) for name in "ab")
    sizes, run = [], Job.run
    with fofgraph.open_store() as store:
        fofgraph.load(store, old)
        monkeypatch.setattr(Job, "run", lambda *a, **k: [run(*a, **k), sizes.extend(strict(SIZE))][0])
        fofgraph.load(store, new, replace=True)
    assert list(map(max, zip(*sizes, strict=True))) == [10, 9]


def test_a_celebrity_is_loaded_read_and_erased_in_little_memory(strict, tmp_path):
    fans = [("follow", f"fan{n}", f"star{star}") for n in range(15_000) for star in (1, 2)]
    with fofgraph.open_store() as store, fofgraph.open_store(tmp_path / "other") as other:
        fofgraph.load(store, graph_of(fans))
        with pytest.raises(Exception, match="MemoryPoolOutOfMemory"):
            strict("MATCH (star:User {id: 'star1'}) DETACH DELETE star")
        assert fofgraph.remove(store, "user", "star1").changed == 1
        # The meta, the record and the erasure.
        assert strict("RETURN COUNT { (n WHERE NOT n:User) }") == [[3]]
        assert rows_in(other.graph()) == rows_in(store.graph())

        with pytest.raises(fofgraph.StoreError) as refusal:
            fofgraph.apply(store, [("remove", *row) for row in fans])
        assert refusal.value.code == "transaction_too_large"
    assert strict(SIZE) == [[15_001, 15_000]]
