"""Graph formats whose nodes and edges have labels, types and attributes."""

import json

import networkx as nx
import pytest

from fofgraph.readers import read
from tests.readers.writers import written_by


def graphml(body, default="directed"):
    keys = '<key id="t" for="edge" attr.name="type"><default>follows</default></key><key id="n" attr.name="name"/>'
    return f'<graphml>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


def gexf(namespace, nodes, edges):
    listed = "".join(f'<node id="{key}" label="{label}"/>' for key, label in nodes.items())
    graph = f'<graph defaultedgetype="directed"><nodes>{listed}</nodes><edges>{edges}</edges></graph>'
    return f'<?xml version="1.0"?>\n<gexf xmlns="{namespace}">{graph}</gexf>'


def edge(a, b, rest=""):
    return f'<edge source="{a}" target="{b}" {rest}/>'


APOC = (
    '"_id","_labels","name","title","_start","_end","_type"\n"1",":User","a",,,,\n"2",":Admin:User","b",,,,\n'
    '"3",":Widget",,"Hi",,,\n,,,,"1","2","FOLLOWS"\n,,,,"2","3","MADE"\n'
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            graphml(
                f'<node id="g"><graph edgedefault="directed">{edge("b", "c")}</graph></node>{edge("a", "b")}'
            ),
            "a>b b>c",
        ),
        (graphml(edge("a", "b") + edge("b", "c", 'directed="false"')), "a>b b>c c>b"),
        (graphml(edge("a", "b"), "undirected"), "a>b b>a"),
        *(
            (gexf(namespace, {0: "a", 1: "b"}, edge(0, 1)), "a>b")
            for namespace in (
                "http://gexf.net/1.2",
                "http://www.gexf.net/1.2draft",
                "http://gexf.net/1.3",
                "",
            )
        ),
        (gexf("", {0: "same", 1: "same"}, edge(0, 1, 'type="mutual"')), "0>1 1>0"),
        (gexf("", {"ana": "Ana Paz", "bo": "Bo Li"}, edge("ana", "bo")), "ana>bo"),
        ('*Vertices 2\n1 "a"\n2 "b"\n*Arcs :1 "knows"\n1 2 3\n', "a>b"),
    ],
    ids=range(10),
)
def test_what_a_network_holds(save, follows, text, expected):
    assert follows(save(text)) == expected


@pytest.mark.parametrize(
    ("text", "rule", "expected"),
    [
        (
            graphml(edge("a", "b") + '<edge source="b" target="c"><data key="t">blocks</data></edge>'),
            "type=follows",
            "a>b",
        ),
        (
            gexf("", {}, edge("a", "b", 'kind="friend"') + edge("b", "c", 'kind="rival"')),
            "kind=friend",
            "a>b",
        ),
        (gexf("", {}, edge("a", "b") + edge("b", "c", 'end="2020-01-01"')), "end=", "a>b"),
        ('*Vertices 3\n*Arcs :1 "follows"\n1 2\n*Arcs :2 "dislikes"\n2 3\n', "relation=follows", "1>2 3"),
        ("*Vertices 3\n*Arcs\n1: 1 2\n2: 2 3\n", "relation=1", "1>2 3"),
        (APOC, "_type=FOLLOWS", "a>b"),
    ],
    ids=range(6),
)
def test_edges_of_several_types_need_a_rule(save, follows, refusal, text, rule, expected):
    assert f"--keep {rule} " in refusal(save(text))
    assert follows(save(text), keep=rule) == expected


def test_nodes_of_two_kinds_are_not_all_people(save, follows, refusal):
    assert "two kinds" in refusal(nx.complete_bipartite_graph(2, 2))
    assert "two kinds" in refusal(save("*Vertices 3 2\n*Edges\n1 3\n"))
    graph = nx.DiGraph([("a", "b"), ("b", "p")])
    nx.set_node_attributes(graph, {"a": "student", "b": "teacher", "p": "photo"}, "type")
    assert "--keep target_type=user" in refusal(graph)
    assert follows(graph, keep="target_type=user") == "a>b"


def profiles(data):
    graph = read(data).graph
    return {user: graph.profiles.of(number) for number, user in enumerate(graph.ids)}


@pytest.mark.parametrize("form", ["memory", "graphml", "gexf", "gml", "node-link"])
def test_attributes_of_nodes_are_profiles(save, form):
    expected = {"ana": {"name": "Ana", "age": 31, "karma": 0.5, "zip": "01234"}, "bo": {"age": 7}, "cy": {}}
    graph = nx.DiGraph([("ana", "bo"), ("bo", "cy")])
    nx.set_node_attributes(graph, expected)
    if form == "node-link":
        graph = save(json.dumps(nx.node_link_data(graph)))
    elif form != "memory":
        graph = save(written_by(getattr(nx, f"write_{form}"), graph))
    assert profiles(graph) == expected


def test_attributes_that_no_profile_can_hold_are_left_out():
    graph = nx.DiGraph([("a", "b")])
    odd = {
        "id": 1,
        "avoids": "x",
        "": 1,
        "a\\b": 1,
        "tags": [1],
        "at": {"x": 1},
        "long": "x" * 70_000,
        "bad": "\ud800",
    }
    graph.add_node("a", **odd, nan=float("nan"), raw=b"\xff", bot=True)
    graph.add_node("b", **{f"c{n}": n for n in range(200)})
    found = profiles(graph)
    assert (found["a"], len(found["b"])) == ({"bot": True}, 127)
