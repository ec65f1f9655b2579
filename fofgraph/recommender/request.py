"""What is asked, checked once, and the answer for one user."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

from fofgraph.base.text import cited
from fofgraph.errors import Command, Message, Option, UsageError
from fofgraph.graph.ranking import NO_FILTERS, Filters, Ranking, Suggestion
from fofgraph.graph.rules import parse_rule
from fofgraph.graph.scores import Score
from fofgraph.graph.values import NAME, Profile, plain
from fofgraph.recommender.names import Name, as_id
lazy from fofgraph.engines.learned import Model

Engine = Literal["networkx", "neo4j", "sparse", "spark", "mapreduce"]
Fill = Literal["popular"]
type ModelSource = Model | str | os.PathLike[str] | None
type Many[T] = T | Iterable[T] | None  # one, several or none

MAX_FILTERS = 32


def several(given: Many[Any]) -> tuple[Any, ...]:
    return () if given is None else (given,) if isinstance(given, str | int) else tuple(given)


def filters_of(where: Many[str] = None, same: Many[str] = None, exclude: Many[Name] = None) -> Filters:
    if not (where or same) and exclude in (None, (), []):
        return NO_FILTERS
    rules, columns = tuple(map(parse_rule, several(where))), tuple(dict.fromkeys(several(same)))
    if len(rules) + len(columns) > MAX_FILTERS:
        raise UsageError(
            t"{Option('where')} and {Option('same')} take {MAX_FILTERS} rules at most.",
            code="too_many_filters",
        )
    return Filters(rules, columns, tuple(map(as_id, several(exclude))))


@dataclass(frozen=True)
class Request:
    """The options that `suggest`, `suggest_all` and `explain` share."""

    ranking: Ranking
    fill: Fill | None = None
    engine: Engine | None = None
    model: ModelSource = None
    show: tuple[str, ...] = ()  # columns of the candidates' profiles
    exact: bool = False  # whether ids are taken only as they are
    once: bool = False  # whether the process ends after this, so that loading the kernel may not pay

    def __post_init__(self) -> None:
        engine = self.engine
        if engine is not None and engine not in get_args(Engine):
            raise UsageError(
                f"There is no engine {engine!r}; choose from {', '.join(get_args(Engine))}.",
                code="unknown_engine",
            )
        if engine == "spark":
            step = Command("suggest-all --engine spark --from PATH -o PATH", "fofgraph.suggest_all_on_spark")
            raise UsageError(t"Spark ranks everyone: use {step}.", code="wrong_engine")
        if self.ranking.score == "learned" and engine not in (None, "sparse"):
            raise UsageError(
                t"The {engine} engine cannot compute the learned score; leave out {Option('engine')}.",
                code="wrong_engine",
            )
        if self.fill is not None and (self.fill != "popular" or self.ranking.top is None):
            raise UsageError(
                t"{Option('fill')} takes `popular`, and needs a number for {Option('top')} to fill up to.",
                code="bad_fill",
            )
        if taken := [column for column in self.show if column in (*Suggestion._fields, "via_names")]:
            raise UsageError(
                t"Rows have a column {cited(taken[0])} of their own, so {Option('show')} cannot add that one.",
                code="bad_column",
                column=taken[0],
            )

    @classmethod
    def of(
        cls,
        *,
        top: int | None = 10,
        score: Score = "common",
        min_mutuals: int | None = None,
        where: Many[str] = None,
        same: Many[str] = None,
        exclude: Many[Name] = None,
        show: Many[str] = None,
        **rest: Any,
    ) -> Request:
        """From the options as people give them."""
        ranking = Ranking(top, score, min_mutuals, filters_of(where, same, exclude))
        return cls(ranking, show=tuple(dict.fromkeys(several(show))), **rest)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The profile columns that it names."""
        return (*(rule.column for rule in self.ranking.filters.where), *self.ranking.filters.same, *self.show)


def check_columns(asked: Iterable[str], known: Iterable[str]) -> None:
    known = sorted(known)
    if unknown := [column for column in asked if column not in known]:
        way_out = (
            t"the columns are {', '.join(map(cited, known))}"
            if known
            else t"the graph has no profiles, which {Option('users')} brings when it is loaded"
        )
        raise UsageError(
            t"There is no profile column {cited(str(unknown[0]))}; {way_out}.",
            code="unknown_column",
            column=unknown[0],
            columns=known,
        )


class Answer(NamedTuple):
    """One user's suggestions, best first."""

    user: str | None
    rows: list[Suggestion]
    following: int
    named: bool = False  # whether the graph has names
    profiles: Mapping[str, Profile] = frozendict()  # by id: the name and the shown columns, at least

    def value(self, user: str, column: str) -> Any:
        return self.profiles.get(user, {}).get(column)

    def records(self, request: Request) -> list[dict[str, Any]]:
        """The rows, ready for JSON. `name`, `via_names` and `filled` are there only where they apply."""
        records: list[dict[str, Any]] = [
            {
                "user": user,
                "rank": rank,
                "candidate": other,
                "score": score,
                "mutuals": mutuals,
                "via": [*via],
            }
            for user, rank, other, score, mutuals, via, _ in self.rows
        ]
        if self.named or request.fill or request.show:
            for record, row in zip(records, self.rows, strict=True):
                if self.named:
                    record[NAME] = self.value(row.candidate, NAME)
                    record["via_names"] = [self.value(mutual, NAME) for mutual in row.via]
                if request.fill:
                    record["filled"] = row.filled
                for column in request.show:
                    record[column] = plain(self.value(row.candidate, column))
        return records

    def reason(self, request: Request) -> Message | None:
        """Why there are no rows, or None."""
        ranking = request.ranking
        if self.rows:
            return None
        if request.fill:
            cause = t"no popular account is left to suggest"
        elif not self.following:
            cause = t"they follow nobody yet ({Option('fill', 'popular')} offers the most followed accounts)"
        elif ranking.filters != NO_FILTERS:
            cause = t"no candidate passes the filters"
        elif (ranking.min_mutuals or 1) > 1:
            cause = t"no candidate has {ranking.min_mutuals} mutuals or more"
        else:
            cause = t"the accounts that they follow lead to nobody who is new to them and may be suggested"
        return t"No suggestions for {self.user or 'a newcomer'}: {cause}."
