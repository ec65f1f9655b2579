"""The route that takes events."""

import orjson

from fofgraph.errors import InputError
from fofgraph.graph.events import Event, checked_events
from fofgraph.service import metrics
from fofgraph.service.call import Call
from fofgraph.service.limits import LIGHT_BODY_BYTES, MAX_EVENTS
from fofgraph.service.replies import Refusal, Reply, as_json


async def events(call: Call) -> Reply:
    """Applies one batch of events, in order, and all or nothing. The reply comes once it is durable."""
    worker, body = call.worker, await call.body()
    batch = _batch(body) if len(body) <= LIGHT_BODY_BYTES else await worker.on_thread(_batch, body)
    worker.watcher.check_confirmed()
    outcome = await worker.committer.commit(batch)
    metrics.EVENTS.inc(len(batch))
    return as_json({"changed": outcome.changed})


def _batch(body: bytes) -> list[Event]:
    try:
        given = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not JSON ({error}).", code="bad_json") from None
    if not isinstance(given, list):
        raise InputError("The body has to be a JSON array of events, even for one.", code="bad_json")
    if len(given) > MAX_EVENTS:
        raise Refusal(413, f"A batch has at most {MAX_EVENTS:,} events; send smaller ones.", code="too_large")
    return checked_events(given)
