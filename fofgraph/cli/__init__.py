"""The `fofgraph` command: thin wrappers over `fofgraph.api`."""

import atexit
import gc
import os
import signal
import sys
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


def main() -> None:
    move_password_to_environment()
    # An exception, unlike the default, lets drafts be deleted and child processes be ended.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.unraisablehook = _signal_again
    # Importing Numba or NetworkX makes many objects and no garbage; searching it costs a third of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Nothing here multiplies dense matrices, and NumPy's threads for that spin for a while once it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run(sys.argv[1:])
