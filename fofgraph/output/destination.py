"""Where a result goes, and in what format."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fofgraph.base.files import atomic_file
from fofgraph.errors import Option, OutputError, UsageError

Destination = str | os.PathLike[str] | BinaryIO

DATA_FORMATS = ("csv", "json", "jsonl", "parquet")
_ENDINGS = {"ndjson": "jsonl", "pq": "parquet"}


def named_format(path: str | os.PathLike[str]) -> str:
    """What the path's ending says that it holds."""
    ending = Path(path).suffix.lower().removeprefix(".")
    return _ENDINGS.get(ending, ending)


def choose_format(out: Destination | None, given: str | None, formats: Sequence[str]) -> str:
    """The one given; else a path's ending; else the first of `formats`."""
    choices = ", ".join(formats)
    if given is not None:
        if given not in formats:
            raise UsageError(
                f"There is no format {given!r} here; choose from {choices}.", code="unknown_format"
            )
        return given
    if not isinstance(out, str | os.PathLike) or _is_stream(Path(out)):
        return formats[0]
    if (format := named_format(out)) not in formats:
        raise UsageError(
            t"The ending of {out} names no format; change it, or pass {Option('format')} with one of {choices}.",
            code="unknown_format",
        )
    return format


@contextmanager
def opened(out: Destination, private: bool = False) -> Iterator[BinaryIO]:
    """A path gets its file whole or not at all."""
    try:
        if isinstance(out, str | os.PathLike):
            with (
                Path(out).open("wb")
                if _is_stream(Path(out))
                else atomic_file(Path(out), private=private) as file
            ):
                yield file
        else:
            yield out
            out.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        name = out if isinstance(out, str | os.PathLike) else "the output"
        raise OutputError(
            t"Cannot write {name} ({error.strerror or error}); mend that, or change {Option('out')}.",
            code="cannot_write",
        ) from error


def _is_stream(path: Path) -> bool:
    """Such as /dev/null or a named pipe, which must be written to and not replaced."""
    return str(path) == "-" or (path.exists() and not path.is_file())
