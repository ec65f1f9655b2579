"""`db start`, `stop`, `status` and `browser`."""

import json
from dataclasses import asdict
from typing import Annotated
lazy import webbrowser

from typer import Argument, Option, Typer

from fofgraph.cli.options import EnvFile, ReportFormat, examples, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.terminal import as_typed, say, write_lines
from fofgraph.stores.neo4j.schema import query_names
from fofgraph.stores.opening import open_store
lazy from fofgraph.api.server import browser_query, is_own_server, server_status, start_server, stop_server

app = Typer(help="Run this home's own Neo4j server, and open Neo4j Browser.", no_args_is_help=True)

_QUERIES = ", ".join(query_names())


@app.command(epilog=examples("db start"))
def start() -> None:
    """Start the server. Any command that needs it does so too."""
    with open_store(progress=TerminalProgress()) as store:
        server = start_server(store)
        say(f"Neo4j runs at {server.uri}; the login is in {server.env_file}.")
        if not is_own_server(store):
            say(f"The store is still {store.location}; `fofgraph load FILE --neo4j` moves it to this server.")


@app.command(epilog=examples("db stop"))
def stop() -> None:
    """Stop the server. Its data stays."""
    with open_store(progress=TerminalProgress()) as store:
        say("Stopped Neo4j." if stop_server(store) else "Neo4j was not running.")


@app.command(epilog=examples("db status", "db status --format json"))
def status(format: ReportFormat = "table") -> None:
    """Say whether the server runs, and how other tools can connect to it."""
    with open_store() as store:
        server = server_status(store)
    if format == "json":
        write_lines([json.dumps(asdict(server), default=str)])
        return
    facts = asdict(server) | {"running": "yes" if server.running else "no"}
    write_lines(f"{name.replace('_', ' '):<13}{value}" for name, value in facts.items() if value is not None)
    if server.uri is None:
        say("This home has no server yet; `fofgraph load FILE --neo4j` sets one up.")


@app.command(epilog=examples("db browser ana", "db browser ana zoe", "db browser ana ben --query in_common"))
def browser(
    user: Annotated[str | None, Argument(metavar="USER", show_default=False)] = None,
    other: Annotated[str | None, Argument(metavar="OTHER", show_default=False)] = None,
    query: Annotated[str | None, text_option("NAME", f"One of {_QUERIES}.")] = None,
    top: Annotated[int | None, text_option("N", "The most rows to return.")] = None,
    launch: Annotated[bool, Option("--open/--no-open", help="Whether to open the link too.")] = True,
    env_file: EnvFile = None,
) -> None:
    """Open Neo4j Browser on an overview, one user's suggestions, or why OTHER is suggested."""
    with open_store(env_file=env_file, progress=TerminalProgress()) as store:
        filled = browser_query(store, user, other, query=query, top=top, wording=as_typed)
        if filled.note:
            say(filled.note)
        if filled.link is None:
            write_lines(filled.cypher.split("\n"))
            say(
                f"The store is {store.location}, which has a Browser of its own: usually on port 7474, "
                "and for Aura under Query in its console. Paste this query there, "
                "after `:config autoComplete: false` if it should draw only the follows that the query returns."
            )
            return
        write_lines([filled.link])
        say(
            f"Log in as neo4j with the NEO4J_PASSWORD in {server_status(store).env_file}, then run the query."
        )
    if launch and not webbrowser.open(filled.link):
        say("No web browser could be started; open the link yourself.")
