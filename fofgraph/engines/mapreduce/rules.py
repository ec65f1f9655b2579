"""The reference's own statement of order, scores and exclusions. It shares none of it with the engines."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fofgraph.graph.ranking import Ranking, Suggestion


def order(user: str) -> tuple[int, int, str]:
    return (0, int(user), "") if re.fullmatch("0|[1-9][0-9]*", user) else (1, 0, user)


def satisfies(value: Any, rule: Any) -> bool:
    other = {str: rule.text, bool: rule.boolean, datetime: rule.date}.get(type(value), rule.number)
    relation = "?" if other is None else "<" if value < other else ">" if value > other else "="
    return relation != "=" if rule.operator == "!=" else relation in rule.operator


@dataclass(frozen=True)
class Rules:
    """Side data, which every task has a copy of."""

    ranking: Ranking
    wanted: set[str]  # the users to answer for
    following: Counter[str]
    followers: Counter[str]
    blocks: set[tuple[str, str]]
    dismissals: set[tuple[str, str]]
    hidden: set[str]
    private: set[str]
    friendships: bool
    avoids: set[tuple[str, str]]  # a user and a group
    profiles: dict[str, dict[str, Any]]

    def blocked(self, one: str, other: str) -> bool:
        return (one, other) in self.blocks or (other, one) in self.blocks

    def counts_for(self, user: str, mutual: str) -> bool:
        return mutual not in self.private and not self.blocked(user, mutual)

    def allows(self, user: str, candidate: str, mutuals: list[str]) -> bool:
        return not (
            len(mutuals) < (self.ranking.min_mutuals or 1)
            or self.blocked(user, candidate)
            or (user, candidate) in self.dismissals
            or candidate in self.hidden
            or (self.friendships and candidate in self.private)
            or (user, self.profiles[candidate].get("group")) in self.avoids
            or not self.fits(self.profiles[user], candidate)
        )

    def fits(self, own: dict[str, Any], candidate: str) -> bool:
        (where, same, exclude), theirs = self.ranking.filters, self.profiles[candidate]
        return (
            candidate not in exclude
            and all(column in own and repr(own[column]) == repr(theirs.get(column)) for column in same)
            and all(rule.column in theirs and satisfies(theirs[rule.column], rule) for rule in where)
        )

    def score(self, user: str, candidate: str, mutuals: list[str]) -> float:
        if self.ranking.score == "common":
            return len(mutuals)
        if self.ranking.score == "jaccard":
            return len(mutuals) / (self.following[user] + self.followers[candidate] - len(mutuals))
        degrees = [max(self.following[mutual], self.followers[mutual], 2) for mutual in mutuals]
        divisors = map(math.log, degrees) if self.ranking.score == "adamic-adar" else degrees
        return sum(math.floor(2**32 / divisor + 0.5) for divisor in divisors) / 2**32

    def row(self, user: str, rank: int, candidate: str, mutuals: list[str]) -> Suggestion:
        via = tuple(sorted(mutuals, key=order)[:3])
        return Suggestion(user, rank, candidate, self.score(user, candidate, mutuals), len(mutuals), via)
