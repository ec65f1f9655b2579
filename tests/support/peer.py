"""Another process that keeps a store open, and runs the public functions on request."""

import pickle
import subprocess
import sys
from contextlib import contextmanager

from tests.support.environment import ROOT

_SERVING = """
import os, pickle, sys, fofgraph
from fofgraph.stores.snapshot import logged
logged.LEAST_FOLDED, store = 25, None
while sys.stdin.buffer.peek():
    name, arguments, options = pickle.load(sys.stdin.buffer)
    if name == "open_store":
        store and store.close()
        os.environ.clear(), os.environ.update(options)
        store, result = fofgraph.open_store(*arguments), None
    else:
        result = getattr(fofgraph, name)(store, *arguments, **options)
    pickle.dump([tuple(row) for row in result] if name == "suggest" else None, sys.stdout.buffer)
    sys.stdout.flush()
"""


@contextmanager
def peer():
    with subprocess.Popen(
        [sys.executable, "-c", _SERVING], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT
    ) as process:

        def call(name, *arguments, **options):
            pickle.dump((name, arguments, options), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield call
