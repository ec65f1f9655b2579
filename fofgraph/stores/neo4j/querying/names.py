"""From a typed name to its user in Neo4j. The rules are the recommender's, run on the few users who could fit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fofgraph.base.progress import Progress
from fofgraph.graph.graph import Graph, Settings
from fofgraph.graph.ids import Ids, normal_id
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.profiles import Profiles
from fofgraph.graph.values import NAME
from fofgraph.recommender import Recommender
from fofgraph.recommender.derived import Models
from fofgraph.recommender.names import Name, as_id
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.twins import stored_forms
from fofgraph.stores.neo4j.writing.excerpt import spellings_of

_BY_ID = "MATCH (u:User) WHERE u.id IN $forms RETURN toString(u.id), null"
_LOOSELY = """
MATCH (u:User) WHERE u.id IS NOT NULL
  AND (toLower(toString(u.id)) IN $folded OR toLower(toStringOrNull(u.name)) IN $folded)
RETURN toString(u.id), toStringOrNull(u.name) LIMIT 1000"""
_NEARBY = """
UNWIND $starts AS start
CALL (start) {
  MATCH (u:User) WHERE u.id STARTS WITH start AND NOT u:Hidden AND NOT (u:Private AND $undirected) RETURN u LIMIT 1000
}
RETURN toString(u.id), null"""


class Names:
    def __init__(self, database: Database, settings: Settings, exact: bool, progress: Progress) -> None:
        self._database, self._settings, self._exact, self._progress = database, settings, exact, progress

    def match(self, name: Name) -> str | None:
        spellings = spellings_of(as_id(name), self._settings.fold_case)
        found = self._database.query(
            _BY_ID, forms=[form for each in spellings for form in stored_forms(each)]
        )
        if (user := self._among(found).match(name, exact=True)) is not None or self._exact:
            return user
        if live := self._database.cached()[0]:  # which spares a scan
            return _recommender(live).match(name, False, self._progress)
        bare = normal_id(str(name)).lower().removeprefix("@")
        folded = [*spellings_of(bare, True), *spellings_of(f"@{bare}", True)]
        return self._among(self._database.query(_LOOSELY, folded=folded)).match(name, False, self._progress)

    def find(self, name: Name) -> str:
        if (user := self.match(name)) is not None:
            return user
        self._database.check_schema()
        typed = str(name)[:100]
        starts = {
            each[:length] for each in (typed, typed.lower(), typed.capitalize()) for length in (1, 3, 6)
        }
        near = (
            []
            if self._exact
            else self._database.query(_NEARBY, starts=list(starts), undirected=self._settings.undirected)
        )
        return self._among(near).find(name, self._exact)

    def _among(self, users: Sequence[Sequence[Any]]) -> Recommender:
        ids = Ids.of(user for user, _ in users)
        profiles = Profiles.from_values(
            len(ids), [(ids.place(user), NAME, name) for user, name in users if name]
        )
        return _recommender(LiveGraph(Graph.of(ids, {}, {}, profiles=profiles, **self._settings._asdict())))


def _recommender(live: LiveGraph) -> Recommender:
    return Recommender(live, Models(Path()))
