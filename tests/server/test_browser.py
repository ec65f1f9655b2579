"""`fofgraph db`, and Neo4j Browser in Chromium, on the home's own server."""

import os
from pathlib import Path
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.schema import QUERY_FOLDER
from tests.support.chromium import confined_page
from tests.support.cli import SAMPLE, finish, start
from tests.support.cypher import Cypher
from tests.support.neo4j import own_server

ODD = "</script><img src=x onerror=alert(1)> a&b#c+d%20; \"'\\u0022 // $top"
FAN, STAR, *MUTUALS = (str(109348203482093400 + i) for i in range(42))  # as long as Mastodon's ids

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    follows = home / "follows.csv"
    follows.write_text(SAMPLE.read_text() + "".join(f"{FAN},{each}\n{each},{STAR}\n" for each in MUTUALS))
    server = own_server(home / "neo4j")
    try:
        for command in (
            ("load", follows, "--neo4j"),
            ("add", "follow", ODD, "lou"),
            ("add", "follow", "lou", "kim"),
        ):
            done = finish(start(*command, env=os.environ | {"FOFGRAPH_HOME": str(home)}))
            assert done.code == 0, done.err
        with Cypher(server.start()) as cypher:
            cypher("MATCH (star:User {id: $id}) SET star.name = 'Ada King'", id=STAR)
        yield home
    finally:
        server.stop()


@pytest.fixture
def status(loaded, cli, monkeypatch):
    """Makes that home the command line's."""
    monkeypatch.setenv("FOFGRAPH_HOME", str(loaded))
    return cli.json("db", "status")


def password_in(status):
    return Credentials.from_env_file(Path(status["env_file"])).password


@pytest.fixture
def browse(status, cli, chromium):
    """Opens the link that `db browser` prints, logs in and runs the query."""
    bolt = (f"{status['uri']}/".replace("bolt", scheme) for scheme in ("ws", "http"))
    with confined_page(
        chromium, (urljoin(status["browser_url"], "/"), *bolt), width=1400, height=900
    ) as page:

        def run(*arguments):
            page.goto(cli("db", "browser", *arguments, "--no-open").out.strip())
            page.get_by_test_id("password").fill(password_in(status))
            page.get_by_test_id("connect").click()
            for sign in ("You are connected", ":config autoComplete"):
                expect(page.get_by_text(sign).first).to_be_visible()
            page.get_by_test_id("editor-Run").click()
            return page

        yield run
        expect(page.get_by_text("neo4j$").first).to_be_visible()  # the prompt, once it has found the database
        expect(page.get_by_text("ERROR", exact=True)).to_have_count(0)


def cells(page):
    return page.get_by_test_id("frame").first.locator("tbody tr td:nth-child(2)")


def captions(page, count):
    nodes = page.locator("svg g.node")
    expect(nodes).to_have_count(count)
    return sorted(" ".join(text.split()) for text in nodes.all_text_contents())


def test_browser_lists_the_suggestions(browse):
    expect(cells(browse("ana"))).to_have_text(['"zoe"', '"fay"', '"gus"', '"hal"', '"ivy"'])


def test_browser_draws_only_the_follows_that_explain_and_takes_a_dropped_style(browse):
    page = browse("ana", "--query", "why")
    assert captions(page, 6) == ["ana", "ben", "cara", "dev", "eli", "zoe"]
    outline = page.locator("svg g.node circle.b-outline").first
    expect(outline).to_have_attribute("fill", "#D3E7FF")
    text = (QUERY_FOLDER / "style.grass").read_text().replace("#D3E7FF", "#D3E7EE")
    drop = "text => { const t = new DataTransfer(); t.items.add(new File([text], 'style.grass')); return t }"
    page.get_by_test_id("editor-Run").dispatch_event(
        "drop", {"dataTransfer": page.evaluate_handle(drop, text)}
    )
    expect(outline).to_have_attribute("fill", "#D3E7EE")
    assert captions(page, 6) == ["ana", "ben", "cara", "dev", "eli", "zoe"]
    # Browser would have added the other follows among these six by now.
    assert page.locator("svg g.relationship").count() == 8


def test_browser_shows_names_and_whole_ids_and_says_where_it_stops(browse):
    page = browse(FAN, STAR)
    assert captions(page, 27) == [FAN, *MUTUALS[:25], f"Ada King {STAR}"]
    expect(page.get_by_text("These are the first 25 of 40 mutuals.")).to_be_visible()


def test_any_id_survives_the_link(browse):
    expect(cells(browse(ODD))).to_have_text(['"kim"'])


def test_browser_gives_the_reason_for_an_empty_answer(browse):
    expect(cells(browse("ana", "ben"))).to_contain_text(["ana already follows them"])


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        ([STAR], "follow nobody yet"),
        ([STAR, "--query", "why"], "follow nobody yet"),
        ([ODD, STAR, "--query", "in_common"], "follow nobody in common"),
        ([FAN, "--query", "follow_back"], "no follower left"),
        (["ana", FAN, "--query", "shortest_path"], "No chain of follows"),
        (["ana", "--query", "written_back"], "written back for ana"),
        (["ana", "zoe", "--top", "3"], "first 3 of 4 mutuals"),
        ([FAN, FAN, "--query", "in_common"], "first 25 of 40 accounts"),
    ],
)
def test_what_is_missing_is_said_in_the_terminal_and_in_browser(status, cli, arguments, note):
    done = cli("db", "browser", *arguments, "--no-open")
    [query] = parse_qs(urlsplit(done.out.strip()).query)["arg"]
    assert note in done.err
    assert note in query.splitlines()[0]


def test_the_link_is_opened_and_the_password_is_only_pointed_at(status, tmp_path, monkeypatch):
    opener = tmp_path / "opener"
    opener.write_text(f'#!/bin/sh\necho "$1" >> "{tmp_path}/opened"\n')
    opener.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(opener))
    done = finish(start("db", "browser", "ANA", "--top", "3"))
    assert done.code == finish(start("db", "browser", "--no-open")).code == 0
    assert (tmp_path / "opened").read_text() == done.out
    assert "%22ana%22" in done.out
    assert "toInteger%283%29" in done.out
    assert status["env_file"] in done.err
    assert password_in(status) not in done.out + done.err


def test_for_another_server_the_query_is_printed(status, cli, home, monkeypatch):
    monkeypatch.setenv("FOFGRAPH_HOME", str(home))
    done = cli("db", "browser", "ana", "zoe", "--env-file", status["env_file"])
    assert 'MATCH (me:User {id: "ana"}), (c:User {id: "zoe"})' in done.out.splitlines()
    assert "Paste this query" in done.err


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["anna"], 1, "did you mean 'ana'"),
        (["--query", "../suggest"], 2, "--query takes follow_back, in_common"),
        (["ana", "--query", "in_common"], 2, "is about two users"),
        (["ana", "--query", "overview"], 2, "is about no user"),
        (["ana", "--top", "0"], 2, "--top takes"),
    ],
)
def test_wrong_arguments_get_a_sentence(status, cli, arguments, code, message):
    assert message in cli.error("db", "browser", *arguments, "--no-open", code=code)


def test_stop_start_and_status(status, cli):
    assert status["running"]
    assert "Stopped" in cli("db", "stop").err
    assert cli.json("db", "status") == status | {"running": False, "pid": None}
    assert cli("db", "status").out.split()[:4] == ["running", "no", "uri", status["uri"]]
    assert "Neo4j runs at" in cli("db", "start").err
    assert cli.json("db", "status")["running"]


def test_a_home_without_a_server_says_how_to_get_one(cli):
    cli("load", SAMPLE)
    assert "load FILE --neo4j" in cli.error("db", "browser", "ana")
    assert "load FILE --neo4j" in cli("db", "status").err
    assert "not running" in cli("db", "stop").err
    assert not any(cli.json("db", "status").values())
