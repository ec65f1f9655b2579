"""Puts whole columns in order: ids, and pairs of users."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.graph.ids import WHOLE_NUMBER
from fofgraph.graph.links import Numbers, pack

_AT_ONCE = 2**16  # rows; their temporaries stay in the cache, and take no fresh memory


def in_id_order(distinct: pl.Series) -> pl.Series:
    return distinct.gather(id_ranks(distinct)).alias("id")


def id_ranks(ids: pl.Series) -> pl.Series:
    # As a struct, the ids are copied side by side first, which halves the time of the sort.
    ranks = ids.to_frame().select(pl.struct(pl.all()).arg_sort()).to_series()
    whole = ids.str.contains(f"^(?:{WHOLE_NUMBER})$")
    if not whole.any():
        return ranks
    digits = np.where(whole.to_numpy(), ids.str.len_bytes().to_numpy(), np.iinfo(np.uint32).max)
    return ranks.gather(np.argsort(digits[ranks.to_numpy()], kind="stable"))


def sorted_pairs(
    sources: Numbers, targets: Numbers, values: NDArray[np.int64], users: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The packed pairs in ascending order, and the values beside them."""
    user_bits, row_bits = (users - 1).bit_length(), (len(sources) - 1).bit_length()
    if 2 * user_bits + row_bits > 63:
        order = (keys := pack(sources, targets)).argsort()
        return keys[order], values[order]
    # Sorting integers is several times quicker than `argsort`, so each pair carries its row in the lowest bits.
    keys, ordered = np.empty(len(sources), np.int64), np.empty_like(values)
    parts = [slice(start, min(start + _AT_ONCE, len(keys))) for start in range(0, len(keys), _AT_ONCE)]
    for part in parts:
        pairs = sources[part].astype(np.int64) << user_bits | targets[part]
        keys[part] = pairs << row_bits | np.arange(part.start, part.stop)
    keys.sort()
    for part in parts:
        ordered[part], pairs = values.take(keys[part] & 2**row_bits - 1), keys[part] >> row_bits
        keys[part] = pack(pairs >> user_bits, pairs & 2**user_bits - 1)
    return keys, ordered
