"""The `fofgraph` command: thin wrappers over `fofgraph.api`."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
lazy from threading import Timer

lazy from fofgraph.cli.app import run
lazy from fofgraph.cli.passwords import move_password_to_environment


def _signal_again(lost: sys.UnraisableHookArgs) -> None:
    """Python drops an exception that is raised while a finalizer runs, and with it the request to stop."""
    if lost.exc_type in (SystemExit, KeyboardInterrupt):
        number = signal.SIGTERM if lost.exc_type is SystemExit else signal.SIGINT
        Timer(0.05, os.kill, (os.getpid(), number)).start()
    else:
        sys.__unraisablehook__(lost)


def _leave(statuses: list[object]) -> None:
    """Ends the process without taking every module apart, which costs up to a tenth of a short command."""
    with suppress(OSError, ValueError, AttributeError):  # the usual way out says what is wrong with a stream
        sys.stdout.flush()
        sys.stderr.flush()
        if statuses and isinstance(statuses[0], int):
            os._exit(statuses[0])


class _NoPandasForNeo4j:
    """While it is being imported, Neo4j's driver imports pandas too, in 0.4 s. No command hands it a data frame."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas" and "neo4j" in sys.modules and "GraphDatabase" not in vars(sys.modules["neo4j"]):
            raise ModuleNotFoundError(name=name)


def main() -> None:
    # Nothing here multiplies dense matrices, and NumPy's threads for that spin for a while once it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _NoPandasForNeo4j())
    move_password_to_environment()
    # An exception, unlike the default, lets drafts be deleted and child processes be ended.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.unraisablehook = _signal_again
    # Importing Numba or NetworkX makes many objects and no garbage; searching it costs a third of a short run.
    gc.set_threshold(500_000)
    statuses: list[object] = []
    atexit.register(_leave, statuses)  # first, so that it runs last
    try:
        run(sys.argv[1:])
    except SystemExit as end:
        statuses.append(end.code)
        raise
