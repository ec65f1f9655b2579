"""A real PostgreSQL that the tests start themselves."""

import secrets
import shutil
from contextlib import contextmanager
from pathlib import Path

lazy from adbc_driver_postgresql import dbapi
lazy from testcontainers.community.postgres import PostgresContainer

from benchmarks import postgres
from tests.support.environment import unavailable

IMAGE = "postgres:18"


def running_postgres(docker=False):
    """In a container, or from the installed programs."""
    if docker:
        return _container()
    if not (shutil.which("pg_config") and Path(postgres.program("initdb")).exists()):
        unavailable("PostgreSQL is missing: install it, or pass --docker.")
    return postgres.running_postgres(fsync="off")


def execute(server, script):
    """Runs statements, as the app that owns the database would."""
    with (
        dbapi.connect(server.url_with_password, autocommit=True) as connection,
        connection.cursor() as cursor,
    ):
        cursor.executescript(script)


@contextmanager
def _container():
    password = secrets.token_hex(16)
    container = PostgresContainer(IMAGE, username="postgres", password=password, dbname="postgres")
    with container.with_bind_ports(container.port, (postgres.HOST, None)):
        yield postgres.Postgres(int(container.get_exposed_port(container.port)), password)
