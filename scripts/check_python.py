"""Says what is needed if this Python is too old. It has to run on any Python 3, so it uses nothing new."""

import platform
import re
import sys
from pathlib import Path

project = (Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8")
needed = re.search(r'requires-python = ">=(.+)"', project).group(1)

if sys.version_info < tuple(map(int, needed.split("."))):
    sys.exit(
        f"fofgraph needs Python {needed} or later, and {sys.executable} is {platform.python_version()}. "
        f"Install it (python.org, or `uv python install {needed}`), delete .venv if there is one, "
        f"and run make again with PYTHON=python{needed}."
    )
