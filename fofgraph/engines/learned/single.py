"""Suggestions by the learned score for one user at a time from a live graph, with the mutuals to name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import entry_point, frozen, same_types
from fofgraph.engines.learned.adjacency import Accounts, Adjacency, Order, find_link
from fofgraph.engines.learned.best import Rows, best_rows, shortlist_length
from fofgraph.engines.learned.index import Index
from fofgraph.engines.learned.model import Model
from fofgraph.engines.learned.shortlists import SHORTLIST, Rules, Shortlister, Viewers
from fofgraph.engines.learned.updating import LiveIndex
from fofgraph.engines.sparse.naming import NAMES_PER_ROW, UNNAMED, spell, suggestions
from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.ranking import VIA_SHOWN, Ranking, Suggestion

_NO_VIA = [UNNAMED] * VIA_SHOWN


class LearnedRanker:
    """Any thread may call it while it holds the graph's lock."""

    def __init__(self, live: LiveGraph, model: Model) -> None:
        self._live, self.model = live, model
        self._index, self._shortlists = LiveIndex(live), Shortlister()
        self._ids = frozen(live.base.ids.text, np.uint8), frozen(live.base.ids.offsets, np.int64)
        self._rules: tuple[object, Rules] | None = None

    def prepare(self) -> None:
        """Indexes the graph and loads the kernels, which the first answer would otherwise wait for."""
        rules = Eligibility(self._live)
        self.suggest(rules.newcomer([]), rules, Ranking(), None)

    def rank_one(self, viewer: Viewer, eligibility: Eligibility, ranking: Ranking) -> Rows:
        """Best first. The first call indexes the graph, and later ones apply the edits since."""
        return self._rank(self._index.current(), viewer, eligibility, ranking)

    def _rank(self, index: Index, viewer: Viewer, eligibility: Eligibility, ranking: Ranking) -> Rows:
        self.model.check_fits(index.undirected, timed=len(index.forward.freshness) > 0)
        state, most = (eligibility, self._live.version), shortlist_length(ranking.top, self._live.users)
        if (rules := self._rules) is None or rules[0] != state:
            rules = self._rules = state, Rules.of(eligibility)
        lists = self._shortlists(index, rules[1], Viewers.one(viewer), most, ranking.min_mutuals or 0)
        return best_rows(lists, self.model.forest, self._index.order, ranking.top)

    def suggest(
        self, viewer: Viewer, eligibility: Eligibility, ranking: Ranking, user: str | None
    ) -> list[Suggestion]:
        """`user` is what the rows call the viewer."""
        index = self._index.current()
        candidates, scores, mutuals = self._rank(index, viewer, eligibility, ranking)
        named = np.empty((len(candidates), NAMES_PER_ROW), np.int32)
        if len(candidates) > SHORTLIST:  # one pass over all paths beats a search for each candidate
            found = eligibility.mutuals_of(viewer, candidates.tolist())
            named[:, 0], named[:, 1:] = candidates, [(via + _NO_VIA)[:VIA_SHOWN] for via in found]
        else:
            _find_via(
                index.forward, self._index.order, eligibility.counted(viewer), candidates, mutuals, named
            )
        text = np.empty(32 * named.size, np.uint8)
        while (spelt := _spell(named, *self._ids, text))[0] > len(text):
            text = np.empty(spelt[0], np.uint8)
        newcomers = named if spelt[1] else None
        return suggestions(
            user, text.data[: spelt[0]], self._live.ids, newcomers, scores.tolist(), mutuals.tolist()
        )


@same_types
@entry_point
def _find_via(
    forward: Adjacency,
    order: Order,
    counted: Accounts,
    candidates: Accounts,
    wanted: Accounts,
    named: Accounts,
) -> None:
    for row, candidate in enumerate(candidates):
        named[row], found = UNNAMED, 0
        named[row, 0] = candidate
        for mutual in counted:
            if found == min(wanted[row], VIA_SHOWN):
                break
            if find_link(forward, order, mutual, candidate)[1]:
                found += 1
                named[row, found] = mutual


@same_types
@entry_point
def _spell(named: Accounts, letters: Any, offsets: Any, text: NDArray[np.uint8]) -> tuple[int, bool]:
    return spell(named, len(named), letters, offsets, text)
