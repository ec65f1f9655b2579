"""What is asked of an engine, and what it answers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.errors import Option, UsageError
from fofgraph.graph.rules import Rule
from fofgraph.graph.scores import SCORES, Score

VIA_SHOWN = 3


class Filters(NamedTuple):
    """What a candidate has to be, beyond the exclusions."""

    where: tuple[Rule, ...] = ()
    same: tuple[str, ...] = ()  # columns in which they have the user's value
    exclude: tuple[str, ...] = ()  # ids as they are stored


NO_FILTERS = Filters()


@dataclass(frozen=True)
class Ranking:
    """How to rank. `top=None` keeps every candidate.

    `min_mutuals=None` sets no floor, which differs from 1 only for the learned score.
    """

    top: int | None = 10
    score: Score = "common"
    min_mutuals: int | None = None
    filters: Filters = NO_FILTERS

    def __post_init__(self) -> None:
        for option, value in (("top", self.top), ("min_mutuals", self.min_mutuals)):
            if value is not None and not (isinstance(value, int | np.integer) and 1 <= value < 2**31):
                raise UsageError(
                    t"{Option(option)} takes a whole number from 1 to {2**31 - 1:,}, not {value!r}.",
                    code="out_of_range",
                    option=option,
                )
        if self.score not in SCORES:
            raise UsageError(
                f"There is no score {self.score!r}; choose from {', '.join(SCORES)}.", code="unknown_score"
            )


class Suggestion(NamedTuple):
    """One account to follow. `via` is the first three mutuals in id order."""

    user: str | None  # None for somebody who is only known by whom they follow
    rank: int
    candidate: str
    score: float  # an int for the common score
    mutuals: int
    via: tuple[str, ...]
    filled: bool = False  # a popular account that pads a short list

    @property
    def name(self) -> str | None:
        """The candidate's, where the graph has names."""
        return None

    @property
    def via_names(self) -> tuple[str | None, ...]:
        return (None,) * len(self.via)


@dataclass(frozen=True)
class Ranked:
    """The suggestions of consecutive users, best first: user `start + i` has `offsets[i]:offsets[i + 1]`."""

    start: int
    offsets: NDArray[np.int64]
    candidates: NDArray[np.int32]
    scores: NDArray[Any]  # int32 for the common score, else float64
    mutuals: NDArray[np.int32]
    filled: NDArray[np.bool_] | None = None

    @property
    def users(self) -> range:
        return range(self.start, self.start + len(self.offsets) - 1)

    def owners(self) -> NDArray[np.int32]:
        """The user of each row."""
        return np.repeat(np.arange(self.start, self.users.stop, dtype=np.int32), np.diff(self.offsets))

    def ranks(self) -> NDArray[np.int32]:
        firsts = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        return (np.arange(1, len(firsts) + 1) - firsts).astype(np.int32)
