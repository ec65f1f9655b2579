"""Gives each distinct id a code, so that rows hold integers and each id is checked once."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.graph.links import Numbers

CODE = pl.Int32  # apart from UInt32, which is for ids that are numbers themselves

_SLOTS_PER_ID = 8  # at least
_WORTH_CACHING = 50_000  # ids


class Cache:
    """Guesses a whole column's codes from hashes and then compares the ids, so a wrong guess is only a miss.

    Polars' categories find ids one by one, and wait for memory at each. Here the waits overlap.
    """

    def __init__(self, names: pl.Series) -> None:
        self.names = names.rechunk()
        self._slots = np.zeros(1 << (len(names) * _SLOTS_PER_ID).bit_length(), np.uint32)
        # Backwards, so that a slot goes to the id that came first, which is likelier to be popular.
        places, codes = self._places(self.names)[::-1], np.arange(len(names))[::-1]
        self._slots[places] = codes
        ousted = self._slots[places] != codes
        self._slots[places[ousted] ^ 1] = codes[ousted]  # next door, unless that has an id of its own
        self._slots[places] = codes

    def find(self, ids: pl.Series) -> tuple[Numbers, Numbers, pl.Series]:
        """The codes, the rows where those are wrong, and the ids in those rows."""
        places = self._places(ids)
        codes = self._slots.take(places)
        rows, missed = self._wrong(ids, codes)
        codes[rows] = self._slots.take(places[rows] ^ 1)
        again, missed = self._wrong(missed, codes[rows])
        return codes, rows[again], missed

    def _places(self, ids: pl.Series) -> NDArray[np.int64]:
        return ids.hash().to_numpy().view(np.int64) & (len(self._slots) - 1)

    def _wrong(self, ids: pl.Series, codes: Numbers) -> tuple[Numbers, pl.Series]:
        wrong = ids.ne_missing(self.names.gather(pl.Series(codes)))
        return wrong.arg_true().to_numpy(), ids.filter(wrong)


class Codes:
    """Polars' categories, behind a cache."""

    def __init__(self) -> None:
        self.names = pl.Series(dtype=pl.String)  # by code
        self._dtype = pl.Categorical(pl.Categories.random())
        self._keep = pl.Series(dtype=self._dtype)  # categories last only as long as some column has them
        self._caches: dict[object, Cache] = {}  # by the type of the ids
        self._misses = 0
        self._pool = ThreadPoolExecutor(2)  # a thread for each column, which ends when this is dropped

    def encode(self, ids: pl.DataFrame) -> tuple[list[pl.Series], pl.Series]:
        """Columns without nulls as codes, and the ids that had none before. An integer is the id with its digits."""
        dtype = pl.Int64 if all(each.is_integer() for each in ids.dtypes) else pl.String
        ids, cache = ids.cast(dtype), self._caches.get(dtype)
        columns = self._through(cache, ids) if cache else [*map(self._look_up, ids)]
        count = max(int(column.max()) + 1 for column in columns)
        codes = pl.int_range(len(self.names), count, dtype=pl.UInt32)
        fresh = pl.select(codes.cat.to(self._dtype).cast(pl.String)).to_series()
        self.names = pl.concat([self.names, fresh], rechunk=False)
        # Building the cache costs about as much as missing a quarter of the ids.
        if 4 * self._misses > len(self.names) > max(len(cache.names) if cache else 0, _WORTH_CACHING):
            self._caches[dtype] = Cache(self.names if dtype == pl.String else _integers(self.names))
            self._misses = 0
        named = zip(ids.columns, columns, strict=True)
        return [pl.Series(name, column.view(np.int32)) for name, column in named], fresh

    def _look_up(self, ids: pl.Series) -> Numbers:
        self._misses += len(ids)
        return ids.cast(pl.String).cast(self._dtype).to_physical().to_numpy()

    def _through(self, cache: Cache, ids: pl.DataFrame) -> list[Numbers]:
        found = [*self._pool.map(cache.find, ids)]
        for codes, rows, missed in found:
            codes[rows] = self._look_up(missed)
        return [codes for codes, *_ in found]


def _integers(names: pl.Series) -> pl.Series:
    """Null for a name that no integer gives, such as 007."""
    numbers = names.cast(pl.Int64, strict=False)
    return numbers.set(numbers.cast(pl.String).ne_missing(names), None)
