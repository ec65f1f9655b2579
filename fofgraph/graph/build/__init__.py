"""Turns a table of ids into a graph: numbers the users, and drops repeats and self-links."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.errors import InputError
from fofgraph.graph.build.ordering import in_id_order as in_id_order
from fofgraph.graph.build.ordering import numbered_in_order, sorted_links
from fofgraph.graph.build.profiles import build_profiles
from fofgraph.graph.erasure import in_any_case
from fofgraph.graph.graph import FLAG_KINDS, NO_TIME, PAIR_KINDS, Graph, Kind
from fofgraph.graph.ids import MAX_USERS, Ids
from fofgraph.graph.links import Links, Numbers, run_starts

# By kind: `source`; `target` for the pair kinds; and for follows, perhaps an Int64 `time`.
# For `avoid`, `target` is a group, as text. For `profile`, the column `profile` is a struct or JSON text.
# Ids are text, or UInt32 where all are small whole numbers, or the codes of a `Coding`.
Tables = dict[Kind, pl.DataFrame]

_Numbered = tuple[pl.Series, list[NDArray[np.int32]]]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # spreads ids over the high bits


class Coding(NamedTuple):
    names: pl.Series  # by code
    all_used: bool  # whether each is known to be in some row


@dataclass(frozen=True)
class Dropped:
    repeats: int
    self_follows: int


def _used(columns: list[pl.Series], size: int) -> NDArray[np.intp]:
    seen = np.zeros(size, np.bool_)
    for column in columns:
        for chunk in column.get_chunks():
            seen[chunk.to_numpy()] = True
    return np.flatnonzero(seen)


def _looked_up(columns: list[pl.Series], numbers: NDArray[np.int32]) -> list[NDArray[np.int32]]:
    return [pl.Series(numbers).gather(column.reinterpret(signed=False)).to_numpy() for column in columns]


def _number_integers(columns: list[pl.Series], size: int) -> _Numbered:
    """Small whole numbers index an array, which saves hashing and sorting them."""
    used, numbers = _used(columns, size), np.zeros(size, np.int32)
    numbers[used] = np.arange(len(used))
    return pl.Series(used).cast(pl.String), _looked_up(columns, numbers)


def _number_sparse(columns: list[pl.Series]) -> _Numbered:
    used = pl.concat(column.unique() for column in columns).unique().sort()
    ascending, shift = used.to_numpy(), 61 - len(used).bit_length()
    slots = np.zeros(2 ** (64 - shift), np.int32)

    def slot(ids: NDArray[np.uint32]) -> NDArray[np.int64]:
        return (ids.astype(np.uint64) * _GOLDEN_RATIO >> shift).view(np.int64)

    def numbered(chunk: pl.Series) -> NDArray[np.int32]:
        """Guesses by a hash, and searches for the few ids whose slot another has taken."""
        guesses = slots.take(slot(ids := chunk.to_numpy()))
        wrong = np.flatnonzero(ascending.take(guesses) != ids)
        guesses[wrong] = ascending.searchsorted(ids[wrong])
        return guesses

    slots[slot(ascending)] = np.arange(len(used))
    with ThreadPoolExecutor(2) as pool:
        found = [np.concatenate([*pool.map(numbered, column.get_chunks())]) for column in columns]
    return used.cast(pl.String), found


def _number_names(codes: list[pl.Series], coding: Coding, fold_case: bool) -> _Numbered:
    names, numbers = coding.names, np.zeros(len(coding.names), np.int32)
    used = np.arange(len(names)) if coding.all_used else _used(codes, len(names))
    names = names.gather(used)
    if fold_case:  # in Python, whose Unicode tables also fold the names that are typed
        names = pl.Series([name.lower() for name in names.to_list()], dtype=pl.String)
    ordered, numbers[used] = numbered_in_order(names)
    return ordered, _looked_up(codes, numbers)


def _number_users(columns: list[pl.Series], fold_case: bool) -> _Numbered:
    """The distinct ids in order, and each column as places in that order."""
    if all(column.dtype == pl.UInt32 for column in columns):
        size = 1 + max((cast(int, column.max() or 0) for column in columns), default=0)
        return (
            _number_integers(columns, size)
            if size <= 2**20 + 2 * sum(map(len, columns))
            else _number_sparse(columns)
        )
    texts = [column.cast(pl.String) for column in columns]
    distinct = pl.concat([pl.Series(dtype=pl.String), *(text.unique() for text in texts)]).unique()
    enum = pl.Enum(distinct)
    return _number_names([text.cast(enum).to_physical() for text in texts], Coding(distinct, True), fold_case)


def link_follows(
    sources: Numbers, targets: Numbers, times: NDArray[np.int64] | None, users: int, undirected: bool
) -> tuple[Links, NDArray[np.int64] | None]:
    """Distinct follows between different users, each with its earliest time."""
    other = sources != targets
    if not other.all():
        sources, targets, times = sources[other], targets[other], None if times is None else times[other]
    if undirected:
        sources, targets = np.r_[sources, targets], np.r_[targets, sources]
        times = None if times is None else np.tile(times, 2)
    if not len(sources):
        return Links.none(users), None
    links, times = sorted_links(sources, targets, times, users)
    first = run_starts(links.targets)
    first[links.offsets[links.offsets < len(first)]] = True
    if first.all():
        return links, times
    # Less one, NO_TIME wraps round to the largest value, so any real time wins.
    earliest = None if times is None else np.minimum.reduceat(times - 1, np.flatnonzero(first)) + 1
    return links.select(first), earliest


def build_graph(
    tables: Tables,
    *,
    undirected: bool,
    fold_case: bool,
    coding: Coding | None = None,
    erased: Iterable[str] = (),
) -> tuple[Graph, Dropped]:
    """The graph of validated tables. `fold_case` makes one user of ids that differ only by case."""
    places = [(kind, "source") for kind in tables] + [
        (kind, "target") for kind in PAIR_KINDS if kind in tables
    ]
    given = [tables[kind][name] for kind, name in places]
    ordered, columns = (
        _number_users(given, fold_case) if coding is None else _number_names(given, coding, fold_case)
    )
    users, numbered = len(ordered), dict(zip(places, columns, strict=True))
    if users > MAX_USERS:
        raise InputError(
            f"The input has {users:,} users, and the limit is {MAX_USERS:,}; load a part of it.",
            code="too_many_users",
        )

    def numbers(kind: Kind, column: str) -> NDArray[np.int32]:
        return numbered.get((kind, column), np.empty(0, np.int32))

    links = {
        kind: link_follows(numbers(kind, "source"), numbers(kind, "target"), None, users, False)[0]
        for kind in PAIR_KINDS[1:]
        if kind in tables
    }
    flags = {kind: np.bincount(numbers(kind, "source"), minlength=users) > 0 for kind in FLAG_KINDS}
    sources, targets = numbers("follow", "source"), numbers("follow", "target")
    timed = "follow" in tables and "time" in tables["follow"]
    times = tables["follow"]["time"].fill_null(NO_TIME).to_numpy() if timed else None
    with ThreadPoolExecutor(1) as pool:
        owners = numbers("profile", "source"), numbers("avoid", "source")
        profiles, ids = (
            pool.submit(build_profiles, tables, *owners, users),
            pool.submit(Ids.from_series, ordered),
        )
        links["follow"], times = link_follows(sources, targets, times, users, undirected)
    graph = Graph.of(
        ids.result(),
        links,
        flags,
        times=times,
        profiles=profiles.result(),
        undirected=undirected,
        fold_case=fold_case,
        erased=in_any_case(set(erased)) if fold_case else frozenset(erased),
    )
    self_follows = int(np.count_nonzero(sources == targets))
    return graph, Dropped(len(sources) - self_follows - len(graph.follows) // (1 + undirected), self_follows)
