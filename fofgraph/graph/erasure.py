"""What is kept of an erased user: a hash, by which their id is known when it comes back.

It is 32 hex digits for the id in lower case and, where case tells users apart, 16 more for its spelling.
"""

from collections.abc import Container, Set
lazy from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.ids import Ids, normal_id

ANY_CASE = 32  # digits
ERASURE_PATTERN = "[0-9a-f]{32}(?:[0-9a-f]{16})?"


def _digest(text: str, digits: int) -> str:
    return sha256(text.encode()).hexdigest()[:digits]


def erasure_of(user: str, fold_case: bool) -> str:
    user = normal_id(user)
    return _digest(user.lower(), ANY_CASE) + ("" if fold_case else _digest(user, 16))


def erasures_naming(user: str, erased: Container[str]) -> list[str]:
    exact = erasure_of(user, fold_case=False)
    return [erasure for erasure in (exact, exact[:ANY_CASE]) if erasure in erased]


def in_any_case(erased: Set[str]) -> frozenset[str]:
    """The erasures as a store that folds case keeps them."""
    return frozenset(erasure[:ANY_CASE] for erasure in erased)


def erased_among(ids: Ids, erased: Set[str]) -> NDArray[np.bool_]:
    if not erased:
        return np.zeros(len(ids), np.bool_)
    suspects = in_any_case(erased)
    found = (erasure_of(user, True) in suspects and bool(erasures_naming(user, erased)) for user in ids)
    return np.fromiter(found, np.bool_, len(ids))
