"""The public graphs, and the cases that are kept beside them."""

import tomllib
from collections import Counter

import pytest

from fofgraph.errors import InputError
from fofgraph.readers import read
from fofgraph.readers.options import Reading
from tests.support.environment import public_file

# File: whether it needs --undirected, users, follows.
COUNTS = {
    "twitter.txt.gz": (False, 81_306, 1_768_135),
    "soc-Slashdot0902.txt.gz": (False, 82_168, 870_161),
    "wiki-Vote.txt": (False, 7_115, 103_689),
    "soc-LiveJournal1Adj.txt": (True, 49_995, 661_596),
    "musae_git_edges.csv": (True, 37_700, 578_006),
    "facebook_combined.txt.gz": (True, 4_039, 176_468),
    "epinions_trust_periods.tsv.gz": (False, 8_518, 299_936),
    "soc-sign-bitcoinotc.csv": (False, 5_881, 35_592),
    "hadoop-in-practice-friends.txt": (True, 7, 22),
    "formats/GD01_b.mtx": (False, 18, 35),
    "formats/football.graphml": (False, 115, 1_226),
    "formats/gephi_edges.csv": (False, 8, 7),
    "formats/karate.adjlist": (True, 34, 156),
    "formats/karate.gml": (False, 34, 156),
    "formats/karate.mtx": (False, 34, 156),
    "formats/karate.net": (False, 34, 156),
    "formats/ldbc_person_knows_person_epoch.csv": (True, 184, 1_650),
    "formats/ldbc_person_knows_person_iso.csv": (True, 184, 1_650),
    "formats/neo4j_Person_knows_Person.csv": (True, 39, 176),
    "formats/out.ego-facebook": (False, 2_888, 5_962),
    "formats/out.moreno_oz_oz": (False, 217, 2_672),
}


@pytest.mark.parametrize("name", COUNTS)
def test_a_public_graph_has_its_counts(name):
    undirected, users, follows = COUNTS[name]
    graph = read(public_file(name), Reading(undirected=undirected)).graph
    assert (graph.users, len(graph.follows)) == (users, follows)


def test_ldbc_dates_and_epochs_are_the_same_times():
    iso, epoch = (
        read(public_file(f"formats/ldbc_person_knows_person_{form}.csv")) for form in ("iso", "epoch")
    )
    assert (iso.graph.times == epoch.graph.times // 1000).all()


def outcome(case, folder):
    path = folder / case["file"]
    path.write_bytes(case["text"].encode(case.get("encoding", "utf-8")))
    flag, *value = case.get("args", [None])
    try:
        graph = read(path, Reading(**({flag[2:]: value[0] if value else True} if flag else {}))).graph
    except InputError as error:
        return case["refuse"] if case.get("refuse", "\0") in str(error) else str(error)
    user = graph.ids.find(case["user"])
    followed = graph.follows.of(user).tolist()
    mutuals = Counter(
        far for near in followed for far in graph.follows.of(near) if far not in (user, *followed)
    )
    return [[graph.ids[far], mutuals[far]] for far in sorted(mutuals, key=lambda far: (-mutuals[far], far))]


def test_the_shared_cases_hold(tmp_path):
    cases = tomllib.loads(public_file("../cases/inputs.toml").read_text(encoding="utf-8"))["case"]
    assert cases
    assert {case["name"]: outcome(case, tmp_path) for case in cases} == {
        case["name"]: case.get("expect", case.get("refuse")) for case in cases
    }
