"""The query parameters. One description both checks a request and goes into /openapi.json."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

from fofgraph.base.text import cited
from fofgraph.errors import Option, UsageError
from fofgraph.graph.scores import SCORES
from fofgraph.recommender.request import MAX_FILTERS
from fofgraph.service.limits import MAX_IDS, MAX_OFFSET, MAX_TOP

type Query = dict[str, Any]

DEFAULT_TOP = 10


class Parameter(NamedTuple):
    about: str
    schema: dict[str, Any]  # JSON Schema


class Parameters(NamedTuple):
    named: Mapping[str, Parameter] = frozendict()
    required: tuple[str, ...] = ()


def _text(about: str) -> Parameter:
    return Parameter(about, {"type": "string", "minLength": 1})


def _number(about: str, minimum: int, maximum: int, **more: int) -> Parameter:
    return Parameter(about, {"type": "integer", "minimum": minimum, "maximum": maximum, **more})


def _choice(about: str, *choices: str, **more: str) -> Parameter:
    return Parameter(about, {"type": "string", "enum": choices, **more})


def _repeated(about: str, most: int) -> Parameter:
    return Parameter(about, {"type": "array", "items": {"type": "string"}, "maxItems": most})


_RANKING = {
    "score": _choice("What to rank by.", *SCORES, default="common"),
    "where": _repeated("`COLUMN OP VALUE`: keep the candidates whose profile satisfies it.", MAX_FILTERS),
    "same": _repeated("A profile column: keep the candidates who share the user's value.", MAX_FILTERS),
    "exclude": _repeated("Ids to leave out, repeated or joined by commas.", MAX_IDS),
}
_SUGGESTING = {
    "user": _text("The user's exact id. Give either this or `follows`."),
    "follows": _repeated("For a newcomer: the ids that they follow, repeated or joined by commas.", MAX_IDS),
    "top": _number("How many to suggest.", 1, MAX_TOP, default=DEFAULT_TOP),
    "offset": _number("How many of the best to skip.", 0, MAX_OFFSET, default=0),
    "min_mutuals": _number("Leave out candidates with fewer mutuals.", 1, 2**31 - 1),
    "fill": _choice("Pad a short list with the most followed accounts, also for an unknown user.", "popular"),
    "show": _repeated("A profile column to add to each row.", MAX_FILTERS),
}
_PAIR = {"user": _text("The user's exact id."), "candidate": _text("The other account's exact id.")}

NO_PARAMETERS = Parameters()
SUGGESTIONS = Parameters(_SUGGESTING | _RANKING)
EXPLANATION = Parameters(_PAIR | _RANKING, required=tuple(_PAIR))
SEARCH = Parameters({"q": _text("Part of an id or a name, in any case.")}, required=("q",))


def parse_query(text: str, parameters: Parameters) -> Query:
    """The parameters that were given. An unknown one is refused, since a misspelt filter would filter nothing."""
    query: Query = {}
    named, required = parameters
    for pair in filter(None, text.split("&")):
        name, _, value = pair.partition("=")
        if "%" in pair or "+" in pair:
            name, value = _decoded(name), _decoded(value)
        if name not in named:
            raise UsageError(
                f"There is no parameter {cited(name)}; this route takes {', '.join(named) or 'none'}.",
                code="unknown_parameter",
            )
        schema = named[name].schema
        if schema["type"] == "array":
            query[name] = (*query.get(name, ()), value)
            check_count(name, query[name], schema["maxItems"])
        elif name in query:
            raise _bad(name, "can be given only once")
        else:
            query[name] = _value(name, value, schema)
    for name in required:
        if name not in query:
            raise _bad(name, "is missing")
    return query


def check_count(name: str, values: tuple[str, ...], most: int) -> None:
    if len(values) > most:
        raise _bad(name, f"takes at most {most:,} values")


def _value(name: str, text: str, schema: dict[str, Any]) -> str | int:
    if schema["type"] == "integer":
        least, most = schema["minimum"], schema["maximum"]
        if text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most:
            return int(text)
        raise _bad(name, f"takes a whole number from {least:,} to {most:,}, not {cited(text)}")
    if "enum" in schema and text not in schema["enum"]:
        raise _bad(name, f"takes {' or '.join(schema['enum'])}, not {cited(text)}")
    if not text:
        raise _bad(name, "is empty")
    return text


def _decoded(text: str) -> str:
    try:
        return unquote_plus(text, errors="strict")
    except UnicodeError:
        raise UsageError("The query is not percent-encoded UTF-8.", code="bad_parameter") from None


def _bad(name: str, fault: str) -> UsageError:
    return UsageError(t"{Option(name)} {fault}.", code="bad_parameter", parameter=name)
