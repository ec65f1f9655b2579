import sys
from dataclasses import replace

import numpy as np
import pytest

import fofgraph
from fofgraph import InputError, Progress, SetupError, UsageError
from fofgraph.base.progress import SILENT
from fofgraph.evaluation.splits import Method
from fofgraph.evaluation.trial import Trial
from fofgraph.graph.links import Links
from fofgraph.graph.scores import FORMULA_SCORES, SCORES
from tests.support.communities import community_rows
from tests.support.environment import public_file
from tests.support.graphs import follows_in, graph_of

pytestmark = pytest.mark.slow

COUNTING = {"scores": ["common"], "threads": 1}


def test_figures_of_a_graph_worked_out_on_paper():
    """Twenty users follow a star and a guide. The guide follows a pick. Last, half follow it, half a stranger."""
    rows = []
    for n in range(20):
        rows += [("follow", f"u{n}", "star", 1), ("follow", f"u{n}", f"guide{n}", 1)]
        rows += [
            ("follow", f"guide{n}", f"pick{n}", 1),
            ("follow", f"u{n}", f"pick{n}" if n % 2 else "stranger", 2),
        ]
    result = fofgraph.evaluate(graph_of(rows), top=2, hide=0.25, **COUNTING)
    common = result.scores["common"]
    assert (result.split, result.users, result.hidden) == ("time", 20, 20)
    assert [estimate.value for estimate in common[1:5]] == [10 / 20, 10 / 40, 10 / 20, 10 / 20]
    assert common.coverage == 20 / 62


def test_ties_do_not_let_id_order_leak():
    """Everyone's 100 candidates tie, and the held-out follow is the one with the lowest id."""
    rows = []
    for n in range(100):
        rows += [("follow", f"u{n}", f"guide{n}", 1), ("follow", f"u{n}", f"c{n}-0", 2)]
        rows += [("follow", f"guide{n}", f"c{n}-{other}", 1) for other in range(100)]
    recall = fofgraph.evaluate(graph_of(rows), hide=0.01, **COUNTING).scores["common"].recall
    assert recall.value == pytest.approx(10 / 100, abs=0.09)


def test_following_back_gives_nothing_away():
    """Nothing predicts these follows, except that each is returned."""
    pairs = np.random.default_rng(0).integers(1000, size=(4000, 2)).astype(str).tolist()
    graph = graph_of([("follow", *way) for pair in pairs for way in (pair, pair[::-1])])
    assert fofgraph.evaluate(graph, scores=["learned"], threads=1).scores["learned"].recall.value < 0.04


def test_learning_never_sees_the_held_out_follows():
    trial = Trial.of(graph_of(community_rows()), Method())
    blind = replace(trial, split=replace(trial.split, held_out=Links.none(trial.split.known.users)))
    seeing, unseeing = (np.concatenate(each.by_score("learned", 1, SILENT)) for each in (trial, blind))
    assert np.array_equal(seeing, unseeing)


def test_every_score_is_measured_and_the_seed_fixes_the_result():
    graph = graph_of(community_rows())
    first, again, other = (fofgraph.evaluate(graph, seed=seed, users=100, threads=1) for seed in (1, 1, 2))
    assert first == again
    assert first.scores != other.scores
    assert first.users == 100
    table = first.to_pandas().set_index("score")
    assert list(table.index) == ["popular", *SCORES]
    assert table["recall_high"]["popular"] < table["recall_low"]["common"]
    assert table["gain"]["learned"] == pytest.approx(table["recall"]["learned"] / table["recall"]["common"])


def test_learned_beats_counting_on_a_public_graph():
    graph = fofgraph.read(public_file("soc-sign-bitcoinotc.csv"), keep="3 > 0", time_column="4")
    result = fofgraph.evaluate(graph, scores=["learned"], threads=1)
    assert result.split == "time"
    assert result.scores["learned"].gain.low > 1.3


def test_without_lightgbm_learned_is_left_out_unless_asked_for(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    graph, progress, notes = graph_of(community_rows()), Progress(), []
    progress.note = notes.append
    assert list(fofgraph.evaluate(graph, progress=progress).scores) == ["popular", *FORMULA_SCORES]
    assert "Leaving out learned" in notes[0]
    with pytest.raises(SetupError, match="LightGBM"):
        fofgraph.evaluate(graph, scores=["learned"])


@pytest.mark.parametrize("job", [fofgraph.evaluate, fofgraph.train])
@pytest.mark.parametrize("rows", [[], [("user", "a")], follows_in("a: b c \n b: c d")])
def test_a_tiny_graph_is_refused(job, rows):
    with pytest.raises(InputError, match="too small"):
        job(graph_of(rows))


def test_training_on_private_follows_alone_is_refused():
    with pytest.raises(InputError, match="too few public follows"):
        fofgraph.train(graph_of([*community_rows(), *(("private", str(user)) for user in range(300))]))


def test_a_split_by_time_needs_times():
    with pytest.raises(InputError, match="time_column"):
        fofgraph.evaluate(graph_of(community_rows()), split="time")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("top", 0),
        ("top", None),
        ("hide", 0),
        ("hide", 0.9),
        ("split", "x"),
        ("users", 3),
        ("seed", -1),
        ("threads", 0),
    ],
)
def test_an_option_out_of_range_is_named(option, value):
    with pytest.raises(UsageError, match=option):
        fofgraph.evaluate(graph_of(community_rows()), **{option: value})
