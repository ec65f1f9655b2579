"""What the usual names of columns say about who follows whom."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from fofgraph.readers.detect.words import ROLES, THINGS, words

# Words that say only that a column holds people.
_PEOPLE = words(
    "id ids uid user users account acct address node vertex person member profile name screen handle "
    "did key fk pk login email number no"
)
_FOLLOWED = words(
    "followee followed following follows follow followees followings isfollowing leader followable"
)
_FRIENDS = words(
    "friend friends neighbor neighbors neighbour neighbours connection connections contact contacts "
    "other peer related candidate"
)
_COUNTERPARTS = {
    **dict.fromkeys(("source", "src", "origin"), words("target dst dest destination tgt trg sink")),
    **dict.fromkeys(("follower", "fan", "subscriber"), _FOLLOWED | words("subscribedto creator idol star")),
    **dict.fromkeys(("sender", "requester", "requestor"), words("receiver recipient addressee requestee")),
    **dict.fromkeys(("truster", "trustor"), words("trustee trusted")),
    "from": words("to"),
    "start": words("end"),
    "who": words("whom"),
    "ego": words("alter"),
    "actor": words("subject object"),
    "blocker": words("blocked blockee blocking blocks"),
    "muter": words("muted mutee muting mutes"),
    "dismisser": words("dismissed"),
}
_SOURCES = words("followers followedby").union(_COUNTERPARTS)
_TARGETS = _FRIENDS.union(*_COUNTERPARTS.values())
_ORDERS = {
    tuple(pair.split("/")) for pair in words("1/2 0/1 a/b x/y i/j u/v one/two first/second left/right")
}
_ORDINALS = frozenset().union(*_ORDERS)
_TIMES = (  # the likelier to be when a follow began, the earlier
    words("time timestamp followedat followedon followdate followingsince friendssince since connectedon"),
    words("createdat created creationdate createdon createdtime createddate datecreated insertedat"),
    words("date datetime ts when unixtime epoch period"),
)
_ATTRIBUTES = words(
    "weight label rating sign value count score index row unnamed0 updatedat note notes kind type relation "
    "relationship relationshiptype edgetype interaction action status state"
).union(*_TIMES)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\x00-\x7f]+")
_RUN_ON = re.compile(
    f"({'|'.join(sorted(_SOURCES | _TARGETS | _PEOPLE))})?(user|node|account|screen|nick)?(id|name)?"
)


class Name(NamedTuple):
    words: tuple[str, ...]
    core: str  # less the words for people: "target" of target_account_id

    @property
    def plain(self) -> str:
        return "".join(self.words)

    @property
    def is_person(self) -> bool:
        """Such as `user_id`, which takes whichever side the other column leaves."""
        return bool(self.words) and not self.core

    @property
    def is_source(self) -> bool:
        return self.core in _SOURCES

    @property
    def is_target(self) -> bool:
        return self.core in _TARGETS

    @property
    def is_plural(self) -> bool:
        return self.words[-1:] == ("ids",) or self.core.endswith(("s", "following", "followedby"))

    @property
    def is_thing(self) -> bool:
        """Such as `photo_id` or `liked_posts`."""
        nouns = [word.removesuffix("s") for word in self.words if word not in _PEOPLE]
        return not self.is_attribute and not THINGS.isdisjoint([*nouns[-1:], self.core])

    @property
    def holds_people(self) -> bool:
        return self.is_person or self.is_source or self.is_target or self.core in ROLES

    @property
    def is_attribute(self) -> bool:
        return not self.words or self.plain in _ATTRIBUTES

    @property
    def is_known(self) -> bool:
        return bool(self.words) and (self.is_person or self.is_source or self.is_target or self.is_attribute)

    @property
    def is_likely(self) -> bool:
        """Known, or built like a column's name: `reader_id`, `Person A`."""
        qualified = len(self.words) > 1 and self.words[-1] in ("id", "name")
        return self.is_known or qualified or (self.core in _ORDINALS and self.core != self.plain)


@lru_cache(4096)
def name_of(cell: str) -> Name:
    bare = re.sub(r"\(\w*\)$|(?<=\w):(?:long|int|string|datetime)$", "", cell, flags=re.IGNORECASE)
    found = [word.lower() for word in _WORD.findall(bare)] if len(cell) < 60 and "@" not in cell else []
    found = [piece for word in found for piece in _pieces(word)] or ([cell] if cell.strip("#") else [])
    return Name(tuple(found), "".join(word for word in found if word not in _PEOPLE))


def place_in(names: Sequence[str], wanted: str) -> int | None:
    """The column of that name, in the same spelling or else in another."""
    for spelling in (str, str.lower, lambda name: name_of(name).plain):
        if spelling(wanted.strip()) in (spelled := [*map(spelling, names)]):
            return spelled.index(spelling(wanted.strip()))
    return None


def _pieces(word: str) -> list[str]:
    """`fromuserid` as three words."""
    match = _RUN_ON.fullmatch(word)
    return [piece for piece in match.groups() if piece and piece != "nick"] if match else [word]


def _fit(source: Name, target: Name) -> tuple[bool, ...] | None:
    """How well two columns go together as follower and followed; None if not at all."""
    if source.core in _COUNTERPARTS and target.is_target:
        matched = target.core in _COUNTERPARTS[source.core]
        natural = matched
    elif (source.is_person and target.is_target) or (source.is_source and target.is_person):
        matched, natural = False, source.core.startswith("follow") or target.core in _FOLLOWED | _FRIENDS
    else:
        return None
    row_key = {source.plain, target.plain} & {"id", "name"} and not (source.is_plural or target.is_plural)
    both_ids = source.words[-1] == target.words[-1] == "id"
    by_id = "name" not in (source.plain, target.plain)
    about_follows = "follow" in source.core + target.core
    return not row_key, natural, matched and about_follows, both_ids, matched, about_follows, by_id


def named_pairs(cells: Sequence[str]) -> list[tuple[int, int]]:
    """The best (follower, followed) columns by their names: none, one, or several that tie."""
    known = [(place, name) for place, name in enumerate(map(name_of, cells[:500])) if name.is_known]
    fits = {(i, j): fit for (i, a), (j, b) in permutations(known, 2) if (fit := _fit(a, b))}
    best = max(fits.values(), default=None)
    return [pair for pair, fit in fits.items() if fit == best]


def twin_pair(cells: Sequence[str]) -> tuple[int, int] | None:
    """Two columns with one name, perhaps numbered: `Person.id` twice, `id_1` and `id_2`."""
    names = [(place, name) for place, name in enumerate(map(name_of, cells[:500])) if name.is_likely]
    for (i, a), (j, b) in permutations(names, 2):
        if (a.core, b.core) in _ORDERS or (a == b and a.is_person and i < j):
            return i, j
    return None


def time_column(cells: Sequence[str]) -> int | None:
    plain = [name_of(cell).plain for cell in cells]
    return next((place for tier in _TIMES for place, name in enumerate(plain) if name in tier), None)
