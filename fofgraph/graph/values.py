"""The values of a profile: text, numbers, booleans and dates. Each value has a type of its own, as in Neo4j."""

import math
import re
from datetime import UTC, date, datetime, time
from typing import Any
from unicodedata import normalize

from fofgraph.errors import InputError

type Value = str | int | float | bool | datetime
type Profile = dict[str, Value]

NAME, GROUP = "name", "group"  # the two columns with a meaning, which always hold text
RESERVED_COLUMNS = ("id", "avoids")  # Neo4j has the user's id and avoided groups under these
MAX_COLUMNS = 128
MAX_COLUMN_LENGTH = 128
MAX_TEXT_LENGTH = 65_536

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?")


def checked_column(column: Any) -> str:
    if not isinstance(column, str) or not 0 < len(column) <= MAX_COLUMN_LENGTH or not column.isprintable():
        cause = f"is not printable text of 1 to {MAX_COLUMN_LENGTH} characters"
    elif column in RESERVED_COLUMNS:
        cause = "has a name that fofgraph keeps for itself"
    elif "\\" in column:  # Cypher expands escapes even in a quoted name
        cause = "has a backslash in its name"
    else:
        return column
    raise InputError(
        f"The profile column {column!r:.60} {cause}; rename it.", code="bad_column", column=column
    )


def as_date(text: str) -> datetime | None:
    """The moment that ISO 8601 text names, in UTC unless it says otherwise."""
    try:
        return _in_utc(datetime.fromisoformat(text)) if _ISO_DATE.fullmatch(text) else None
    except ValueError, OverflowError:
        return None


def _in_utc(moment: datetime) -> datetime:
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).replace(microsecond=0)


def profile_value(column: str, given: Any) -> Value | None:
    """The one form in which a value is kept, or None if it is missing.

    Text in ISO 8601 is a date, to the second, since JSON has no other way to give one. 3.0 is 3.
    """
    if given is None or (isinstance(given, float) and math.isnan(given)):
        return None
    if column in (NAME, GROUP) and isinstance(given, int | float | date):
        given = str(given)
    match given:
        case str() if len(given) <= MAX_TEXT_LENGTH and not re.search("[\ud800-\udfff]", given):
            text = normalize("NFC", given.strip())
            return (None if column in (NAME, GROUP) else as_date(text)) or text or None
        case bool():
            return given
        case int():
            return given if abs(given) < 2**63 else str(given)
        case float() if math.isfinite(given):
            return int(given) if given.is_integer() and abs(given) < 2**63 else given
        case date():
            return _in_utc(given if isinstance(given, datetime) else datetime.combine(given, time()))
    raise InputError(
        f"The profile column {column!r} has {given!r:.40}; give a number, a boolean, a date, "
        f"or text of up to {MAX_TEXT_LENGTH:,} characters.",
        code="bad_value",
        column=column,
    )


def plain(value: Value | None) -> str | int | float | bool | None:
    """The value for JSON, from which `profile_value` gives it back."""
    if not isinstance(value, datetime):
        return value
    return value.isoformat().removesuffix("+00:00").removesuffix("T00:00:00") + "Z" * (value.time() != time())
