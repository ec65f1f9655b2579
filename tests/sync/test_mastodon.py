"""The Mastodon preset, read by the role that the manual sets up."""

import json
import os
import re
import signal
import subprocess

import pytest

import fofgraph
from benchmarks.service_process import running_service
from fofgraph.errors import InputError
from tests.support.cli import start
from tests.support.environment import ROOT
from tests.support.postgres import execute

# Ana follows Bo and Cy. Both follow Di, and Cy follows Ed. A float could not tell their ids apart.
ANA, BO, CY, DI, ED = (str(113_000_000_000_000_001 + number) for number in range(5))
PEOPLE = f"""
INSERT INTO accounts (id, username, domain, discoverable, hide_collections) VALUES
    ({ANA}, 'ana', NULL, true, false), ({BO}, 'bo', NULL, true, false), ({CY}, 'cy', NULL, true, false),
    ({DI}, 'di', 'far.example', true, false), ({ED}, 'ed', NULL, true, false);
INSERT INTO account_stats (account_id, last_status_at) VALUES ({DI}, '2026-06-01'), ({ED}, '2019-01-01');
INSERT INTO follows (account_id, target_account_id) VALUES
    ({ANA}, {BO}), ({ANA}, {CY}), ({BO}, {DI}), ({CY}, {DI}), ({CY}, {ED});
"""
USUAL = {"di@far.example": 2, "ed": 1}
WITHOUT_DI, WITHOUT_CY = {"ed": 1}, {"di@far.example": 1}
UTC_NOW = "now() AT TIME ZONE 'UTC'"


def row(table, account, target):
    insert = f"INSERT INTO {table} (account_id, target_account_id) VALUES ({account}, {target})"
    return insert, f"DELETE FROM {table} WHERE account_id = {account} AND target_account_id = {target}"


def setting(account, column, value, usual="NULL"):
    return tuple(f"UPDATE accounts SET {column} = {each} WHERE id = {account}" for each in (value, usual))


# What sets a rule, what lifts it, and Ana's suggestions in between.
RULES = [
    (*row("follows", ANA, DI), WITHOUT_DI),
    (*row("follows", BO, ED), {"di@far.example": 2, "ed": 2}),
    (*row("blocks", ANA, DI), WITHOUT_DI),
    (*row("blocks", DI, ANA), WITHOUT_DI),
    (*row("blocks", CY, ANA), WITHOUT_CY),
    (*row("mutes", ANA, DI), WITHOUT_DI),
    (
        f"{row('mutes', ANA, DI)[0]}; UPDATE mutes SET expires_at = {UTC_NOW} + '1 hour'",
        f"UPDATE mutes SET expires_at = {UTC_NOW} - interval '1 minute'",
        WITHOUT_DI,
    ),
    (*row("follow_requests", ANA, DI), WITHOUT_DI),
    (*row("follow_recommendation_mutes", ANA, DI), WITHOUT_DI),
    (
        f"INSERT INTO account_domain_blocks (account_id, domain) VALUES ({ANA}, 'far.example'), (NULL, NULL)",
        "DELETE FROM account_domain_blocks",
        WITHOUT_DI,
    ),
    (*setting(DI, "discoverable", "false", "true"), WITHOUT_DI),
    (*setting(DI, "discoverable", "NULL", "true"), WITHOUT_DI),
    (*setting(DI, "suspended_at", "now()"), WITHOUT_DI),
    (*setting(DI, "silenced_at", "now()"), WITHOUT_DI),
    (*setting(DI, "moved_to_account_id", ED), WITHOUT_DI),
    (*setting(DI, "memorial", "true", "false"), WITHOUT_DI),
    (*setting(CY, "hide_collections", "true", "false"), WITHOUT_CY),
    (*setting(CY, "hide_collections", "NULL", "false"), WITHOUT_CY),
    (*setting(ED, "username", "'eddy'", "'ed'"), {"di@far.example": 2, "eddy": 1}),
    (*setting(ED, "domain", "'near.example'"), {"di@far.example": 2, "ed@near.example": 1}),
]


@pytest.fixture(autouse=True)
def people(postgres, mastodon):
    execute(postgres, PEOPLE + "ALTER ROLE fofgraph SET timezone = 'Pacific/Auckland'")


def sync(store, mastodon):
    return fofgraph.sync(store, mastodon.url_with_password, preset="mastodon")


def answer(store, **options):
    return {row["name"]: row["mutuals"] for row in fofgraph.suggest(store, ANA, **options).records()}


@pytest.mark.parametrize("store", ["snapshot", "2026.08"], indirect=True)
def test_every_rule_changes_the_answer_when_it_is_set_and_when_it_is_lifted(store, postgres, mastodon):
    sync(store, mastodon)
    assert answer(store) == USUAL
    for setting_it, lifting_it, expected in RULES:
        for change, after in ((setting_it, expected), (lifting_it, USUAL)):
            execute(postgres, change)
            sync(store, mastodon)
            assert answer(store) == after, change
    assert not sync(store, mastodon).changed


def test_the_last_status_tells_who_is_dormant(store, postgres, mastodon):
    sync(store, mastodon)
    assert answer(store, where=["last_status_at > 2026-01-01"]) == {"di@far.example": 2}
    execute(postgres, "UPDATE account_stats SET last_status_at = '2026-07-01'")
    sync(store, mastodon)
    assert answer(store, where=["last_status_at > 2026-01-01"]) == USUAL


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("DROP TABLE follow_recommendation_mutes", "dismiss query.*follow_recommendation_mutes"),
        ("ALTER TABLE accounts DROP memorial", "hidden query.*memorial"),
        ("REVOKE SELECT (hide_collections) ON accounts FROM fofgraph", "private query.*denied.*accounts"),
    ],
)
def test_a_missing_table_column_or_grant_is_named_and_changes_nothing(postgres, mastodon, damage, named):
    with fofgraph.open_store() as store:
        sync(store, mastodon)
        last_good = store.last_sync()
        execute(postgres, f"{row('follows', ANA, DI)[0]}; {damage}")
        with pytest.raises(InputError, match=named):
            sync(store, mastodon)
        assert (answer(store), store.last_sync()) == (USUAL, last_good)


def test_the_role_cannot_read_private_keys(mastodon):
    with pytest.raises(InputError, match="permission denied"):
        fofgraph.read(mastodon.url_with_password, query="SELECT id, private_key FROM accounts")


def test_the_printed_preset_is_a_queries_file(cli, mastodon, tmp_path):
    (tmp_path / "queries.toml").write_text(cli("sync", "--preset", "mastodon", "--print").out)
    cli("sync", mastodon.url_with_password, "--queries", tmp_path / "queries.toml")
    assert cli.candidates("ana") == [(DI, 2), (ED, 1)]
    assert not cli.json("sync", mastodon.url_with_password, "--preset", "mastodon")["changed"]


def test_the_manuals_curl_gets_answers_that_follow_the_syncs(cli, home, postgres, mastodon):
    command = re.search(r"echo .*\| curl .*\n.*", (ROOT / "docs" / "sync.md").read_text())[0]

    def curl(command):
        command = command.replace("http://127.0.0.1:8420", service.url)
        env = {"PATH": os.environ["PATH"], "FOFGRAPH_TOKEN": service.token}
        return subprocess.run(
            ["sh", "-c", command], env=env, capture_output=True, text=True, check=True
        ).stdout

    cli("sync", mastodon.url_with_password, "--preset", "mastodon")
    with running_service(home, "--workers", 1) as service:
        assert [row["name"] for row in json.loads(curl(command))["suggestions"]] == [*USUAL]
        execute(postgres, row("blocks", ANA, DI)[0])
        cli("sync", mastodon.url_with_password, "--preset", "mastodon")
        assert [row["name"] for row in json.loads(curl(command))["suggestions"]] == ["ed"]
        metrics = curl(command.replace("v1/suggestions", "metrics").replace(f"?user={ANA}", ""))
    assert re.search(r"^fofgraph_sync_age_seconds\S* [0-9]", metrics, re.MULTILINE)


def test_every_keeps_going_through_a_lost_connection(cli, postgres, mastodon):
    with start("sync", mastodon.url_with_password, "--preset", "mastodon", "--every", 0.1) as process:

        def wait_for(pattern):
            assert any(re.search(pattern, line) for line in process.stderr)

        try:
            wait_for("5 follows")
            execute(postgres, "ALTER ROLE fofgraph NOLOGIN")
            execute(
                postgres, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'fofgraph'"
            )
            wait_for("Error: .*not permitted to log in")
            stats = cli.json("stats")
            execute(postgres, f"{row('blocks', ANA, DI)[0]}; ALTER ROLE fofgraph LOGIN")
            wait_for("1 block")
        finally:
            process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert cli.candidates("ana") == [(ED, 1)]
    assert stats["sync_age_seconds"] >= 0
    assert cli.json("stats")["last_sync"] >= stats["last_sync"]
