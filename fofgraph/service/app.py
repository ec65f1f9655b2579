"""One worker's application, in granian's RSGI: it checks a request, runs its route, and times it."""

import asyncio
import multiprocessing
import os
import signal
from time import perf_counter
from typing import Any

from fofgraph.base.text import cited
from fofgraph.errors import FofgraphError
from fofgraph.service import metrics
from fofgraph.service.call import Call
from fofgraph.service.parameters import parse_query
from fofgraph.service.replies import Refusal, Reply, as_refusal, refused, unavailable
from fofgraph.service.routes import ROUTES, Route
from fofgraph.service.setup import Setup
from fofgraph.service.tokens import Access
from fofgraph.service.worker import Worker


class App:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    def __rsgi_init__(self) -> None:
        loop = asyncio.get_event_loop()
        self._worker = Worker(self._setup, loop)
        if parent := multiprocessing.parent_process():
            loop.add_reader(parent.sentinel, _stop, loop, parent.sentinel)

    def __rsgi_del__(self) -> None:
        self._worker.close()

    async def __call__(self, scope: Any, protocol: Any) -> None:
        start, path, worker = perf_counter(), scope.path, self._worker
        route, call = ROUTES.get(path), None
        try:
            access = self._setup.tokens.access(scope.headers.get("authorization"))
            route = _admitted(route, scope, access)
            query = parse_query(scope.query_string, route.parameters) if route.access else {}
            if route.access and not worker.started.is_set():
                await worker.started.wait()
            reply = await route.answer(call := Call(worker, query, access, scope, protocol))
        except Exception as error:
            reply = self._failure(error)
        protocol.write_bytes(*reply)
        metrics.observe(path if route else "other", reply.status, perf_counter() - start)
        if call and call.unread:
            await call.discard_body()

    def _failure(self, error: Exception) -> Reply:
        if refusal := as_refusal(error):
            return refused(refusal)
        self._worker.watcher.report(error)
        if isinstance(error, FofgraphError):
            return refused(
                unavailable("The store cannot do this now; the service's log says why.", error.code)
            )
        return refused(
            Refusal(500, "Something went wrong; the service's log has the details.", code="internal")
        )


def _admitted(route: Route | None, scope: Any, access: Access | None) -> Route:
    """No cookie or address stands in for the token, so a page of another site gets nothing, whatever its host."""
    if access is None and (route is None or route.access):
        raise Refusal(
            401,
            "Send the service's token in the header `Authorization: Bearer TOKEN`.",
            ("www-authenticate", "Bearer"),
            code="unauthorized",
        )
    if route is None:
        raise Refusal(
            404, f"There is no route {cited(scope.path)}; /openapi.json lists them.", code="unknown_route"
        )
    if scope.method != route.method and (scope.method, route.method) != ("HEAD", "GET"):
        raise Refusal(405, f"This route takes {route.method}.", ("allow", route.method), code="wrong_method")
    if route.access == "write" and access != "write":
        raise Refusal(403, "This token can only read.", code="read_only")
    return route


def _stop(loop: asyncio.AbstractEventLoop, sentinel: int) -> None:
    """The first process was killed, and nobody else would stop this one."""
    loop.remove_reader(sentinel)
    os.kill(os.getpid(), signal.SIGTERM)
