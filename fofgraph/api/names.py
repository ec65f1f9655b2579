"""From a name as someone typed it to the user that it means."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING
from unicodedata import normalize

from fofgraph.base.progress import Progress
from fofgraph.errors import UnknownUserError, UsageError
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import MAX_ID_BYTES

if TYPE_CHECKING:
    from fofgraph.stores.neo4j.database import Database

Name = str | int

_NEAR_MATCHES = 3


def as_id(name: Name, fold_case: bool) -> str:
    """The name as the readers would have stored it."""
    user = normalize("NFC", str(name).strip())
    try:
        length = len(user.encode())
    except UnicodeError:
        raise UsageError(f"{user!r} is not valid text; check the terminal's encoding.") from None
    if name is None or isinstance(name, float) or not 0 < length <= MAX_ID_BYTES:
        raise UsageError(f"An id is a whole number or text of 1 to {MAX_ID_BYTES:,} bytes, not {name!r:.40}.")
    return user.lower() if fold_case else user


@dataclass(frozen=True)
class Directory:
    """The users of a graph or a database."""

    fold_case: bool
    has: Callable[[str], bool]
    ids: Callable[[Collection[str] | None], list[str]]  # all, or those among the given in lower case

    @classmethod
    def of_graph(cls, graph: Graph) -> Directory:
        def ids(folded: Collection[str] | None) -> list[str]:
            return [user for user in graph.ids if folded is None or user.lower() in folded]

        return cls(graph.fold_case, lambda user: graph.ids.find(user) is not None, ids)

    @classmethod
    def of_database(cls, database: Database, fold_case: bool) -> Directory:
        return cls(fold_case, lambda user: database.stored_id(user) is not None, database.ids)

    def match(self, name: Name, *, exact: bool, progress: Progress) -> str | None:
        """The one user whom the name fits, perhaps in another case or with a leading @, or None."""
        user = as_id(name, self.fold_case)
        for spelling in dict.fromkeys([user, str(name)] if self.fold_case else [str(name), user]):
            if self.has(spelling):
                return spelling
        if exact:
            return None
        bare = user.lower().removeprefix("@")
        spellings = {bare, f"@{bare}"}
        fitting = self.ids(spellings) if bare != bare.upper() else list(filter(self.has, spellings))
        if len(fitting) > 1:
            raise UnknownUserError(f"{user!r} could mean {_either(sorted(fitting))}; give the exact id.")
        if fitting:
            progress.note(f"Taking {user!r} to mean {fitting[0]!r}.")
        return fitting[0] if fitting else None

    def find(self, name: Name, *, exact: bool, progress: Progress) -> str:
        if (user := self.match(name, exact=exact, progress=progress)) is not None:
            return user
        near = [] if exact else self.near(str(name))
        way_out = (
            f"did you mean {_either(near)}?" if near else "check the id, and that the right graph is loaded."
        )
        raise UnknownUserError(f"There is no user {str(name)!r}; {way_out}")

    def near(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process

        close = process.extract(
            name, self.ids(None), scorer=fuzz.ratio, processor=str.lower, score_cutoff=60, limit=_NEAR_MATCHES
        )
        return [user for user, _, _ in close]


def user_number(graph: Graph, name: Name, *, exact: bool, progress: Progress) -> int:
    if not graph.fold_case and (number := graph.ids.find(str(name))) is not None:
        return number
    return graph.ids.place(Directory.of_graph(graph).find(name, exact=exact, progress=progress))


def _either(users: list[str]) -> str:
    return " or ".join(map(repr, users))
