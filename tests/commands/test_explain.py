import math

import pytest

from tests.support.cli import SAMPLE


@pytest.fixture(autouse=True)
def loaded(cli):
    cli("load", SAMPLE)


def test_every_mutual_is_listed_with_its_share(cli):
    why = cli.json("explain", "ana", "zoe", "--score", "adamic-adar")
    degrees = {"eli": 3, "dev": 4, "ben": 5, "cara": 5}
    assert [row["mutual"] for row in why["mutuals"]] == list(degrees)
    assert [row["share"] for row in why["mutuals"]] == pytest.approx(
        [1 / math.log(d) for d in degrees.values()]
    )
    assert (why["verdict"], why["rank"]) == ("suggested", 1)


@pytest.mark.parametrize("score", ["common", "resource-allocation", "jaccard"])
def test_shares_add_up_to_the_suggested_score(cli, score):
    for row in cli.json("suggest", "ana", "--score", score):
        why = cli.json("explain", "ana", row["candidate"], "--score", score)
        assert (why["rank"], why["score"]) == (row["rank"], row["score"])
        assert sum(mutual["share"] for mutual in why["mutuals"]) == pytest.approx(row["score"])


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ("follow ana zoe", "followed"),
        ("block zoe ana", "blocked"),
        ("dismiss ana zoe", "dismissed"),
        ("hidden zoe", "hidden"),
    ],
)
def test_the_reason_for_no_suggestion(cli, edit, verdict):
    cli("add", *edit.split())
    why = cli.json("explain", "ana", "zoe")
    assert (why["verdict"], why["rank"], why["mutuals"]) == (verdict, None, [])


def test_someone_far_away_comes_with_the_shortest_path(cli):
    assert "4 follows away (ana → ben → gus → kim → lou)" in cli("explain", "ana", "lou").out
    assert "no chain of follows" in cli("explain", "lou", "ana").out


def test_private_follows_are_never_shown(cli):
    cli("add", "private", "cara")
    assert "cara" not in cli("explain", "ana", "zoe").out
    assert cli.json("explain", "ana", "hal")["path"] == ["ana", "eli", "ivy", "hal"]
    assert cli.json("explain", "cara", "ben")["verdict"] == "suggested"


def test_pages(cli, tmp_path):
    cli("add", "private", "dev")
    cli("explain", "ana", "zoe", "--html", tmp_path / "why.html")
    cli("suggest", "ana", "--html", tmp_path / "all.html")
    for page in (tmp_path / "why.html", tmp_path / "all.html"):
        assert ">eli<" in page.read_text()
        assert ">dev<" not in page.read_text()
