"""Gives each distinct id a code, so that rows hold integers and each id is checked once."""

import numpy as np
import polars as pl

CODE = pl.Int32  # apart from UInt32, which is for ids that are numbers themselves

_SLOTS_PER_ID = 8  # at least
_WORTH_CACHING = 50_000  # ids


class Codes:
    """Polars' categories, behind a cache.

    Polars finds ids one by one, and waits for memory at each. The cache guesses a whole column's codes
    from hashes and then compares the text, so the waits overlap and a wrong guess is only a miss.
    """

    def __init__(self) -> None:
        self.names = pl.Series(dtype=pl.String)  # by code
        self._dtype = pl.Categorical(pl.Categories.random())
        self._keep = pl.Series(dtype=self._dtype)  # categories last only as long as some column has them
        self._cached = self.names
        self._slots = pl.Series(dtype=CODE)
        self._misses = 0

    def encode(self, ids: pl.DataFrame) -> tuple[list[pl.Series], pl.Series]:
        """Columns of text without nulls as codes, and the ids that had none before."""
        columns = self._through_cache(ids) if len(self._cached) else [*map(self._look_up, ids)]
        count = max(int(column.to_numpy().max()) + 1 for column in columns)
        codes = pl.int_range(len(self.names), count, dtype=pl.UInt32)
        fresh = pl.select(codes.cat.to(self._dtype).cast(pl.String)).to_series()
        self.names = pl.concat([self.names, fresh], rechunk=False)
        # Building the cache costs about as much as missing every id once.
        if self._misses > len(self.names) > max(len(self._cached), _WORTH_CACHING):
            self._build_cache()
        return columns, fresh

    def _look_up(self, ids: pl.Series) -> pl.Series:
        self._misses += len(ids)
        return ids.cast(self._dtype).to_physical().cast(CODE)

    def _build_cache(self) -> None:
        self._cached = self.names = self.names.rechunk()
        slots = np.zeros(1 << (len(self.names) * _SLOTS_PER_ID).bit_length(), np.int32)
        # Backwards, so that a slot goes to the id that came first, which is likelier to be popular.
        slots[(self.names.hash() & (len(slots) - 1)).to_numpy()[::-1]] = np.arange(len(self.names))[::-1]
        self._slots, self._misses = pl.Series(slots), 0

    def _through_cache(self, ids: pl.DataFrame) -> list[pl.Series]:
        slots = ids.select((pl.all().hash() & (len(self._slots) - 1)).cast(pl.UInt32))
        guesses = slots.select(pl.lit(self._slots).gather(name).alias(name) for name in ids.columns)
        wrong = ids.select(pl.col(guess.name) != pl.lit(self._cached).gather(guess) for guess in guesses)
        return [
            guess.scatter(missed, self._look_up(column.gather(missed)))
            for column, guess, missed in zip(ids, guesses, map(pl.Series.arg_true, wrong), strict=True)
        ]
