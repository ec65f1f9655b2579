"""An edit as it arrives, and what makes one valid."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np

from fofgraph.errors import InputError
from fofgraph.graph.graph import KINDS, PAIR_KINDS, Kind
from fofgraph.graph.ids import MAX_ID_BYTES, PADDING, RUINED_ID
from fofgraph.graph.profiles import as_cell
from fofgraph.graph.values import GROUP, MAX_COLUMNS, Value, as_date, checked_column, plain, profile_value

Action = Literal["add", "remove"]


class Event(NamedTuple):
    """`add profile` sets the columns given, and None deletes one. `remove profile` deletes them all."""

    action: Action
    kind: Kind
    source: str
    target: str | None = None  # a user, or for `avoid` a group
    time: int | None = None
    profile: Mapping[str, Value | None] | None = None

    def to_json(self) -> dict[str, Any]:
        """What `checked_events` takes back."""
        profile = self.profile and {column: plain(value) for column, value in self.profile.items()}
        return {
            name: value
            for name, value in (self._asdict() | {"profile": profile}).items()
            if value is not None
        }


_FIELDS = frozenset(Event._fields)
_is_plain = re.compile(r"[0-9]{1,99}|[A-Za-z_@][!-~]{0,999}").fullmatch  # as most ids are, and valid


class _BadField(Exception):
    """The field, and what is wrong with it."""


def checked_events(
    given: Iterable[Any], lines: Iterable[int] | None = None, unit: str = "event"
) -> list[Event]:
    """Events from mappings or tuples of their fields. A bad one is named by its place, or by its one of `lines`."""
    events: list[Event] = []
    try:
        for each in given:
            events.append(_checked(each))
    except _BadField as error:
        line = len(events) + 1 if lines is None else list(lines)[len(events)]
        field, cause = error.args
        raise InputError(
            f"{unit.capitalize()} {line:,}{f', field {field!r:.40}' if field else ''}: {cause}. "
            "Nothing of its batch was applied.",
            code="bad_event",
            line=line,
            field=field,
        ) from None
    return events


def _checked(given: Any) -> Event:
    if type(given) is not dict or not _FIELDS.issuperset(given):
        given = _fields(given)
    get = given.get
    action, kind, target, time, profile = (
        get("action"),
        get("kind"),
        get("target"),
        get("time"),
        get("profile"),
    )
    if action not in ("add", "remove"):
        action = _keyword("action", action, ("add", "remove"))
    if kind not in KINDS:
        kind = _keyword("kind", kind, KINDS)
    source = _id("source", get("source"), action == "add")
    if kind in PAIR_KINDS:
        target = _id("target", target, action == "add")
    elif kind == "avoid":
        target = str(profile_value(GROUP, target := _id("target", target, False)) or target)
    elif target not in (None, ""):
        raise _BadField("target", f"the kind {kind} takes none")
    time = None if time is None else _time(time)
    profile = _profile(action, kind, profile) if profile is not None or kind == "profile" else None
    return tuple.__new__(Event, (action, kind, source, target or None, time, profile))


def _fields(given: Any) -> Mapping[str, Any]:
    if isinstance(given, tuple) and len(given) <= len(_FIELDS):
        return dict(zip(Event._fields, given, strict=False))
    if not isinstance(given, Mapping):
        raise _BadField(None, "an event is an object with the fields action, kind and source")
    if unknown := [str(field) for field in given if field not in _FIELDS]:
        raise _BadField(unknown[0], f"there is no such field; the fields are {', '.join(Event._fields)}")
    return given


def _keyword(field: str, given: Any, choices: tuple[str, ...]) -> Any:
    if (word := str(given).strip().lower()) not in choices or given is None:
        raise _BadField(field, f"give one of {', '.join(choices)}, not {given!r:.40}")
    return word


def _id(field: str, given: Any, may_be_new: bool) -> str:
    if type(given) is str and _is_plain(given):
        return given
    if not isinstance(given, str):
        if not isinstance(given, int | np.integer) or isinstance(given, bool):
            raise _BadField(
                field, "it is missing" if given is None else f"{given!r:.40} is no text or whole number"
            )
        given = str(given)
    try:
        size = len(given.encode())
    except UnicodeError:
        raise _BadField(field, "it is not valid Unicode text") from None
    if size > MAX_ID_BYTES or not given.strip(PADDING):
        raise _BadField(field, f"it has to be from 1 to {MAX_ID_BYTES:,} bytes long")
    if may_be_new and re.match(RUINED_ID, given.strip(PADDING)):
        raise _BadField(field, f"the id {given} has been ruined by a spreadsheet or a float; give it in full")
    return str(given)


def _time(given: Any) -> int | None:
    """As in files: a number as it is, and a date as Unix seconds."""
    time = given
    if isinstance(time, str):
        if not (time := time.strip()):
            return None
        number = re.fullmatch(r"(-?[0-9]{1,19})(?:\.[0-9]+)?", time)
        time = int(number[1]) if number else as_date(time)
        time = (
            int(time)
            if isinstance(time, str) and len(time) < 20 and time.removeprefix("-").isdecimal()
            else time
        )
    if isinstance(time, date):
        return as_cell(profile_value("time", time))[1]
    if isinstance(time, int | float | np.integer) and not isinstance(time, bool) and -(2**63) < time < 2**63:
        return math.floor(time)
    raise _BadField("time", f"give a number or an ISO 8601 date, not {given!r:.40}")


def _profile(action: Action, kind: Kind, given: Any) -> dict[str, Value | None] | None:
    if action == "remove" or kind not in ("profile", "user"):
        if given not in (None, "", {}):
            raise _BadField("profile", "only `add profile` and `add user` take one")
        return None
    if not isinstance(given, Mapping) or len(given) > MAX_COLUMNS:
        raise _BadField("profile", f"give an object of up to {MAX_COLUMNS} columns and their values")
    try:
        return {checked_column(column): profile_value(column, value) for column, value in given.items()}
    except InputError as error:
        raise _BadField("profile", f"t{str(error)[1:-1]}") from None
