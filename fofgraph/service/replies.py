"""What goes back to a client, errors included."""

from typing import Any, NamedTuple

import orjson

from fofgraph.errors import (
    Command,
    FofgraphError,
    InputError,
    Message,
    Option,
    UnknownUserError,
    UsageError,
    worded,
)

type Headers = list[tuple[str, str]]

JSON = "application/json"
HTML = "text/html; charset=utf-8"


def headers_for(media_type: str, *more: tuple[str, str]) -> Headers:
    return [
        ("content-type", media_type),
        ("cache-control", "no-store"),
        ("x-content-type-options", "nosniff"),
        *more,
    ]


_JSON_HEADERS = headers_for(JSON)


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def as_json(value: Any) -> Reply:
    return Reply(200, _JSON_HEADERS, orjson.dumps(value))


class Refusal(FofgraphError):
    """An error that has its own status."""

    def __init__(self, status: int, message: Message, *headers: tuple[str, str], code: str) -> None:
        super().__init__(message, code=code)
        self.status = status
        self.headers = headers


def unavailable(message: str, code: str) -> Refusal:
    return Refusal(503, message, ("retry-after", "1"), code=code)


def as_refusal(error: Exception) -> Refusal | None:
    """The error, if it is about the request. Others may name files and servers, and are only for the log."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError) and error.code == "no_model":
        return Refusal(400, "The learned score has no model; train one beside the service.", code=error.code)
    if isinstance(error, UsageError | InputError | UnknownUserError) and "path" not in error.facts:
        return Refusal(404 if isinstance(error, UnknownUserError) else 400, error.message, code=error.code)
    return None


def refused(refusal: Refusal) -> Reply:
    message = worded(refusal.message, as_requested).encode(errors="replace").decode()
    body = orjson.dumps({"error": {"code": refusal.code, "message": message}})
    return Reply(refusal.status, headers_for(JSON, *refusal.headers), body)


def as_requested(term: Option | Command) -> str:
    """How an option is written in a query."""
    if isinstance(term, Command):
        return f"`{term.typed.split()[0]}`"
    return f"`{term.name}`" if term.value is None else f"`{term.name}={term.value}`"
