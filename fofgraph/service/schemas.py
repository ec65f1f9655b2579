"""The JSON that the service takes and gives, as JSON Schema."""

from typing import Any, get_args

from fofgraph.graph.events import Action
from fofgraph.graph.explanation import Verdict
from fofgraph.graph.graph import KINDS
from fofgraph.graph.ids import MAX_ID_BYTES
from fofgraph.graph.scores import SCORES
from fofgraph.graph.values import MAX_COLUMNS

type Schema = dict[str, Any]


def named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _of(*types: str, about: str | None = None) -> Schema:
    return {"type": types if len(types) > 1 else types[0]} | ({"description": about} if about else {})


def _one_of(choices: tuple[str, ...]) -> Schema:
    return {"type": "string", "enum": choices}


def _object(always: Schema, sometimes: Schema | None = None, others: Schema | bool = False) -> Schema:
    properties = always | (sometimes or {})
    return {"type": "object", "properties": properties, "required": [*always], "additionalProperties": others}


_TEXT, _COUNT, _FLAG = _of("string"), _of("integer"), _of("boolean")
_NAME = _of("string", "null")
_VALUE = _of("string", "number", "boolean", "null", about="A profile's value. A date is text in ISO 8601.")
_GIVEN_ID = _of("string", "integer") | {"minLength": 1, "maxLength": MAX_ID_BYTES}

SCHEMAS: dict[str, Schema] = {
    "Error": _object({"error": _object({"code": _TEXT, "message": _TEXT})}),
    "Suggestions": _object({"user": _of("string", "null"), "suggestions": array(named("Suggestion"))}),
    "Suggestion": _object(
        {
            "user": _of("string", "null"),
            "rank": _COUNT,
            "candidate": _TEXT,
            "score": _of("number"),
            "mutuals": _of("integer", about="How many accounts that the user follows follow the candidate."),
            "via": array(_TEXT) | {"description": "The first three mutuals, in id order."},
        },
        {
            "filled": _of(
                "boolean", about="With `fill`: whether this is a popular account that pads the list."
            ),
            "name": _NAME,
            "via_names": array(_NAME),
        },
        others=_VALUE,
    ),
    "Explanation": _object(
        {
            "user": _TEXT,
            "candidate": _TEXT,
            "verdict": _one_of(get_args(Verdict)),
            "summary": _TEXT,
            "scored_by": _one_of(SCORES),
            "rank": _of("integer", "null"),
            "score": _of("number", "null"),
            "mutuals": array(_object({"mutual": _TEXT, "share": _of("number", "null")}, {"name": _NAME})),
            "path": array(_TEXT),
        },
        {"names": _object({}, others=_TEXT)},
    ),
    "Users": _object({"users": array(_object({"id": _TEXT, "name": _NAME}))}),
    "Event": _object(
        {"action": _one_of(get_args(Action)), "kind": _one_of(KINDS), "source": _GIVEN_ID},
        {
            "target": _GIVEN_ID | {"description": "A user for follow, block and dismiss; a group for avoid."},
            "time": _of("string", "number", "null", about="Of a follow: a number, or a date in ISO 8601."),
            "profile": _object({}, others=_VALUE) | {"maxProperties": MAX_COLUMNS},
        },
    ),
    "Changed": _object({"changed": _COUNT}),
    "Stats": _object({"store": _TEXT, "users": _COUNT, "follows": _COUNT}, others=True),
    "Status": _object(
        {
            "store": _TEXT,
            "users": _COUNT,
            "follows": _COUNT,
            "confirmed_seconds_ago": _of(
                "number", "null", about="When answers were last known to be current."
            ),
            "synced_seconds_ago": _of(
                "number", "null", about="When the last good sync began, if there was one."
            ),
            "may_edit": _FLAG,
        }
    ),
    "Health": _object({"status": _one_of(("ok",))}),
    "Description": _object({"openapi": _TEXT}, others=True),
}
