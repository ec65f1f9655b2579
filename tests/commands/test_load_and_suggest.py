import csv
import io
import json

import polars as pl
import pytest

import fofgraph
from fofgraph import recommender
from fofgraph.recommender.request import Request
from tests.support.cli import SAMPLE, finish, start
from tests.support.environment import public_file

ANA = [("zoe", 4), ("fay", 3), ("gus", 2), ("hal", 1), ("ivy", 1)]


@pytest.fixture
def loaded(cli):
    cli("load", SAMPLE)


def test_load_says_what_it_read_dropped_and_where_it_went(cli, tmp_path, home):
    (file := tmp_path / "f.txt").write_text("a b\na b\nb b\nb c\n")
    _, out, err = cli("load", file)
    assert out == ""
    for fact in ("3 users", "2 follows", "1 repeat", "1 self-follow", str(home)):
        assert fact in err


def test_load_takes_stdin():
    with SAMPLE.open() as file:
        assert finish(start("load", "-", stdin=file)).code == 0
    assert finish(start("suggest", "ana", "--top", "1", "--format", "csv")).out.endswith('4,"ben,cara,dev"\n')


def test_a_dry_run_shows_rows_and_stores_nothing(cli, home):
    assert "ana       ben" in cli("load", SAMPLE, "--dry-run").out
    assert not home.exists()


def test_from_touches_no_store(cli, home, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "not even an address")
    assert cli.candidates("ana", "--from", SAMPLE) == ANA
    assert not home.exists()


@pytest.mark.parametrize(
    ("text", "cause"), [(None, "f.csv"), ("", "f.csv"), ("source,target\na,b\nc,\n", "line 3")]
)
def test_bad_input_leaves_the_store_as_it_was(cli, loaded, tmp_path, text, cause):
    if text is not None:
        (tmp_path / "f.csv").write_text(text)
    assert cause in cli.error("load", tmp_path / "f.csv", "--replace")
    assert cli.candidates("ana") == ANA


def test_the_table_names_the_mutuals(cli, loaded):
    assert cli("suggest", "ana", "--top", "2").out == (
        "rank  candidate  score  mutuals  via\n"
        "   1  zoe            4        4  ben, cara, dev and 1 more\n"
        "   2  fay            3        3  ben, cara, dev\n"
    )


def test_formats_for_programs_hold_the_same_rows(cli, loaded, tmp_path):
    first = {"user": "ana", "rank": 1, "candidate": "zoe", "score": 4, "mutuals": 4}
    rows = cli.json("suggest", "ana")
    assert rows[0] == first | {"via": ["ben", "cara", "dev"]}
    assert list(map(json.loads, cli("suggest", "ana", "--format", "jsonl").out.splitlines())) == rows
    cli("suggest", "ana", "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").to_dicts() == rows
    table = list(csv.DictReader(io.StringIO(cli("suggest", "ana", "--format", "csv").out)))
    assert table[0] == {name: str(value) for name, value in first.items()} | {"via": "ben,cara,dev"}


def test_an_unknown_user_gets_near_matches(cli, loaded):
    assert "did you mean 'cara'" in cli.error("suggest", "carla")


@pytest.mark.parametrize("name", ["ANA", "@ana", " @Ana "])
def test_a_name_finds_the_one_user_that_fits(cli, loaded, name):
    assert cli.json("suggest", name)[0]["user"] == "ana"


def test_a_name_that_fits_two_users_is_refused(cli, tmp_path):
    (file := tmp_path / "f.txt").write_text("jo x\nJo y\nx 1\ny 2\n")
    cli("load", file, "--case", "keep")
    assert "'Jo' or 'jo'" in cli.error("suggest", "JO")
    assert cli.candidates("Jo") == [("2", 1)]


def test_no_suggestions_is_a_success_with_a_reason(cli, loaded):
    _, out, err = cli("suggest", "lou", "--format", "json")
    assert (out, "follow nobody" in err) == ("[]\n", True)
    assert "5 mutuals" in cli("suggest", "ana", "--min-mutuals", "5").err


def test_an_empty_home_says_how_to_fill_it(cli):
    assert "fofgraph load" in cli.error("suggest", "ana")


@pytest.mark.parametrize(
    "arguments",
    [
        "suggest ana --top 0",
        "suggest ana --top many",
        "suggest ana --min-mutuals 0",
        "suggest ana --engine neo4j",
        "suggest ana --engine spark",
        "suggest ana --reverse",
        "suggest ana --undirected",
        "suggest ana --label Person",
        "suggest ana --fill popular --top all",
        "suggest-all --write-back",
        "suggest-all --engine spark",
        "suggest-all -o out.unknown",
        "add follow ana",
        "add hidden ana ben",
        "add block ana ana",
    ],
)
def test_wrong_usage_exits_with_2(cli, loaded, arguments):
    cli.error(*arguments.split(), code=2)


def test_the_input_is_never_the_output(cli, tmp_path):
    (file := tmp_path / "f.csv").write_text(SAMPLE.read_text())
    cli.error("suggest-all", "--from", file, "-o", file, code=2)
    assert file.read_text() == SAMPLE.read_text()


def test_no_input_and_no_file_of_the_store_is_ever_the_output(cli, loaded, home, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    (file := folder / "f.csv").write_text(SAMPLE.read_text())
    (own := tmp_path / "mine.csv").write_text("Account address\nb@x.example\n")
    cli.error("suggest-all", "--from", folder, "-o", file, code=2)
    cli.error("export", "--from", file, "--from", f"a@x.example={own}", "-o", own, code=2)
    cli.error("export", "--format", "csv", "-o", home / "graph.snapshot", code=2)
    cli.error("suggest", "ana", "--html", next(home.glob("*.log")), code=2)
    with pytest.raises(fofgraph.UsageError), fofgraph.open_store() as store:
        fofgraph.export(store, home / "graph.snapshot", "csv")
    assert (file.read_text(), own.read_text()) == (SAMPLE.read_text(), "Account address\nb@x.example\n")
    assert cli.candidates("ana") == ANA


@pytest.mark.parametrize(
    ("paths", "user", "top", "engine"),
    [
        (20, "ana", 1, "sparse"),
        (20, "zoe", 1, "networkx"),
        (50, "ana", None, "sparse"),
        (50, "ana", 1, "networkx"),
    ],
)
def test_a_large_neighbourhood_goes_to_the_kernel(monkeypatch, paths, user, top, engine):
    monkeypatch.setattr(recommender, "NETWORKX_PATHS", paths)
    owner = fofgraph.read(SAMPLE).recommender
    assert owner.suggest(user, Request.of(top=top, once=True)).rows
    assert ("suggester" in vars(owner._derived)) == (engine == "sparse")


def test_filling_obeys_exclusions_and_says_so(cli, loaded):
    cli("add", "hidden", "fay")
    cli("add", "block", "zoe", "lou")
    cli("add", "dismiss", "lou", "ana")
    rows = cli.json("suggest", "lou", "--fill", "popular", "--top", "2")
    assert [(row["candidate"], row["mutuals"], row["filled"]) for row in rows] == [
        ("cara", 0, True),
        ("gus", 0, True),
    ]


@pytest.mark.parametrize("floor", [(), ("--min-mutuals", "3")])
def test_everyone_is_filled_as_one_user_is(cli, loaded, floor):
    options = ("--fill", "popular", "--top", "6", *floor)
    everyone = cli.json("suggest-all", *options)
    one_by_one = [
        {name: value for name, value in row.items() if name != "via"}
        for user in dict.fromkeys(row["user"] for row in everyone)
        for row in cli.json("suggest", user, *options)
    ]
    assert everyone == one_by_one
    assert {row["filled"] for row in everyone} == {True, False}


@pytest.mark.parametrize("engine", ["networkx", "mapreduce"])
def test_every_engine_can_rank_everyone(cli, loaded, engine):
    assert cli("suggest-all", "--engine", engine).out == cli("suggest-all").out


def test_everyone_in_livejournal_gets_the_published_list(cli):
    import gzip

    published = gzip.decompress(public_file("soc-LiveJournal1Adj.top10.txt.gz").read_bytes()).decode()
    ours = cli("suggest-all", "--from", public_file("soc-LiveJournal1Adj.txt"), "--format", "lists").out
    assert ours.splitlines() == published.splitlines()
    assert len(ours.splitlines()) == 49_995


def test_a_reader_that_stops_early_is_no_failure():
    process = start("suggest-all", "--from", public_file("wiki-Vote.txt"), "--top", "all")
    assert process.stdout.readline() == "user,rank,candidate,score,mutuals\n"
    process.stdout.close()
    with process:
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_stats(cli, loaded):
    figures = cli.json("stats")
    assert (figures["users"], figures["follows"], figures["store"]) == (13, 42, "snapshot")
    assert figures["hubs"][0] == {"user": "fay", "followers": 6, "following": 4}
    assert "13" in cli("stats").out


def test_stats_worked_out_on_paper(cli, tmp_path):
    (file := tmp_path / "f.txt").write_text("a b\nb a\nb c\na c\n")
    figures = cli.json("stats", "--from", file)
    assert (figures["reciprocity"], figures["two_hop_paths"]) == (0.5, 4)
    assert [tuple(band.values()) for band in figures["degrees"]] == [(0, 0, 1, 0), (1, 1, 0, 2), (2, 3, 2, 1)]
