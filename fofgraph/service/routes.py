"""Every route, for the application to run and for /openapi.json to describe."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from fofgraph.service import answers, editing, metrics, monitoring
from fofgraph.service.call import Call
from fofgraph.service.openapi import described
from fofgraph.service.page import home_page
from fofgraph.service.parameters import EXPLANATION, NO_PARAMETERS, SEARCH, SUGGESTIONS, Parameters
from fofgraph.service.replies import HTML, Reply, as_json
from fofgraph.service.tokens import Access


class Route(NamedTuple):
    """The name and the docstring of `answer` are those of the operation."""

    answer: Callable[[Call], Awaitable[Reply]]
    gives: str  # the name of a schema, or a media type
    parameters: Parameters = NO_PARAMETERS
    access: Access | None = "read"
    method: str = "GET"


async def openapi(call: Call) -> Reply:
    """This description."""
    return as_json(described(ROUTES))


async def page(call: Call) -> Reply:
    """A page for looking people up. It holds no data, and asks for the token."""
    return home_page()


ROUTES = frozendict(
    {
        "/v1/suggestions": Route(answers.suggestions, "Suggestions", SUGGESTIONS),
        "/v1/suggestions.html": Route(answers.drawn_suggestions, HTML, SUGGESTIONS),
        "/v1/explanation": Route(answers.explanation, "Explanation", EXPLANATION),
        "/v1/users": Route(answers.users, "Users", SEARCH),
        "/v1/events": Route(editing.events, "Changed", access="write", method="POST"),
        "/v1/stats": Route(monitoring.stats, "Stats"),
        "/v1/status": Route(monitoring.status, "Status"),
        "/metrics": Route(monitoring.scrape, metrics.MEDIA_TYPE),
        "/healthz": Route(monitoring.health, "Health", access=None),
        "/openapi.json": Route(openapi, "Description"),
        "/": Route(page, HTML, access=None),
    }
)
