"""The first process: it checks what can be checked once, and then only watches over the workers."""

import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

from granian import Granian
from granian.constants import HTTPModes, Interfaces, Loops
from granian.http import HTTP1Settings
from granian.log import LogLevels

from fofgraph.base.progress import Progress
from fofgraph.base.text import counted
from fofgraph.errors import Option, SetupError, StoreError
from fofgraph.service.limits import IDLE_SECONDS, STOP_SECONDS
from fofgraph.service.setup import Roster, Setup
from fofgraph.service.tokens import Tokens
from fofgraph.stores.store import Store
lazy from fofgraph.service.app import App

_LOG_TO_STDERR = {"handlers": {name: {"class": "logging.StreamHandler"} for name in ("console", "access")}}
# Left alone, glibc would keep for good what a worker needed for a moment, as for a fold.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(2**19), "MALLOC_TRIM_THRESHOLD_": str(2**21)}


def serve(
    open_store: Callable[..., Store], host: str, port: int, workers: int, offline: bool, progress: Progress
) -> None:
    """Serves until SIGTERM or SIGINT. Each worker gets `open_store` and `progress` as pickles."""
    address, port = _free_address(host, port)
    with open_store(progress=progress) as store:
        tokens = Tokens.find(store.home.folder / "token")
        _check(store, offline)
    del store  # or this process would keep the first graph's file mapped for good
    if not ip_address(address).is_loopback:
        progress.note(
            f"{address} can be reached from other machines, and HTTP hides no token; put TLS in front."
        )
    _let_threads_finish()
    os.environ.update(_ALLOCATOR | dict(os.environ))
    with TemporaryDirectory(prefix="fofgraph-serve-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder  # read when a worker imports prometheus_client
        roster, stopped = Roster(Path(folder), workers), threading.Event()
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        news = f"Serving at {url} with {counted(workers, 'worker')}. The token is in {tokens.origin}."
        server = Granian(
            "fofgraph",
            address,
            port,
            interface=Interfaces.RSGI,  # granian's own, which takes a fifth less time an answer than ASGI
            workers=workers,
            loop=Loops.uvloop,
            http=HTTPModes.http1,
            http1_settings=HTTP1Settings(header_read_timeout=IDLE_SECONDS * 1000),
            websockets=False,
            backpressure=8192,
            log_level=LogLevels.error,
            log_dictconfig=_LOG_TO_STDERR,
            respawn_failed_workers=True,
            workers_kill_timeout=STOP_SECONDS,
        )
        server.on_shutdown(stopped.set)
        threading.Thread(target=_announce, args=(news, roster, stopped, progress), daemon=True).start()
        server.serve(
            target_loader=partial(_app, Setup(open_store, progress, tokens, roster, offline)),
            wrap_loader=False,
        )


def _let_threads_finish() -> None:
    """Else each reply wakes the server's thread, which takes the core and its caches from the next answer."""
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):  # a sandbox may forbid it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _app(setup: Setup) -> App:
    return App(setup)


def _check(store: Store, offline: bool) -> None:
    """Fails now, and once, where every worker would."""
    try:
        store.confirm()
    except StoreError:
        if not offline:
            raise
    store.cached_recommender()


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Workers bind with SO_REUSEPORT, which would quietly share the port with a service that is running."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0])  # IPv4 first
        with socket.create_server(address, family=family) as probe:
            return probe.getsockname()[:2]  # type: ignore[no-any-return]
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise SetupError(
            t"Cannot listen on {host} port {port} ({cause}); choose another {Option('port')} or {Option('host')}.",
            code="cannot_listen",
            host=host,
            port=port,
        ) from error


def _announce(news: str, roster: Roster, stopped: threading.Event, progress: Progress) -> None:
    while not stopped.wait(0.05):
        if roster.complete():
            progress.note(news)
            return
