"""Data goes to stdout, all else to stderr, and nothing in either can drive a terminal."""

import io
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

lazy from rich.cells import cell_len

from fofgraph.base.text import printable, shown
from fofgraph.errors import Command, Message, Option, UsageError, worded
from fofgraph.output.destination import Destination, opened

_FLAGS = frozendict(data="from")  # the rest are their Python names


def as_typed(term: Option | Command) -> str:
    """How an option or a step is written on the command line."""
    if isinstance(term, Command):
        return f"`fofgraph {term.typed}`"
    flag = _FLAGS.get(term.name, term.name.replace("_", "-"))
    if term.value is None or isinstance(term.value, bool):
        return "-o" if flag == "out" else f"--no-{flag}" if term.value is False else f"--{flag}"
    values = term.value if isinstance(term.value, list) else [term.value]
    return " ".join(f"--{flag} {shlex.quote(str(value))}" for value in values)


def say(message: Message) -> None:
    print(printable(worded(message, as_typed)), file=sys.stderr)


class _Screen(io.RawIOBase):
    """Stdout on a terminal, with all control characters but tabs and line ends spelled out."""

    def write(self, data: Any) -> int:
        text = bytes(data).decode(errors="replace")
        sys.stdout.write(re.sub(r"[^\t\n]+", lambda run: printable(run[0]), text))
        return len(data)


@contextmanager
def destination(out: Path | None, format: str) -> Iterator[Destination]:
    """The path, or else stdout. A reader that has seen enough, such as `head`, is no failure."""
    if out is not None and str(out) != "-":
        yield out
    elif not sys.stdout.isatty():
        try:
            yield sys.stdout.buffer
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains
    elif format == "parquet":
        raise UsageError("Parquet is not for a terminal; pass -o FILE, or redirect the output.")
    else:
        yield cast(BinaryIO, _Screen())


def write_lines(lines: Iterable[str], out: Path | None = None) -> None:
    with destination(out, "table") as place, opened(place) as file:
        file.writelines(f"{printable(line)}\n".encode() for line in lines)


def write_page(html: str, out: Path) -> None:
    with opened(out) as file:
        file.write(html.encode())
    say(f"Wrote {out}.")


def table_lines(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    """Aligned columns, never cut or wrapped, with numbers to the right."""
    cells = [list(header), *([printable(shown(value)) for value in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    numeric = [isinstance(value, int | float) for value in (rows[0] if rows else header)]
    for line in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        aligned = (
            gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True)
        )
        yield "  ".join(aligned).rstrip()


def _width(cell: str) -> int:
    return len(cell) if cell.isascii() else cell_len(cell)
