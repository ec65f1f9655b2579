"""Finds users by a part of their id or name."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.ids import END_OF_ID, Ids, caseless
from fofgraph.graph.live.overlay import LiveIds
from fofgraph.graph.values import NAME
from fofgraph.recommender import Recommender

USERS_FOUND = 20

_END = ord(END_OF_ID)
_AT_ONCE = 8192  # texts; more would keep the other threads waiting


def search(recommender: Recommender, typed: str) -> list[tuple[str, str | None]]:
    """Ids and names: those that are the text, then those that start with it, then those that contain it."""
    live, wanted = recommender.live, caseless(typed).removeprefix("@")
    # Texts are only ever appended, so these scans need no lock, and hold up no edit.
    by_id, by_text = _matches(live.ids, wanted), _matches(live.profiles.texts, wanted)
    with live.lock:
        names = live.profiles.column(NAME, slice(live.users))[1]
        numbers = chain.from_iterable(
            ids[:USERS_FOUND].tolist() + np.flatnonzero(np.isin(names, texts))[:USERS_FOUND].tolist()
            for ids, texts in zip(by_id, by_text, strict=True)
        )
        found = [number for number in dict.fromkeys(numbers) if number not in live.ids.gone][:USERS_FOUND]
        named = [(live.ids[number], live.profiles.value(number, NAME)) for number in found]
    return [(user, None if name is None else str(name)) for user, name in named]


def _matches(texts: LiveIds, wanted: str) -> list[NDArray[np.int64]]:
    """The numbers of the texts that are equal, of those that start with it, and of those that contain it."""
    added = Ids.as_given(map(texts.__getitem__, range(texts.first, len(texts))))
    closeness = np.concatenate(
        [_closeness(part, wanted.encode()) for ids in (texts.base, added) for part in _in_parts(ids)]
    )
    return [np.flatnonzero(closeness == level) for level in (3, 2, 1)]


def _in_parts(ids: Ids) -> Iterator[Ids]:
    for start in range(0, len(ids) + 1, _AT_ONCE):
        offsets = ids.offsets[start : start + _AT_ONCE + 1]
        yield Ids(ids.text[offsets[0] : offsets[-1]], offsets - offsets[0])


def _closeness(texts: Ids, wanted: bytes) -> NDArray[np.int8]:
    """For each text, 3 if it is equal, 2 if it starts with it, and 1 if it contains it."""
    closeness, joined = np.zeros(len(texts), np.int8), END_OF_ID + texts.joined() + END_OF_ID
    if texts.text.max(initial=0) < 128:
        folded = joined.lower()  # many times quicker
    else:
        folded = joined.decode(errors="surrogateescape").casefold().encode(errors="surrogateescape")
    letters = np.frombuffer(folded.replace(END_OF_ID + b"@", END_OF_ID), np.uint8)
    starts = np.flatnonzero(letters == _END)[: len(texts)] + 1
    places = np.flatnonzero(letters == wanted[0]) if wanted else starts
    for offset in range(1, len(wanted)):
        places = places[letters[places + offset] == wanted[offset]]
    numbers, starting = starts.searchsorted(places, "right") - 1, letters[places - 1] == _END
    closeness[numbers] = 1
    closeness[numbers[starting]] = 2 + (letters[places[starting] + len(wanted)] == _END)
    return closeness
