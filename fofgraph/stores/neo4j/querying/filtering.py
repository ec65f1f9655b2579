"""A ranking's filters in Cypher. Columns and values are parameters, so the text depends on none of them."""

from collections.abc import Iterable
from typing import Any

from fofgraph.graph.profiles import as_cell
from fofgraph.graph.ranking import Filters
from fofgraph.graph.rules import OPERATORS, Rule
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.profiles import value_of

_INCOMPARABLE = 2
_FIRST_WIDE, _FIRST_ASTRAL = "\ue000", "\U00010000"

# How `value` stands to the rule's own reading of the same type: -1, 0 or 1, or null if it has none.
# Neo4j may compare text as UTF-16, which misplaces characters past U+FFFF; `wide` says where that can decide.
_SIGN = r"""CASE
    WHEN value IS :: STRING THEN coalesce(
        head([at IN rule.wide WHERE left(value, at.place) = left(rule.text, at.place)
              AND (substring(value, at.place, 1) =~ '[\\x{10000}-\\x{10ffff}]') <> at.astral
              | CASE WHEN at.astral THEN -1 ELSE 1 END]),
        CASE WHEN value = rule.text THEN 0 WHEN value < rule.text THEN -1 ELSE 1 END)
    WHEN value IS :: BOOLEAN THEN toInteger(value) - toInteger(rule.boolean)
    WHEN value IS :: INTEGER | FLOAT THEN
        CASE WHEN value = rule.number THEN 0 WHEN value < rule.number THEN -1 WHEN value > rule.number THEN 1 END
    ELSE sign(value[0] - rule.seconds)
END"""

_CONDITIONS = {
    "exclude": "NOT toString(c.id) IN $exclude",
    "same": f"all(column IN $same WHERE {value_of('c', 'column')} = {value_of('me', 'column')})",
    "where": f"""all(rule IN $where WHERE all(value IN [{value_of("c", "rule.column")}]
        WHERE value IS NOT NULL AND coalesce({_SIGN}, {_INCOMPARABLE}) IN rule.signs))""",
}


_COMPARABLE = f"""
UNWIND $where AS rule
WITH rule WHERE NOT EXISTS {{
    MATCH (c:User) WITH rule, {value_of("c", "rule.column")} AS value
    WHERE value IS NOT NULL AND {_SIGN} IS NOT NULL RETURN 1 LIMIT 1 }}
RETURN count(rule) = 0"""


def all_comparable(run: Run, rules: Iterable[Rule]) -> bool:
    """Whether each rule can be compared with some user's value."""
    return bool(run(_COMPARABLE, where=list(map(_rule, rules)))[0][0])


def conditions(filters: Filters) -> tuple[str, dict[str, Any]]:
    """What the candidate `c` has to satisfy for the user `me`, each part after an AND, and the parameters."""
    given = {
        "exclude": list(filters.exclude),
        "same": list(filters.same),
        "where": list(map(_rule, filters.where)),
    }
    parameters = {name: value for name, value in given.items() if value}
    return "".join(f" AND {_CONDITIONS[name]}" for name in parameters), parameters


def _rule(rule: Rule) -> dict[str, Any]:
    signs = [sign for sign in (-1, 0, 1) if OPERATORS[rule.operator](sign, 0)]
    return {
        "column": rule.column,
        "signs": signs + [_INCOMPARABLE] * (rule.operator == "!="),
        "text": rule.text,
        "wide": [
            {"place": place, "astral": character >= _FIRST_ASTRAL}
            for place, character in enumerate(rule.text)
            if character >= _FIRST_WIDE
        ],
        "number": rule.number,
        "boolean": rule.boolean,
        "seconds": rule.date and as_cell(rule.date)[1],
    }
