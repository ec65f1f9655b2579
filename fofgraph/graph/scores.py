"""The formula scores, for one number or an array of them.

Weights are summed as fixed-point integers, so the order of addition cannot change a tie.
"""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Score = Literal["common", "adamic-adar", "resource-allocation", "jaccard", "learned"]
SCORES: tuple[Score, ...] = get_args(Score)
FORMULA_SCORES: tuple[Score, ...] = tuple(score for score in SCORES if score != "learned")
WEIGHTED_SCORES: tuple[Score, ...] = ("adamic-adar", "resource-allocation")

ONE = 2**32


def mutual_weights(score: Score, following: ArrayLike, followers: ArrayLike) -> NDArray[np.int64]:
    """What a mutual with these degrees adds to a weighted score, in units of 1 / ONE."""
    degree = np.maximum(np.maximum(following, followers), 2).astype(np.float64)
    divisor = np.log(degree) if score == "adamic-adar" else degree
    weights: NDArray[np.int64] = np.floor(ONE / divisor + 0.5).astype(np.int64)
    return weights


def jaccard(mutuals: Any, user_following: Any, candidate_followers: Any) -> Any:
    return mutuals / (user_following + candidate_followers - mutuals)
