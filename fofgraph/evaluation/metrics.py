"""How well lists of suggestions find held-out follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import stdtrit

from fofgraph.graph.links import Links, Numbers

CONFIDENCE = 0.95

type Values = NDArray[np.float64]


class Estimate(NamedTuple):
    """A figure and the ends of its 95% confidence interval."""

    value: float
    low: float
    high: float


class PerUser(NamedTuple):
    recall: Values
    precision: Values
    ndcg: Values
    hit_rate: Values


def per_user(lists: Sequence[Numbers], users: Numbers, held_out: Links, top: int) -> PerUser:
    """`lists[i]` is up to `top` suggestions for `users[i]`, who has at least one held-out follow."""
    owners = np.repeat(np.arange(len(users)), [len(suggested) for suggested in lists])
    ranks = np.concatenate([np.arange(1, len(suggested) + 1) for suggested in lists])
    found = held_out.has(users[owners], np.concatenate(lists))
    hits = np.bincount(owners[found], minlength=len(users))
    gains = np.bincount(owners[found], 1 / np.log2(ranks[found] + 1), minlength=len(users))
    wanted = held_out.out_degrees()[users]
    best_gains = np.cumsum(1 / np.log2(np.arange(1, wanted.max() + 1) + 1))
    return PerUser(
        recall=hits / wanted,
        precision=hits / top,
        ndcg=gains / best_gains[np.minimum(wanted, top) - 1],
        hit_rate=(hits > 0).astype(np.float64),
    )


def coverage(lists: Sequence[Numbers], suggestable: int) -> float:
    return len(np.unique(np.concatenate(lists))) / suggestable


def _margin(values: Values) -> float:
    """Half the width of Student's interval for the mean."""
    return float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2) * values.std(ddof=1) / np.sqrt(len(values)))


def mean_share(values: Values) -> Estimate:
    mean, margin = float(values.mean()), _margin(values)
    return Estimate(mean, max(0.0, mean - margin), min(1.0, mean + margin))


def ratio(values: Values, baseline: Values) -> Estimate | None:
    """Of two means over the same users, by the delta method; None if the baseline's is 0."""
    if not baseline.any():
        return None
    value = float(values.mean() / baseline.mean())
    margin = _margin(values - value * baseline) / float(baseline.mean())
    return Estimate(value, max(0.0, value - margin), value + margin)


def cautious(latest: Estimate, earlier: Estimate) -> float:
    """What to expect next of a figure that was measured on two splits, one after the other.

    An interval reflects only which users were tested. Gains also drift, from period to period and as a graph
    fills in, so the interval's low end is lowered by as much as the two splits differ.
    """
    less, more = sorted((latest.value, earlier.value))
    return latest.low * less / more if more else 0.0
