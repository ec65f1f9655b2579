"""From a name as someone typed it to the user that it means. The caller holds the graph's lock."""

import numpy as np
lazy from rapidfuzz import fuzz, process

from fofgraph.base.progress import Progress
from fofgraph.errors import UnknownUserError, UsageError
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.ids import MAX_ID_BYTES, PADDING, normal_id
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.overlay import LiveIds
from fofgraph.graph.live.planning import stored_number
from fofgraph.graph.profiles import TEXT
from fofgraph.graph.values import NAME

type Name = str | int

_NEAR_MATCHES = 3
_NEIGHBOURS = 2000  # on each side of a spelling's place in id order, which bounds the search for near matches
_NAMED = 5


def as_id(name: Name) -> str:
    user = str(name)
    try:
        length = len(user.encode())
    except UnicodeError:
        raise UsageError(
            f"{user!r:.40} is not valid text; check the terminal's encoding.", code="bad_id"
        ) from None
    if name is None or isinstance(name, float) or length > MAX_ID_BYTES or not user.strip(PADDING):
        raise UsageError(
            f"An id is a whole number or text of 1 to {MAX_ID_BYTES:,} bytes, not {name!r:.40}.",
            code="bad_id",
        )
    return user


def match(graph: LiveGraph, name: Name, exact: bool, progress: Progress) -> int | None:
    """The one user whom the name fits: as their id; else in another case or with a leading @; else as their name."""
    if type(name) is str and (number := graph.ids.find(name)) is not None:
        return number
    if (number := stored_number(graph, user := as_id(name))) is not None or exact:
        return number
    fitting = _spellings(graph.ids, user) or _named(graph, user)
    ids = sorted(graph.ids[number] for number in fitting[:_NAMED])
    if len(fitting) > 1:
        raise UnknownUserError(
            f"{user!r} could mean {_either(ids)}{' or others' * (len(fitting) > _NAMED)}; give the exact id.",
            code="ambiguous_user",
            user=user,
            ids=ids,
        )
    if fitting:
        progress.note(f"Taking {user!r} to mean {ids[0]!r}.")
    return fitting[0] if fitting else None


def _spellings(texts: LiveIds, typed: str) -> list[int]:
    bare = normal_id(typed).removeprefix("@")
    return texts.spellings(bare) + texts.spellings(f"@{bare}")


def _named(graph: LiveGraph, typed: str) -> list[int]:
    profiles = graph.profiles
    if NAME not in profiles.columns or not (texts := _spellings(profiles.texts, typed)):
        return []
    types, cells = profiles.column(NAME)
    users: list[int] = np.flatnonzero(np.isin(cells, texts) & (types == TEXT)).tolist()
    return [user for user in users if profiles.value(user, NAME) == typed] or users


def unknown(graph: LiveGraph, rules: Eligibility, name: Name, exact: bool) -> UnknownUserError:
    near = [] if exact else _near(graph, rules, str(name))
    way_out = (
        f"did you mean {_either(near)}?" if near else "check the id, and that the right graph is loaded."
    )
    return UnknownUserError(f"There is no user {str(name)!r:.80}; {way_out}", user=str(name), near=near)


def _near(graph: LiveGraph, rules: Eligibility, name: str) -> list[str]:
    """Never anyone who is suggested to nobody."""
    ids, name = graph.ids, name[:100]
    places = {ids.base.place(each) for each in (name, name.lower(), name.capitalize(), name[:-1], f"{name}0")}
    around = [range(max(place - _NEIGHBOURS, 0), min(place + _NEIGHBOURS, ids.first)) for place in places]
    numbers = sorted({*range(ids.first, len(ids))[-_NEIGHBOURS:]}.union(*around))
    shown = [ids[number] for number in numbers if not rules.unsuggestable[number]]
    close = process.extract(
        name, shown, scorer=fuzz.ratio, processor=str.lower, score_cutoff=60, limit=_NEAR_MATCHES
    )
    return [user for user, _, _ in close]


def _either(users: list[str]) -> str:
    return " or ".join(map(repr, users))
