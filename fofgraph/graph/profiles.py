"""Users' profiles as arrays, and the groups that they avoid."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fofgraph.errors import InputError
from fofgraph.graph.ids import NO_IDS, Ids
from fofgraph.graph.links import Links, Numbers
from fofgraph.graph.rules import OPERATORS, Rule
from fofgraph.graph.values import MAX_COLUMNS, Profile, Value

# A value is a type and a 64-bit cell: the number of a text, an integer, a float's bits, 0 or 1, or Unix seconds.
MISSING, TEXT, INTEGER, FLOAT, BOOLEAN, DATE = range(6)
NO_CELL = -1  # of a missing value, which is therefore no group

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

type Column = tuple[NDArray[np.uint8], NDArray[np.int64]]


class Texts(Protocol):
    def __getitem__(self, number: int, /) -> str: ...
    def __len__(self) -> int: ...
    def find(self, text: str, /) -> int | None: ...


def as_cell(value: Value | None) -> tuple[int, int]:
    """The type and cell of any value but text."""
    match value:
        case None:
            return MISSING, NO_CELL
        case bool():
            return BOOLEAN, int(value)
        case float():
            return FLOAT, int(np.float64(value).view(np.int64))
        case datetime():
            return DATE, (value - _EPOCH) // timedelta(seconds=1)
    return INTEGER, int(value)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The profiles would have {columns:,} columns, and the limit is {MAX_COLUMNS}; leave some out.",
            code="too_many_columns",
        )


class ProfileTable:
    """Reads `types` and `cells`, which have a row for each of `columns` and a place in it for each user."""

    columns: Sequence[str]
    types: NDArray[np.uint8]
    cells: NDArray[np.int64]
    texts: Texts

    def value(self, user: int, column: str) -> Value | None:
        if column not in self.columns:
            return None
        row = self.columns.index(column)
        type_, cell = self.types.item(row, user), self.cells.item(row, user)
        if type_ in (MISSING, TEXT):
            return self.texts[cell] if type_ else None
        if type_ == DATE:
            return _EPOCH + timedelta(seconds=cell)
        return (
            float(np.int64(cell).view(np.float64))
            if type_ == FLOAT
            else bool(cell)
            if type_ == BOOLEAN
            else cell
        )

    def of(self, user: int) -> Profile:
        return {column: value for column in self.columns if (value := self.value(user, column)) is not None}

    def column(self, name: str, users: Numbers | slice = slice(None)) -> Column:
        if name not in self.columns:
            types = np.zeros(self.types.shape[1], np.uint8)[users]
            return types, np.full(len(types), NO_CELL)
        row = self.columns.index(name)
        return self.types[row, users], self.cells[row, users]

    def satisfying(self, rule: Rule, users: Numbers | slice = slice(None)) -> NDArray[np.bool_]:
        """`rule.holds` for each user's value."""
        (types, cells), compare = self.column(rule.column, users), OPERATORS[rule.operator]
        readings: dict[int, tuple[Any, Any]] = {
            INTEGER: (cells, rule.number),
            FLOAT: (cells.view(np.float64), rule.number),
            BOOLEAN: (cells, rule.boolean),
            DATE: (cells, rule.date and as_cell(rule.date)[1]),
        }
        found = np.zeros(len(types), np.bool_)
        for type_, (values, other) in readings.items():
            if (typed := types == type_).any():
                found |= typed & (rule.operator == "!=" if other is None else compare(values, other))
        if (typed := types == TEXT).any():
            found[typed] = self._texts_satisfying(rule, cells[typed])
        return found

    def _texts_satisfying(self, rule: Rule, cells: NDArray[np.int64]) -> Any:
        if rule.operator in ("=", "!="):
            return OPERATORS[rule.operator](cells, self.texts.find(rule.text))
        distinct, places = np.unique(cells, return_inverse=True)
        return np.array([rule.holds(self.texts[cell]) for cell in distinct.tolist()])[places]


@dataclass(frozen=True, eq=False)
class Profiles(ProfileTable):
    """Equal profiles have equal arrays: columns are in order, and no column or text is unused."""

    columns: tuple[str, ...]
    types: NDArray[np.uint8]
    cells: NDArray[np.int64]
    texts: Ids
    avoids: Links  # from a user to the texts of groups

    @classmethod
    def none(cls, users: int) -> Profiles:
        return cls(
            (), np.empty((0, users), np.uint8), np.empty((0, users), np.int64), NO_IDS, Links.none(users)
        )

    @classmethod
    def from_columns(cls, columns: Mapping[str, Column], texts: Ids, avoids: Links) -> Profiles:
        names = tuple(sorted(name for name, (types, _) in columns.items() if types.any()))
        check_width(len(names))
        shape = len(names), avoids.users
        types = np.array([columns[name][0] for name in names], np.uint8).reshape(shape)
        cells = np.array([columns[name][1] for name in names], np.int64).reshape(shape)
        used, is_text = np.zeros(len(texts), np.bool_), types == TEXT
        used[cells[is_text]] = used[avoids.targets] = True
        number = (used.cumsum() - 1).astype(np.int32)
        cells[is_text], cells[types == MISSING] = number[cells[is_text]], NO_CELL
        return cls(names, types, cells, texts.select(used), Links(avoids.offsets, number[avoids.targets]))

    @classmethod
    def from_values(
        cls,
        users: int,
        values: Iterable[tuple[int, str, Value | None]],
        avoids: Iterable[tuple[int, str]] = (),
    ) -> Profiles:
        """From (user, column, value), where the last one stands, and (user, group)."""
        values, avoids = list(values), list(avoids)
        texts = Ids.of(
            [*(value for *_, value in values if isinstance(value, str)), *(group for _, group in avoids)]
        )
        number = dict(zip(texts, range(len(texts)), strict=True))
        names = {column for _, column, _ in values}
        check_width(len(names))
        columns = {name: (np.zeros(users, np.uint8), np.zeros(users, np.int64)) for name in names}
        for user, column, value in values:
            types, cells = columns[column]
            types[user], cells[user] = (TEXT, number[value]) if isinstance(value, str) else as_cell(value)
        pairs = np.array([(user, number[group]) for user, group in avoids], np.int32).reshape(-1, 2)
        return cls.from_columns(columns, texts, Links.from_pairs(pairs[:, 0], pairs[:, 1], users))

    @cached_property
    def is_empty(self) -> bool:
        return not self.columns and not len(self.avoids)

    def described(self) -> NDArray[np.bool_]:
        """Who has a profile."""
        return np.asarray(self.types.any(axis=0))

    def renumbered(self, number: Numbers, users: int) -> Profiles:
        """With each user at their `number`, or left out if that is -1. Of users who merge, the last one's stays."""
        if self.is_empty:
            return Profiles.none(users)
        columns = {}
        for name, types, cells in zip(self.columns, self.types, self.cells, strict=True):
            kept = (number >= 0) & (types != MISSING)
            new_types, new_cells = columns[name] = np.zeros(users, np.uint8), np.zeros(users, np.int64)
            new_types[number[kept]], new_cells[number[kept]] = types[kept], cells[kept]
        sources = number[self.avoids.sources()]
        avoids = Links.from_pairs(sources[sources >= 0], self.avoids.targets[sources >= 0], users)
        return Profiles.from_columns(columns, self.texts, avoids)

    def overlaid(self, newer: Profiles) -> Profiles:
        """Both, for the same users. Where both have a value, the newer one's stands."""
        if self.is_empty or newer.is_empty:
            return newer if self.is_empty else self
        texts, *numbers = self.texts.union(newer.texts)
        columns: dict[str, Column] = {}
        avoids = Links.none(self.avoids.users)
        for side, number in zip((self, newer), numbers, strict=True):
            avoids = avoids.union(Links(side.avoids.offsets, number[side.avoids.targets]))
            for name, types, given in zip(side.columns, side.types, side.cells, strict=True):
                cells = given.copy()
                cells[types == TEXT] = number[cells[types == TEXT]]
                old_types, old_cells = columns.get(name, (types, cells))
                columns[name] = np.where(types, types, old_types), np.where(types, cells, old_cells)
        return Profiles.from_columns(columns, texts, avoids)
