"""Ids are text, but a node made by hand may have a number. That is the same user, unless both exist."""

from fofgraph.errors import Option, StoreError
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.schema import LABELS, OWN_SCHEMA, RELATIONSHIPS, Schema

_TWIN = """
MATCH (twin:User {id: $number}), (:User {id: toString($number)})
RETURN elementId(twin), labels(twin), [key IN keys(twin) WHERE key <> 'id'] <> [],
       COLLECT { MATCH (twin)-[r]->() RETURN DISTINCT type(r) },
       COLLECT { MATCH (twin)<-[r]-() RETURN DISTINCT type(r) }"""

# The index has numbers apart from text, so this reads nothing where all ids are text.
_ANY_TWIN = """
MATCH (twin:User) WHERE twin.id > -1e19 WITH twin LIMIT 1000
MATCH (user:User {id: toString(twin.id)}) RETURN user.id LIMIT 1"""


def check_no_twins(run: Run) -> None:
    for [user] in run(_ANY_TWIN):
        raise shared_id_error(run, OWN_SCHEMA, user)


def stored_forms(user: str) -> list[str | int]:
    """The values that an id may have in a database that others have written to."""
    digits = user.removeprefix("-")
    fits = digits.isascii() and digits.isdigit() and len(digits) < 20 and abs(int(user)) < 2**63
    return [user, int(user)] if fits and str(int(user)) == user else [user]


def shared_id_error(run: Run, schema: Schema, user: str) -> StoreError:
    number = stored_forms(user)[-1]
    if schema == OWN_SCHEMA and isinstance(number, int) and (rows := run(_TWIN, number=number)):
        node, *held = rows[0]
        cypher = _merging(number, *held)
        return StoreError(
            f"The node {node} has the id {number} without quotes, which makes it a twin of the user {user!r}; "
            f"merge it into that user with: {cypher}",
            code="twin_user",
            user=user,
            node=node,
            cypher=cypher,
        )
    return StoreError(
        t"Several {schema.label} nodes have the {schema.id_property} {user!r}; "
        t"merge them, or name a unique property with {Option('id_property')}.",
        code="shared_id",
        user=user,
    )


def _merging(
    number: int, labels: list[str], described: bool, outgoing: list[str], incoming: list[str]
) -> str:
    """Cypher that moves what the twin has. Neo4j refuses it while others' relationships hang on the twin."""
    steps = [f"MATCH (twin:User {{id: {number}}}), (user:User {{id: '{number}'}})"]
    for name in (*RELATIONSHIPS.values(), "SHOULD_FOLLOW"):
        for arrow, types in (("-[{}]->", outgoing), ("<-[{}]-", incoming)):
            if name in types:
                old, new = arrow.format(f"r:{name}"), arrow.format(f":{name}")
                move = "" if name == "SHOULD_FOLLOW" else f" MERGE (user){new}(x)"
                steps.append(f"CALL (twin, user) {{ MATCH (twin){old}(x){move} DELETE r }}")
    steps += [f"SET user:{label}" for label in LABELS.values() if label in labels]
    if described:
        steps.append(
            "WITH twin, user, twin {.*, id: null} AS extra, properties(user) AS own SET user += extra, user += own"
        )
    return " ".join([*steps, "DELETE twin"])
