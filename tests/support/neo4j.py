"""Real Neo4j servers that the tests start themselves, and so may empty."""

import os
import secrets
from contextlib import closing, contextmanager
from pathlib import Path

from fofgraph.errors import SetupError
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.server import OwnServer
from fofgraph.stores.neo4j.server.java import find_java, usual_javas
from fofgraph.stores.neo4j.server.release import LONG_TERM, Release
from tests.support.environment import unavailable

IMAGE = f"neo4j:{LONG_TERM.version}-community"


@contextmanager
def running_neo4j(folder):
    """The long-term release: in a container where a Docker engine answers, and otherwise on Java."""
    with _container() if _docker_answers() else _started(own_server(folder)) as credentials:
        yield credentials


@contextmanager
def running_newest_neo4j(folder):
    """A recent release that defaults to Cypher 25, as users' own servers may be."""
    release = Release(
        version="2026.08.1",
        jar_list=Path(__file__).with_name("newest-jars.txt"),
        main_class="org.neo4j.server.Neo4jCommunity",
        settings=(
            "db.query.default_language=CYPHER_25",
            "server.fleet_discovery.enabled=false",
            "dbms.fleet_manager.enabled=false",
        ),
        java=_newest_java(),
    )
    with _started(own_server(folder, release)) as credentials:
        yield credentials


def own_server(folder, release=LONG_TERM):
    """The product's own server, not yet started."""
    server = OwnServer(folder, release=release)
    try:
        server.check_ready()
    except SetupError as error:
        unavailable(str(error))
    return server


@contextmanager
def _started(server):
    try:
        yield server.start()
    finally:
        server.stop()


def _newest_java():
    chosen = os.environ.get("FOFGRAPH_NEWEST_JAVA")
    named = [chosen, f"{chosen}/bin/java"] if chosen else []
    try:
        return find_java([*named, *usual_javas(), *map(str, Path("/usr/lib/jvm").glob("*/bin/java"))], 21)
    except SetupError:
        return unavailable("The newest Neo4j needs Java 21 or later: set FOFGRAPH_NEWEST_JAVA to one.")


def _docker_answers():
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except docker.errors.DockerException, OSError:
        return False


@contextmanager
def _container():
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    container = Neo4jContainer(IMAGE, username="neo4j", password=password)
    container.with_bind_ports(container.port, ("127.0.0.1", None))
    container.with_env("NEO4J_dbms_usage__report_enabled", "false")
    with container:
        yield Credentials(container.get_connection_url(), "neo4j", password, "neo4j")
