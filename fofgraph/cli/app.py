"""Sets up the commands, and turns errors into exit codes."""

import os
import sys
from importlib import import_module
lazy from importlib.metadata import version as version_of

import typer

from fofgraph.cli.groups import with_option_groups
from fofgraph.cli.options import examples
from fofgraph.cli.terminal import say
from fofgraph.errors import FofgraphError, UsageError

# Each command, and the module that has its function and its EXAMPLES.
_COMMANDS = {
    "load": "loading",
    "suggest": "suggesting",
    "suggest-all": "everyone",
    "explain": "explaining",
    "add": "editing",
    "remove": "editing",
    "apply": "editing",
    "serve": "serving",
    "sync": "syncing",
    "stats": "statistics",
    "export": "loading",
    "evaluate": "learning",
    "train": "learning",
}


def build_app(asked: str | None) -> typer.Typer:
    """With the one command that is asked for, if any: Typer takes a tenth of a second to set them all up."""
    app = typer.Typer(
        help="Who to follow: if many of the people you follow follow Z, and you don't, you should follow Z.",
        epilog=examples("load follows.csv", "suggest ana --top 10", "suggest-all -o suggestions.parquet"),
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_options)
    for name in [asked] if asked in _COMMANDS else _COMMANDS:
        module = import_module(f"fofgraph.cli.{_COMMANDS[name]}")
        command = getattr(module, name.replace("-", "_"))
        app.command(name, epilog=examples(*module.EXAMPLES[name]))(with_option_groups(command))
    if asked not in _COMMANDS:
        app.add_typer(import_module("fofgraph.cli.db").app, name="db")
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fofgraph {version_of('fofgraph')}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    pass


def run(arguments: list[str]) -> None:
    """Runs a command, and exits with 0 on success, 1 on a failure and 2 on wrong usage."""
    try:
        build_app(arguments[0] if arguments else None)(arguments, prog_name="fofgraph")
    except FofgraphError as error:
        say(t"Error: {error.message}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        say("Error: There is not enough memory; free some, or use `suggest-all --engine spark`.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("FOFGRAPH_DEBUG"):
            raise
        say(f"Error: An unexpected {type(error).__name__} ({error}); set FOFGRAPH_DEBUG=1 to see where.")
        sys.exit(1)
