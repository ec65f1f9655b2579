"""Why one account is, or is not, suggested to a user."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fofgraph.graph.scores import Score

Verdict = Literal[
    "suggested",
    "self",
    "followed",
    "blocked",
    "dismissed",
    "avoided",
    "hidden",
    "filtered",
    "too far",
    "outranked",
]


class Mutual(NamedTuple):
    mutual: str
    share: float | None  # its part of the score; None for the learned score, which is not a sum


@dataclass(frozen=True, kw_only=True)
class Explanation:
    user: str
    candidate: str
    verdict: Verdict
    summary: str  # the verdict as a sentence
    scored_by: Score
    rank: int | None = None
    score: float | None = None
    mutuals: tuple[Mutual, ...] = ()  # every one, the largest share first
    path: tuple[str, ...] = ()  # when too far: a shortest chain of follows from user to candidate, if any
    names: Mapping[str, str] = field(default_factory=dict)  # of the ids above that have one
