"""PostgreSQL, read like any file."""

import signal
import socket
from dataclasses import replace
from urllib.parse import quote

import psutil
import pytest

import fofgraph
from fofgraph.errors import InputError
from fofgraph.readers import databases
from fofgraph.readers.options import Reading
from tests.support.cli import start
from tests.support.postgres import execute

FOLLOWS = """
CREATE TABLE follows (id serial, followee text, follower text, created_at timestamptz DEFAULT '2024-05-01Z');
INSERT INTO follows (follower, followee) VALUES ('ana', 'bo'), ('bo', 'cy');
"""
UUID = "0192f0c1-7c3e-7d3a-8a61-5b1f0e6a9c0d"


def refusal(url, **options):
    with pytest.raises(InputError) as caught:
        fofgraph.read(url, **options)
    return caught.value


def test_a_table_or_a_query_works_wherever_a_file_does(postgres, cli):
    execute(postgres, FOLLOWS + "CREATE TABLE blocks AS SELECT 'cy' AS blocker, 'ana' AS blocked")
    url = postgres.url_with_password
    query = "SELECT follower, followee FROM follows -- all of them"
    assert cli.candidates("ana", "--from", url, "--query", query) == [("cy", 1)]
    cli("load", url, "--table", "follows")
    assert cli.candidates("ana") == [("cy", 1)]
    assert "follow,ana,bo,1714521600" in cli("export").out
    cli("add", "block", "--from", url, "--table", "public.Blocks")
    assert cli.candidates("ana") == []


@pytest.mark.parametrize(
    ("type_name", "written", "ids"),
    [
        ("bigint", [2**53, 2**53 + 1], None),
        ("bigint", [-99, 2**63 - 1], None),
        ("smallint", [0, 7], None),
        ("numeric(30)", [7, 10**25 + 1], None),
        ("uuid", [UUID.upper(), UUID[:-1] + "e"], [UUID, UUID[:-1] + "e"]),
        ("text", ["null", "Jose\u0301"], ["null", "Jos\u00e9"]),
        ("char(5)", ["007", "x"], None),
        ("bytea", ["a", "\\xff"], ["\\x61", "\\xff"]),
        ("inet", ["10.0.0.1", "10.0.0.2"], None),
    ],
)
def test_keys_become_the_ids_of_a_csv_export(postgres, type_name, written, ids):
    query = "SELECT '{}'::{t} AS follower, '{}'::{t} AS followee".format(*written, t=type_name)
    dataset = fofgraph.read(postgres.url_with_password, query=query)
    assert dataset.sample == (tuple(map(str, ids or written)),)


def test_values_keep_their_types(postgres):
    query = "SELECT 1.5::numeric AS a, 2::numeric AS b, 'infinity'::timestamp AS c, true AS d, 1 AS e, 2 AS e"
    [batch] = databases.batches(postgres.url_with_password, Reading(query=query))
    assert batch.to_dicts() == [{"a": 1.5, "b": 2, "c": None, "d": True, "e_5": 1, "e_6": 2}]


def test_without_a_table_those_that_look_like_follows_are_listed(postgres, cli):
    execute(postgres, FOLLOWS + "CREATE TABLE posts (id int, body text); CREATE SCHEMA other")
    execute(postgres, 'CREATE VIEW other."a""; b" AS SELECT follower AS src, followee AS dst FROM follows')
    url = postgres.url_with_password
    assert "--table or --query" in cli.error("load", url)
    assert refusal(url).facts["tables"] == ["follows", 'other.a"; b']
    assert fofgraph.read(url, table='other.a"; b').rows == 2
    assert refusal(url, table="follows; DROP TABLE follows").code == "unknown_table"


def test_a_table_gives_the_columns_that_the_role_may_read(postgres, mastodon):
    execute(postgres, "INSERT INTO follows (account_id, target_account_id) VALUES (1, 2)")
    assert fofgraph.read(mastodon.url_with_password, table="follows").sample == (("1", "2"),)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM follows RETURNING follower, followee",
        "COMMIT; DELETE FROM follows",
        "SELECT 1, 2) AS q; COMMIT; DELETE FROM follows; SELECT * FROM (SELECT 1, 2",
        "SELECT nextval('follows_id_seq'), 2",
    ],
)
def test_nothing_is_written_even_as_the_owner(postgres, query):
    execute(postgres, FOLLOWS)
    assert refusal(postgres.url_with_password, query=query).code == "query_failed"
    assert fofgraph.read(postgres.url_with_password, table="follows").rows == 2


def test_all_queries_see_one_moment(postgres):
    execute(postgres, FOLLOWS)
    with databases.open_database(postgres.url_with_password) as database:
        [first] = database.rows("TABLE follows", "")
        execute(postgres, "DELETE FROM follows")
        [second] = database.rows("TABLE follows", "")
    assert len(first) == len(second) == 2


def test_rows_come_as_a_stream(postgres):
    endless = Reading(query="SELECT generate_series(1, 1e15::bigint), repeat('x', 1000)")
    batches = databases.batches(postgres.url_with_password, endless)
    assert 0 < next(batches).estimated_size("mb") < 100
    batches.close()


@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        ("1 / (n - n)", "query_failed"),
        ("pg_terminate_backend(pg_backend_pid())::int", "database_unreachable"),
    ],
)
def test_a_read_that_breaks_off_is_an_error(postgres, trouble, code):
    query = (
        f"SELECT n AS source, CASE n WHEN 20000 THEN {trouble} ELSE 0 END AS target, repeat('x', 1000) "
        "FROM generate_series(1, 30000) n"
    )
    assert refusal(postgres.url_with_password, query=query).code == code


def test_a_query_that_was_sent_ahead_fails_under_its_own_name(postgres):
    with databases.open_database(postgres.url_with_password) as database:
        good = database.rows("SELECT 1", "the first")
        bad = database.rows("SELECT 1 / n FROM generate_series(0, 0) n", "the second")
        assert [batch.item() for batch in good] == [1]
        with pytest.raises(fofgraph.InputError, match=r"the second .* division by zero"):
            next(bad)


def test_a_query_that_was_sent_ahead_ends_with_the_reading(postgres):
    waiting = Reading(query="SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")

    def sleepers():
        [count] = databases.batches(postgres.url_with_password, waiting)
        return count.item()

    with databases.open_database(postgres.url_with_password) as database:
        first, _ = database.rows("SELECT 1", ""), database.rows("SELECT 1 FROM pg_sleep(600)", "")
        assert len(list(first)) == 1
        while not sleepers():
            pass
    assert sleepers() == 0


def test_a_signal_stops_a_query_that_waits(postgres):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with start("load", postgres.url_with_password, "--query", "SELECT 1, 2 FROM pg_sleep(600)") as process:
        while process.poll() is None:
            [sleepers] = databases.batches(postgres.url_with_password, Reading(query=waiting))
            if sleepers.item():
                process.terminate()
                process.wait(60)
    assert process.returncode == 128 + signal.SIGTERM


def test_rows_hidden_by_a_policy_are_an_error(postgres, mastodon):
    execute(postgres, "ALTER TABLE blocks ENABLE ROW LEVEL SECURITY")
    assert "row-level security" in str(refusal(mastodon.url_with_password, table="blocks"))


def test_the_password_may_come_from_the_url_the_environment_or_a_file(mastodon, monkeypatch, tmp_path):
    def rows(url):
        return fofgraph.read(url, query="SELECT 1 AS source, 2 AS target").rows

    assert "no password" in str(refusal(mastodon.url, table="follows"))
    assert rows(f"{mastodon.url}?password={quote(mastodon.password, safe='')}") == 1
    assert rows(mastodon.url_with_password.replace("postgresql", "postgresql+psycopg")) == 1
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", mastodon.password)
        assert rows(mastodon.url) == 1
    (tmp_path / "pgpass").touch(0o600)
    (tmp_path / "pgpass").write_text(f"*:*:*:fofgraph:{mastodon.password}\n")
    assert rows(mastodon.url) == 1


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://postgres:hunter2@{place}/postgres",
        "postgres://postgres:hunter2@{place}/postgres?sslmode=never",
        "postgresql://postgres:hunter%zz2@{place}/postgres",
        "postgresql://postgres:hunter%002@{place}/postgres",
        "postgresql://postgres:a hunter2@{place}/postgres",
        "postgresql://postgres:a/hunter2@{place}/postgres",
        "postgresql://postgres:hunter2@hunter2@{place}/postgres",
        "postgresql://{place}/postgres?password=hunter2",
        "postgresql://{place}/postgres?password=a&hunter2=b",
        "mysql://root:hunter2@{place}/app",
    ],
)
def test_no_message_holds_the_password(postgres, cli, url):
    url = url.format(place=f"127.0.0.1:{postgres.port}")
    error = refusal(url, table="follows")
    assert "hunter" not in f"{error} {error.facts}"
    assert "hunter" not in cli("sync", url, "--preset", "mastodon", code=1).err


def test_a_refused_connection_is_named(postgres):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = refusal(replace(postgres, port=closed.getsockname()[1]).url, table="follows")
    assert (error.code, "refused" in str(error)) == ("database_unreachable", True)


def test_a_typed_password_leaves_the_process_list_and_is_stored_nowhere(postgres, mastodon, home):
    execute(postgres, "INSERT INTO follows (account_id, target_account_id) VALUES (1, 2)")
    with start("sync", mastodon.url_with_password, "--preset", "mastodon", "--every", 60) as process:
        try:
            said, listed = process.stderr.readline(), psutil.Process(process.pid).cmdline()
        finally:
            process.terminate()
    assert "1 follow" in said
    assert mastodon.url in listed
    assert "s3cret" not in " ".join([said, *listed])
    assert not any(b"s3cret" in file.read_bytes() for file in home.rglob("*") if file.is_file())
