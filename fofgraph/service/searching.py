"""Finds users by a part of their id or name."""

from itertools import chain

import numpy as np

from fofgraph.graph.ids import caseless
from fofgraph.graph.live.overlay import LiveIds
from fofgraph.graph.values import NAME
from fofgraph.recommender import Recommender

USERS_FOUND = 20


def search(recommender: Recommender, typed: str) -> list[tuple[str, str | None]]:
    """Ids and names: those that are the text, then those that start with it, then those that contain it."""
    live, wanted = recommender.live, caseless(typed).removeprefix("@")
    # Texts are only ever appended, so these scans need no lock, and hold up no edit.
    by_id, by_text = _matches(live.ids, wanted), _matches(live.profiles.texts, wanted)
    with live.lock:
        names = live.profiles.column(NAME, slice(live.users))[1]
        numbers = chain.from_iterable(
            ids[:USERS_FOUND] + np.flatnonzero(np.isin(names, texts))[:USERS_FOUND].tolist()
            for ids, texts in zip(by_id, by_text, strict=True)
        )
        found = [number for number in dict.fromkeys(numbers) if number not in live.ids.gone][:USERS_FOUND]
        named = [(live.ids[number], live.profiles.value(number, NAME)) for number in found]
    return [(user, None if name is None else str(name)) for user, name in named]


def _matches(texts: LiveIds, wanted: str) -> tuple[list[int], list[int], list[int]]:
    equal, starting, containing = matches = list[int](), list[int](), list[int]()
    for number, text in enumerate(chain(texts.base, map(texts.__getitem__, range(texts.first, len(texts))))):
        if wanted in (folded := text.casefold().removeprefix("@")):
            (equal if folded == wanted else starting if folded.startswith(wanted) else containing).append(
                number
            )
    return matches
