"""One split of a graph, on which any way of suggesting can be measured."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from fofgraph.engines.sparse import rank_users
from fofgraph.errors import InputError, UsageError
from fofgraph.learning import metrics
from fofgraph.learning.metrics import Estimate
from fofgraph.learning.splits import Split, SplitBy, hide, shuffled
from fofgraph.model.graph import Graph
from fofgraph.model.progress import Progress
from fofgraph.model.ranking import Ranked, Ranking
from fofgraph.model.scores import Score

FEWEST_USERS = 10

Lists = list[NDArray[np.int32]]


@dataclass(frozen=True, kw_only=True)
class Method:
    """How to measure. `split=None` goes by time where it can; `users=None` tests everyone it can."""

    top: int = 10
    hide: float = 0.1
    split: SplitBy | None = None
    users: int | None = 5_000
    seed: int = 0

    def __post_init__(self) -> None:
        if Ranking(top=self.top).top is None:
            raise UsageError("Lists are measured at a fixed length; give --top a number.")
        if not 0 < self.hide <= 0.5:
            raise UsageError(f"--hide takes a share above 0 and up to 0.5, not {self.hide!r}.")
        if self.split not in (None, *get_args(SplitBy)):
            raise UsageError(f"--split takes time or random, not {self.split!r}.")
        if self.users is not None and self.users < FEWEST_USERS:
            raise UsageError(f"--users takes a number from {FEWEST_USERS}, or all, not {self.users!r}.")
        if self.seed < 0:
            raise UsageError(f"--seed takes a whole number from 0, not {self.seed!r}.")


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
        split = hide(shuffled(graph, random), method.hide, method.split or "time", random)
        if method.split == "time" and split.by != "time":
            raise InputError(
                "Too few follows have different times to split by time; "
                "read the times with --time-column, or use --split random."
            )
        # Numbers were dealt at random, so the first users are a random sample.
        testable = np.flatnonzero((split.hidden.out_degrees() > 0) & (split.known.following > 0))
        if len(testable) < FEWEST_USERS:
            raise InputError(
                f"The graph is too small to measure on: with {method.hide:.0%} of its follows hidden, "
                f"{len(testable)} of its users can be tested and {FEWEST_USERS} are needed; load more."
            )
        return cls(method, split, testable[: method.users].astype(np.int32))

    def allowed(self, user: int, accounts: NDArray[np.int32]) -> NDArray[np.int32]:
        """The first `top` of these accounts that may be suggested to the user."""
        known = self.split.known
        barred = np.r_[user, known.follows.of(user), known.blocked.of(user), known.dismissals.of(user)]
        head = accounts[: self.method.top + len(barred)]
        return head[~np.isin(head, barred)][: self.method.top]

    def popular(self) -> Lists:
        known = self.split.known
        by_followers = np.argsort(-known.followers, kind="stable").astype(np.int32)
        suggestable = by_followers[~known.unsuggestable[by_followers]]
        return [self.allowed(user, suggestable) for user in self.users]

    def by_formula(self, score: Score, threads: int | None, progress: Progress) -> Lists:
        ranking, span = Ranking(self.method.top, score), range(self.users[-1] + 1)
        lists = _lists_in(rank_users(self.split.known, ranking, span, threads=threads, progress=progress))
        return [lists[user] for user in self.users]

    def by_learning(self, threads: int | None, progress: Progress) -> Lists:
        """From a model that sees only what was not hidden."""
        from fofgraph.learning.fitting import fit
        from fofgraph.learning.ranker import rank_each

        known, ranking = self.split.known, Ranking(self.method.top, "learned")
        model = fit(known, self.split.by, self.method.seed, threads, progress)
        return _lists_in(rank_each(known, model, ranking, self.users, threads, progress))

    def judge(self, suggestions: dict[str, Lists]) -> list[Quality]:
        """Measures each score's lists; `common` must be among them."""
        suggestable = int(np.count_nonzero(~self.split.known.unsuggestable))
        measured = {
            score: metrics.per_user(lists, self.users, self.split.hidden, self.method.top)
            for score, lists in suggestions.items()
        }
        return [
            Quality(
                score,
                *map(metrics.mean_share, values),
                coverage=metrics.coverage(suggestions[score], suggestable),
                gain=metrics.ratio(values.recall, measured["common"].recall),
            )
            for score, values in measured.items()
        ]
