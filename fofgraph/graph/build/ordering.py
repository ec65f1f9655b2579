"""Id order for whole columns."""

import numpy as np
import polars as pl

from fofgraph.graph.ids import WHOLE_NUMBER

WIDE_INTEGERS = (pl.UInt64, pl.Int128, pl.UInt128)  # which may not fit 64 bits with a sign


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
