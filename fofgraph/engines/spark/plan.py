"""Cuts the cells into buckets and slices that fit in a task, from the totals of each cell."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.engines.spark.cells import CELLS
from fofgraph.graph.ranking import Ranking

# Bytes at a task's peak. In a bucket ids are text, and each byte of text is there several times.
BUCKET_LINK, BUCKET_ACCOUNT, TEXT_COPIES = 150, 200, 4
PARSED_PROFILE = 16  # for each byte of JSON
SLICE_LINK = 4
SLICE_ACCOUNT = 52  # the kernel's arrays, for each candidate and for each mutual who has a list in the slice
SLICE_CANDIDATE = 80  # and more for a candidate
PIECE_LINK = 50  # while a piece is given the slice's own numbers
MERGED_ROW = 120

BATCH_SHARE = 1 / 8  # of a slice's task, for the users who are ranked together
_FOLLOWS_WORTH_A_CORE = 50_000
_FOLLOWS_WORTH_A_TASK = 2**23
_MOST_TASKS = 20_000
MOST_SLICES = 1000  # each costs a copy of the graph


class Totals(NamedTuple):
    """Upper bounds for each cell: repeated rows and twins in another case are counted again."""

    users: NDArray[np.int64]
    listing: NDArray[np.int64]  # users who have a link to anyone
    inward: NDArray[np.int64]  # links to them
    outward: NDArray[np.int64]  # links from them
    id_bytes: NDArray[np.int64]
    profile_bytes: NDArray[np.int64]

    def both_ways(self) -> Totals:
        links = self.inward + self.outward
        return self._replace(listing=self.users, inward=links, outward=links)


@dataclass(frozen=True, eq=False)
class Runs:
    """Run `r` is the cells from `edges[r]` up to `edges[r + 1]`."""

    edges: NDArray[np.int64]
    heaviest: int  # bytes

    def __len__(self) -> int:
        return len(self.edges) - 1

    def of(self, cells: NDArray[np.uint16]) -> NDArray[np.uint16]:
        return np.arange(len(self), dtype=np.uint16).repeat(np.diff(self.edges))[cells]

    def sums(self, values: NDArray[Any]) -> list[int]:
        return list(np.diff(np.r_[0, values.cumsum()][self.edges]).tolist())


@dataclass(frozen=True, eq=False)
class Plan:
    first_numbers: NDArray[np.int64]  # each cell numbers its users from here; one more ends the last
    buckets: Runs  # in which links are numbered, and then gathered into lists
    slices: Runs  # of candidates
    groups: int  # of users, each with its own copy of every slice
    slice_links: list[int]
    listing: int
    piece_links: int
    batch_bytes: int
    merged_together: int  # users
    most_tasks: int

    @property
    def users(self) -> int:
        return int(self.first_numbers[-1])

    @property
    def slice_edges(self) -> NDArray[np.int64]:
        """Slice `s` has the users numbered from `slice_edges[s]` up to `slice_edges[s + 1]`."""
        return self.first_numbers[self.slices.edges]

    def part(self, slice_: int, group: int) -> int:
        return slice_ * self.groups + group

    def tasks(self, parts: int) -> int:
        return min(parts, self.most_tasks)


def plan_for(totals: Totals, ranking: Ranking, memory: int, cores: int) -> Plan:
    """`memory` is the bytes that one task may hold, and `cores` the tasks that can run at once."""
    users, links = int(totals.users.sum()), int(totals.inward.sum())
    cores = max(1, min(cores, links // _FOLLOWS_WORTH_A_CORE))
    id_bytes = int(totals.id_bytes.sum()) / max(users, 1)

    link_bytes = BUCKET_LINK + TEXT_COPIES * id_bytes
    in_bucket = link_bytes * np.maximum(totals.inward, totals.outward) + BUCKET_ACCOUNT * totals.users
    in_bucket += TEXT_COPIES * totals.id_bytes + PARSED_PROFILE * totals.profile_bytes
    # Small buckets are quicker, until the pieces that each sends to each get too small.
    least = max(cores, math.isqrt(links // 100_000))
    buckets = cut(in_bucket, memory, _whole_waves(max(least, _fewest(in_bucket, memory)), cores))

    piece_links = min(max(int(memory * BATCH_SHARE) // PIECE_LINK, 2**10), 2**18)
    spare = int(memory * BATCH_SHARE) + min(piece_links * PIECE_LINK, int(memory * BATCH_SHARE)) + users // 4
    slices = _slices(totals, memory, spare, cores)
    rows_each = max(1, min(len(slices) * (ranking.top or users), users))
    return Plan(
        first_numbers=np.r_[0, totals.users.cumsum()],
        buckets=buckets,
        slices=slices,
        groups=math.ceil(cores / len(slices)),
        slice_links=slices.sums(totals.inward),
        listing=int(totals.listing.sum()),
        piece_links=piece_links,
        batch_bytes=int(memory * BATCH_SHARE),
        merged_together=max(
            1, int(min(memory, 2**28) / rows_each / (MERGED_ROW + 2 * TEXT_COPIES * id_bytes))
        ),
        most_tasks=min(cores * math.ceil(max(links, 1) / _FOLLOWS_WORTH_A_TASK / cores), _MOST_TASKS),
    )


def _slices(totals: Totals, memory: int, spare: int, cores: int) -> Runs:
    """A slice has no more mutuals than it has links, nor than the graph has lists. The closer bound decides."""
    own = SLICE_LINK * totals.inward + (SLICE_ACCOUNT + SLICE_CANDIDATE) * totals.users
    own += TEXT_COPIES * totals.id_bytes + totals.profile_bytes
    bounds = [
        (own + SLICE_ACCOUNT * totals.inward, spare),
        (own, spare + SLICE_ACCOUNT * int(totals.listing.sum())),
    ]
    options = []
    for weights, fixed in bounds:
        runs = cut(weights, memory - fixed, slice_count(_fewest(weights, memory - fixed), cores))
        options.append(Runs(runs.edges, runs.heaviest + fixed))
    return min(options, key=lambda runs: (runs.heaviest > memory, len(runs)))


def slice_count(fewest: int, cores: int) -> int:
    """S slices and G groups cost S + G copies of the graph, which for S * G tasks is least where S = G."""
    return _whole_waves(fewest, cores) if fewest > cores else max(fewest, math.isqrt(cores))


def _whole_waves(parts: int, cores: int) -> int:
    return math.ceil(parts / cores) * cores


def cut(weights: NDArray[Any], limit: int, runs: int) -> Runs:
    """At most `runs` runs that are as even as can be. Only a run of one cell can be over the limit."""
    before = np.r_[0, weights.cumsum()].astype(np.int64)
    limits = range(max(limit, 0) + 1)
    lowest = bisect_left(limits, True, key=lambda limit: len(_edges(before, limit, runs)) <= runs + 1)
    edges = np.array(_edges(before, lowest))
    return Runs(edges, int(np.diff(before[edges]).max()))


def _fewest(weights: NDArray[Any], limit: int) -> int:
    return len(_edges(np.r_[0, weights.cumsum()].astype(np.int64), max(limit, 0))) - 1


def _edges(before: NDArray[np.int64], limit: int, most: int = CELLS) -> list[int]:
    """Fills one run after another, each with at least one cell that is not empty. Gives up past `most` runs."""
    edges = [0]
    while edges[-1] < CELLS and len(edges) <= most + 1:
        start = before[edges[-1]]
        first = before[min(int(before.searchsorted(start, "right")), CELLS)]
        edges.append(int(before.searchsorted(max(start + limit, first), "right")) - 1)
    return edges
