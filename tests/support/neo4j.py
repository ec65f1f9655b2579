"""Real Neo4j servers that the tests start themselves, and so may empty."""

from contextlib import contextmanager
from pathlib import Path

from fofgraph.errors import SetupError
from fofgraph.stores.neo4j.server import OwnServer
from fofgraph.stores.neo4j.server.release import CURRENT, Release
from tests.support.environment import require_java, unavailable

# What many users' servers run, and what fofgraph 0.1.1 ran as the own server.
LONG_TERM = Release(
    version="5.26.30",
    jar_list=Path(__file__).with_name("long-term-jars.txt"),
    main_class="org.neo4j.server.CommunityEntryPoint",
)
RELEASES = {"5.26": LONG_TERM, "2026.08": CURRENT}


def own_server(folder, release=CURRENT):
    """The product's own server, not yet started."""
    require_java()
    server = OwnServer(folder, release=release)
    try:
        server.check_ready()
    except SetupError as error:
        unavailable(str(error))
    return server


@contextmanager
def running_neo4j(folder, release=CURRENT):
    """Yields the credentials."""
    server = own_server(folder, release)
    try:
        yield server.start()
    finally:
        server.stop()
