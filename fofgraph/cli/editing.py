"""`add` and `remove`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from typer import Argument

from fofgraph.api import editing as api
from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.cli.options import EnvFile, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.reading import ReadingOptions
from fofgraph.cli.terminal import say
from fofgraph.graph.edits import Action
from fofgraph.graph.graph import Kind
from fofgraph.stores.opening import open_store

_IDS_NAMED = 5


@dataclass(frozen=True)
class EditOptions:
    reading: ReadingOptions
    names: Annotated[
        list[str] | None, Argument(metavar="[A] [B]", help="A follows, blocks or dismisses B.")
    ] = None
    files: Annotated[list[str] | None, text_option("FILE", "Many at once, from this file.", "--from")] = None
    env_file: EnvFile = None


def add(
    kind: Annotated[Literal["follow", "block", "dismiss", "hidden", "private"], Argument()],
    options: EditOptions,
) -> None:
    """Add a follow, block or dismissal, or make an account hidden or private."""
    _edit("add", kind, options)


def remove(kind: Annotated[Kind, Argument()], options: EditOptions) -> None:
    """Undo an `add`, or erase a user."""
    _edit("remove", kind, options)


def _edit(action: Action, kind: Kind, options: EditOptions) -> None:
    edit = api.add if action == "add" else api.remove
    with open_store(env_file=options.env_file, progress=TerminalProgress()) as store:
        change = edit(
            store, kind, *options.names or (), data=options.files or None, **asdict(options.reading)
        )
    for note in change.notes:
        say(note)
    if change.unknown:
        more = len(change.unknown) - _IDS_NAMED
        ids = ", ".join(map(repr, change.unknown[:_IDS_NAMED])) + (f" and {more:,} more" if more > 0 else "")
        say(f"Not in the graph {'until now' if action == 'add' else 'at all'}: {ids}. Check for a typo.")
    done, state = ("Added", "already there") if action == "add" else ("Removed", "not there")
    rest = change.requested - change.changed
    say(f"{done} {counted(change.changed, KIND_NOUNS[kind])}{f'; {rest:,} {state}' if rest else ''}.")


EXAMPLES = {
    "add": ("add follow ana zoe", "add private ben", "add block --from blocks.csv"),
    "remove": ("remove block ana gus", "remove user ben"),
}
