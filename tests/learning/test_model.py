import sys

import pytest

from fofgraph import InputError, OutputError, SetupError
from fofgraph.learning import Model, rank_learned
from fofgraph.learning.fitting import fit
from fofgraph.model.progress import SILENT
from fofgraph.model.ranking import Ranking
from tests.support.communities import community_rows
from tests.support.graphs import graph_of


@pytest.fixture
def saved(model_for, tmp_path):
    model_for(undirected=True, timed=True).save(tmp_path / "model.txt")
    return tmp_path / "model.txt"


def test_a_saved_model_is_text_and_loads_as_it_was(model_for, saved):
    assert saved.read_text("ascii").startswith("fofgraph-model 1 ")
    assert Model.load(saved) == model_for(undirected=True, timed=True)


def test_a_model_depends_on_neither_ids_nor_threads(model_for):
    renamed = [(kind, f"user{a:0>3}", f"user{b:0>3}") for kind, a, b, _ in community_rows()]
    trees = fit(graph_of(renamed), "random", 0, 2, SILENT).trees
    assert trees.split("parameters:")[0] == model_for().trees.split("parameters:")[0]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text[:5000], "damaged"),
        (lambda text: text.replace(b"leaf_value=", b"leaf_value=1", 1), "damaged"),
        (lambda text: b"", "damaged"),
        (lambda text: b"\x80\x04\xff" + text, "not a model"),
        (lambda text: text.replace(b"fofgraph-model 1", b"fofgraph-model 99"), "newer fofgraph"),
    ],
)
def test_a_spoilt_file_is_refused(saved, spoil, complaint):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(InputError, match=f"{complaint}.*fofgraph train"):
        Model.load(saved)


def test_paths_that_lead_nowhere(model_for, tmp_path):
    with pytest.raises(InputError, match=r"no model at .*fofgraph train"):
        Model.load(tmp_path / "absent.txt")
    with pytest.raises(InputError, match="Cannot read the model"):
        Model.load(tmp_path)
    with pytest.raises(OutputError, match="Cannot write"):
        model_for().save(tmp_path / "absent" / "model.txt")


@pytest.mark.parametrize(
    ("trained_on", "undirected", "complaint"),
    [
        ({"undirected": True}, False, "trained on friendships"),
        ({}, True, "trained on follows"),
        ({"timed": True}, False, "these have none"),
    ],
)
def test_another_kind_of_graph_is_refused(model_for, trained_on, undirected, complaint):
    with pytest.raises(InputError, match=complaint):
        rank_learned(graph_of(community_rows(), undirected), model_for(**trained_on), Ranking())


def test_without_lightgbm_the_error_says_how_to_get_it(model_for, monkeypatch):
    model = model_for()
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(SetupError, match=r'pip install "\.\[learned\]"'):
        rank_learned(graph_of(community_rows()), model, Ranking())
