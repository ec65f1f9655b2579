"""Everything that fofgraph raises: a stable code, the facts, and a sentence with the cause and the way out.

The sentence is a template. Where it names an `Option` or a `Command`, each interface spells that its own way:

>>> error = InputError(t"Ids differ by case; give {Option('case', 'fold')}.", code="case_twins", ids=["a", "A"])
>>> str(error), error.code, error.facts
("Ids differ by case; give case='fold'.", 'case_twins', {'ids': ['a', 'A']})
"""

from collections.abc import Callable
from dataclasses import dataclass
from string.templatelib import Template, convert
from typing import Any

type Message = str | Template


@dataclass(frozen=True)
class Option:
    """An option by its Python name. A value of True or False is a switch, and None leaves the value open."""

    name: str
    value: Any = None


@dataclass(frozen=True)
class Command:
    """One step, as typed after `fofgraph` and as called in Python."""

    typed: str
    called: str


type Wording = Callable[[Option | Command], str]


def in_python(term: Option | Command) -> str:
    if isinstance(term, Command):
        return f"`{term.called}`"
    return f"`{term.name}`" if term.value is None else f"{term.name}={term.value!r}"


def worded(message: Message, wording: Wording = in_python) -> str:
    """The message as text. Templates may hold other templates."""
    pieces = []
    for part in [message] if isinstance(message, str) else message:
        if isinstance(part, str):
            pieces.append(part)
        elif isinstance(part.value, Option | Command):
            pieces.append(wording(part.value))
        elif isinstance(part.value, Template):
            pieces.append(worded(part.value, wording))
        else:
            pieces.append(format(convert(part.value, part.conversion), part.format_spec))
    return "".join(pieces)


class FofgraphError(Exception):
    """The root of every error that fofgraph raises. Programs go by `code` and `facts`, not by the text."""

    code = "failure"

    def __init__(self, message: Message, /, *, code: str | None = None, **facts: Any) -> None:
        super().__init__(worded(message))
        self.message = message
        self.code = code or self.code
        self.facts = facts


class UsageError(FofgraphError, ValueError):
    """Arguments that are out of range or contradict each other."""

    code = "usage"


class InputError(FofgraphError):
    """A file, table or event that is missing, malformed, ambiguous or past a limit."""

    code = "bad_input"


class UnknownUserError(FofgraphError, LookupError):
    """A name that fits no user, or more than one."""

    code = "unknown_user"


class StoreError(FofgraphError):
    """A store that is empty, damaged, unreachable or unfinished, or that refuses a change."""

    code = "store"


class SetupError(FofgraphError):
    """Something that has to be installed or downloaded first: Java, Neo4j's jars, an extra."""

    code = "setup"


class OutputError(FofgraphError):
    """A result that could not be written."""

    code = "output"
