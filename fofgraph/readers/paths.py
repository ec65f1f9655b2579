"""Turns the paths that were given into files, each perhaps with an owner."""

import os
import re
from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from fofgraph.base.text import printable
from fofgraph.errors import InputError, UsageError
from fofgraph.graph.graph import Kind
from fofgraph.readers.databases.urls import is_url

KONECT_ATTRIBUTES = r"(?:ent|rel)\.(?!(?:csv|tsv|txt|jsonl?|parquet|xlsx)\b)"

# What tools leave beside their data: Hadoop's markers, lock files, notes.
_NOT_DATA = rf"[._]|~\$|readme|license|meta\.|.*\.(?:md|crc)$|thumbs\.db$|desktop\.ini$|{KONECT_ATTRIBUTES}"
# A folder of personal exports holds much else, of which only these are read.
_PERSONAL = frozendict(
    follow=r"following(?:-part.*)?\.js$|.*following_accounts.*\.csv$",
    block=r"block\.js$|.*blocked_accounts.*\.csv$",
    dismiss=r"mute\.js$|.*muted_accounts.*\.csv$",
    avoid=r".*blocked_domains.*\.csv$",
)


class Input(NamedTuple):
    path: Path | None = None  # with no URL either, standard input
    owner: str | None = None
    url: str | None = None
    pipe: BufferedReader | None = None  # open already; opening it again would lose what has been looked at


def paths_in(data: Any) -> list[Any] | None:
    """None if the data is an object in memory."""
    given = list(data) if isinstance(data, list | tuple) and data else [data]
    return given if all(isinstance(path, str | os.PathLike) for path in given) else None


def inputs_in(paths: Iterable[str | os.PathLike[str]], kind: Kind = "follow") -> list[Input]:
    inputs = [found for path in paths for found in _expanded(os.fspath(path), kind)]
    if sum(not (found.path or found.url) for found in inputs) > 1:
        raise UsageError("Standard input can be read only once; give - once.", code="stdin_twice")
    return inputs


def _expanded(given: str, kind: Kind) -> list[Input]:
    if is_url(given):
        return [Input(url=given)]
    owner, _, rest = given.partition("=")
    if not (owner and rest) or _exists(given) or not (rest == "-" or _exists(rest)):
        owner, rest = "", given
    if rest == "-":
        return [Input(None, owner or None)]
    if _exists(rest):
        path = Path(rest)
        return [Input(file, owner or None) for file in (_files_in(path, kind) if path.is_dir() else [path])]
    if re.search(r"://|:/[^/]*:.*@|password\s*=", rest):  # not shown, since it may hold a password
        raise InputError(
            "An address is read only if it starts with postgresql://; save anything else as a file first.",
            code="unknown_address",
        )
    raise InputError(f"There is no file {printable(rest)}; check the path.", code="no_file", path=rest)


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110  (Path.exists raises on a name that is too long)


def _files_in(folder: Path, kind: Kind) -> list[Path]:
    try:
        files = list(_walk(folder, ()))
    except OSError as error:
        raise InputError(
            f"{printable(error.filename)} cannot be read ({error.strerror}); check it.",
            code="unreadable_file",
        ) from None
    personal = {
        each: [file for file in files if re.match(name, file.name.lower())]
        for each, name in _PERSONAL.items()
    }
    if personal.get(kind) or (personal["follow"] and kind in personal):
        files = personal[kind]
    if not files:
        raise InputError(
            f"The folder {printable(str(folder))} has no files to read; check the path.", code="no_file"
        )
    return files


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if folder.resolve() in above:
        return
    for path in sorted(folder.iterdir()):
        if not re.match(_NOT_DATA, path.name.lower()):
            yield from _walk(path, (*above, folder.resolve())) if path.is_dir() else [path]
