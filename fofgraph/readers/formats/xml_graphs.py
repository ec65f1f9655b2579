"""Parses GraphML and GEXF, in any namespace. NetworkX would drop nested graphs and refuse mixed edges."""

import re
from typing import Any
lazy from xml.etree import ElementTree

from fofgraph.readers.formats.graphs import mixed_table
from fofgraph.readers.layout import Table
from fofgraph.readers.source import Source


def _root(source: Source) -> Any:
    text = source.text()
    if "<!ENTITY" in text:  # they can stand for other files, or for gigabytes
        raise source.request.refusal(
            "xml_entities", "defines XML entities, which are not expanded; save it without them"
        )
    return ElementTree.fromstring(text.lstrip())


def _values(
    found: dict[str, str | None], defaults: dict[str, str | None], names: dict[str, str]
) -> dict[str, Any]:
    return {
        names.get(key, key): value for key, value in (defaults | found).items() if value and value.strip()
    }


def read_graphml(source: Source) -> Table:
    with source.request.parsing("GraphML"):
        root = _root(source)
        if root.find(".//{*}hyperedge") is not None:
            raise ValueError("it has hyperedges")
        keys = root.findall("{*}key")
        names = {key.get("id"): key.get("attr.name", key.get("id")) for key in keys}
        defaults = {
            tag: {
                key.get("id"): key.findtext("{*}default")
                for key in keys
                if key.get("for", "all") in (tag, "all")
            }
            for tag in ("node", "edge")
        }

        def values(element: Any, tag: str) -> dict[str, Any]:
            # As APOC has them.
            own = {key: value for key, value in element.items() if key in ("label", "labels")}
            return own | _values(
                {d.get("key"): d.text for d in element.iterfind("{*}data")}, defaults[tag], names
            )

        nodes = {
            node.attrib["id"]: values(node, "node")
            for node in root.iterfind(".//{*}node")
            if node.find("{*}graph") is None
        }
        links: dict[bool, list[Any]] = {True: [], False: []}
        for graph in root.iterfind(".//{*}graph"):
            default = "true" if graph.get("edgedefault") == "directed" else "false"
            for edge in graph.iterfind("{*}edge"):
                directed = edge.get("directed", default) in ("true", "1")
                links[directed].append((edge.attrib["source"], edge.attrib["target"], values(edge, "edge")))
    # As igraph, yEd and APOC write them.
    counted = all(re.fullmatch("(?:n[0-9]+:*)+", node) for node in nodes)
    return mixed_table(source.request, "GraphML", nodes, links[True], links[False], labels=["name"] * counted)


def read_gexf(source: Source) -> Table:
    with source.request.parsing("GEXF"):
        graph = _root(source).find("{*}graph")
        declared = {
            tag: graph.findall(f"{{*}}attributes[@class='{tag}']/{{*}}attribute") for tag in ("node", "edge")
        }
        names = {
            tag: {a.get("id"): a.get("title", a.get("id")) for a in each} for tag, each in declared.items()
        }
        defaults = {
            tag: {a.get("id"): a.findtext("{*}default") for a in each} for tag, each in declared.items()
        }

        def values(element: Any, tag: str, *own: str) -> dict[str, Any]:
            found = {
                v.get("for", v.get("id")): v.get("value")
                for v in element.iterfind("{*}attvalues/{*}attvalue")
            }
            last_spell = element.findall("{*}spells/{*}spell")[-1:]
            given = {
                key: value for each in (element, *last_spell) for key, value in each.items() if key in own
            }
            return given | _values(found, defaults[tag], names[tag])

        nodes = {node.attrib["id"]: values(node, "node", "label") for node in graph.iterfind(".//{*}node")}
        links: dict[bool, list[Any]] = {True: [], False: []}
        for edge in graph.iterfind(".//{*}edge"):
            attributes = values(edge, "edge", "label", "kind", "weight", "end")
            directed = edge.get("type", graph.get("defaultedgetype")) == "directed"
            links[directed].append((edge.attrib["source"], edge.attrib["target"], attributes))
    # Ids that are words are the users' own, and their labels are then their names.
    counted = all(re.fullmatch(r"[A-Za-z_]{0,4}[0-9]+(?:\.0)?|\w", node) for node in nodes)
    return mixed_table(source.request, "GEXF", nodes, links[True], links[False], labels=["label"] * counted)
