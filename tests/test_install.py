"""The package as pip builds it, run from another folder."""

import os
import subprocess
import sys

from tests.support.cli import SAMPLE
from tests.support.environment import ROOT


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
