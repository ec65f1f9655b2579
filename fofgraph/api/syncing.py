"""Keeping a store as its source is."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

lazy from neo4j import Driver

from fofgraph import readers
from fofgraph.api.sources import Source, as_store
from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.errors import UsageError
from fofgraph.graph.graph import KINDS, Kind, Settings
from fofgraph.readers.databases.queries import chosen_queries, read_queried
from fofgraph.readers.databases.queries import preset_queries as preset_queries
from fofgraph.readers.options import Reading
from fofgraph.stores.store import Store
from fofgraph.stores.syncing import mirror
from fofgraph.stores.syncing.difference import Effect


@dataclass(frozen=True)
class Synced:
    """What a sync changed, by kind. A friendship counts once."""

    changed: bool
    added: dict[Kind, int]
    updated: dict[Kind, int]  # profiles with other values, and follows with another time
    removed: dict[Kind, int]
    kept: dict[Kind, int]  # exclusions that the source lacks, and that were added otherwise
    dropped: int  # rows that named an erased user
    bad_rows: int
    dry_run: bool
    location: str

    def summary(self) -> list[str]:
        verbs = (
            ("Would add", "Would update", "Would remove") if self.dry_run else ("Added", "Updated", "Removed")
        )
        changes = zip(verbs, (self.added, self.updated, self.removed), strict=True)
        sentences = [f"{verb} {_listed(counts)}." for verb, counts in changes if counts]
        notes = [
            self.kept and f"Kept {_listed(self.kept)} that the source lacks, as added by other means.",
            self.dropped and f"Dropped {counted(self.dropped, 'row')} that named an erased user.",
            self.bad_rows and f"Dropped {counted(self.bad_rows, 'bad row')}.",
        ]
        return [*(sentences or ["Nothing to change."]), *(str(note) for note in notes if note)]


def _listed(counts: dict[Kind, int]) -> str:
    *others, last = (counted(number, KIND_NOUNS[kind]) for kind, number in counts.items())
    return f"{', '.join(others)} and {last}" if others else last


def sync(
    store: Store | Driver,
    source: Source,
    *,
    preset: str | None = None,
    queries: str | os.PathLike[str] | Mapping[Kind, str] | None = None,
    dry_run: bool = False,
    **options: Any,
) -> Synced:
    """Makes the store mirror a `postgresql://` URL, a SQLite file or whatever else `read` takes.

    `queries` is a TOML file or a mapping with a SELECT for each kind, and `preset` names an app's.
    The other options are those of `read`; `force` also accepts a source that is empty or looks cut off.
    Only exclusions that a sync brought are lifted, and an edit made while the source is read stands.
    """
    opened, chosen, reading = as_store(store), chosen_queries(preset, queries), Reading(**options)
    if chosen and not isinstance(source, str | os.PathLike):
        raise UsageError(
            "Queries need a postgresql:// URL or a SQLite file as the source.", code="not_a_database"
        )

    def read(settings: Settings) -> readers.Dataset:
        if isinstance(source, readers.Dataset):
            return source
        inherited = replace(
            reading,
            undirected=reading.undirected or (settings.undirected and not reading.directed),
            case=reading.case or ("fold" if settings.fold_case else None),
        )
        if chosen:
            return read_queried(os.fspath(source), chosen, inherited, opened.progress)
        return readers.read(source, inherited, opened.progress)

    counts, dropped, bad_rows = mirror(opened, read, force=reading.force, dry_run=dry_run)

    def by_kind(effect: Effect) -> dict[Kind, int]:
        return {kind: counts[effect, kind] for kind in KINDS if counts[effect, kind]}

    changes = by_kind("added"), by_kind("updated"), by_kind("removed")
    return Synced(any(changes), *changes, by_kind("kept"), dropped, bad_rows, dry_run, opened.location)
