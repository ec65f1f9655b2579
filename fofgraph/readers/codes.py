"""Gives each distinct id a code, so that rows hold integers and each id is checked once."""

import numpy as np
import polars as pl

from fofgraph.model.build import names_of

_SLOTS_PER_ID = 8  # at least
_WORTH_CACHING = 50_000  # ids


class Codes:
    """Polars' categories, behind a cache.

    Polars finds ids one by one, and waits for memory at each. The cache guesses a whole column's codes
    from hashes and then compares the text, so the waits overlap and a wrong guess is only a miss.
    """

    def __init__(self) -> None:
        self.dtype = pl.Categorical(pl.Categories.random())
        self._keep = pl.Series(dtype=self.dtype)  # categories last only as long as some column has them
        self._count = self._misses = 0
        self._names = pl.Series(dtype=pl.String)
        self._slots = pl.Series(dtype=pl.UInt32)

    def encode(self, ids: pl.DataFrame) -> tuple[list[pl.Series], pl.Series]:
        """Columns of text without nulls as codes, and the ids that had none before."""
        columns = self._through_cache(ids) if len(self._names) else ids.cast(self.dtype).get_columns()
        self._misses += 0 if len(self._names) else ids.height * ids.width
        before = self._count
        self._count = max(before, *(int(c.to_physical().to_numpy().max()) + 1 for c in columns))
        # Building the cache costs about as much as missing every id once.
        if self._misses > self._count > max(len(self._names), _WORTH_CACHING):
            self._build_cache()
        return columns, names_of(np.arange(before, self._count), self.dtype)

    def _build_cache(self) -> None:
        self._names, self._misses = names_of(np.arange(self._count), self.dtype).rechunk(), 0
        slots = np.zeros(1 << (self._count * _SLOTS_PER_ID).bit_length(), np.uint32)
        slots[(self._names.hash() & (len(slots) - 1)).to_numpy()] = np.arange(self._count)
        self._slots = pl.Series(slots)

    def _through_cache(self, ids: pl.DataFrame) -> list[pl.Series]:
        slot = (pl.all().hash() & (len(self._slots) - 1)).cast(pl.UInt32)
        guesses = ids.select(slot).select(
            pl.lit(self._slots).gather(name).alias(name) for name in ids.columns
        )
        wrong = ids.select(pl.col(name) != pl.lit(self._names).gather(guesses[name]) for name in ids.columns)
        for name in ids.columns:
            missed = wrong[name].arg_true()
            self._misses += len(missed)
            codes = ids[name].gather(missed).cast(self.dtype).to_physical()
            guesses = guesses.with_columns(guesses[name].scatter(missed, codes))
        return guesses.select(pl.all().cat.to(self.dtype)).get_columns()
