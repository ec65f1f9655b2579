"""Puts whole columns in order: ids, and pairs of users."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.base.threads import map_in_order
from fofgraph.graph.ids import WHOLE_NUMBER
from fofgraph.graph.links import Links, Numbers, pack

_AT_ONCE = 2**17  # rows; their temporaries stay in the cache, and take no fresh memory


def in_id_order(distinct: pl.Series) -> pl.Series:
    return distinct.gather(id_ranks(distinct)).alias("id")


def numbered_in_order(texts: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    """The distinct texts in id order, and the place there of each that was given."""
    ordered, numbers = texts.gather(ranks := id_ranks(texts)), np.empty(len(texts), np.int32)
    first = ordered.ne_missing(ordered.shift())
    numbers[ranks.to_numpy()] = first.cum_sum().to_numpy() - 1
    return ordered.filter(first), numbers


def id_ranks(ids: pl.Series) -> pl.Series:
    # As a struct, the ids are copied side by side first, which halves the time of the sort.
    ranks = ids.to_frame().select(pl.struct(pl.all()).arg_sort()).to_series()
    whole = ids.str.contains(f"^(?:{WHOLE_NUMBER})$")
    if not whole.any():
        return ranks
    digits = np.where(whole.to_numpy(), ids.str.len_bytes().to_numpy(), np.iinfo(np.uint32).max)
    return ranks.gather(np.argsort(digits[ranks.to_numpy()], kind="stable"))


def sorted_links(
    sources: Numbers, targets: Numbers, values: NDArray[np.int64] | None, users: int
) -> tuple[Links, NDArray[np.int64] | None]:
    """The pairs in ascending order, repeats included, and the values beside them."""
    # Sorting integers is several times quicker than `argsort`, so each pair carries its row in the lowest bits.
    user_bits, row_bits = (users - 1).bit_length(), 0 if values is None else len(values).bit_length()
    if values is not None and 2 * user_bits + row_bits > 62:
        order = pack(sources, targets).argsort()
        return sorted_links(sources[order], targets[order], None, users)[0], values[order]
    keys, ends = np.empty(len(sources), np.int64), np.empty(len(sources), np.int32)

    def fill(part: slice) -> None:
        keys[part] = sources[part].astype(np.int64) << user_bits | targets[part]
        if row_bits:
            keys[part] = keys[part] << row_bits | np.arange(part.start, part.stop)

    def split(part: slice) -> None:
        ends[part] = keys[part] >> row_bits & 2**user_bits - 1
        if values is not None:  # they take the keys' place, since fresh memory is slow
            keys[part] = values.take(keys[part] & 2**row_bits - 1)

    parts = [slice(start, min(start + _AT_ONCE, len(keys))) for start in range(0, len(keys), _AT_ONCE)]
    list(map_in_order(fill, parts, None))
    keys.sort()
    offsets = keys.searchsorted(np.arange(users + 1, dtype=np.int64) << user_bits + row_bits)
    list(map_in_order(split, parts, None))
    return Links(offsets, ends), None if values is None else keys
