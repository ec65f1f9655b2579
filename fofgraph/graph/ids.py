"""Users' ids, kept in the order that breaks ties, so that a smaller number is a smaller id."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest
lazy import polars as pl
lazy import pyarrow as pa

from fofgraph.graph.links import Links, Numbers, pack, runs

WHOLE_NUMBER = "0|[1-9][0-9]*"
MAX_ID_BYTES = 4096  # Neo4j cannot index a value of about twice this
MAX_USERS = 2**31 - 1
END_OF_ID = b"\xff"  # never part of UTF-8

# Taken off both ends of an id: Unicode's white space, zero-width spaces and byte-order marks.
PADDING = (
    " \t\n\v\f\r\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|REF!|VALUE!|NUM!|DIV/0!)"
# What a spreadsheet or a float leaves of an id: 9.06E+17, a rounded 906000000000000000.0, #NAME?, a date.
RUINED_ID = (
    r"^(?:[0-9](?:[.,][0-9]+[eE]\+?|[eE]\+)[0-9]+|[0-9]{16,}\.0+"
    rf"|{SPREADSHEET_ERROR}|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}} 00:00:00)$"
)

_AFTER_EVERY_NUMBER = 2**62
_SEARCHES_BEFORE_INDEXING = 64  # a command that asks once should not pay for an index
_FOUND_ONE_BY_ONE = 48
_COMPARED_AT_ONCE = 2**15


def normal_id(text: str) -> str:
    """The id that the text means, however it arrives: without padding, and with accents in one form."""
    return normalize("NFC", text.strip(PADDING))


def caseless(text: str) -> str:
    """What all spellings of an id have in common."""
    return normal_id(text).casefold()


def id_order(user: str) -> tuple[int, str]:
    """Sort key: whole numbers first, by value, then the rest by code point."""
    whole = user.isdigit() and user.isascii() and (user[0] != "0" or user == "0")
    return len(user) if whole else _AFTER_EVERY_NUMBER, user


def split_ids(joined: bytes | memoryview) -> list[str]:
    """The ids between END_OF_ID marks. One call decodes them far faster than one call each."""
    return str(joined, "utf-8", "surrogateescape").split("\udcff")


class Ids:
    """Distinct ids in `id_order`, laid out as an Arrow string array: UTF-8 bytes and their offsets."""

    def __init__(
        self, text: NDArray[np.uint8], offsets: NDArray[np.int64], hashes: NDArray[np.uint32] | None = None
    ) -> None:
        self.text = text
        self.offsets = offsets
        self.known_hashes = hashes
        # Indexing a memoryview is several times quicker than indexing an array.
        self._text = text.data
        self._offsets = offsets.data
        self._searches = 0

    @classmethod
    def of(cls, users: Iterable[str]) -> Ids:
        return cls.as_given(sorted(dict.fromkeys(users), key=id_order))

    @classmethod
    def as_given(cls, users: Iterable[str]) -> Ids:
        """Unsorted, so fit only to be passed to `find_all`."""
        encoded = list(map(str.encode, users))
        offsets = np.array([0, *map(len, encoded)], np.int64).cumsum()
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def from_series(cls, ordered: pl.Series) -> Ids:
        """From a column that is already distinct and in `id_order`."""
        offsets = np.zeros(len(ordered) + 1, np.int64)
        np.cumsum(ordered.str.len_bytes().to_numpy(), dtype=np.int64, out=offsets[1:])
        return cls(np.frombuffer(ordered.str.join("").item().encode(), np.uint8), offsets)

    def to_series(self) -> pl.Series:
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.text)
        return pl.Series("id", pa.LargeStringArray.from_buffers(len(self), *buffers))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._text[self._offsets[number] : self._offsets[number + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return iter(split_ids(self.joined()) if len(self) else ())

    def __reduce__(self) -> tuple[type[Ids], tuple[NDArray[np.uint8], NDArray[np.int64]]]:
        return Ids, (self.text, self.offsets)

    def joined(self) -> bytes:
        return np.insert(self.text, self.offsets[1:-1], ord(END_OF_ID)).tobytes()

    def same_as(self, other: Ids) -> bool:
        return np.array_equal(self.offsets, other.offsets) and np.array_equal(self.text, other.text)

    def hashes(self) -> NDArray[np.uint32]:
        """Of each id's `caseless` form, so that one index finds every spelling."""
        if self.known_hashes is None:
            keys: Iterable[bytes] = (
                map(bytes.strip, self.joined().lower().split(END_OF_ID))
                if self.text.max(initial=0) < 128
                else (caseless(user).encode() for user in self)
            )
            self.known_hashes = np.fromiter(map(xxh32_intdigest, keys), np.uint32, len(self))
        return self.known_hashes

    @cached_property
    def _buckets(self) -> tuple[int, Links]:
        """A mask, and the numbers by those bits of their hash."""
        mask = 2 ** len(self).bit_length() - 1
        buckets = self.hashes() & np.uint32(mask)
        offsets = np.r_[0, np.bincount(buckets, minlength=mask + 1)].cumsum()
        return mask, Links(offsets, np.sort(pack(buckets, np.arange(len(self)))).astype(np.int32))

    @cached_property
    def _index(self) -> tuple[int, memoryview, memoryview]:
        mask, buckets = self._buckets
        return mask, buckets.offsets.data, buckets.targets.data

    def index(self) -> None:
        """Makes every later `find` quick."""
        self._searches = _SEARCHES_BEFORE_INDEXING
        self.find("")

    def _bucket(self, key: bytes) -> memoryview:
        mask, starts, numbers = self._index
        bucket = xxh32_intdigest(key) & mask
        return numbers[starts[bucket] : starts[bucket + 1]]

    @cached_property
    def _whole_numbers(self) -> int:
        return bisect_left(range(len(self)), _AFTER_EVERY_NUMBER, key=lambda n: id_order(self[n])[0])

    def place(self, user: str) -> int:
        """The number that `user` has, or would get."""
        numbers, texts = range(len(self)), self._whole_numbers
        if id_order(user)[0] == _AFTER_EVERY_NUMBER:
            return bisect_left(numbers, user, texts, key=self.__getitem__)
        return bisect_left(numbers, (len(user), user), 0, texts, key=lambda n: (len(each := self[n]), each))

    def find(self, user: str) -> int | None:
        if self._searches < _SEARCHES_BEFORE_INDEXING:
            self._searches += 1
            number = self.place(user)
            return number if number < len(self) and self[number] == user else None
        key = (
            user.encode().strip().lower() if user.isascii() else caseless(user).encode(errors="surrogatepass")
        )
        for number in self._bucket(key):
            if self[number] == user:
                return number
        return None

    def spellings(self, user: str) -> list[int]:
        """The numbers of the ids that differ from `user` at most by case, padding and the form of accents."""
        key = caseless(user)
        return [n for n in self._bucket(key.encode(errors="surrogatepass")) if caseless(self[n]) == key]

    def find_all(self, others: Ids) -> NDArray[np.int32]:
        """The number here of each of `others`, which may be in any order, or -1."""
        if self.same_as(others):
            return np.arange(len(self), dtype=np.int32)
        if len(others) < _FOUND_ONE_BY_ONE:
            return np.array([-1 if number is None else number for number in map(self.find, others)], np.int32)
        found, hashes, (mask, buckets) = np.full(len(others), -1, np.int32), others.hashes(), self._buckets
        for first in range(0, len(others), _COMPARED_AT_ONCE):
            counts, mine = buckets.rows(hashes[first : first + _COMPARED_AT_ONCE].astype(np.int64) & mask)
            theirs = np.arange(first, first + len(counts)).repeat(counts)
            alike = self.hashes()[mine] == hashes[theirs]
            mine, theirs = mine[alike], theirs[alike]
            equal = self._equal(mine, others, theirs)
            found[theirs[equal]] = mine[equal]
        return found

    def _equal(self, mine: Numbers, others: Ids, theirs: Numbers) -> NDArray[np.bool_]:
        starts, their_starts = self.offsets[mine], others.offsets[theirs]
        lengths = self.offsets[mine + 1] - starts
        equal: NDArray[np.bool_] = lengths == others.offsets[theirs + 1] - their_starts
        lengths *= equal
        differing = self.text[runs(starts, lengths)] != others.text[runs(their_starts, lengths)]
        equal[lengths.cumsum().searchsorted(differing.nonzero()[0], "right")] = False
        return equal

    def select(self, keep: NDArray[np.bool_]) -> Ids:
        if keep.all():
            return self
        lengths, hashes = np.diff(self.offsets), self.known_hashes
        text, offsets = self.text[np.repeat(keep, lengths)], np.cumsum(np.r_[0, lengths[keep]])
        return Ids(text, offsets, None if hashes is None else hashes[keep])

    def insert(self, new: Ids, places: Sequence[int] | NDArray[np.int64]) -> tuple[Ids, NDArray[np.int32]]:
        """These ids with the `new` ones at their places, and the numbers there of these and then of `new`."""
        at, new_lengths = np.array(places, np.int64), np.diff(new.offsets)
        if not len(at):
            return self, np.arange(len(self), dtype=np.int32)
        text = np.insert(self.text, np.repeat(self.offsets[at], new_lengths), new.text)
        offsets = np.cumsum(np.r_[0, np.insert(np.diff(self.offsets), at, new_lengths)])
        hashes = None if self.known_hashes is None else np.insert(self.known_hashes, at, new.hashes())
        shift = np.cumsum(np.bincount(at, minlength=len(self) + 1))[:-1]
        numbers = np.r_[np.arange(len(self)) + shift, at + np.arange(len(at))]
        return Ids(text, offsets, hashes), numbers.astype(np.int32)

    def union(self, other: Ids) -> tuple[Ids, NDArray[np.int32], NDArray[np.int32]]:
        """The ids of both, and the numbers there of these and of the others."""
        theirs = self.find_all(other)
        new = other.select(theirs < 0)
        if len(new) * 50 > len(self):  # sorting everyone is quicker than so many searches
            both = Ids.of([*self, *new]) if len(self) else other
            return both, both.find_all(self), both.find_all(other)
        both, numbers = self.insert(new, [self.place(user) for user in new])
        theirs[theirs < 0] = np.arange(len(self), len(both))
        return both, numbers[: len(self)], numbers[theirs]


NO_IDS = Ids.of(())
