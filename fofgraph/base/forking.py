"""Lets objects that hold connections or locks be used on both sides of a fork."""

import os
from weakref import WeakSet


class ForkSafe:
    """A subclass calls `watch_forks` once it is set up, and overrides the steps that it needs."""

    def watch_forks(self) -> None:
        _watching.add(self)

    def before_fork(self) -> None:
        pass

    def after_fork(self, in_child: bool) -> None:
        pass


_watching: WeakSet[ForkSafe] = WeakSet()
_paused: list[ForkSafe] = []


def _pause() -> None:
    for each in list(_watching):
        each.before_fork()
        _paused.append(each)


def _resume(in_child: bool) -> None:
    while _paused:
        _paused.pop().after_fork(in_child)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pause, after_in_parent=lambda: _resume(False), after_in_child=lambda: _resume(True)
    )
