"""Imports run one way, and a command imports only the libraries that it needs."""

import ast
import re
import subprocess
import sys

import pytest

from tests.support.cli import SAMPLE
from tests.support.environment import ROOT

LAYERS = [
    {"errors"},
    {"base"},
    {"graph"},
    {"readers", "output"},
    {"engines"},
    {"evaluation", "recommender"},
    {"stores"},
    {"api"},
    {"service"},
    {"cli"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports():
    """Pairs of dotted names, split: a module, and something that it imports."""
    for file in (ROOT / "fofgraph").glob("*/**/*.py"):
        module = file.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((module, tuple(f"{prefix}{alias.name}".split("."))) for alias in node.names)


IMPORTS = list(imports())
OWN = [(module, name) for module, name in IMPORTS if name[0] == "fofgraph"]


def test_imports_point_down():
    assert len(OWN) > 100
    assert [(a, b) for a, b in OWN if a[1] != b[1] and HEIGHT[a[1]] <= HEIGHT[b[1]]] == []


def test_engines_keep_apart_but_for_calling_the_kernel():
    assert {(a[2], b[2]) for a, b in OWN if a[1] == b[1] == "engines" and a[2] != b[2]} <= {
        ("spark", "sparse"),
        ("learned", "sparse"),
    }


def test_the_reference_takes_only_data_types_from_the_rest():
    taken = {b[-1] for a, b in OWN if "mapreduce" in a and "mapreduce" not in b}
    assert taken == {"Graph", "Links", "Ranking", "Suggestion"}


def test_only_the_service_knows_http():
    assert {module[1] for module, name in IMPORTS if name[0] in ("granian", "prometheus_client")} == {
        "service"
    }


def test_only_the_command_line_spells_flags():
    """Elsewhere a message holds an `Option`, which each interface words its own way."""
    spelled = []
    for file in (ROOT / "fofgraph").glob("*/**/*.py"):
        if "cli" not in file.parts and file.parent.name != "server":  # which passes flags to Java
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.Raise):
                    typed = [
                        call
                        for call in ast.walk(node)
                        if isinstance(call, ast.Call) and ast.unparse(call.func) == "Command"
                    ]
                    texts = {each for each in ast.walk(node) if isinstance(each, ast.Constant)}
                    texts -= {each for call in typed for each in ast.walk(call)}
                    spelled += [
                        (file.name, each.value) for each in texts if re.search(r" --[a-z]", str(each.value))
                    ]
    assert spelled == []


def test_only_the_command_line_knows_typer_and_rich():
    assert {module[1] for module, name in IMPORTS if name[0] in ("typer", "rich")} == {"cli"}


@pytest.mark.parametrize(
    ("command", "needed"), [("suggest ana", {"networkx"}), ("add follow ana zoe", set()), ("stats", set())]
)
def test_a_quick_command_imports_no_library_in_vain(cli, command, needed):
    cli("load", SAMPLE)
    arguments = [sys.executable, "-X", "importtime", "-m", "fofgraph", *command.split()]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    heavy = {
        "networkx",
        "numba",
        "polars",
        "pyarrow",
        "pandas",
        "scipy",
        "neo4j",
        "lightgbm",
        "pyspark",
        "rich",
    }
    assert imported & heavy == needed
