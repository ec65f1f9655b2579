"""Moves an imported database into place, in steps that can be resumed after a kill at any point."""

import shutil
from collections.abc import Mapping

import psutil

from fofgraph.stores.neo4j.server.layout import DATABASE, Layout

type Meta = Mapping[str, str | int | bool | list[str]]


def discard_abandoned(layout: Layout) -> None:
    """Deletes what killed processes had staged, since it holds users' ids."""
    for folder in layout.scratch.glob("*"):
        if folder.name.isdecimal() and not psutil.pid_exists(int(folder.name)):
            shutil.rmtree(folder, ignore_errors=True)


def commit_swap(layout: Layout) -> None:
    """One rename decides it: before it the old database stands, and after it the new one."""
    (layout.staging / "data").rename(layout.incoming)


def finish_swap(layout: Layout) -> None:
    """Completes a committed swap, if there is one. The server must not be running."""
    for part in ("databases", "transactions"):
        new, place = layout.incoming / part / DATABASE, layout.data / part / DATABASE
        if new.exists():
            if place.exists():
                shutil.rmtree(place)
            place.parent.mkdir(parents=True, exist_ok=True)
            new.rename(place)
    if layout.incoming.exists():
        shutil.rmtree(layout.incoming)
