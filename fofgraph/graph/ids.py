"""Users' ids, kept in the order that breaks ties, so that a smaller number is a smaller id."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl

WHOLE_NUMBER = "0|[1-9][0-9]*"
MAX_ID_BYTES = 4096  # Neo4j cannot index a value of about twice this
MAX_USERS = 2**31 - 1

# Taken off both ends of an id: Unicode's white space, zero-width spaces and byte-order marks.
PADDING = (
    " \t\n\v\f\r\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)

_AFTER_EVERY_NUMBER = 2**62
_MOST_SIGNPOSTS = 4096  # a millisecond or two to make


def normal_id(text: str) -> str:
    """The id that the text means, however it arrives: without padding, and with accents in one form."""
    return normalize("NFC", text.strip(PADDING))


def id_order(user: str) -> tuple[int, str]:
    """Sort key: whole numbers first, by value, then the rest by code point."""
    whole = user.isdigit() and user.isascii() and (user[0] != "0" or user == "0")
    return len(user) if whole else _AFTER_EVERY_NUMBER, user


class Ids:
    """Distinct ids in `id_order`, laid out as an Arrow string array: UTF-8 bytes and their offsets."""

    def __init__(self, text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> None:
        self.text = text
        self.offsets = offsets
        # Indexing a memoryview is several times quicker than indexing an array.
        self._text = text.data
        self._offsets = offsets.data

    @classmethod
    def of(cls, users: Iterable[str]) -> Ids:
        encoded = [user.encode() for user in sorted(set(users), key=id_order)]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def from_series(cls, ordered: pl.Series) -> Ids:
        """From a column that is already distinct and in `id_order`."""
        offsets = np.zeros(len(ordered) + 1, np.int64)
        np.cumsum(ordered.str.len_bytes().to_numpy(), dtype=np.int64, out=offsets[1:])
        return cls(np.frombuffer(ordered.str.join("").item().encode(), np.uint8), offsets)

    def to_series(self) -> pl.Series:
        import polars as pl
        import pyarrow as pa

        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.text)
        return pl.Series("id", pa.LargeStringArray.from_buffers(len(self), *buffers))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._text[self._offsets[number] : self._offsets[number + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def same_as(self, other: Ids) -> bool:
        return np.array_equal(self.offsets, other.offsets) and np.array_equal(self.text, other.text)

    def place(self, user: str) -> int:
        """The number that `user` has, or would get."""
        key, (stride, signposts) = id_order(user), self._signposts
        passed = bisect_left(signposts, key)
        low, high = max((passed - 1) * stride + 1, 0), min(passed * stride, len(self))
        return bisect_left(range(high), key, low, key=lambda number: id_order(self[number]))

    @cached_property
    def _signposts(self) -> tuple[int, list[tuple[int, str]]]:
        """The keys of evenly spaced ids, which spare a search most of its steps in Python."""
        stride = len(self) // _MOST_SIGNPOSTS + 1
        return stride, [id_order(self[number]) for number in range(0, len(self), stride)]

    def find(self, user: str) -> int | None:
        number = self.place(user)
        return number if number < len(self) and self[number] == user else None

    def find_all(self, others: Ids) -> NDArray[np.int32]:
        """The number here of each of `others`, or -1."""
        if self.same_as(others):
            return np.arange(len(self), dtype=np.int32)
        few = len(others) * 50 < len(self)  # about where searching beats hashing everyone
        find = self.find if few else {user: number for number, user in enumerate(self)}.get
        return np.array([-1 if number is None else number for number in map(find, others)], np.int32)

    def select(self, keep: NDArray[np.bool_]) -> Ids:
        lengths = np.diff(self.offsets)
        return Ids(self.text[np.repeat(keep, lengths)], np.cumsum(np.r_[0, lengths[keep]]))

    def insert(self, new: Ids) -> tuple[Ids, NDArray[np.int32]]:
        """These ids with `new`, which has none of them, and the numbers that these have there."""
        places = np.array([self.place(user) for user in new], np.int64)
        new_lengths = np.diff(new.offsets)
        text = np.insert(self.text, np.repeat(self.offsets[places], new_lengths), new.text)
        lengths = np.insert(np.diff(self.offsets), places, new_lengths)
        shift = np.cumsum(np.bincount(places, minlength=len(self) + 1))[:-1]
        return Ids(text, np.cumsum(np.r_[0, lengths])), (np.arange(len(self)) + shift).astype(np.int32)
