"""Finding Java and fetching the jars, from a mirror that the test serves."""

import gc
import hashlib
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from fofgraph.base.progress import SILENT
from fofgraph.errors import SetupError
from fofgraph.stores.neo4j.server import OwnServer
from fofgraph.stores.neo4j.server.jars import fetch_jars
from fofgraph.stores.neo4j.server.java import java_home
from fofgraph.stores.neo4j.server.release import CURRENT
from fofgraph.stores.neo4j.server.settings import page_cache_megabytes
from tests.support.environment import require_java

JARS = {
    "org.example:one:1": "org/example/one/1/one-1.jar",
    "org.example:two:2:x": "org/example/two/2/two-2-x.jar",
}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    folder = tmp_path / "repository"
    for coordinates, path in JARS.items():
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_text(coordinates)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("FOFGRAPH_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield folder
        server.shutdown()


@pytest.fixture
def release(tmp_path, monkeypatch, repository):
    monkeypatch.setenv("FOFGRAPH_CACHE", str(tmp_path / "cache"))
    pins = tmp_path / "jars.txt"
    pins.write_text("".join(f"{jar} {hashlib.sha256(jar.encode()).hexdigest()}\n" for jar in JARS))
    return replace(CURRENT, jar_list=pins)


def kept(tmp_path):
    return sorted(jar.read_text() for jar in (tmp_path / "cache").rglob("*.jar"))


def test_jars_are_fetched_once_however_many_ask(release, tmp_path, capsys):
    with ThreadPoolExecutor() as pool:
        folders = set(pool.map(fetch_jars, [release] * 4, [SILENT] * 4))
    assert folders == {fetch_jars(release, SILENT)}
    assert kept(tmp_path) == list(JARS)
    assert capsys.readouterr().err.count(".jar HTTP") == len(JARS)


def test_a_damaged_download_is_not_kept(release, repository, tmp_path):
    jar = repository / JARS["org.example:one:1"]
    jar.write_text("damaged")
    with pytest.raises(SetupError, match=r"org\.example:one:1 was damaged"):
        fetch_jars(release, SILENT)
    assert "damaged" not in kept(tmp_path)
    jar.write_text("org.example:one:1")
    fetch_jars(release, SILENT)
    assert kept(tmp_path) == list(JARS)


def test_half_a_file_from_a_killed_download_is_fetched_again(release, tmp_path):
    folder = fetch_jars(release, SILENT)
    half = folder / "unchecked" / JARS["org.example:one:1"]
    half.parent.mkdir(parents=True)
    (folder / "org.example-one-1.jar").rename(half).write_text("org.")
    fetch_jars(release, SILENT)
    assert kept(tmp_path) == list(JARS)


def test_a_jar_that_was_damaged_in_the_cache_is_fetched_again(release, tmp_path):
    (fetch_jars(release, SILENT) / "org.example-one-1.jar").write_text("damaged")
    fetch_jars(release, SILENT)
    assert kept(tmp_path) == list(JARS)


# jgo leaves the response open when a file is not found.
@pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")
def test_a_failed_download_names_the_jar(release, repository):
    (repository / JARS["org.example:one:1"]).unlink()
    with pytest.raises(SetupError, match=r"Cannot download org\.example:one:1 from http://127\.0\.0\.1"):
        fetch_jars(release, SILENT)
    gc.collect()


def test_a_password_in_the_mirror_is_refused_and_not_repeated(release, monkeypatch):
    mirror = os.environ["FOFGRAPH_MAVEN_MIRROR"]
    monkeypatch.setenv("FOFGRAPH_MAVEN_MIRROR", mirror.replace("://", "://me:secret@"))
    with pytest.raises(SetupError, match="netrc") as refusal:
        fetch_jars(release, SILENT)
    assert "secret" not in str(refusal.value)


def test_a_cache_that_cannot_be_written_names_the_variable(release, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(SetupError, match="FOFGRAPH_CACHE"):
        fetch_jars(release, SILENT)


def java_saying(home, version):
    java = home / "bin" / "java"
    java.parent.mkdir(parents=True)
    said = f"Property settings:\n    java.home = {home}\n    java.specification.version = {version}\n"
    java.write_text(f"#!/bin/sh\necho '{said}' >&2\n")
    java.chmod(0o755)
    return java


@pytest.mark.parametrize(
    ("version", "problem"), [(None, "none was found"), ("1.8", "is Java 8"), ("21", "is Java 21")]
)
def test_without_a_recent_java_nothing_is_made(tmp_path, monkeypatch, version, problem):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(java_saying(tmp_path, version).parent if version else tmp_path))
    monkeypatch.setenv("FOFGRAPH_CACHE", str(tmp_path / "made" / "cache"))
    with pytest.raises(SetupError, match=f"needs Java 25 or later.*{problem}.*apt install"):
        OwnServer(tmp_path / "made" / "neo4j").start()
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("in_java_home", "chosen"), [("26", "home"), ("21", "path")])
def test_java_home_comes_first_unless_it_is_too_old(tmp_path, monkeypatch, in_java_home, chosen):
    javas = {"home": java_saying(tmp_path / "a", in_java_home), "path": java_saying(tmp_path / "b", "25")}
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "a"))
    monkeypatch.setenv("PATH", str(javas["path"].parent))
    assert java_home() == javas[chosen].parents[1]


def test_the_home_of_a_shim_is_that_of_the_java_behind_it(tmp_path, monkeypatch):
    real = require_java()
    shim = tmp_path / "java"
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(str(real))}/bin/java "$@"\n')
    shim.chmod(0o755)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert java_home() == real
    assert (real / "release").is_file()


@pytest.mark.parametrize(
    ("database", "memory", "cache"), [(0, 16384, 512), (350, 16384, 1212), (9000, 4096, 1024)]
)
def test_the_page_cache_fits_the_graph_and_the_machine(database, memory, cache):
    assert page_cache_megabytes(database * 2**20, memory * 2**20) == cache


def test_importing_the_server_loads_nothing_heavy():
    code = "import sys, fofgraph.stores.neo4j.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "fofgraph.stores.neo4j.server" in loaded
    assert not {"jgo", "polars", "numpy", "requests", "neo4j", "filelock"} & set(loaded)
