"""What the tests need from the machine."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PUBLIC_DATA = Path(os.environ.get("FOFGRAPH_DATA", ROOT.parent / "shared" / "data"))


def unavailable(reason):
    """Skips the test, except in CI, where nothing may be skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def public_file(name):
    if not PUBLIC_DATA.is_dir():
        unavailable("The public graphs are missing: set FOFGRAPH_DATA to their folder.")
    return PUBLIC_DATA / name
