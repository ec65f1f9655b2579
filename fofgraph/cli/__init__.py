"""The `fofgraph` command: thin wrappers over `fofgraph.api`."""

import atexit
import gc
import os
import signal
import sys

lazy from fofgraph.cli.app import run
lazy from fofgraph.cli.passwords import move_password_to_environment


def main() -> None:
    move_password_to_environment()
    # An exception, unlike the default, lets drafts be deleted and child processes be ended.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Importing Numba or NetworkX makes many objects and no garbage; searching it costs a third of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Nothing here multiplies dense matrices, and NumPy's threads for that spin for a while once it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run(sys.argv[1:])
