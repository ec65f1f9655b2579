"""What the package asks for, and the package as pip builds it, run from another folder."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.cli import SAMPLE
from tests.support.environment import ROOT
from tests.test_layers import IMPORTS

PYPROJECT = (ROOT / "pyproject.toml").read_text()
PROJECT = tomllib.loads(PYPROJECT)["project"]


def requirements(*extras):
    lines = [
        *PROJECT["dependencies"],
        *(line for extra in extras for line in PROJECT["optional-dependencies"][extra]),
    ]
    return {canonicalize_name(each.name): each for each in map(Requirement, lines) if each.name != "fofgraph"}


def test_what_is_imported_is_declared_and_the_reverse():
    providers = packages_distributions()
    modules = {name[0] for _, name in IMPORTS} - sys.stdlib_module_names - {"fofgraph"}
    imported = {canonicalize_name(provider) for module in modules for provider in providers[module]}
    indirect = {"defusedxml", "lightgbm"}  # imported by openpyxl, and by name
    assert imported | indirect == set(requirements("learned", "plot", "spark"))


def test_every_requirement_has_a_floor():
    every = requirements(*PROJECT["optional-dependencies"]).values()
    assert [each.name for each in every if ">=" not in str(each.specifier)] == []


def test_make_demo_says_which_python_it_needs(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "pyproject.toml").write_text(re.sub(r'(requires-python = ">=3\.)\d+', r"\g<1>99", PYPROJECT))
    done = subprocess.run(
        ["make", "demo", f"PYTHON={sys.executable}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode
    assert "needs Python 3.99 or later" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_an_installed_copy_has_all_that_it_needs(neo4j, tmp_path, tmp_path_factory):
    site = tmp_path_factory.getbasetemp() / "site"
    if not site.exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT], check=True
        )

    def run(*arguments, **variables):
        environment = os.environ | {"PYTHONPATH": str(site)} | variables
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        ).stdout

    assert run("-c", "import fofgraph.stores.neo4j.schema as s; print(s.QUERY_FOLDER)").startswith(str(site))
    for store in ({}, {"NEO4J_URI": neo4j.uri, "NEO4J_PASSWORD": neo4j.password}):
        run(site / "bin" / "fofgraph", "load", SAMPLE, **store)
        assert "zoe" in run(site / "bin" / "fofgraph", "suggest", "ana", "--html", "ana.html", **store)
