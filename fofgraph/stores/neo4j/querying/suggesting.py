"""Runs the files in `cypher/`, with the filters added to their conditions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fofgraph.base.progress import Progress
from fofgraph.errors import FofgraphError
from fofgraph.graph.ranking import Ranking, Suggestion
from fofgraph.graph.values import NAME, Profile
from fofgraph.recommender.names import Name, as_id
from fofgraph.recommender.request import Answer, Request, check_columns
from fofgraph.stores.neo4j.cache.stamp import Stamp
from fofgraph.stores.neo4j.database import Database
from fofgraph.stores.neo4j.meta import NO_META
from fofgraph.stores.neo4j.profiles import decoded, held_columns, value_of
from fofgraph.stores.neo4j.querying.filtering import all_comparable, conditions
from fofgraph.stores.neo4j.querying.names import Names
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, query_text
from fofgraph.stores.neo4j.twins import check_no_twins, stored_forms

_EVERYONE = 2**31 - 1
_LAST_CONDITION = "AND NOT c:Hidden"
# What makes a query answer for somebody who is not in the graph, as if they followed `$follows`.
_FOR_A_NEWCOMER = {
    "MATCH (me:User {id: $user})": "WITH null AS me",
    "MATCH (me)-[:FOLLOWS]->(f:User)": "MATCH (f:User) WHERE f.id IN $follows",
    "f <> me": "true",
    " + me AS excluded": " AS excluded",
    "[followers, size(theirs)]": "[followers + 1, size(theirs) + toInteger($friendships)]",
}
_FOLLOWING = "MATCH (me:User {id: $user})-[:FOLLOWS]->(f:User) WHERE f <> me RETURN count(DISTINCT f)"
_PROFILES = (
    f"MATCH (u:User) WHERE u.id IN $forms RETURN toString(u.id), [key IN $columns | {value_of('u', 'key')}]"
)


class CypherEngine:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._last: Stamp | None = None
        self._columns: tuple[object, list[str]] = None, []

    def suggest(
        self, user: Name | None, request: Request, follows: Sequence[Name] | None, progress: Progress
    ) -> Answer | None:
        """From a finished graph that no load touched meanwhile. None where only the cache can answer.

        It goes by the last look at the database, and looks afterwards whether that still held.
        """
        before = self._last or self._look()
        while True:
            try:
                answer = self._answer(before, user, request, follows, progress)
            except FofgraphError as error:
                if error.code == "unreachable" or _basis(after := self._look()) == _basis(before):
                    raise
            else:
                if _basis(after := self._look()) == _basis(before):
                    return answer and self._described(answer, request, after)
            before = after

    def _look(self) -> Stamp:
        self._last = None
        self._database.check_finished(stamp := self._database.look())
        self._last = stamp
        return stamp

    def _answer(
        self,
        stamp: Stamp,
        name: Name | None,
        request: Request,
        follows: Sequence[Name] | None,
        progress: Progress,
    ) -> Answer | None:
        database, ranking = self._database, request.ranking
        settings = database.settings(stamp.meta)
        names = Names(database, settings, request.exact, progress)
        if excluded := ranking.filters.exclude:
            excluded = tuple(filter(None, map(names.match, excluded)))
            ranking = replace(ranking, filters=ranking.filters._replace(exclude=excluded))
        if name is None:
            accounts = {names.find(each) for each in follows or ()}
            forms = [form for account in accounts for form in stored_forms(account)]
            rows = self._rows(None, ranking, follows=forms, friendships=settings.undirected)
            return Answer(None, rows, len(accounts))
        # Our constraint makes ids unique, so rows prove that the user is known, and save a round trip.
        if stamp.meta and database.schema == OWN_SCHEMA and (rows := self._rows(as_id(name), ranking)):
            return Answer(rows[0].user, rows, 1)
        if (user := names.match(name) if request.fill else names.find(name)) is None:
            return None
        stored = database.stored_id(user)
        if rows := self._rows(user if stored is None else stored, ranking):
            return Answer(user, rows, 1)
        if not (following := database.query(_FOLLOWING, user=stored)[0][0]):
            database.check_schema()
        return Answer(user, [], following)

    def _rows(self, user: str | int | None, ranking: Ranking, **asked: Any) -> list[Suggestion]:
        """`user` is the id as the database has it. An unknown one gives no rows."""
        floor, (further, filters) = int(ranking.min_mutuals or 1), conditions(ranking.filters)
        query = query_text("suggest" if ranking.score == "common" else "suggest_scored")
        if ranking.score != "common":
            asked |= {
                "score": ranking.score,
                "min_mutuals": floor,
                "tidy": self._database.has_only_distinct_follows(),
            }
        for text, replacement in _FOR_A_NEWCOMER.items() if user is None else ():
            query = query.replace(text, replacement)
        query = query.replace(_LAST_CONDITION, _LAST_CONDITION + further)
        rows = self._database.query(query, user=user, top=int(ranking.top or _EVERYONE), **asked, **filters)
        # The common score is the count, so applying the floor after the cut gives the same rows.
        return [
            Suggestion(None if user is None else str(user), rank, candidate, score, mutuals, tuple(via))
            for rank, (candidate, score, mutuals, via) in enumerate(rows, 1)
            if mutuals >= floor
        ]

    def _described(self, answer: Answer, request: Request, stamp: Stamp) -> Answer | None:
        query, columns = self._database.query, self._held_columns(stamp)
        check_columns(request.columns, columns)
        doubtful = [
            rule for rule in request.ranking.filters.where if not answer.rows or rule.operator == "!="
        ]
        if doubtful and not all_comparable(query, doubtful):
            return None
        named = NAME in columns
        if not (wanted := [NAME] * named + list(request.show)):
            return answer
        ids = {each for row in answer.rows for each in (row.candidate, *row.via * named)} | {
            answer.user or ""
        }
        profiles: dict[str, Profile] = {
            user: {
                key: value
                for key, value in zip(wanted, map(decoded, values), strict=True)
                if value is not None
            }
            for user, values in query(
                _PROFILES, forms=[f for each in ids for f in stored_forms(each)], columns=wanted
            )
        }
        return answer._replace(named=named, profiles=profiles)

    def _held_columns(self, stamp: Stamp) -> list[str]:
        """Asked again only after a change that can bear on them, which is also when a twin can have come."""
        database, meta = self._database, stamp.meta or NO_META
        (asked_at, held), written = self._columns, {*meta.columns, *meta.shared_columns}
        if asked_at != (now := (stamp.origin, written, written <= set(held) or meta.head)):
            if stamp.meta and database.schema == OWN_SCHEMA:
                check_no_twins(database.query)
            held = held_columns(database.query, database.schema.columns(meta))
            self._columns = (*now[:2], written <= set(held) or meta.head), held
        return held


def _basis(stamp: Stamp) -> object:
    """What an answer assumes."""
    return stamp.meta and (stamp.meta.generation, stamp.meta.settings)
