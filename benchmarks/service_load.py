"""Load for the service: as much as wrk can make, or requests at a steady pace."""

import asyncio
import json
import os
import random
import re
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.service_process import Service

CONNECTIONS = 32


class Rate(NamedTuple):
    a_second: float
    p99_ms: float


def wrk(service: Service, route: str, ids: Path, seconds: int, batch: int = 1, a_second: float = 0) -> Rate:
    """Asks for random users' `suggestions`, or sends `events` that are new follows, by default without a pause."""
    script = Path(__file__).with_name("service_load.lua")
    arguments = route, ids, random.randrange(2**31), batch, a_second
    options = "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "-s", script
    command = ["wrk", *options, service.url, "--", *map(str, arguments)]
    env = os.environ | {"FOFGRAPH_TOKEN": service.token}
    report = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    a_second, p99_ms, failures = map(float, report.splitlines()[-1].split())
    assert not failures, report
    return Rate(a_second, p99_ms)


def request_for(service: Service, line: str, body: str = "") -> bytes:
    headers = f"Host: localhost\r\nAuthorization: Bearer {service.token}\r\nContent-Length: {len(body)}"
    return f"{line} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode()


def suggestion_requests(service: Service, ids: list[str]) -> Iterator[bytes]:
    while True:
        yield request_for(service, f"GET /v1/suggestions?user={random.choice(ids)}")


def follow_requests(service: Service, ids: list[str], batch: int) -> Iterator[bytes]:
    """Each follow is taken back 1,000 events later, so that the graph keeps its size."""

    def events() -> Iterator[dict[str, str]]:
        added: deque[dict[str, str]] = deque()
        while True:
            added.append({"kind": "follow", "source": random.choice(ids), "target": random.choice(ids)})
            yield added[-1] | {"action": "add"}
            if len(added) > 500:
                yield added.popleft() | {"action": "remove"}

    stream = events()
    while True:
        yield request_for(service, "POST /v1/events", json.dumps([next(stream) for _ in range(batch)]))


async def paced(
    service: Service,
    requests: Iterator[bytes],
    a_second: float,
    seconds: float,
    connections: int = CONNECTIONS,
) -> float:
    """Sends that many a second, each of which has to succeed, and gives the rate that it reached."""
    address, start = urlsplit(service.url), time.monotonic()
    turns, done = count(), 0

    async def connection() -> None:
        nonlocal done
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        while max(due := start + next(turns) / a_second, time.monotonic()) < start + seconds:
            await asyncio.sleep(due - time.monotonic())
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), body
            done += 1
        writer.close()

    await asyncio.gather(*(connection() for _ in range(connections)))
    return done / (time.monotonic() - start)
