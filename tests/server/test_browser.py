"""`fofgraph db`, and Neo4j Browser in Chromium, on the home's own server."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.schema import QUERY_FOLDER
from tests.support.chromium import confined_page
from tests.support.environment import ROOT
from tests.support.neo4j import own_server

SAMPLE = ROOT / "import" / "community.csv"
ODD = "</script><img src=x onerror=alert(1)> a&b#c+d%20; \"'\\u0022 // $top"

expect.set_options(timeout=60_000)


def fofgraph(home, *arguments, status=0, **variables):
    command = [Path(sys.executable).with_name("fofgraph"), *arguments]
    environment = os.environ | {"FOFGRAPH_HOME": str(home), "BROWSER": "true", **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def status_of(home):
    return json.loads(fofgraph(home, "db", "status", "--format", "json").stdout)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    server = own_server(home / "neo4j")
    try:
        fofgraph(home, "load", SAMPLE, "--neo4j")
        fofgraph(home, "add", "follow", ODD, "lou")
        fofgraph(home, "add", "follow", "lou", "kim")
        yield home
    finally:
        server.stop()


@pytest.fixture
def browse(loaded, chromium):
    """Opens the link that `db browser` prints, logs in and runs the query."""
    status = status_of(loaded)
    bolt = (f"{status['uri']}/".replace("bolt", scheme) for scheme in ("ws", "http"))
    with confined_page(
        chromium, (urljoin(status["browser_url"], "/"), *bolt), width=1000, height=900
    ) as page:

        def run(*arguments):
            page.goto(fofgraph(loaded, "db", "browser", *arguments).stdout.strip())
            page.get_by_test_id("password").fill(Credentials.from_env_file(Path(status["env_file"])).password)
            page.get_by_test_id("connect").click()
            expect(page.get_by_text("You are connected")).to_be_visible()
            page.get_by_test_id("editor-Run").click()
            return page

        yield run


def test_browser_lists_the_suggestions(browse):
    candidates = browse("ana").locator("tbody tr td:nth-child(2)")
    expect(candidates).to_have_text(['"zoe"', '"fay"', '"gus"', '"hal"', '"ivy"'])


def test_browser_draws_why_and_takes_the_style(browse):
    page = browse("ana", "--query", "why")
    nodes = page.locator("svg g.node")
    expect(nodes).to_have_count(6)
    assert sorted(map(str.strip, nodes.all_text_contents())) == ["ana", "ben", "cara", "dev", "eli", "zoe"]
    style = {"name": "style.grass", "text": (QUERY_FOLDER / "style.grass").read_text()}
    drop = "({name, text}) => { const t = new DataTransfer(); t.items.add(new File([text], name)); return t }"
    page.get_by_test_id("editor-Run").dispatch_event(
        "drop", {"dataTransfer": page.evaluate_handle(drop, style)}
    )
    expect(nodes.first.locator("circle.b-outline")).to_have_attribute("fill", "#D3E7FF")
    assert sorted(map(str.strip, nodes.all_text_contents())) == ["ana", "ben", "cara", "dev", "eli", "zoe"]


def test_any_id_survives_the_link(browse):
    expect(browse(ODD).locator("tbody tr td:nth-child(2)")).to_have_text(['"kim"'])


def test_the_link_is_opened_and_the_password_is_only_pointed_at(loaded, tmp_path):
    opener = tmp_path / "opener"
    opener.write_text(f'#!/bin/sh\necho "$1" >> "{tmp_path}/opened"\n')
    opener.chmod(0o755)
    done = fofgraph(loaded, "db", "browser", "ANA", "--top", "3", BROWSER=str(opener))
    fofgraph(loaded, "db", "browser", "--no-open", BROWSER=str(opener))
    assert (tmp_path / "opened").read_text() == done.stdout
    assert "%22ana%22" in done.stdout
    assert "toInteger%283%29" in done.stdout
    env_file = status_of(loaded)["env_file"]
    assert env_file in done.stderr
    assert Credentials.from_env_file(Path(env_file)).password not in done.stdout + done.stderr


def test_for_another_server_the_query_is_printed(loaded, home):
    done = fofgraph(home, "db", "browser", "ana", "zoe", "--env-file", status_of(loaded)["env_file"])
    assert 'MATCH (me:User {id: "ana"}), (c:User {id: "zoe"})' in done.stdout.splitlines()
    assert "Paste this query" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["anna"], 1, "did you mean 'ana'"),
        (["--query", "../suggest"], 2, "--query takes follow_back, in_common"),
        (["ana", "--query", "in_common"], 2, "is about two users"),
        (["ana", "--query", "overview"], 2, "is about no user"),
        (["ana", "--top", "0"], 2, "--top takes"),
    ],
)
def test_wrong_arguments_get_a_sentence(loaded, arguments, status, message):
    assert message in fofgraph(loaded, "db", "browser", *arguments, status=status).stderr


def test_stop_start_and_status(loaded):
    before = status_of(loaded)
    assert before["running"]
    assert "Stopped" in fofgraph(loaded, "db", "stop").stderr
    assert status_of(loaded) == before | {"running": False, "pid": None}
    assert fofgraph(loaded, "db", "status").stdout.split()[:4] == ["running", "no", "uri", before["uri"]]
    assert "Neo4j runs at" in fofgraph(loaded, "db", "start").stderr
    assert status_of(loaded)["running"]


def test_a_home_without_a_server_says_how_to_get_one(home):
    fofgraph(home, "load", SAMPLE)
    assert "load FILE --neo4j" in fofgraph(home, "db", "browser", "ana", status=1).stderr
    assert "load FILE --neo4j" in fofgraph(home, "db", "status").stderr
    assert "not running" in fofgraph(home, "db", "stop").stderr
    assert not any(status_of(home).values())
