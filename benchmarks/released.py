"""Release 0.1.1, from the repository's history, to be measured beside the present code."""

import compileall
import subprocess
from pathlib import Path

from benchmarks.graphs import SCRATCH

COMMIT = "3ae5130"


def released() -> Path:
    """The folder to put on PYTHONPATH."""
    folder = SCRATCH / f"release-{COMMIT}"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[1])
        (draft := folder.with_suffix(".draft")).mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", draft], input=archive, check=True)
        draft.rename(folder)
    compileall.compile_dir(folder / "fofgraph", quiet=1)
    return folder
