"""`add`, `remove` and `apply`."""

from dataclasses import asdict, dataclass
from typing import Annotated

from typer import Argument, Option

from fofgraph.api import editing as api
from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.cli.options import EnvFile, text_option
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.reading import ReadingOptions
from fofgraph.cli.terminal import say
from fofgraph.graph.events import Action
from fofgraph.graph.graph import Kind
from fofgraph.stores.opening import open_store

_IDS_NAMED = 5


@dataclass(frozen=True)
class EditOptions:
    reading: ReadingOptions
    names: Annotated[
        list[str] | None,
        Argument(metavar="[A] [B]", help="A follows, blocks or dismisses B, or avoids the group B."),
    ] = None
    files: Annotated[list[str] | None, text_option("FILE", "Many at once, from this file.", "--from")] = None
    env_file: EnvFile = None


def add(kind: Annotated[Kind, Argument()], options: EditOptions) -> None:
    """Add a follow, an exclusion or profiles, or let an erased user back in."""
    _edit("add", kind, options)


def remove(kind: Annotated[Kind, Argument()], options: EditOptions) -> None:
    """Undo an `add`, or erase a user for good."""
    _edit("remove", kind, options)


def _edit(action: Action, kind: Kind, options: EditOptions) -> None:
    edit = api.add if action == "add" else api.remove
    with open_store(env_file=options.env_file, progress=TerminalProgress()) as store:
        change = edit(
            store, kind, *options.names or (), data=options.files or None, **asdict(options.reading)
        )
    _report(change)
    if change.unknown and (action, kind) != ("add", "user"):
        more = len(change.unknown) - _IDS_NAMED
        ids = ", ".join(map(repr, change.unknown[:_IDS_NAMED])) + (f" and {more:,} more" if more > 0 else "")
        say(f"Not in the graph {'until now' if action == 'add' else 'at all'}: {ids}. Check for a typo.")
    done, state = ("Added", "already there") if action == "add" else ("Removed", "not there")
    rest = change.requested - change.changed - change.dropped
    say(f"{done} {counted(change.changed, KIND_NOUNS[kind])}{f'; {rest:,} {state}' if rest > 0 else ''}.")


def apply(
    file: Annotated[
        str, Argument(metavar="FILE|-", help="JSON Lines or a table; - is stdin, which may never end.")
    ],
    reading: ReadingOptions,
    batch_size: Annotated[int, Option(metavar="N", help="The most events in one commit.")] = api.BATCH_SIZE,
    env_file: EnvFile = None,
) -> None:
    """Apply events: action, kind, source, and where they apply target, time and profile."""
    with open_store(env_file=env_file, progress=TerminalProgress()) as store:
        change = api.apply(store, file, batch_size=batch_size, **asdict(reading))
    _report(change)
    say(f"Applied {counted(change.requested, 'event')}, which made {counted(change.changed, 'change')}.")


def _report(change: api.Change) -> None:
    for note in change.notes:
        say(note)
    if change.dropped:
        say(
            f"Dropped {counted(change.dropped, 'edit')} that named an erased user; "
            "`fofgraph add user ID` lets one back in."
        )


EXAMPLES = {
    "add": (
        "add follow ana zoe",
        "add avoid ana spam.example",
        "add block --from blocks.csv",
        "add profile --from users.csv",
    ),
    "remove": ("remove block ana gus", "remove user ben"),
    "apply": ("apply events.jsonl", "apply -"),
}
