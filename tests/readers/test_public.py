"""The public graphs."""

import pytest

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
    "soc-sign-bitcoinotc.csv": (False, 5_573, 32_029),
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
    graph = read(
        public_file(name), Reading(undirected=undirected, keep="3>0" if "sign" in name else None)
    ).graph
    assert (graph.users, len(graph.follows)) == (users, follows)


def test_ldbc_dates_and_epochs_are_the_same_times():
    iso, epoch = (
        read(public_file(f"formats/ldbc_person_knows_person_{form}.csv")) for form in ("iso", "epoch")
    )
    assert (iso.graph.times == epoch.graph.times // 1000).all()


def test_distrust_is_not_read_as_a_follow(refusal):
    message = refusal(public_file("soc-sign-bitcoinotc.csv"))
    assert "column 3 holds numbers above 0 (32,029), numbers below 0 (3,563); give --keep '3>0'" in message


def test_the_github_graph_gets_its_names():
    reading = Reading(undirected=True, users=public_file("musae_git_target.csv"))
    graph = read(public_file("musae_git_edges.csv"), reading).graph
    assert (graph.users, graph.counts()["profile"], graph.profiles.columns) == (
        37_700,
        37_700,
        ("ml_target", "name"),
    )
    assert {type(graph.profiles.value(user, "name")) for user in range(graph.users)} == {str}
