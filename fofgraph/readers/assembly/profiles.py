"""Tables of profiles: finds the column of ids, and gives each other column one type."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import InputError
from fofgraph.graph.values import GROUP, MAX_COLUMNS, MAX_TEXT_LENGTH, NAME, RESERVED_COLUMNS, checked_column
from fofgraph.readers.assembly.ids import typed_ids
from fofgraph.readers.assembly.rows import Counts, kept
from fofgraph.readers.detect.names import name_of
from fofgraph.readers.detect.words import DATE, is_number
from fofgraph.readers.layout import Layout, Table, column
from fofgraph.readers.request import Request
from fofgraph.readers.values import NO_VALUE, numbers_of, seconds_of, text_of, time_format_of

# Not 007, +15551234 or 1e3, nor more digits than a float keeps: those are ids, and stay text.
_NUMBER = r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+|,[0-9]{1,2})?(?:[eE](?:-[0-9]{1,3}|\+0?[0-9]))?$"
_BOOLEAN = r"^(?:(?i:true|false|yes|no)|t|f)$"
_ISO_DATE = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]|$)"


def with_id_column(request: Request, table: Table, known: Callable[[], pl.Series]) -> Table:
    """The likeliest by its name, unless another holds more of the users that are `known` from the follows."""
    names = [*map(name_of, table.names)]
    named = [place for place, name in enumerate(names) if name.words]
    people = [place for place in named if names[place].is_person]
    people.sort(key=lambda place: (names[place].plain != "id", names[place].plain == NAME))
    choices = [*dict.fromkeys(people + named[:1])]
    users = known().str.to_lowercase() if len(choices) > 1 or not people else pl.Series(dtype=pl.String)
    if not people and (not named or is_number(table.names[0]) or table.names[0].lower() in users):
        raise request.refusal("no_header", "has no header to name the columns of its profiles; add one")

    def users_in(place: int) -> int:
        return len(users.filter(users.is_in([cell.lower() for cell in column(table.sample, place)])).unique())

    return replace(table, ids=(max(choices, key=users_in), None))


def profile_rows(layout: Layout, table: Table, counts: Counts) -> pl.DataFrame:
    """`line`, `source`, a struct `profile` and perhaps `fault`. A column's type depends on all its rows."""
    request = layout.request
    batches = [kept(layout, batch, counts) for batch in table.read([*range(table.width)])]
    if not (batches := [batch for batch in batches if len(batch)]):
        return pl.DataFrame()
    rows, fields = pl.concat(batches, how="diagonal_relaxed"), []
    for place, name in enumerate(table.names):
        if place != layout.source and name not in ("", "Unnamed: 0", *RESERVED_COLUMNS):
            cells = rows[str(place)].alias(_column_name(name))
            fields.append(_typed(cells, table.typed, lambda sample: time_format_of(request, sample)))
    if twice := [name for name, count in Counter(field.name for field in fields).items() if count > 1]:
        raise request.refusal(
            "bad_column", f"has two columns called {cited(twice[0])}; rename one", column=twice[0]
        )
    own = pl.selectors.by_name("line", "fault", require_all=False)
    return rows.select(own, source=typed_ids(request, rows[str(layout.source)]), profile=_struct(fields))


def node_profiles(nodes: pl.DataFrame) -> pl.Expr | None:
    """The attributes of a graph's nodes, less those that a profile cannot hold."""
    fields: dict[str, pl.Series] = {}
    for cells in nodes.drop("id"):
        with suppress(InputError):
            field = _typed(cells.alias(_column_name(cells.name)), False, lambda _: None)
            fits = field.dtype != pl.String or not (field.str.len_chars() > MAX_TEXT_LENGTH).any()
            fields |= {field.name: field} if fits and field.count() else {}
    return _struct([*fields.values()][:MAX_COLUMNS]) if fields else None


def _struct(fields: list[pl.Series]) -> pl.Expr:
    return pl.struct(map(pl.lit, fields)) if fields else pl.lit("{}")


def _column_name(name: str) -> str:
    return checked_column(name.lower() if name.lower() in (NAME, GROUP) else name)


def _typed(cells: pl.Series, typed: bool, date_format: Callable[[list[str]], str | None]) -> pl.Series:
    """A column is numbers, booleans or dates if all that it holds are."""
    dtype = cells.dtype
    if dtype.is_numeric() or dtype in (pl.Boolean, pl.Date, pl.Datetime):
        return cells if dtype.is_integer() or not dtype.is_numeric() else _finite(cells)
    text = text_of(cells).replace(["", "\\N"], None)
    if typed or cells.name in (NAME, GROUP):
        return text
    values = text.replace(NO_VALUE, None)
    if not len(given := values.drop_nulls()):
        return text
    if given.str.contains(_NUMBER).all():
        whole = values.cast(pl.Int64, strict=False)
        return whole if whole.count() == len(given) else numbers_of(values)
    if given.str.contains(_BOOLEAN).all():
        return values.str.contains("^[tTyY]")
    if given.str.contains(f"^{DATE}$").all():
        iso = given.str.contains(_ISO_DATE).all()
        seconds = seconds_of(values, None if iso else date_format(given.unique().head(1000).to_list()))
        if seconds.count() == len(given):
            return (seconds * 1000).cast(pl.Datetime("ms", "UTC")).alias(cells.name)
    return text


def _finite(numbers: pl.Series) -> pl.Series:
    floats = numbers.cast(pl.String).cast(pl.Float64)  # by way of text, so that a Float32's 0.1 stays 0.1
    return floats.set(~floats.is_finite().fill_null(True), None)


def as_json(rows: pl.DataFrame) -> pl.DataFrame:
    """Profiles with other columns or types can be put together in this form."""
    return (
        rows
        if rows["profile"].dtype == pl.String
        else rows.with_columns(pl.col("profile").struct.json_encode())
    )
