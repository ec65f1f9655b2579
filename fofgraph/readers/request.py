"""One input to be read, and what is wanted of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from fofgraph.base.text import printable
from fofgraph.errors import FofgraphError, InputError, Message, Option
from fofgraph.graph.graph import TARGET_KINDS, Kind
from fofgraph.readers.options import Reading

# The ways out that several messages offer.
NAME_THE_COLUMNS = t"name the two with {Option('source_column')} and {Option('target_column')}"
AS_EDGES, AS_LISTS = Option("input_format", "edges"), Option("input_format", "adjacency")
NO_HEADER, KEEP_ALL = Option("header", False), Option("keep", "all")


@dataclass(frozen=True)
class Request:
    name: str
    kind: Kind
    reading: Reading

    @property
    def pairs(self) -> bool:
        return self.kind in TARGET_KINDS

    def refusal(self, code: str, cause: Message, **facts: Any) -> InputError:
        return InputError(t"{self.name} {cause}.", code=code, input=self.name, **facts)

    @contextmanager
    def parsing(self, format_name: str) -> Iterator[None]:
        """Wraps a library's parser, which may raise nearly any kind of error on damaged input."""
        try:
            yield
        except FofgraphError, UnicodeError:
            raise
        except Exception as error:
            cause = printable(str(error).partition("\n")[0][:120]) or type(error).__name__
            raise self.refusal(
                "damaged_file",
                t"cannot be read as {format_name} ({cause}); save it again, or set {Option('input_format')}",
            ) from None
