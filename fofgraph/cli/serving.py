"""`serve`."""

import os
from functools import partial
from typing import Annotated

from typer import Option

from fofgraph.cli.options import EnvFile
from fofgraph.cli.progress import TerminalProgress
from fofgraph.stores.opening import open_store
lazy from fofgraph.service import running

_MOST_WORKERS_UNASKED = 4


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8420,
    workers: Annotated[
        int | None,
        Option(
            min=1, max=256, metavar="N", help=f"By default, one for each core, up to {_MOST_WORKERS_UNASKED}."
        ),
    ] = None,
    offline: Annotated[
        bool, Option("--offline", help="Answer from the cache of Neo4j while it cannot be reached.")
    ] = False,
    env_file: EnvFile = None,
) -> None:
    """Answer and take edits over HTTP.

    Requests need the token in FOFGRAPH_TOKEN, or else the one that is generated in the home.
    FOFGRAPH_READ_TOKEN sets a second one, which cannot edit.
    """
    workers = workers or min(os.process_cpu_count() or 1, _MOST_WORKERS_UNASKED)
    running.serve(partial(open_store, env_file=env_file), host, port, workers, offline, TerminalProgress())


EXAMPLES = {"serve": ("serve", "serve --port 9000 --workers 2")}
