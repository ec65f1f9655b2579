"""What is derived from a live graph. Each part is made when it is first needed, and then follows the edits."""

import os
from functools import cached_property
from pathlib import Path
from threading import RLock

import numpy as np

from fofgraph.base.forking import ForkSafe
from fofgraph.base.text import cited
from fofgraph.engines.popular import Popularity
from fofgraph.errors import UsageError
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.profiles import BOOLEAN, DATE, FLOAT, INTEGER, TEXT
from fofgraph.graph.ranking import NO_FILTERS, Filters
from fofgraph.graph.rules import Rule
from fofgraph.recommender.request import ModelSource
lazy from fofgraph.engines.learned import Model
lazy from fofgraph.engines.learned.single import LearnedRanker
lazy from fofgraph.engines.sparse.single import Suggester

_FILTERS_KEPT = 16  # each costs two bytes a user


class Models:
    """Reads a model's file again only when it has changed. It may outlive a graph."""

    def __init__(self, default: Path) -> None:
        self.default = default
        self._read: tuple[object, Model] | None = None

    def get(self, given: ModelSource) -> Model:
        if not (given is None or isinstance(given, str | os.PathLike)):
            return given
        path = self.default if given is None else Path(given)
        try:
            identity = path, (status := path.stat()).st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            return Model.load(path)  # which says what is wrong
        if (read := self._read) is None or read[0] != identity:
            read = self._read = identity, Model.load(path)
        return read[1]


class Derived(ForkSafe):
    """The caller holds the graph's lock, so all who are in here at once see the same version of it."""

    def __init__(self, graph: LiveGraph) -> None:
        self._graph = graph
        self._rules: dict[Filters, tuple[int, Eligibility]] = {}
        self._popularity: tuple[int, Popularity] | None = None
        self._learned: tuple[Model, LearnedRanker] | None = None
        self.after_fork(in_child=True)
        self.watch_forks()

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            self._updating, self._learning = RLock(), RLock()

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self._graph)

    def rules(self, filters: Filters = NO_FILTERS) -> Eligibility:
        if (known := self._rules.get(filters)) and known[0] == self._graph.version:
            return known[1]
        with self._updating:
            if known := self._rules.pop(filters, None):
                (rules := known[1]).catch_up()
            else:
                for rule in filters.where:
                    self.check_comparable(rule)
                rules = Eligibility(self._graph, filters)
            if len(self._rules) == _FILTERS_KEPT:
                del self._rules[next(each for each in self._rules if each != NO_FILTERS)]
            self._rules[filters] = self._graph.version, rules
        return rules

    def check_comparable(self, rule: Rule) -> None:
        """A rule that no value of its column can be compared with is a mistake, and not an empty answer."""
        types = self._graph.profiles.column(rule.column)[0]
        readings = {INTEGER: rule.number, FLOAT: rule.number, BOOLEAN: rule.boolean, DATE: rule.date}
        readable = [TEXT, *(type_ for type_, reading in readings.items() if reading is not None)]
        if types.any() and not any(np.any(types == type_) for type_ in readable):
            wanted = {BOOLEAN: "true or false", DATE: "a date such as 2026-01-31"}.get(
                int(types.max()), "a number"
            )
            raise UsageError(
                f"The column {cited(rule.column)} cannot be compared with {cited(rule.text)}; give {wanted}.",
                code="bad_rule",
                column=rule.column,
            )

    def popularity(self) -> Popularity:
        with self._updating:
            rules = self.rules()
            version, popularity = self._popularity or (self._graph.version, Popularity(self._graph, rules))
            if version != self._graph.version:
                popularity.catch_up()
            self._popularity = self._graph.version, popularity
        return popularity

    def learned(self, model: Model) -> LearnedRanker:
        with self._learning:
            if self._learned is None or self._learned[0] is not model:
                self._learned = model, LearnedRanker(self._graph, model)
            return self._learned[1]
