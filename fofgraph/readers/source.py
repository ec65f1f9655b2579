"""One file or pipe, decompressed, as UTF-8 text in blocks of whole lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from fofgraph.base.progress import Progress
from fofgraph.base.threads import map_in_order
from fofgraph.errors import Option
from fofgraph.readers.paths import Input
from fofgraph.readers.request import Request

HEAD_BYTES = 2**18
BLOCK_BYTES = 2**24
MAX_LINE_BYTES = 2**26
MAX_DOCUMENT_BYTES = 2**30  # for the formats that have to be parsed whole

_COMPRESSIONS: dict[Any, bytes] = {
    gzip.open: rb"\x1f\x8b",
    bz2.open: rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    lzma.open: rb"\xfd7zXZ\x00",
    zstd.open: rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
_LONGEST_QUOTED_CELL = 1000  # in lines


class Source:
    def __init__(
        self, request: Request, stream: Any, path: Path | None = None, owner: str | None = None
    ) -> None:
        self.request = request
        self.path, self.owner = path, owner
        self.stream = stream
        self.magic: bytes = stream.peek(16)[:16]
        encoding = codecs.lookup(request.reading.encoding or "utf-8").name
        self._text = stream if encoding == "utf-8" else codecs.EncodedFile(stream, "utf-8", encoding)

    @property
    def is_plain_file(self) -> bool:
        """Neither a pipe nor compressed."""
        return isinstance(self.stream, io.BufferedReader) and bool(self.path and self.path.is_file())

    @cached_property
    def _start(self) -> bytes:
        start: bytes = self._text.read(HEAD_BYTES)
        # A long list may put the first line's end far off.
        while HEAD_BYTES <= len(start) <= MAX_LINE_BYTES and max(map(start.count, b"\r\n")) < 2:
            if not (more := self._text.read(len(start))):
                return start + b"\n"
            start += more
        return start

    @cached_property
    def head(self) -> bytes:
        """The first whole lines."""
        start = self._start.removeprefix(codecs.BOM_UTF8)
        if len(self._start) < HEAD_BYTES:  # less half a character, where a file is cut off
            return start[: codecs.utf_8_decode(start, "replace")[1]]
        return start[: _last_row_end(start) or None]

    def blocks(self) -> Iterator[bytes]:
        """Whole rows, behind one line break: Polars takes text that starts with `x^` to be compressed."""
        rest = b"\n" + self._start.removeprefix(codecs.BOM_UTF8)
        for more in iter(lambda: self._text.read(BLOCK_BYTES), b""):
            # With its last line, a block seldom has to be cut. Joining whole bytes lets other threads run.
            block = b"".join([rest, more, self._text.readline(HEAD_BYTES)])
            end = _last_row_end(block) or 1
            self.check_line(max(block.find(b"\n", len(rest)), len(block) - end))
            if end > 1:
                yield block[:end]
            rest = b"\n" + block[end:]
        if len(rest) > 1:
            yield rest

    def check_line(self, length: int) -> None:
        if length > MAX_LINE_BYTES:
            limit = f"{MAX_LINE_BYTES >> 20} MB"
            raise self.request.refusal(
                "over_limit", f"has a line over the limit of {limit}; write one follow a line"
            )

    def ahead[Batch](self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Parses the next batches while the last is in use. Not of a pipe, which could hold up an exit."""
        if not (self.path and self.path.is_file()) or len(self._start) < HEAD_BYTES:
            yield from batches
            return
        with closing(map_in_order(lambda _: next(batches, None), count(), threads=1)) as coming:
            while (batch := next(coming)) is not None:
                yield batch

    def text(self) -> str:
        return self._bounded(self._start + self._text.read(MAX_DOCUMENT_BYTES)).decode("utf-8-sig")

    def seekable(self) -> Any:
        """The bytes, for a format that is read from its end."""
        if self.is_plain_file:
            return self.stream
        return io.BytesIO(self._bounded(self.stream.read(MAX_DOCUMENT_BYTES + 1)))

    def _bounded(self, whole: bytes) -> bytes:
        if len(whole) > MAX_DOCUMENT_BYTES:
            limit = f"{MAX_DOCUMENT_BYTES >> 30} GB"
            raise self.request.refusal(
                "over_limit", f"is over this format's limit of {limit}; save it as CSV or Parquet"
            )
        return whole


def _last_row_end(data: bytes) -> int:
    """Just past the last line break that is outside quotes, or 0. A leading one may not count."""
    last = end = data.rfind(b"\n", 1) + 1 or data.rfind(b"\r", 0, -1) + 1
    quotes = data.count(b'"', 0, end) if b'"' in data else 0
    for _ in range(_LONGEST_QUOTED_CELL):
        if not end or quotes % 2 == 0:
            return end
        earlier = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    return last  # the odd quote is a stray one


def _decompressed(stream: Any, stack: ExitStack) -> Any:
    magic = stream.peek(16)
    unpack = next((unpack for unpack, start in _COMPRESSIONS.items() if re.match(start, magic)), None)
    return stack.enter_context(unpack(stream)) if unpack else stream


class _Reporting(io.FileIO):
    """A file that reports how much of it has been read."""

    advance: Any

    def readinto(self, buffer: Any) -> int:
        done = super().readinto(buffer) or 0
        self.advance(done)
        return done


@contextmanager
def opened(request: Request, found: Input, progress: Progress) -> Iterator[Source]:
    """The file, or standard input. Failures to read it, however late, become sentences."""
    path = found.path
    try:
        with ExitStack() as stack:
            size = path.stat().st_size if path else 0
            advance = stack.enter_context(progress.step(f"Reading {request.name}", size or None))
            if path and not found.pipe:
                raw: Any = _Reporting(path)
                raw.advance = advance
                stream = stack.enter_context(io.BufferedReader(raw))
            else:
                stream = io.BufferedReader(found.pipe or sys.stdin.buffer)
                stack.callback(stream.detach)  # or it would close what is not ours
            yield Source(request, _decompressed(stream, stack), path, found.owner)
    except UnicodeError:
        raise request.refusal(
            "bad_encoding",
            t"is not {request.reading.encoding or 'UTF-8'} text; name its encoding with {Option('encoding')}, "
            t"such as cp1252 or utf-16",
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        if reason := getattr(error, "strerror", None):
            raise request.refusal("unreadable_file", f"cannot be read ({reason}); check the path") from None
        raise request.refusal(
            "damaged_file", f"is damaged or cut short ({error}); fetch or save it again"
        ) from None
