"""A request as a route sees it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from granian.rsgi import RSGIReadError

from fofgraph.service.limits import BODY_SECONDS, MAX_BODY_BYTES
from fofgraph.service.parameters import Query
from fofgraph.service.replies import Refusal
from fofgraph.service.tokens import Access
from fofgraph.service.worker import Worker


@dataclass(slots=True)
class Call:
    worker: Worker
    query: Query
    access: Access | None
    scope: Any
    protocol: Any
    unread: Any = None  # the reader of a body that has not ended

    async def body(self) -> bytes:
        """The body, of which no more than the limit is ever held."""
        stated = int(self.scope.headers.get("content-length", -1))
        try:
            async with asyncio.timeout(BODY_SECONDS):
                if 0 <= stated <= MAX_BODY_BYTES:
                    return bytes(await self.protocol.read())
                self.unread, chunks, size = self.protocol.reader(), [], 0
                _check_size(stated)
                while self.unread:
                    chunks.append(await self._read())
                    _check_size(size := size + len(chunks[-1]))
        except TimeoutError, RSGIReadError:
            self.unread = None
            message = f"The whole body did not arrive in {BODY_SECONDS} seconds."
            raise Refusal(408, message, code="cut_off") from None
        return b"".join(chunks)

    async def discard_body(self) -> None:
        """Many clients read a refusal only after sending all, and would else see just a broken connection."""
        with suppress(TimeoutError, RSGIReadError):
            async with asyncio.timeout(BODY_SECONDS):
                while self.unread:
                    await self._read()

    async def _read(self) -> bytes:
        chunk, ended = await self.unread.read()
        if ended:
            self.unread = None
        return bytes(chunk)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        message = f"A body has at most {MAX_BODY_BYTES:,} bytes; send smaller batches."
        raise Refusal(413, message, code="too_large")
