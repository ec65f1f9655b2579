"""Starts the server, and waits until it answers."""

import psutil

from fofgraph.stores.neo4j.server.java import Runtime, failure, let_go
from fofgraph.stores.neo4j.server.layout import Layout
from fofgraph.stores.neo4j.server.process import home_argument, wait_until
from fofgraph.stores.neo4j.server.release import Release
from fofgraph.stores.neo4j.server.settings import configure

ATTEMPTS = 3
PATIENCE = 600  # seconds, since a start after a crash replays the log

_FLAGS = (
    # Spares a start some compiling of code that never runs again. More would slow the first queries.
    "-XX:CompileThresholdScaling=2",
    # Otherwise queries' garbage fills a third of the heap, and an idle server never gives it back.
    "-XX:NewRatio=8",
)


def launch(layout: Layout, release: Release, runtime: Runtime) -> None:
    for _ in range(ATTEMPTS):
        configure(layout, release)
        if _started(layout, release, runtime):
            return
        # Another program can take a port between our choosing it and Neo4j's opening it.
        if b"Address already in use" not in layout.server_log.read_bytes():
            break
    raise failure("Neo4j did not start", layout.server_log)


def _started(layout: Layout, release: Release, runtime: Runtime) -> bool:
    def announced() -> bool:
        # Its own word for it: a port that answers could be another server's.
        return b" Started." in layout.server_log.read_bytes()

    places = home_argument(layout), f"--config-dir={layout.conf}"
    arguments = [*_FLAGS, release.main_class, *places, "--console-mode"]
    with runtime.tethered(arguments, layout.folder, layout.server_log) as tether:
        wait_until(lambda: tether.poll() is not None or announced(), PATIENCE)
        if tether.poll() is not None or not announced():
            return False
        server = psutil.Process(tether.pid).children()[0]
        let_go(tether)
    layout.pid_file.write_text(str(server.pid), encoding="utf-8")
    return True
