"""The names that a graph goes by in Neo4j, and the queries in `cypher/`."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fofgraph.errors import Option, UsageError
from fofgraph.graph.graph import Kind
lazy from fofgraph.stores.neo4j.meta import Meta

RELATIONSHIPS: dict[Kind, str] = {"follow": "FOLLOWS", "block": "BLOCKS", "dismiss": "DISMISSED"}
LABELS: dict[Kind, str] = {"hidden": "Hidden", "private": "Private"}
# The label and key of the nodes that hold a graph's erasures and its sync marks, one each.
SETS = frozendict(erased=("FofgraphErased", "hash"), synced=("FofgraphSynced", "mark"))
LEAVING = "FofgraphLeaving"  # the label of an erased user's node while its links are being deleted

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the folder inside the package; a checkout has it beside it.
QUERY_FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"

_OWN_NAMES = re.compile(
    r":User\b|\{id:|\.id\b|-\[\w*:FOLLOWS\]->|EXISTS \{ \(:FofgraphMeta \{undirected: true\}\) \}"
)


def query_names() -> list[str]:
    return sorted(file.stem for file in QUERY_FOLDER.glob("*.cypher"))


@cache
def query_text(name: str) -> str:
    return (QUERY_FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


@dataclass(frozen=True)
class Schema:
    """A graph that fofgraph did not load. `undirected` counts a relationship both ways."""

    label: str = "User"
    relationship: str = "FOLLOWS"
    id_property: str = "id"
    undirected: bool = False

    def __post_init__(self) -> None:
        for name in (self.label, self.relationship, self.id_property):
            # Cypher expands a backslash escape even between backticks, which could end the quoting.
            if not name or re.search(r"\\u|\x00", name, re.IGNORECASE):
                raise UsageError(
                    f"{name!r} cannot name a label, relationship type or property.",
                    code="bad_name",
                    name=name,
                )

    def columns(self, meta: Meta) -> list[str]:
        """The properties that make a profile."""
        return [column for column in meta.profile_columns if column != self.id_property]

    def translate(self, query: str) -> str:
        """A query that is written for fofgraph's own names, in these."""
        if self == OWN_SCHEMA:
            return query
        return _OWN_NAMES.sub(lambda match: self._rename(match[0]), query)

    def _rename(self, own: str) -> str:
        if own == ":User":
            return f":{quoted(self.label)}"
        if own == "{id:":
            return f"{{{quoted(self.id_property)}:"
        if own == ".id":
            return f".{quoted(self.id_property)}"
        if own.startswith("EXISTS"):
            return "true" if self.undirected else own
        return own.removesuffix(">" if self.undirected else "").replace("FOLLOWS", quoted(self.relationship))


OWN_SCHEMA = Schema()
OPTIONS = t"{Option('label')}, {Option('relationship')}, {Option('id_property')} and {Option('undirected')}"
