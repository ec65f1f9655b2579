"""The (:FofgraphMeta) node, which says how the graph was loaded and how far it has been edited."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from fofgraph.errors import Command, Option, StoreError
from fofgraph.graph.graph import NO_TIME, Graph, Settings
from fofgraph.graph.values import GROUP, NAME
from fofgraph.stores.neo4j.connection import Run

FORMAT_VERSION = 2


def new_token() -> str:
    return os.urandom(8).hex()


@dataclass(frozen=True, kw_only=True)
class Meta:
    format: int = FORMAT_VERSION
    undirected: bool = False
    fold_case: bool = False
    latest: int = int(NO_TIME)  # of the follows' times, which tells whether they are dates
    finished: bool = True  # whether the last load did
    fingerprint: str = ""  # of that load's input
    generation: str = field(default_factory=new_token)  # new with each load

    # The properties of users that are profile columns. In the shared ones, others had written first.
    columns: tuple[str, ...] = ()
    shared_columns: tuple[str, ...] = ()

    written_back: bool = False
    written_back_score: str = ""
    written_back_ledger: str = ""  # see writing/write_back.py

    writes: int = 0  # every transaction of fofgraph's counts itself here
    sequence: int = 0  # the number of the last record of edits
    head: str = ""  # its token, which tells apart two copies that have been edited equally often

    @classmethod
    def decoded(cls, stored: Mapping[str, Any] | None, address: str) -> Self | None:
        if stored is None:
            return None
        if stored.get("format", FORMAT_VERSION) > FORMAT_VERSION:
            raise StoreError(
                f"The graph in Neo4j at {address} has the newer format {stored['format']}; "
                "upgrade fofgraph to open it.",
                code="newer_format",
                format=stored["format"],
            )
        known: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in stored.items() if name in _FIELDS
        }
        # In format 1 a large edit could be unfinished too. The part of it that was written stands.
        if stored.get("command", "load") != "load":
            known["finished"] = True
        return replace(cls(generation=""), **known)

    @property
    def settings(self) -> Settings:
        return Settings(self.undirected, self.fold_case)

    @property
    def profile_columns(self) -> list[str]:
        """A name or a group counts whoever wrote it."""
        return sorted({NAME, GROUP, *self.columns, *self.shared_columns})

    def loading(self, fingerprint: str) -> Self:
        """As a load begins. Readers who hold the last whole graph know it by the same generation."""
        return replace(self, finished=False, fingerprint=fingerprint, written_back=False)

    def loaded(self, graph: Graph) -> Self:
        latest = NO_TIME if graph.times is None else graph.times.max()
        return replace(
            self,
            **graph.settings._asdict(),
            latest=int(latest),
            finished=True,
            generation=new_token(),
            written_back_score="",
        )

    def check_finished(self, address: str) -> None:
        if not self.finished:
            load = Command("load", "fofgraph.load")
            raise StoreError(
                t"The graph in Neo4j at {address} is incomplete, since a {load} is still running or did not "
                t"finish; wait for it, run it again to complete it, or load with {Option('replace', True)}.",
                code="unfinished_load",
                address=address,
            )

    def properties(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in vars(self).items()}


_FIELDS = frozenset(each.name for each in fields(Meta))
META_KEYS = sorted(_FIELDS | {"command"})
NO_META = Meta(generation="")  # of a graph that fofgraph has not written to

READ_META = "head(COLLECT { MATCH (meta:FofgraphMeta) RETURN properties(meta) LIMIT 1 })"
WRITE_META = "MERGE (meta:FofgraphMeta) SET meta += $meta, meta.command = null"


def write_meta(run: Run, meta: Meta) -> None:
    """`writes` is left as it is, since the transaction has counted itself."""
    run(WRITE_META, meta={name: value for name, value in meta.properties().items() if name != "writes"})
