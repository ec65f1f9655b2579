"""How caches follow the database: their own edits, other homes', and those made by hand."""

import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import fofgraph
from fofgraph.graph.events import checked_events
from fofgraph.stores.neo4j import database
from fofgraph.stores.neo4j.cache import records
from fofgraph.stores.neo4j.meta import NO_META
from fofgraph.stores.neo4j.writing import editing
from fofgraph.stores.neo4j.writing.writer import Writer
from fofgraph.stores.snapshot.file import fingerprint
from tests.neo4j.proxy import Proxy
from tests.support.cli import SAMPLE
from tests.support.environment import ROOT
from tests.support.graphs import graph_of, rows_in

EVENTS = [
    ("add", "follow", "new", "ana", 1_700_000_000),
    ("remove", "follow", "ana", "ben"),
    ("add", "block", "ana", "zoe"),
    ("add", "avoid", "ana", "spam.example"),
    ("add", "private", "eli"),
    ("add", "follow", "new", "ben"),
    ("remove", "user", "kim"),
    ("add", "follow", "kim", "ana"),
]


def truth(store):
    return fingerprint(store.database.read_as(store.database.look().meta or NO_META))


def files_naming(user, *homes):
    files = (file for home in homes for file in home.rglob("*") if file.is_file())
    return [file.name for file in files if user.encode() in file.read_bytes()]


def unpack_cache_of_format_1(home):
    with tarfile.open(ROOT / "tests" / "server" / "home-0.1.1.tar.zst") as archive:
        archive.extractall(home, [each for each in archive if each.name.startswith(("caches", "store-is"))])


def test_edits_reach_every_home_without_a_reading(loaded, elsewhere, readings):
    for number, event in enumerate(EVENTS):
        fofgraph.apply((loaded, loaded, elsewhere)[number % 3], [event])
    fofgraph.suggest_all(loaded).write_back()
    seen = {fingerprint(store.graph()) for store in (loaded, elsewhere)}
    assert readings == []
    assert seen == {truth(loaded)}
    assert loaded.graph().times.max() > 1_700_000_000


def test_an_edit_by_hand_between_recorded_ones_shows(loaded, cypher, readings):
    fofgraph.apply(loaded, EVENTS[:1])
    cypher("MATCH (u:User {id: 'fay'}) SET u:Hidden")
    fofgraph.apply(loaded, EVENTS[1:])
    assert readings == []
    assert {("hidden", "fay"), ("block", "ana", "zoe")} <= rows_in(loaded.graph())


def test_records_are_pruned_and_who_missed_them_reads_again(loaded, elsewhere, cypher, monkeypatch):
    monkeypatch.setattr(records, "KEPT", 100)
    for event in EVENTS[:5]:
        fofgraph.apply(loaded, [event])
    assert cypher("MATCH (r:FofgraphEdit) RETURN count(r)") == [[2]]
    assert fingerprint(elsewhere.graph()) == truth(loaded)


def test_a_reading_takes_no_lock_and_gets_the_edits_made_meanwhile(loaded, tmp_path, monkeypatch):
    read_graph = database.read_graph

    def disturbed(*arguments):
        monkeypatch.setattr(database, "read_graph", read_graph)
        fofgraph.apply(loaded, EVENTS[:3])
        graph = read_graph(*arguments)
        fofgraph.apply(loaded, EVENTS[3:6])
        return graph

    monkeypatch.setattr(database, "read_graph", disturbed)
    with fofgraph.open_store(tmp_path / "reader") as reader:
        reader.database.connection._options["default_access_mode"] = "READ"  # Community has no roles
        assert fingerprint(reader.graph()) == truth(loaded)
        with pytest.raises(fofgraph.StoreError, match="where you may write"):
            fofgraph.apply(reader, EVENTS)


def test_writers_and_readers_at_once_agree(loaded, elsewhere):
    def work(number):
        store = (loaded, elsewhere)[number % 2]
        fofgraph.apply(store, [("add", "follow", f"u{number % 7}", f"u{number}")])
        assert ("user", f"u{number}") in rows_in(store.cached_recommender().graph())
        assert ("user", f"u{number}") in rows_in((elsewhere, loaded)[number % 2].graph())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(7, 31)))
    assert fingerprint(loaded.graph()) == fingerprint(elsewhere.graph()) == truth(loaded)


def test_another_address_has_a_cache_of_its_own(loaded, neo4j, use, cli):
    """A restored copy looks just so: the same id and bookmarks, somewhere else."""
    before = cli.candidates("ana", "--offline")
    with Proxy(neo4j) as copy:
        use(copy.credentials)
        cli("stats")
        cli("add", "block", "ana", "zoe")
    use(neo4j)
    assert cli.candidates("ana", "--offline") == before


def test_a_copy_with_other_edits_at_the_same_address_is_read_again(loaded, cypher):
    fofgraph.apply(loaded, [("add", "hidden", "zoe")])
    cypher("""MATCH (m:FofgraphMeta), (zoe:Hidden), (fay:User {id: 'fay'})
              SET m.writes = m.writes + 1, m.head = 'theirs', fay:Hidden REMOVE zoe:Hidden""")
    assert ("hidden", "fay") in rows_in(loaded.graph())


def test_an_erased_id_is_nowhere_and_stays_out(on_neo4j, neo4j, cypher, cli, home, tmp_path, use):
    with Proxy(neo4j) as detour, fofgraph.open_store(other := tmp_path / "other") as elsewhere:
        with pytest.MonkeyPatch.context() as snapshot_store:
            snapshot_store.delenv("NEO4J_URI")
            cli("load", SAMPLE)
        cli("load", SAMPLE)
        fofgraph.apply(elsewhere, [("add", "profile", "cara", None, None, {"name": "Cara Doe"})])
        elsewhere.graph()
        use(detour.credentials)
        cli("stats")
        use(neo4j)
        unpack_cache_of_format_1(tmp_path / "old")
        for cache in tmp_path.glob("old/caches/*.snapshot"):
            cache.move_into(home / "caches")
        assert len(files_naming("cara", home)) >= 4

        assert "separate store" in cli("remove", "user", "cara").err
        fofgraph.apply(elsewhere, [("add", "follow", "ana", "cara"), ("add", "follow", "ana", "lou")])
        assert fofgraph.load(elsewhere, SAMPLE, replace=True).dropped
        assert ("user", "cara") not in rows_in(elsewhere.graph())
    assert files_naming("cara", home, other) == files_naming("Cara Doe", home, other) == []
    assert "cara" not in str(cypher("MATCH (n) RETURN properties(n)")).lower()


def test_the_records_lose_an_erased_id(loaded, cypher):
    fofgraph.apply(loaded, [("add", "profile", "cara", None, None, {"name": "Cara Doe"})])
    fofgraph.apply(loaded, [("add", "follow", "new", "cara"), ("remove", "user", "cara")])
    fofgraph.apply(loaded, [("add", "follow", "ana", "cara"), ("add", "follow", "ana", "lou")])
    assert "cara" not in str(cypher("MATCH (n) RETURN properties(n)")).lower()
    assert fingerprint(loaded.graph()) == truth(loaded)


def test_an_erasure_that_was_cut_short_stands_and_the_next_edit_ends_it(loaded, cypher, cli, monkeypatch):
    with monkeypatch.context() as dying:
        dying.setattr(editing, "_AT_ONCE", 1)
        dying.setattr(Writer, "finish", lambda *_: None)
        fofgraph.remove(loaded, "user", "ben")
    assert cypher("RETURN EXISTS { (:FofgraphLeaving)--() }") == [[True]]
    for score in ("common", "jaccard", "adamic-adar"):
        assert cli.json("suggest", "ana", "--score", score) == cli.json(
            "suggest", "ana", "--score", score, "--offline"
        )
    fofgraph.remove(loaded, "user", "ben")
    assert cypher("MATCH (n) WHERE n:FofgraphLeaving OR labels(n) = [] RETURN n") == []


def test_a_service_keeps_the_last_whole_graph_during_a_load(loaded, elsewhere, monkeypatch):
    old, new, seen, add = rows_in(loaded.graph()), graph_of([("follow", "a", "b")]), [], Writer.add

    def held():
        elsewhere.confirm()
        return rows_in(elsewhere.cached_recommender().graph())

    monkeypatch.setattr(Writer, "add", lambda *a, **k: [add(*a, **k), seen.append(held() == old)][0])
    fofgraph.load(loaded, new, replace=True)
    assert set(seen) == {True}
    assert held() == rows_in(new)
    assert elsewhere.confirmed > loaded.confirmed


def test_a_sync_lifts_only_what_it_brought_and_spares_other_homes_edits(loaded, elsewhere):
    def sync(action, meanwhile=()):
        events = [(action, "hidden", user) for user in ("fay", "gus", "hal", "ivy")]
        with loaded.syncing():
            fofgraph.apply(elsewhere, list(meanwhile))
            loaded.commit([checked_events(events)], by_sync=True)
        assert list(elsewhere.graph().synced) == list(loaded.database.read_as(NO_META).synced)
        return {row[1] for row in rows_in(loaded.graph()) if row[0] == "hidden"}

    fofgraph.add(elsewhere, "hidden", "fay")
    assert sync("add", [("add", "hidden", "ivy"), ("remove", "hidden", "ivy"), ("add", "user", "x")]) == {
        "fay",
        "gus",
        "hal",
    }
    fofgraph.add(elsewhere, "hidden", "gus")
    assert sync("remove") == {"fay", "gus"}


def test_a_first_load_takes_the_snapshots_exclusions_and_erasures_along(neo4j, use, cli):
    cli("load", SAMPLE)
    for edit in ("add block ana zoe", "add avoid ana x.example", "remove user gus"):
        cli(*edit.split())
    expected = cli("export", "--format", "csv").out
    use(neo4j)
    assert "--replace" in cli.error("load", SAMPLE, "--reverse")
    cli("load", SAMPLE)
    assert cli("export", "--format", "csv").out == expected
    cli("remove", "block", "ana", "zoe")
    cli("load", SAMPLE, "--replace")
    assert "zoe" in dict(cli.candidates("ana"))


def test_format_1_is_answered_from_and_left_by_the_first_edit(on_neo4j, cypher, cli):
    """As release 0.1.1 left a graph whose large edit was killed. tests/server has a whole home of its own."""
    cypher("""
        CREATE (:FofgraphMeta {format: 1, undirected: false, fold_case: true, finished: false, generation: '1f',
                command: 'add follow --from', fingerprint: '2e', written_back: false, written_back_score: ''}),
               (:User {id: 'a'})-[:FOLLOWS {time: 1700000000}]->(:User {id: 'b'})-[:FOLLOWS]->(:User {id: 'c'})""")
    assert cli.candidates("A") == cli.candidates("A", "--engine", "sparse") == [("c", 1)]
    assert cypher("MATCH (m:FofgraphMeta) RETURN m.format") == [[1]]
    cli("add", "follow", "B", "D")
    assert cli.candidates("A") == cli.candidates("A", "--engine", "sparse") == [("c", 1), ("d", 1)]
    assert cypher(
        "MATCH (m:FofgraphMeta), ()-[r]->({id: 'd'}) RETURN m.format, m.finished, r.time > 1.7e9"
    ) == [[2, True, True]]


def test_a_cache_of_format_1_answers_offline(home, cli):
    unpack_cache_of_format_1(home)
    assert cli.candidates("ana", "--offline") == [("fay", 3), ("zoe", 3), ("kim", 1)]
