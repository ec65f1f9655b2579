"""The server's ports, password and neo4j.conf."""

import hashlib
import secrets
import shutil
import socket
from contextlib import ExitStack
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil
from dotenv import dotenv_values

from fofgraph.base.files import atomic_file
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.server.browser import commands_at_login
from fofgraph.stores.neo4j.server.layout import DATABASE, Layout
from fofgraph.stores.neo4j.server.release import Release

LOOPBACK = "127.0.0.1"
MEGABYTE = 2**20
HASH_ROUNDS = 1024

_CONF = """\
# fofgraph writes this file at every start.
server.default_listen_address={host}
server.bolt.listen_address={host}:{bolt}
server.bolt.advertised_address={host}:{bolt}
server.http.listen_address={host}:{http}
server.http.advertised_address={host}:{http}
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
server.memory.pagecache.size={page_cache}m
# Otherwise LOAD CSV can read every file that the user can.
server.directories.import=import
db.tx_log.preallocate=false
# Otherwise every stop waits for ten seconds.
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
# Otherwise an open transaction, such as the one that holds a load's lock, delays a stop by 70 seconds.
db.shutdown_transaction_end_timeout=1s
internal.db.transaction.shutdown_terminated_transaction_wait_timeout=1s
# Otherwise Browser asks other hosts for scripts and fonts, even with telemetry off.
dbms.security.http_static_content_security_policy_header=default-src 'self'; img-src 'self' data:; \
style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; \
connect-src 'self' ws://{host}:{bolt} http://{host}:{bolt}
browser.post_connect_cmd={at_login}
"""
_ENV = """\
NEO4J_URI=bolt://{host}:{bolt}
NEO4J_USERNAME=neo4j
NEO4J_PASSWORD={password}
NEO4J_DATABASE={database}
NEO4J_BROWSER_URL=http://{host}:{http}/browser/
"""


class Ports(NamedTuple):
    bolt: int
    http: int


def browser_url(layout: Layout) -> str | None:
    return dotenv_values(layout.env_file).get("NEO4J_BROWSER_URL")


def last_ports(layout: Layout) -> Ports:
    """The ports of the last start, or zeros."""
    saved = dotenv_values(layout.env_file)
    return Ports(*(urlsplit(saved.get(name) or "").port or 0 for name in ("NEO4J_URI", "NEO4J_BROWSER_URL")))


def free_ports(wanted: Ports) -> Ports:
    """Each wanted port if it is free, and otherwise one that is."""
    with ExitStack() as held:
        return Ports(*(held.enter_context(_listen(port)).getsockname()[1] for port in wanted))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        return socket.create_server((LOOPBACK, 0))


def page_cache_megabytes(database_bytes: int, memory_bytes: int) -> int:
    """The whole database with room to grow, up to a quarter of the machine. Java's heap may take another."""
    return min(2 * database_bytes + 512 * MEGABYTE, memory_bytes // 4) // MEGABYTE


def configure(layout: Layout, release: Release) -> None:
    """Writes neo4j.conf and the credentials for a server that is about to start."""
    ports = free_ports(last_ports(layout))
    stored = sum(file.stat().st_size for file in (layout.data / "databases" / DATABASE).glob("*"))
    page_cache = page_cache_megabytes(stored, psutil.virtual_memory().total)
    conf = _CONF.format(host=LOOPBACK, page_cache=page_cache, at_login=commands_at_login(), **ports._asdict())
    layout.conf.mkdir(exist_ok=True)
    (layout.conf / "neo4j.conf").write_text(conf + "\n".join([*release.settings, ""]), encoding="utf-8")
    known = layout.env_file.exists() and Credentials.from_env_file(layout.env_file).password
    password = known or _new_password(layout)
    with atomic_file(layout.env_file, private=True) as file:
        file.write(
            _ENV.format(host=LOOPBACK, password=password, database=DATABASE, **ports._asdict()).encode()
        )


def _new_password(layout: Layout) -> str:
    """Leaves the password's hash where the first start looks for it.

    It is the file that `neo4j-admin dbms set-initial-password` writes, without a second's wait for Java.
    """
    # Logins live in the system database. If there is one its password is lost, and Neo4j makes another.
    for part in ("databases", "transactions"):
        shutil.rmtree(layout.data / part / "system", ignore_errors=True)
    password, salt = secrets.token_hex(16), secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    login = f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{HASH_ROUNDS}:\n"
    (layout.data / "dbms").mkdir(parents=True, exist_ok=True)
    (layout.data / "dbms" / "auth.ini").write_text(login, encoding="utf-8")
    return password
