"""How long jobs report what they are doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fofgraph.errors import Message, worded

Advance = Callable[[float], None]


class Progress:
    """Hears notes and steps, and shows nothing. Subclass it to show them."""

    def note(self, message: str) -> None:
        """Something that the person waiting should know."""

    def advise(self, message: Message) -> None:
        """A note that names an option or a command."""
        self.note(worded(message))

    @contextmanager
    def step(self, description: str, total: float | None = None) -> Iterator[Advance]:
        """One stretch of work. Yields a function that takes the amount just done, out of `total`."""
        yield lambda done: None


SILENT = Progress()
