"""Turns the paths that were given into files, each perhaps with an owner."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fofgraph.base.text import printable
from fofgraph.errors import InputError, UsageError

_PERSONAL = ("following.js", "following-part*.js", "*following_accounts*.csv")
# What tools leave beside their data: Hadoop's markers, lock files, KONECT's notes.
_NOT_DATA = (".*", "_*", "~$*", "readme*", "license*", "meta.*", "*.md", "*.crc", "thumbs.db", "desktop.ini")


class Input(NamedTuple):
    path: Path | None  # None is standard input
    owner: str | None = None

    @property
    def name(self) -> str:
        return printable(str(self.path)) if self.path else "Standard input"


def inputs_in(paths: Iterable[str | os.PathLike[str]]) -> list[Input]:
    inputs = [found for path in paths for found in _expanded(os.fspath(path))]
    if sum(found.path is None for found in inputs) > 1:
        raise UsageError("Standard input can be read only once; give - once.")
    return inputs


def _expanded(given: str) -> list[Input]:
    owner, _, rest = given.partition("=")
    if not (owner and rest) or _exists(given) or not (rest == "-" or _exists(rest)):
        owner, rest = "", given
    if rest == "-":
        return [Input(None, owner or None)]
    if not _exists(rest):
        raise InputError(f"There is no file {printable(rest)}; check the path.")
    path = Path(rest)
    return [Input(file, owner or None) for file in (_files_in(path) if path.is_dir() else [path])]


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110  (Path.exists raises on a name that is too long)


def _files_in(folder: Path) -> list[Path]:
    try:
        files = list(_walk(folder, ()))
    except OSError as error:
        raise InputError(
            f"{printable(error.filename)} cannot be read ({error.strerror}); check it."
        ) from None
    if not files:
        raise InputError(f"The folder {printable(str(folder))} has no files to read; check the path.")
    return [file for file in files if _is_named(file, _PERSONAL)] or files


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if folder.resolve() in above:
        return
    for path in sorted(folder.iterdir()):
        if not _is_named(path, _NOT_DATA):
            yield from _walk(path, (*above, folder.resolve())) if path.is_dir() else [path]


def _is_named(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(map(Path(path.name.lower()).match, patterns))
