"""What the tests need from the machine."""

import os
from pathlib import Path

import pytest

from fofgraph.errors import SetupError
from fofgraph.stores.neo4j.server.java import java_home

ROOT = Path(__file__).parents[2]
QUICK = "FOFGRAPH_QUICK_TESTS"  # the variable that `--quick` sets


def unavailable(reason):
    """Skips the test, except in CI, which has to have every program."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def leave_out_if_quick():
    if QUICK in os.environ:
        pytest.skip("Left to `make check`.", allow_module_level=True)


def require_java():
    """Java's home."""
    leave_out_if_quick()
    try:
        return java_home("This test")
    except SetupError as error:
        return unavailable(str(error))


def public_file(name):
    """One of the public graphs, which no clone has. Once FOFGRAPH_DATA is set, a missing one is a failure."""
    leave_out_if_quick()
    if not (folder := os.environ.get("FOFGRAPH_DATA")):
        pytest.skip("Set FOFGRAPH_DATA to the folder of the public graphs; see docs/testing.md.")
    if not (path := Path(folder, name)).exists():
        pytest.fail(f"FOFGRAPH_DATA is set, but there is no {path}.")
    return path
