"""One split of a graph, on which any way of suggesting can be measured."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import Progress
from fofgraph.engines.learned import Model
from fofgraph.engines.popular import BlockFiller
from fofgraph.errors import InputError, Option
from fofgraph.evaluation import metrics
from fofgraph.evaluation.metrics import Estimate
from fofgraph.evaluation.splits import FEWEST_USERS, Method, Split, hold_out, shuffled
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranked, Ranking
from fofgraph.graph.scores import Score
lazy from fofgraph.engines.learned.ranker import rank_each
lazy from fofgraph.engines.sparse import rank_users
lazy from fofgraph.evaluation.fitting import fit

type Lists = list[NDArray[np.int32]]


class Quality(NamedTuple):
    """How one score did. `gain` is its recall over that of `common`, unless `common` found nothing."""

    score: str
    recall: Estimate
    precision: Estimate
    ndcg: Estimate
    hit_rate: Estimate
    coverage: float
    gain: Estimate | None


def _lists_in(blocks: Iterable[Ranked]) -> Lists:
    return [suggested for block in blocks for suggested in np.split(block.candidates, block.offsets[1:-1])]


@dataclass(frozen=True)
class Trial:
    method: Method
    split: Split
    users: NDArray[np.int32]  # those tested, ascending

    @classmethod
    def of(cls, graph: Graph, method: Method) -> Trial:
        random = np.random.default_rng(method.seed)
        split = hold_out(shuffled(graph, random), method.hide, method.split or "time", random)
        if method.split == "time" and split.by != "time":
            raise InputError(
                t"Too few follows have different times to split by time; "
                t"read the times with {Option('time_column')}, or use {Option('split', 'random')}.",
                code="too_few_times",
            )
        # Users were renumbered at random, so the first users are a random sample.
        testable = np.flatnonzero((split.held_out.out_degrees() > 0) & (split.known.following > 0))
        if len(testable) < FEWEST_USERS:
            raise InputError(
                f"The graph is too small to measure on: with {method.hide:.0%} of its follows held out, "
                f"{len(testable)} of its users can be tested and {FEWEST_USERS} are needed; load more.",
                code="too_few_users",
                testable=len(testable),
                needed=FEWEST_USERS,
            )
        return cls(method, split, testable[: method.users].astype(np.int32))

    def by_popularity(self) -> Lists:
        nobody = np.empty(0, np.int32)
        empty = (Ranked(user, np.zeros(2, np.int64), nobody, nobody, nobody) for user in self.users.tolist())
        return _lists_in(map(BlockFiller(self.split.known, Ranking(self.method.top)).filled, empty))

    def by_score(self, score: Score, threads: int | None, progress: Progress) -> Lists:
        if score == "learned":
            return self.by_model(self.fitted(threads, progress), threads, progress)
        ranking, span = Ranking(self.method.top, score), range(self.users[-1] + 1)
        lists = _lists_in(rank_users(self.split.known, ranking, span, threads=threads, progress=progress))
        return [lists[user] for user in self.users]

    def fitted(self, threads: int | None, progress: Progress) -> Model:
        """A model that has seen only the known follows."""
        return fit(self.split.known, self.split.by, self.method.seed, threads, progress)

    def by_model(self, model: Model, threads: int | None, progress: Progress) -> Lists:
        ranking = Ranking(self.method.top, "learned")
        return _lists_in(rank_each(self.split.known, model, ranking, self.users, threads, progress))

    def judge(self, suggestions: dict[str, Lists]) -> list[Quality]:
        """Measures each score's lists; `common` must be among them."""
        common = self._per_user(suggestions["common"]).recall
        return [self._quality(score, lists, common) for score, lists in suggestions.items()]

    def _per_user(self, lists: Lists) -> metrics.PerUser:
        return metrics.per_user(lists, self.users, self.split.held_out, self.method.top)

    def _quality(self, score: str, lists: Lists, common_recall: metrics.Values) -> Quality:
        values = self._per_user(lists)
        recall, precision, ndcg, hit_rate = map(metrics.mean_share, values)
        coverage = metrics.coverage(
            lists, int(np.count_nonzero(~Eligibility(self.split.known).unsuggestable))
        )
        gain = metrics.ratio(values.recall, common_recall)
        return Quality(score, recall, precision, ndcg, hit_rate, coverage, gain)
