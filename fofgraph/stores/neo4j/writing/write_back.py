"""Makes the SHOULD_FOLLOW relationships those of a run, and writes only the ones that differ.

Reading them all takes a good part of the time that writing them does. So the home keeps a ledger, with a hash of
each user's rows, and the next run looks only at users whose hash has changed or who have lost a row to an edit.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from fofgraph.base.files import atomic_file
from fofgraph.graph.graph import Graph
from fofgraph.graph.links import pack
from fofgraph.graph.ranking import Ranked
from fofgraph.stores.neo4j.cache.stamp import Stamp
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.reading import count_relationships, numbers_by_node, read_relationships
from fofgraph.stores.neo4j.schema import LEAVING
from fofgraph.stores.neo4j.writing.locking import Job
from fofgraph.stores.neo4j.writing.writer import EACH_PAIR, Nodes, Writer

# The format stays, so that the first edit still prepares a graph that fofgraph did not load.
_MARK = "MERGE (meta:FofgraphMeta) SET meta.finished = true, meta += $marks"
_COUNT = f"MATCH ()-[s:SHOULD_FOLLOW]->() WITH count(s) AS rows RETURN rows, EXISTS {{ (:{LEAVING}) }}"
_A_TO_B = "(a)-[s:SHOULD_FOLLOW]->(b)"
_NUMBERS = "{rank: $rank[i], score: $score[i], mutuals: $mutuals[i]}"

# A stored row's numbers. Whatever was set by hand to another type differs from every row.
_COUNTS = (
    "CASE WHEN r.rank IS :: INTEGER NOT NULL AND r.mutuals IS :: INTEGER NOT NULL "
    f"THEN r.rank % {2**31} * {2**32} + r.mutuals % {2**31} ELSE -1 END"
)
_SCORE = "CASE WHEN r.score IS :: {} NOT NULL THEN r.score ELSE -1 END"


def write_back(database: Database, job: Job, rank: Callable[[Graph], Iterable[Ranked]], score: str) -> int:
    """Returns how many rows there are. They count as absent until all are written."""
    stored, stamp = database.contents()
    database.check_finished(stamp)
    nodes, read, file = stored.nodes, database.connection.read, database.cache.ledger
    blocks, rows = rank(stored.graph), _StoredRows(Writer(job.run), read, nodes)
    job.run(_MARK, marks={"written_back": False, "written_back_score": score, "written_back_ledger": ""})

    size = int(nodes.max(initial=-1)) + 1
    old, new = _read_ledger(file, stamp, size), np.zeros(size, np.uint64)
    lengths = np.zeros(len(nodes), np.int64)
    for block in blocks:
        users = slice(block.start, block.users.stop)
        new[nodes[users]], lengths[users] = _hashes(block, nodes), np.diff(block.offsets)
        unsure = (
            np.ones(len(block.users), np.bool_) if old is None else old[nodes[users]] != new[nodes[users]]
        )
        rows.mend(block, unsure)
    # An edit only deletes rows, so if the total is right, none is missing.
    if old is not None and read(_COUNT) != [[lengths.sum(), False]]:
        short = count_relationships(read, "SHOULD_FOLLOW", nodes) != lengths
        for block in rank(stored.graph) if short.any() else ():
            rows.mend(block, short[block.start : block.users.stop])

    with suppress(OSError):  # without it, the next run reads every row
        if file:
            with atomic_file(file, private=True) as draft:
                draft.write(new.tobytes())
    marks = {"written_back": True, "undirected": stored.graph.undirected}
    job.run(_MARK, marks=marks | {"written_back_ledger": _seal(stamp, new.tobytes())})
    return int(lengths.sum())


def _hashes(block: Ranked, nodes: Nodes) -> NDArray[np.uint64]:
    """Of each user's rows; 0 for none."""
    rows = pl.DataFrame([nodes[block.candidates], block.ranks(), block.scores, block.mutuals], orient="col")
    sums = np.concatenate((np.zeros(1, np.uint64), rows.hash_rows().to_numpy().cumsum()))
    return np.diff(sums[block.offsets])


def _seal(stamp: Stamp, ledger: bytes) -> str:
    """Neo4j keeps it. It no longer fits after a load, another home's run, or a write by anyone but fofgraph."""
    return xxh3_128_hexdigest(stamp.origin.encode() + ledger)


def _read_ledger(file: Path | None, stamp: Stamp, size: int) -> NDArray[np.uint64] | None:
    """The hashes by node, if they are those of the last run."""
    with suppress(OSError):
        if (
            file
            and stamp.meta
            and _seal(stamp, ledger := file.read_bytes()) == stamp.meta.written_back_ledger
        ):
            hashes = np.frombuffer(ledger, np.uint64)[:size]
            return np.pad(hashes, (0, size - len(hashes)))
    return None


class _StoredRows:
    def __init__(self, writer: Writer, read: Run, nodes: Nodes) -> None:
        self._writer, self._read, self._nodes, self._number = writer, read, nodes, numbers_by_node(nodes)

    def mend(self, block: Ranked, chosen: NDArray[np.bool_]) -> None:
        """Makes the rows of the block's chosen users those of the block."""
        if not chosen.any():
            return
        nodes, users = self._nodes, np.flatnonzero(chosen) + block.start
        wanted = chosen.repeat(np.diff(block.offsets))
        owners, candidates, ranks, scores, mutuals = (
            column[wanted]
            for column in (block.owners(), block.candidates, block.ranks(), block.scores, block.mutuals)
        )
        score = _SCORE.format("INTEGER" if scores.dtype.kind == "i" else "FLOAT")
        places, ends, old_counts, old_scores = read_relationships(
            self._read, "SHOULD_FOLLOW", nodes[users], {_COUNTS: np.int64, score: np.float64}
        )
        targets = self._number.take(ends, mode="clip")
        ours = np.flatnonzero(targets >= 0)
        keys, first, copies = np.unique(pack(users[places], targets)[ours], True, return_counts=True)
        _, old, new = np.intersect1d(keys, pack(owners, candidates), True, return_indices=True)
        old, new = old[copies[old] == 1], new[copies[old] == 1]
        rows = ours[first[old]]
        moved = (old_counts[rows] != pack(ranks, mutuals)[new]) | (old_scores[rows] != scores[new])

        gone = np.delete(keys, old)
        self._each(f"MATCH {_A_TO_B} DELETE s", a=nodes[gone >> 32], b=nodes[gone.astype(np.int32)])
        columns = {
            "a": nodes[owners],
            "b": nodes[candidates],
            "rank": ranks,
            "score": scores,
            "mutuals": mutuals,
        }
        for change, some in (
            (f"MATCH {_A_TO_B} SET s += {_NUMBERS}", new[moved]),
            (f"CREATE (a)-[:SHOULD_FOLLOW {_NUMBERS}]->(b)", np.delete(np.arange(len(ranks)), new)),
        ):
            self._each(change, **{name: column[some] for name, column in columns.items()})

    def _each(self, change: str, **columns: Any) -> None:
        self._writer.batches(None, f"{EACH_PAIR} {change}", **columns)
