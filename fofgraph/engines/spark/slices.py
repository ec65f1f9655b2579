"""Ranks within one slice. The task holds every follow that points into it, and the users stream past."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from fofgraph.engines.spark.job import Job
from fofgraph.engines.spark.nodes import Column, GrowingLinks, Nodes, pairs_in
from fofgraph.engines.spark.pieces import Piece, dealt, joined
from fofgraph.engines.spark.plan import SLICE_ACCOUNT, SLICE_LINK
from fofgraph.engines.sparse import rank_users
from fofgraph.graph.build import in_id_order
from fofgraph.graph.graph import PAIR_KINDS, Network
from fofgraph.graph.ids import NO_IDS
from fofgraph.graph.links import Links
from fofgraph.graph.profiles import INTEGER, NO_CELL, Profiles
from fofgraph.graph.ranking import Filters
from fofgraph.graph.values import GROUP


def ranked(job: Job, part: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Each user's best in the slice. The secondary sort brings the candidates, their lists, then the users."""
    slice_ = None
    for topic, some in groupby(pieces, attrgetter("topic")):
        if topic == "account":
            slice_ = Slice(job, part // job.plan.groups, joined(some)["account"])
        elif slice_ is None:  # nobody in it can be suggested
            return
        elif topic == "list":
            for piece in some:
                slice_.add_lists(piece.table)
        else:
            for piece in some:
                slice_.add_users(piece.table)
                if slice_.is_full:
                    yield from slice_.rank()
            yield from slice_.rank()


class _SliceNetwork(Network):
    @property
    def blockers(self) -> Links:
        """Every block is under both of its users already."""
        return Links.none(self.users)


class Slice:
    def __init__(self, job: Job, number: int, candidates: pl.DataFrame) -> None:
        plan, self._job = job.plan, job
        order = in_id_order(candidates["id"]).to_frame()
        self._candidates = candidates = order.join(candidates, "id", maintain_order="left")
        span = range(*plan.slice_edges[number : number + 2].tolist())
        self._nodes = Nodes(plan.users, span, candidates["number"].to_numpy())
        self._values = {name: candidates[f"compared {name}"].drop_nulls().unique() for name in job.compared}

        self._held = len(candidates)  # nodes, apart from the users
        held = self._held + min(plan.listing, plan.slice_links[number])
        # A batch is full only after the piece that fills it, whose last user may have a link to every node.
        nodes = held + plan.batch_bytes // SLICE_ACCOUNT + plan.piece_links + 1
        links = plan.batch_bytes // SLICE_LINK + 2 * plan.piece_links + held + 1
        self._follows = GrowingLinks(self._held, nodes, plan.slice_links[number] + links)
        self._following, self._followers = Column(nodes, np.int32, self._held), Column(nodes, np.int32)
        self._followers.append(candidates["followers"].to_numpy())
        self._users: list[pa.Table] = []
        self._batch_bytes = 0

    def add_lists(self, lists: pa.Table) -> None:
        rows, entries = pairs_in(lists["follow"])
        self._nodes.add_mutuals(lists["number"].to_numpy())
        self._follows.append(Links.from_pairs(*self._nodes.candidates(rows, entries.to_numpy()), len(lists)))
        self._following.append(lists["following"].to_numpy())
        self._followers.append(lists["followers"].to_numpy())
        self._held += len(lists)

    def add_users(self, users: pa.Table) -> None:
        self._follows.append(follows := self._nodes.links(users["follow"]))
        self._following.append(users["following"].to_numpy())
        self._followers.append(np.zeros(len(users), np.int32))  # nobody follows a user's own node
        # A copy, since the rest of the table would keep the follows in memory.
        self._users.append(rest := users.drop_columns("follow").take(np.arange(len(users))))
        self._batch_bytes += SLICE_LINK * len(follows) + SLICE_ACCOUNT * len(users) + 4 * rest.nbytes

    @property
    def is_full(self) -> bool:
        return self._batch_bytes >= self._job.plan.batch_bytes

    def rank(self) -> Iterator[Piece]:
        """The rows of the users who were added, and then forgets them."""
        if not self._users:
            return
        table, held, ranking = pa.concat_tables(self._users), self._held, self._job.ranking
        self._users, self._batch_bytes = [], 0
        users = pl.DataFrame(table.drop_columns(list(PAIR_KINDS[1:])))
        owners = users.select("place", "merge", user="id")
        candidates = self._candidates.select(pl.col("id").alias("candidate"), *self._job.shown)
        # The other filters have decided who is a candidate at all.
        ranking = replace(ranking, filters=Filters(same=ranking.filters.same))
        for block in rank_users(
            self._network(table, users), ranking, range(held, held + len(users)), threads=1
        ):
            found = {
                "owner": block.owners() - held,
                "node": block.candidates,
                "score": block.scores,
                "mutuals": block.mutuals,
            }
            for rows in pl.DataFrame(found).iter_slices(self._job.plan.piece_links):
                rows = rows.drop("owner", "node").with_columns(
                    *owners[rows["owner"]], *candidates[rows["node"]]
                )
                yield from dealt(rows.drop("merge"), rows["merge"].to_numpy(), "row")
        self._follows.truncate(held)
        self._following.size = self._followers.size = held

    def _network(self, table: pa.Table, users: pl.DataFrame) -> Network:
        nobody = np.zeros(self._held + len(users), np.bool_)  # flagged: they have no node or no list here
        # A user's own node is not the candidate who they are, so they dismiss that one.
        own = self._nodes.candidates(
            np.arange(len(users), dtype=np.int32), users["number"].fill_null(-1).to_numpy()
        )
        dismissals = self._nodes.links(table["dismiss"]).union(Links.from_pairs(*own, len(users)))
        return _SliceNetwork(
            follows=self._follows.links,
            following=self._following.values,
            followers=self._followers.values,
            blocks=self._of_users(self._nodes.links(table["block"])),
            dismissals=self._of_users(dismissals),
            hidden=nobody,
            private=nobody,
            profiles=self._profiles(users),
            undirected=self._job.settings.undirected,
        )

    def _of_users(self, links: Links) -> Links:
        offsets = np.zeros(self._held + len(links.offsets), np.int64)
        offsets[self._held :] = links.offsets
        return Links(offsets, links.targets)

    def _profiles(self, users: pl.DataFrame) -> Profiles:
        """The compared columns of the candidates and the users, with a number for each value."""
        columns, nodes = self._job.compared, self._held + len(users)
        types, cells = np.zeros((len(columns), nodes), np.uint8), np.zeros((len(columns), nodes), np.int64)
        for row, name in enumerate(columns):
            for start, accounts in ((0, self._candidates), (self._held, users)):
                codes = self._codes(name, accounts[f"compared {name}"])
                cells[row, start : start + len(codes)] = codes
                types[row, start : start + len(codes)] = INTEGER * (codes != NO_CELL)
        avoids = Links.none(len(users))
        if GROUP in columns:
            groups = users.select("avoid").with_row_index().explode("avoid")
            known = (codes := self._codes(GROUP, groups["avoid"])) != NO_CELL
            avoids = Links.from_pairs(groups["index"].to_numpy()[known], codes[known], len(users))
        return Profiles(columns, types, cells, NO_IDS, self._of_users(avoids))

    def _codes(self, column: str, values: pl.Series) -> NDArray[Any]:
        """A value that no candidate has is as good as missing."""
        known = self._values[column]
        codes = pl.int_range(len(known), eager=True)
        return values.replace_strict(known, codes, default=NO_CELL, return_dtype=pl.Int64).to_numpy()
