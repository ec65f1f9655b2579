"""The numbers that describe a user and a candidate to the model. None is an id."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.learning.shortlists import Shortlists
from fofgraph.learning.tally import SUMS
from fofgraph.learning.walks import WALKS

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


def _walk_features(lists: Shortlists, candidate: Columns) -> Columns:
    """Trees cannot divide, so each sum comes as it is and as a share of the user's best."""
    columns: Columns = {}
    for name, sums, peaks in zip(WALKS, lists.sums, lists.peaks, strict=True):
        for kind, total, peak in zip(SUMS, sums, peaks, strict=True):
            columns[f"{name}_{kind}"] = total
            if kind != "plain":
                columns[f"{name}_{kind}_of_peak"] = total / lists.by_row(np.where(peak > 0, peak, 1))
        links = candidate["following" if name in WALKS_ENDING_BACKWARD else "followers"]
        columns[f"{name}_per_link"] = columns[f"{name}_plain"] / (links + 1)
    return columns


def features(lists: Shortlists, profiles: Columns) -> Columns:
    candidate = {trait: values[lists.candidates] for trait, values in profiles.items()}
    user: Columns = {trait: lists.by_row(profiles[trait][lists.users]) for trait in USER_TRAITS}
    walks = _walk_features(lists, candidate)
    mutuals = walks["mutuals_plain"]
    return {
        **{f"candidate_{trait}": values for trait, values in candidate.items()},
        **{f"user_{trait}": values for trait, values in user.items()},
        **walks,
        "fame_gap": candidate["fame"] - user["fame_followed"],
        "size_gap": (candidate["followers"] + 1) / (user["followers"] + 1),
        "mutual_share": mutuals / (user["following"] + 1),
        "overlap": mutuals / (user["following"] + candidate["followers"] - mutuals + 1),
    }
