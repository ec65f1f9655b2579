"""The numbers that describe a user and a candidate to the model. None is an id."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.engines.learned.index import FeatureIndex
from fofgraph.engines.learned.paths import PLAIN, SUMS
from fofgraph.engines.learned.shortlists import Shortlists
from fofgraph.engines.learned.walks import PEERS, WALKS

Columns = dict[str, NDArray[Any]]

USER_TRAITS = (
    "following",
    "followers",
    "follows_returned",
    "followers_returned",
    "fame_followed",
    "activity",
    "last_active",
)
WALKS_ENDING_BACKWARD = ("same_follows", "upstream", "lookalikes", "follows_user")


def _of_peak(lists: Shortlists, sums: NDArray[Any], peaks: NDArray[Any]) -> NDArray[Any]:
    shares: NDArray[Any] = sums / lists.by_row(np.where(peaks > 0, peaks, 1))
    return shares


def _walk_features(lists: Shortlists, candidate: Columns) -> Columns:
    """Trees cannot divide, so each sum comes as it is and as a share of the user's best."""
    columns: Columns = {}
    for name, sums, peaks in zip(WALKS, lists.sums, lists.peaks, strict=True):
        for kind, total, peak in zip(SUMS, sums, peaks, strict=True):
            columns[f"{name}_{kind}"] = total
            if kind != "plain":
                columns[f"{name}_{kind}_of_peak"] = _of_peak(lists, total, peak)
        links = candidate["following" if name in WALKS_ENDING_BACKWARD else "followers"]
        columns[f"{name}_per_link"] = columns[f"{name}_plain"] / (links + 1)
    return columns


def _audience_features(lists: Shortlists, candidate: Columns) -> Columns:
    average, closest, share = lists.audiences.T
    total = average * (candidate["followers"] + 1)
    return {
        "audience_average": average,
        "audience_closest": closest,
        "audience_share": share,
        "audience_total": total,
        "audience_total_of_peak": _of_peak(lists, total, lists.peaks[PEERS, PLAIN]),
    }


def features(lists: Shortlists, index: FeatureIndex) -> Columns:
    candidate = {trait: values[lists.candidates] for trait, values in index.account_features.items()}
    user: Columns = {trait: lists.by_row(index.own_features[trait][lists.users]) for trait in USER_TRAITS}
    walks = _walk_features(lists, candidate)
    mutuals = walks["mutuals_plain"]
    return {
        **{f"candidate_{trait}": values for trait, values in candidate.items()},
        **{f"user_{trait}": values for trait, values in user.items()},
        **walks,
        **_audience_features(lists, candidate),
        "fame_gap": candidate["fame"] - user["fame_followed"],
        "size_gap": (candidate["followers"] + 1) / (user["followers"] + 1),
        "mutual_share": mutuals / (user["following"] + 1),
        "overlap": mutuals / (user["following"] + candidate["followers"] - mutuals + 1),
    }
