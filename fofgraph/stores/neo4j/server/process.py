"""The server's process, which is known by its command line, because a pid may have been used again."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from fofgraph.stores.neo4j.server.layout import Layout

PATIENCE = 120  # seconds for a clean stop; after a kill, Neo4j recovers from its log


def home_argument(layout: Layout) -> str:
    return f"--home-dir={layout.folder}"


def answering_pid(layout: Layout) -> int | None:
    """The pid of the server, if it has finished starting and still runs."""
    try:
        process = psutil.Process(int(layout.pid_file.read_bytes()))
    except OSError, ValueError, psutil.Error:
        return None
    return process.pid if _serves(process, layout) else None


def end_server(layout: Layout) -> bool:
    """Stops the server, even one whose pid file is lost. False if there was none."""
    layout.pid_file.unlink(missing_ok=True)
    servers = [process for process in psutil.process_iter() if _serves(process, layout)]
    for server in servers:
        with suppress(psutil.NoSuchProcess):
            _end(server)
    return bool(servers)


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _serves(process: psutil.Process, layout: Layout) -> bool:
    try:
        return (
            home_argument(layout) in process.cmdline() and process.username() == psutil.Process().username()
        )
    except psutil.Error:
        return False


def _end(server: psutil.Process) -> None:
    # Not `wait`, which never returns in a container that leaves its zombies unreaped.
    for signal in (server.terminate, server.kill):
        signal()
        if wait_until(lambda: server.status() == psutil.STATUS_ZOMBIE, PATIENCE):
            return
