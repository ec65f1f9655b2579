"""Runs the command line, in this process or in one of its own."""

import json
import subprocess
import sys
from typing import NamedTuple

from tests.support.environment import ROOT
lazy from fofgraph.cli.app import run

SAMPLE = ROOT / "import" / "community.csv"
COMMAND = [sys.executable, "-m", "fofgraph"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Cli:
    def __init__(self, capfd):
        self._capfd = capfd

    def __call__(self, *arguments, code=0):
        self._capfd.readouterr()
        try:
            run([str(argument) for argument in arguments])
        except SystemExit as exit_:
            outcome = Outcome(exit_.code or 0, *self._capfd.readouterr())
        assert outcome.code == code, outcome
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").out)

    def candidates(self, user, *arguments):
        return [(row["candidate"], row["mutuals"]) for row in self.json("suggest", user, *arguments)]

    def error(self, *arguments, code=1):
        """The one sentence that a failure gives."""
        outcome = self(*arguments, code=code)
        assert outcome.out == ""
        [sentence] = [line for line in outcome.err.splitlines() if line.startswith("Error: ")]
        assert outcome.err.endswith(f"{sentence}\n")
        assert "unexpected" not in sentence
        return sentence


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def finish(process):
    out, err = process.communicate(timeout=300)
    return Outcome(process.returncode, out, err)


def files_holding(text, folder):
    """Searched by another process, since closing a file here would drop SQLite's locks on it."""
    found = subprocess.run(["grep", "-rlFas", "--", text, folder], capture_output=True, text=True)
    return found.stdout.splitlines()
