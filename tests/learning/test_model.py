import sys

import lightgbm
import numpy as np
import pytest

from fofgraph import InputError, OutputError, SetupError
from fofgraph.base.progress import SILENT
from fofgraph.engines.learned import Model
from fofgraph.engines.learned.forest import Forest, empty_table
from fofgraph.engines.learned.ranker import rank_users
from fofgraph.evaluation.fitting import fit
from fofgraph.graph.ranking import Ranking
from tests.support.communities import community_rows
from tests.support.graphs import graph_of

pytestmark = pytest.mark.slow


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
    with pytest.raises(InputError, match=f"{complaint}.*fofgraph.train"):
        Model.load(saved)


def test_paths_that_lead_nowhere(model_for, tmp_path):
    with pytest.raises(InputError, match=r"no model at .*fofgraph.train"):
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
        rank_users(graph_of(community_rows(), undirected), model_for(**trained_on), Ranking())


def test_only_training_needs_lightgbm(model_for, monkeypatch):
    model, graph = model_for(), graph_of(community_rows())
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    assert len(next(rank_users(graph, model, Ranking())).candidates)
    with pytest.raises(SetupError, match=r'pip install "\.\[learned\]"'):
        fit(graph, "random", 0, 1, SILENT)


def scores(trees, columns):
    rows = len(next(iter(columns.values())))
    table = empty_table(1, len(columns), rows)
    table[0, :, :rows] = [*columns.values()]
    return Forest(trees, list(columns)).scores(table, np.array([rows]))[0, :rows]


def test_the_forest_gives_the_scores_of_lightgbm_also_at_each_threshold(model_for):
    model = model_for(timed=True)
    booster, random = lightgbm.Booster(model_str=model.trees), np.random.default_rng(0)
    splits = booster.trees_to_dataframe().groupby("split_feature")["threshold"].agg(list)
    columns = {}
    for name in booster.feature_name():
        thresholds = np.float32(splits.get(name, [0]))
        columns[name] = random.choice([*thresholds, *np.nextafter(thresholds, np.float32(9e9)), 0], 1500)
    expected = booster.predict(np.column_stack([*columns.values()]))
    assert len(set(expected)) > 1000
    assert scores(model.trees, columns) == pytest.approx(expected, rel=1e-14)


def test_a_tree_may_be_one_leaf():
    rows = lightgbm.Dataset(np.zeros((4, 1)), [0, 0, 0, 1], feature_name=["flat"])
    trees = lightgbm.train({"objective": "binary", "verbosity": -1}, rows, 1).model_to_string()
    assert scores(trees, {"flat": np.zeros(1)}) == pytest.approx([1 / 4])
