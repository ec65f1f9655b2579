"""Makes a store mirror a source."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from itertools import batched, groupby
from operator import itemgetter
from typing import NamedTuple

from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.errors import Option, StoreError
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph, Kind, Settings
from fofgraph.graph.ids import NO_IDS
from fofgraph.graph.live import LiveGraph
from fofgraph.readers import Dataset
from fofgraph.stores.replacing import Replacement, check, without_erased
from fofgraph.stores.store import Store
from fofgraph.stores.syncing.difference import Change, Effect, difference

BATCH = 10_000  # changes in one commit

# A kind looks lost if the source has none of this many, or lacks half of this many.
_FEWEST_IF_ALL_GO, _FEWEST_IF_HALF_GO = 100, 1000

type Counts = Counter[tuple[Effect, Kind]]


class Mirrored(NamedTuple):
    counts: Counts
    dropped: int  # rows that named an erased user
    bad_rows: int


def mirror(store: Store, read: Callable[[Settings], Dataset], *, force: bool, dry_run: bool) -> Mirrored:
    """`read` is given the store's settings, and reads the source."""
    with nullcontext() if dry_run else store.syncing():
        # Taken before the read, so that what changes in the store meanwhile is no part of the difference.
        live = _contents(store)
        with ThreadPoolExecutor(1) as pool:
            folding = pool.submit(_indexed, live.base, live.folding())
            dataset, stored = read(live.settings), folding.result()
        kinds = dataset.kinds
        how = Replacement(True, force, dataset.states_direction, dataset.states_case, by_sync=True)
        with store.progress.step("Comparing"):
            cleared = stored.ids if dataset.graph.settings == stored.settings else NO_IDS
            source, dropped = without_erased(dataset.graph, stored.erased, cleared)
            changes = difference(stored, source, kinds)
            counts: Counts = Counter({(change.effect, change.kind): change.size for change in changes})
            _check(stored, source, kinds, counts, how)
        if dry_run:
            return Mirrored(counts, dropped, dataset.bad_rows)
        if not _needs_load(stored, source, kinds):
            return Mirrored(counts - _write(store, changes), dropped, dataset.bad_rows)
        store.load(source, how)
        if stored.users:  # a load neither lifts an exclusion nor clears a profile
            _write(store, difference(store.graph(), source, kinds - {"follow"}))
        return Mirrored(counts, dropped, dataset.bad_rows)


def _contents(store: Store) -> LiveGraph:
    try:
        return store.recommender().live
    except StoreError as error:
        if error.code in ("no_graph", "unfinished_load"):
            return LiveGraph(Graph.empty())
        raise


def _indexed(base: Graph, folding: Callable[[], Graph]) -> Graph:
    base.ids.index()  # which the commit needs; first, so that the fold carries its hashes over
    (graph := folding()).ids.index()
    return graph


def _needs_load(stored: Graph, source: Graph, kinds: Set[Kind]) -> bool:
    """A load is quicker for the first follows, and no event brings settings or an export's erasures."""
    differs = source.settings != stored.settings or not source.erased <= stored.erased
    if "follow" in kinds or not len(stored.follows):
        return differs or not len(stored.follows)
    if differs:
        raise StoreError(
            "The store has follows that were loaded with other settings; sync the follows too, or keep its settings.",
            code="other_settings",
        )
    return False


def _check(stored: Graph, source: Graph, kinds: Set[Kind], counts: Counts, how: Replacement) -> None:
    """Refuses a read that looks like an accident."""
    common = len(stored.follows) - counts["removed", "follow"] * (1 + source.undirected)
    judged = how if "follow" in kinds else replace(how, force=True)
    check(stored, source, judged, common if source.settings == stored.settings else None)
    if how.force:
        return
    had, has = stored.counts(), source.counts()
    for kind in sorted(kinds - {"follow"}):
        lost = counts["removed", kind]
        emptied = not has[kind] and lost >= _FEWEST_IF_ALL_GO
        if emptied or (had[kind] >= _FEWEST_IF_HALF_GO and 2 * lost > had[kind]):
            raise StoreError(
                t"The source looks cut off: it lacks {lost:,} of the {counted(had[kind], KIND_NOUNS[kind])} "
                t"in the store; check it, or pass {Option('force', True)} if that is meant.",
                code="cut_off",
                kind=kind,
                stored=had[kind],
                missing=lost,
            )


def _write(store: Store, changes: list[Change]) -> Counts:
    """Commits the changes in order, and counts those that gave way to an edit."""
    unmade: Counts = Counter()
    total = sum(change.size for change in changes if change.effect != "kept")
    with store.progress.step("Writing the changes", total) as advance:
        for steps in batched(_labelled(changes), BATCH, strict=False):
            groups = {label: [step for _, step in group] for label, group in groupby(steps, itemgetter(0))}
            batches = [[event for step in group for event in step] for group in groups.values()]
            outcomes = store.commit(batches, by_sync=True)
            for (label, group), outcome in zip(groups.items(), outcomes, strict=True):
                if label != ("updated", "follow"):  # which an outcome does not count
                    unmade[label] += len(group) - outcome.changed
            advance(len(steps))
    return unmade


def _labelled(changes: Iterable[Change]) -> Iterator[tuple[tuple[Effect, Kind], tuple[Event, ...]]]:
    return (((change.effect, change.kind), step) for change in changes for step in change.steps)
