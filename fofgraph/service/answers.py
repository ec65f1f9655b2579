"""The routes that answer questions about users."""

from functools import lru_cache
from typing import Any

from fofgraph.api.explaining import explained
from fofgraph.api.pages import suggest_page
from fofgraph.api.results import Suggestions
from fofgraph.errors import Option, UsageError
from fofgraph.recommender import Recommender
from fofgraph.recommender.request import Answer, Request
from fofgraph.service.call import Call
from fofgraph.service.limits import LIGHT_PATHS, LIGHT_ROWS, MAX_IDS
from fofgraph.service.page import FRAGMENT_HEADERS
from fofgraph.service.parameters import DEFAULT_TOP, Query, check_count
from fofgraph.service.replies import Reply, as_json
from fofgraph.service.searching import search


async def suggestions(call: Call) -> Reply:
    """Whom a user should follow, best first."""
    recommender, query = call.worker.recommender(), call.query
    if _is_light(recommender, query):
        return _listed(recommender, query)
    return await call.worker.on_thread(_listed, recommender, query)


async def drawn_suggestions(call: Call) -> Reply:
    """The same with every mutual and a drawing, as the piece of HTML that the page at / shows."""
    return await call.worker.on_thread(_drawn, call.worker.recommender(), call.query)


async def explanation(call: Call) -> Reply:
    """Why a candidate is suggested to a user, or why not."""
    return await call.worker.on_thread(_explained, call.worker.recommender(), call.query)


async def users(call: Call) -> Reply:
    """Up to 20 users whose id or name contains the text. Exact matches come first."""
    found = await call.worker.on_thread(search, call.worker.recommender(), call.query["q"])
    return as_json({"users": [{"id": user, "name": name} for user, name in found]})


def _is_light(recommender: Recommender, query: Query) -> bool:
    return (
        "user" in query
        and "where" not in query
        and query.get("score") != "learned"
        and _last_rank(query) + len(query.get("exclude", ())) <= LIGHT_ROWS
        and recommender.paths(query["user"]) <= LIGHT_PATHS
    )


def _listed(recommender: Recommender, query: Query) -> Reply:
    answer, request, _ = _answered(recommender, query)
    return as_json({"user": answer.user, "suggestions": answer.records(request)})


def _drawn(recommender: Recommender, query: Query) -> Reply:
    html = suggest_page(recommender, Suggestions(*_answered(recommender, query)), embedded=True)
    return Reply(200, FRAGMENT_HEADERS, html.encode())


def _explained(recommender: Recommender, query: Query) -> Reply:
    request = _request(recommender, query, top=None)
    return as_json(explained(recommender, query["user"], query["candidate"], request).to_dict())


def _answered(recommender: Recommender, query: Query) -> tuple[Answer, Request, tuple[str, ...] | None]:
    if ("user" in query) == ("follows" in query):
        raise UsageError(t"Give either {Option('user')} or {Option('follows')}.", code="bad_parameter")
    request = _request(recommender, query, _last_rank(query))
    follows = _ids(recommender, "follows", query) if "follows" in query else None
    answer = recommender.suggest(query.get("user"), request, follows)
    del answer.rows[: query.get("offset", 0)]
    return answer, request, follows


def _last_rank(query: Query) -> int:
    return int(query.get("offset", 0) + query.get("top", DEFAULT_TOP))


def _request(recommender: Recommender, query: Query, top: int | None) -> Request:
    options = {name: value for name, value in query.items() if name in _PASSED_ON}
    if "exclude" in query:
        return Request.of(**options, exclude=_ids(recommender, "exclude", query), top=top, exact=True)
    return _usual_request(top, **options)


_PASSED_ON = frozenset({"score", "min_mutuals", "fill", "where", "same", "show"})


@lru_cache(64)
def _usual_request(top: int | None, **options: Any) -> Request:
    """Checking the options takes a fifth as long as a typical answer."""
    return Request.of(**options, top=top, exact=True)


def _ids(recommender: Recommender, name: str, query: Query) -> tuple[str, ...]:
    """Each value is ids joined by commas, unless it is itself a user's id."""
    ids = tuple(
        user
        for value in query[name]
        for user in (
            [value] if "," not in value or recommender.match(value, exact=True) else value.split(",")
        )
        if user
    )
    check_count(name, ids, MAX_IDS)
    return ids
