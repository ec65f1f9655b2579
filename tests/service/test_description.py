"""/openapi.json and the manual are true."""

import os
import re
import subprocess
import sys

import pytest

import fofgraph
from benchmarks.service_process import running_service
from tests.support.cli import SAMPLE
from tests.support.environment import ROOT

pytestmark = pytest.mark.slow

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
SETTINGS = """
headers = { Authorization = "Bearer ${TOKEN}" }
generation.database = "none"

# Real ids and columns among the generated ones, or nearly every answer would be 404.
[dictionaries]
ids.values = ["ana", "ben", "fay", "gus", "zoe"]
columns.values = ["age", "group", "joined"]

[parameters]
"query.user" = { dictionary = "ids", probability = 0.8 }
"query.candidate" = { dictionary = "ids", probability = 0.8 }
"""


def test_schemathesis_finds_no_server_error_and_no_untruth(service, client, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    (tmp_path / "openapi.json").write_text(client.get("/openapi.json").text)
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", service.url]
    options = ["--seed=20", "--max-examples=40", "--phases=coverage,fuzzing", f"--checks={CHECKS}"]
    env = os.environ | {"TOKEN": service.token}
    run = subprocess.run([*command, *options], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"(\d+) generated", run.stdout)[1]) > 200


def test_the_walk_through_prints_what_the_manual_shows(home):
    block = re.search(r"```shell\n(.*?)```", (ROOT / "docs" / "service.md").read_text(), re.DOTALL)[1]
    script = "\n".join(re.findall(r"^\$ (.*)", block, re.MULTILINE))
    with fofgraph.open_store() as store:
        fofgraph.load(store, SAMPLE)
    with running_service(home, "--workers", 1) as service:
        command = ["bash", "-ec", script.replace("http://127.0.0.1:8420", service.url)]
        env = {"PATH": os.environ["PATH"], "FOFGRAPH_TOKEN": service.token}
        printed = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    assert printed == re.sub(r"(?m)^\$ .*\n", "", block)
