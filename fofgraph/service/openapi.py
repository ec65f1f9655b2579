"""/openapi.json, from the routes and the parameters that the service runs on."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fofgraph.service.limits import BODY_SECONDS, MAX_BODY_BYTES, MAX_EVENTS
from fofgraph.service.replies import JSON
from fofgraph.service.schemas import SCHEMAS, array, named
lazy from fofgraph.service.routes import Route

_ERRORS = frozendict(
    {
        400: "A parameter or an event is wrong, or the learned score has no model.",
        401: "The token is missing or wrong.",
        403: "The token can only read.",
        404: "There is no such user.",
        408: f"The body did not arrive within {BODY_SECONDS} seconds.",
        413: f"The body has over {MAX_BODY_BYTES:,} bytes, or over {MAX_EVENTS:,} events.",
        429: "Too many heavy requests are waiting.",
        503: "The service is starting, or its store cannot be reached.",
    }
)


def described(routes: Mapping[str, Route]) -> dict[str, Any]:
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "fofgraph",
            "version": version("fofgraph"),
            "description": "Who to follow: exact, explained friends-of-friends suggestions.",
        },
        "paths": {path: {route.method.lower(): _operation(route)} for path, route in routes.items()},
        "components": {
            "schemas": SCHEMAS,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route) -> dict[str, Any]:
    parameters, required = route.parameters
    statuses = [400, 401, 429, 503] if route.access else [503] * (route.gives == "Health")
    statuses += [404] * ("user" in parameters) + [403, 408, 413] * (route.method == "POST")
    errors = {str(status): _response(_ERRORS[status], "Error") for status in sorted(statuses)}
    operation: dict[str, Any] = {
        "operationId": route.answer.__name__,
        "summary": route.answer.__doc__,
        "security": [{"token": []}] if route.access else [],
        "parameters": [
            {
                "name": name,
                "in": "query",
                "description": about,
                "required": name in required,
                "schema": schema,
            }
            for name, (about, schema) in parameters.items()
        ],
        "responses": {"200": _response("Success.", route.gives), **errors},
    }
    if route.method == "POST":
        batch = array(named("Event")) | {"maxItems": MAX_EVENTS}
        operation["requestBody"] = {"required": True, "content": {JSON: {"schema": batch}}}
    return operation


def _response(about: str, gives: str) -> dict[str, Any]:
    media_type, schema = (
        (JSON, named(gives)) if gives in SCHEMAS else (gives.partition(";")[0], {"type": "string"})
    )
    return {"description": about, "content": {media_type: {"schema": schema}}}
