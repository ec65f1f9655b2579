import os
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.environment import ROOT
from tests.support.postgres import execute, running_postgres

ROLE_PASSWORD = "s3cret/@? &%word"


@pytest.fixture(autouse=True)
def no_login_of_whoever_runs_the_tests(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))


@pytest.fixture(scope="session")
def postgres_server(pytestconfig):
    with running_postgres(pytestconfig.getoption("docker")) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """An emptied database, as its owner."""
    execute(
        postgres_server,
        "DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public; "
        "GRANT USAGE ON SCHEMA public TO PUBLIC; DROP ROLE IF EXISTS fofgraph",
    )
    return postgres_server


@pytest.fixture
def mastodon(postgres):
    """Empty tables like Mastodon's, as the role that the manual sets up."""
    execute(postgres, Path(__file__).with_name("mastodon.sql").read_text())
    role = re.search(r"```sql\n(.*?)```", (ROOT / "docs" / "sync.md").read_text(), re.DOTALL)[1]
    execute(postgres, f"{role} ALTER ROLE fofgraph PASSWORD '{ROLE_PASSWORD}'")
    return replace(postgres, user="fofgraph", password=ROLE_PASSWORD)


class App:
    """An app's SQLite file, with a table for each kind."""

    COLUMNS = frozendict(
        follow="a, b, since",
        block="a, b",
        dismiss="a, b",
        avoid="a, b",
        hidden="a",
        private="a",
        profile='id, name, "group"',
    )

    def __init__(self, path):
        self.path = str(path)
        self.queries = {kind: f"SELECT * FROM {kind}" for kind in self.COLUMNS}
        self.execute("PRAGMA journal_mode = WAL")
        for kind, columns in self.COLUMNS.items():
            self.execute(f"CREATE TABLE {kind} ({columns})")

    def execute(self, script):
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript(script)

    def holds(self, **rows):
        """Replaces the rows of these kinds, each written as `a b, c d`."""
        with closing(sqlite3.connect(self.path)) as connection, connection:
            for kind, text in rows.items():
                width = self.COLUMNS[kind].count(",") + 1
                padded = [(row.split() + [None] * width)[:width] for row in text.split(",") if row]
                connection.execute(f"DELETE FROM {kind}")
                connection.executemany(f"INSERT INTO {kind} VALUES ({', '.join('?' * width)})", padded)


@pytest.fixture
def app(tmp_path):
    return App(tmp_path / "app?.db")
