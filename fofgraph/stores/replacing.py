"""What `load` does to a store that already holds something. No exclusion gets weaker, and no erased user returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.text import cited, counted
from fofgraph.errors import Command, Option, StoreError
from fofgraph.graph.erasure import erased_among, in_any_case
from fofgraph.graph.events import Event
from fofgraph.graph.graph import EXCLUSION_KINDS, PAIR_KINDS, Graph
from fofgraph.graph.ids import NO_IDS, Ids, normal_id
from fofgraph.graph.links import pack
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import sync_mark
from fofgraph.graph.live.folding import fold
from fofgraph.graph.live.planning import as_stored, plan
from fofgraph.graph.sets import exclusion_rows, select_users, union
from fofgraph.stores.snapshot.file import fingerprint

# A replacement looks cut off if the store has this many follows, and it drops and repeats these shares.
_FEWEST_JUDGED, _MOST_DROPPED, _MOSTLY_KNOWN = 1000, 0.2, 0.9

_FORCE = Option("force", True)


@dataclass(frozen=True)
class Replacement:
    """What was said about a load."""

    replace: bool = False
    force: bool = False
    states_direction: bool = False  # whether an option or the file said directed or undirected
    states_case: bool = False
    by_sync: bool = False


@dataclass(frozen=True)
class Replaced:
    graph: Graph | None  # what the store is to hold; None if it holds that already
    users: int  # these two are those of the input, without the erased
    follows: int
    dropped: int = 0  # rows that named an erased user
    added: int = 0  # follows
    removed: int = 0
    kept: int = 0  # exclusions


def replaced(
    stored: Graph | None, incoming: Graph, how: Replacement, location: str, edits: Sequence[Event] = ()
) -> Replaced:
    """`edits` were made while the input was read, and are applied on top of it."""
    stored = stored or Graph.empty()
    if (
        stored.fold_case
        and not how.states_case
        and (text := bytes(incoming.ids.text).decode()) == text.lower()
    ):
        incoming = replace(incoming, fold_case=True)
    incoming, dropped = without_erased(incoming, stored.erased)
    result = Replaced(None, incoming.users, len(incoming.follows), dropped)
    if len(stored.follows) and not how.replace:
        if _holds(stored, incoming):
            return result
        raise StoreError(
            t"There is a different graph ({counted(stored.users, 'user')}, {counted(len(stored.follows), 'follow')}) "
            t"in {location}; pass {Option('replace', True)} to replace it, or use "
            t"{Command('add follow --from FILE', 'fofgraph.add')} to add to it.",
            code="different_graph",
        )
    common = check(stored, incoming, how)
    target = _with_marks(union(incoming, _kept(stored, incoming)), stored, incoming, how.by_sync)
    target = _edited(
        without_erased(target, frozenset())[0] if incoming.erased - stored.erased else target, edits
    )
    same = (
        stored.users
        and fingerprint(target) == fingerprint(stored)
        and np.array_equal(target.synced, stored.synced)
    )
    return replace(
        result,
        graph=None if same else target,
        added=len(incoming.follows) - common,
        removed=len(stored.follows) - common,
        kept=sum(map(stored.counts().__getitem__, EXCLUSION_KINDS)),
    )


def without_erased(graph: Graph, erased: frozenset[str], cleared: Ids = NO_IDS) -> tuple[Graph, int]:
    """The graph with these erasures too and without their users, and the number of rows that went.

    `cleared` are ids that `erased` is known not to name, which spares hashing them.
    """
    suspects = (
        np.ones(graph.users, np.bool_) if graph.erased or not erased else cleared.find_all(graph.ids) < 0
    )
    erased = in_any_case(erased | graph.erased) if graph.fold_case else erased | graph.erased
    graph = replace(graph, erased=erased)
    gone = suspects.copy()
    gone[suspects] = erased_among(graph.ids.select(suspects), erased)
    if not gone.any():
        return graph, 0
    before, after = graph.counts(), (graph := select_users(graph, ~gone)).counts()
    lost = {kind: before[kind] - after[kind] for kind in before if kind != "user"}
    lost["follow"] //= 1 + graph.undirected
    return graph, sum(lost.values()) or int(gone.sum())


def check(stored: Graph, incoming: Graph, how: Replacement, common: int | None = None) -> int:
    """Refuses a replacement that looks like an accident. Returns `common`: how many follows both have."""
    if stored.undirected and not incoming.undirected and not how.states_direction:
        raise StoreError(
            t"The store holds friendships, and the input does not say what it holds; "
            t"give {Option('undirected', True)}, or {Option('directed', True)} if its follows go one way.",
            code="direction_needed",
        )
    if not how.states_case and not incoming.fold_case:
        _check_case(stored, incoming)
    had, has = len(stored.follows), len(incoming.follows)
    if common is None:
        common = _common_follows(stored, incoming) if had and has else 0
    if had and not has and not how.force:
        raise StoreError(
            t"The input has no follows, and would replace {counted(had, 'follow')}; "
            t"check it, or pass {_FORCE} if that is meant.",
            code="no_follows",
        )
    if (
        had >= _FEWEST_JUDGED
        and had - common > _MOST_DROPPED * had
        and common >= _MOSTLY_KNOWN * has
        and not how.force
    ):
        raise StoreError(
            t"The input looks cut off: it lacks {had - common:,} of the {had:,} stored follows, and has "
            t"{has - common:,} new ones; check it, or pass {_FORCE} if that is meant.",
            code="cut_off",
            stored=had,
            missing=had - common,
        )
    return common


def _excluded(graph: Graph) -> NDArray[np.bool_]:
    """Whom an exclusion names, or reaches through their group."""
    named = graph.hidden | graph.private | (graph.profiles.avoids.out_degrees() > 0)
    named |= np.isin(graph.profiles.column("group")[1], graph.profiles.avoids.targets)
    for links in (graph.blocks, graph.dismissals):
        named[links.sources()] = named[links.targets] = True
    return named


def _check_case(stored: Graph, incoming: Graph) -> None:
    excluded = stored.ids.select(_excluded(stored))
    returning = [
        incoming.ids[number]
        for user in excluded.select(incoming.ids.find_all(excluded) < 0)
        for number in incoming.ids.spellings(user)
        if normal_id(incoming.ids[number]) != normal_id(user)
        and normal_id(incoming.ids[number]).lower() == normal_id(user).lower()
    ]
    if stored.erased:
        new = incoming.ids.select(stored.ids.find_all(incoming.ids) < 0)
        returning += new.select(erased_among(new, in_any_case(stored.erased)))
    if returning:
        raise StoreError(
            t"The input has {cited(returning[0])}, which differs only by case from an id that is excluded or erased; "
            t"give {Option('case', 'fold')} if they are one user, or {Option('case', 'keep')} if they are two.",
            code="case_needed",
            user=returning[0],
        )


def _spellings(user: str, stored: Graph, incoming: Graph) -> list[str]:
    """The ids that a stored one stands for after the load."""
    found = [incoming.ids[number] for number in incoming.ids.spellings(user)]
    folds = stored.fold_case or incoming.fold_case
    fitting = [each for each in found if as_stored(each, folds) == as_stored(user, folds)]
    return fitting or [user.lower() if incoming.fold_case else user]


def _respelled(users: NDArray[np.bool_], stored: Graph, incoming: Graph) -> dict[str, list[str]]:
    """Those of the stored users whose id changes."""
    ids = stored.ids.select(users)
    if stored.fold_case == incoming.fold_case:
        ids = ids.select(incoming.ids.find_all(ids) < 0)
    return {user: spelled for user in ids if (spelled := _spellings(user, stored, incoming)) != [user]}


def _common_follows(stored: Graph, incoming: Graph) -> int:
    number = incoming.ids.find_all(stored.ids)
    if stored.fold_case != incoming.fold_case:
        for user, (spelled, *_) in _respelled(number < 0, stored, incoming).items():
            number[stored.ids.place(user)] = -1 if (found := incoming.ids.find(spelled)) is None else found
    sources, targets = number[stored.follows.sources()], number[stored.follows.targets]
    known = (sources >= 0) & (targets >= 0)
    old, new = (
        pack(sources[known], targets[known]),
        pack(incoming.follows.sources(), incoming.follows.targets),
    )
    return min(len(new), int(np.count_nonzero(new.take(new.searchsorted(old), mode="clip") == old)))


def _kept(stored: Graph, incoming: Graph) -> Graph:
    """The exclusions and profiles of the store, with the input's settings and its spelling of the ids."""
    staying = _excluded(stored) | stored.profiles.described() | (not len(stored.follows))
    links = {kind: stored.links[kind] for kind in PAIR_KINDS[1:]}
    kept = Graph.of(stored.ids, links, stored.flags, profiles=stored.profiles, **incoming.settings._asdict())
    kept, respelled = select_users(kept, staying), _respelled(staying, stored, incoming)
    if not respelled:
        return kept
    events = [
        Event("add", "user", spelled, profile=kept.profiles.of(kept.ids.place(user)))
        for user, spellings in respelled.items()
        for spelled in spellings
    ]
    for kind, source, target in exclusion_rows(kept):
        if source in respelled or (kind in PAIR_KINDS and target in respelled):
            targets = respelled.get(target or "", [target]) if kind in PAIR_KINDS else [target]
            events += [
                Event("add", kind, *ends) for ends in product(respelled.get(source, [source]), targets)
            ]
    return _edited(select_users(kept, np.array([user not in respelled for user in kept.ids])), events)


def _edited(graph: Graph, events: Sequence[Event]) -> Graph:
    return fold(graph, plan(LiveGraph(graph), [events])[0])[0] if events else graph


def _with_marks(target: Graph, stored: Graph, incoming: Graph, by_sync: bool) -> Graph:
    """A sync marks the exclusions that it brings. Any other load makes those of its input the user's own."""
    if not by_sync and not len(stored.synced):
        return replace(target, synced=stored.synced)

    def marks(graph: Graph) -> NDArray[np.int64]:
        return np.fromiter((sync_mark(*row) for row in exclusion_rows(graph)), np.int64)

    if not by_sync:
        return replace(
            target, synced=np.intersect1d(np.setdiff1d(stored.synced, marks(incoming)), marks(target))
        )
    brought = np.setdiff1d(marks(incoming), marks(_kept(stored, incoming)))
    return replace(target, synced=np.union1d(stored.synced, brought))


def _holds(stored: Graph, incoming: Graph) -> bool:
    """Whether `stored` is `incoming`, apart from exclusions, profiles and lone users that came since."""
    if (stored.settings, len(stored.follows)) != (incoming.settings, len(incoming.follows)):
        return False
    return (own := fingerprint(stored)) == fingerprint(incoming) or own == fingerprint(
        union(incoming, stored)
    )
