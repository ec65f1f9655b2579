"""A throwaway PostgreSQL on loopback, for the benchmarks and the tests."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Postgres:
    """Where a server listens, and who signs in."""

    port: int
    password: str = field(repr=False)
    user: str = "postgres"
    database: str = "postgres"

    @property
    def url(self) -> str:
        """Without the password, so that it can stand on a command line beside `env`."""
        return f"postgresql://{self.user}@{HOST}:{self.port}/{self.database}"

    @property
    def url_with_password(self) -> str:
        return self.url.replace("@", f":{quote(self.password, safe='')}@")

    @property
    def env(self) -> dict[str, str]:
        """With these variables `psql` and `pgbench` need no arguments."""
        return {
            "PGHOST": HOST,
            "PGPORT": str(self.port),
            "PGUSER": self.user,
            "PGPASSWORD": self.password,
            "PGDATABASE": self.database,
        }

    def psql(self, script: str) -> str:
        """Runs SQL and psql's own commands, and gives the rows, their cells parted by `|`."""
        command = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]
        return _run(command, input=script, env=os.environ | self.env)


def program(name: str) -> str:
    """The path of one of the server's programs, such as `pgbench`. Debian keeps them off the PATH."""
    return str(Path(_run(["pg_config", "--bindir"]).strip(), name))


@contextmanager
def running_postgres(**settings: object) -> Iterator[Postgres]:
    """An empty server with these settings, such as `shared_buffers="2GB"`, and a new password."""
    with socket.create_server((HOST, 0)) as free:
        server = Postgres(free.getsockname()[1], secrets.token_hex(16))
    settings = {"listen_addresses": HOST, "port": server.port, "unix_socket_directories": ""} | settings
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        Path(folder, "password").write_text(server.password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def manage(name: str, *arguments: str) -> None:
            _run([program(name), "--pgdata=data", *arguments], cwd=folder, user=user)

        access = f"--username={server.user}", "--pwfile=password", "--auth=scram-sha-256"
        manage("initdb", *access, "--encoding=UTF8", "--no-locale", "--no-sync")
        with Path(folder, "data", "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        manage("pg_ctl", "start", "--log=log")
        try:
            yield server
        finally:
            manage("pg_ctl", "stop", "--mode=immediate")


def _run(command: list[str], **options) -> str:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return done.stdout
