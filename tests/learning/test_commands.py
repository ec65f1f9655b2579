import json
import sys

import pytest

from tests.support.cli import SAMPLE
from tests.support.communities import community_rows

pytestmark = pytest.mark.slow

ONE_THREAD = ("--threads", 1)


@pytest.fixture
def follows(tmp_path):
    path = tmp_path / "follows.csv"
    path.write_text("follower,followee\n" + "".join(f"{a},{b}\n" for _, a, b, _ in community_rows()))
    return path


def test_a_trained_store_suggests_and_obeys_later_edits(cli, store, follows, home):
    cli("load", follows)
    assert "fofgraph train" in cli.error("suggest", "0", "--score", "learned")
    report = cli.json("train", *ONE_THREAD)
    assert report["model"] == str(home / "model.txt")
    assert [row["score"] for row in report["scores"]] == ["common", "learned"]
    assert report["scores"][1]["gain"] > 1
    assert 0 < report["expected_gain"] < report["scores"][1]["gain_low"]

    rows = [row for row in cli.json("suggest-all", "--score", "learned") if row["user"] == "0"]
    suggested = cli.candidates("0", "--score", "learned")
    assert suggested == [(row["candidate"], row["mutuals"]) for row in rows]
    cli("add", "dismiss", "0", suggested[0][0])
    assert cli.candidates("0", "--score", "learned", "--top", 9) == suggested[1:]


def test_training_on_a_file_touches_no_store(cli, follows, home, tmp_path):
    assert "-o" in cli.error("train", "--from", follows, code=2)
    outcome = cli("train", "--from", follows, "-o", tmp_path / "model.txt", *ONE_THREAD)
    assert "x the recall of common" in outcome.err
    learned = ("--from", follows, "--score", "learned", "--model", tmp_path / "model.txt")
    assert len(cli.candidates("0", *learned)) == 10
    assert "trained on follows" in cli.error("suggest", "0", *learned, "--undirected")
    assert not home.exists()


def test_the_table_the_json_and_the_chart_show_the_same_scores(cli, follows, tmp_path):
    command = ("evaluate", "--from", follows, "--score", "jaccard", "--top", 5, "--users", "all")
    cli(*command, "-o", tmp_path / "report.json", "--plot", tmp_path / "chart.svg")
    scores = json.loads((tmp_path / "report.json").read_text())["scores"]
    assert [row["score"] for row in scores] == ["popular", "common", "jaccard"]
    table = [line.split()[:2] for line in cli(*command).out.splitlines()[1:4]]
    assert table == [[row["score"], f"{row['recall']:.3f}"] for row in scores]
    chart = (tmp_path / "chart.svg").read_text()
    assert all(label in chart for label in ("popular", "jaccard", "recall@5", "coverage@5"))


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        ((), 1, "too small"),
        (("--users", "many"), 2, "--users"),
        (("--score", "best"), 2, "no score 'best'"),
        (("--plot", "chart.docx"), 2, "png, svg, pdf"),
        (("--plot", "absent/chart.png"), 1, "folder does not exist"),
    ],
)
def test_refusals(cli, arguments, code, complaint):
    assert complaint in cli.error("evaluate", "--from", SAMPLE, *arguments, code=code)


def test_a_plot_without_matplotlib_is_refused_before_the_work(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert ".[plot]" in cli.error("evaluate", "--from", SAMPLE, "--plot", tmp_path / "chart.png")
