"""What reading gives: a graph, and an account of how it was read."""

from dataclasses import dataclass

from fofgraph.base.text import KIND_NOUNS, counted
from fofgraph.errors import Message, Option, Wording, in_python, worded
from fofgraph.graph.graph import Graph, Kind


@dataclass(frozen=True, kw_only=True)
class Dataset:
    graph: Graph
    rows: int = 0  # pairs and single ids, before repeats and self-follows were dropped
    repeats: int = 0
    self_follows: int = 0
    bad_rows: int = 0
    left_out: int = 0  # rows that a rule of `keep` did not let through
    sample: tuple[tuple[str, str], ...] = ()  # the first (follower, followed) pairs
    readings: tuple[str, ...] = ()  # how the inputs were understood, as sentences
    hints: tuple[Message, ...] = ()  # what else an option could read
    states_direction: bool = False  # an option or an input said whether the pairs are friendships
    states_case: bool = False  # likewise, whether ids that differ by case are one user
    kinds: frozenset[Kind] = frozenset({"follow"})  # those that the inputs speak for, even with no rows

    def summary(self, wording: Wording = in_python) -> list[str]:
        """How the input was read, what it held and what was dropped, as sentences."""
        dropped = {
            "repeat": self.repeats,
            "self-follow": self.self_follows,
            "unwanted row": self.left_out,
            "bad row": self.bad_rows,
        }
        losses = ", ".join(counted(number, noun) for noun, number in dropped.items() if number)
        direction: Message = (
            "Undirected: each pair is a friendship, kept as two follows."
            if self.graph.undirected
            else t"Directed: a follow goes one way ({Option('undirected', True)} reads friendships)."
        )
        found = f"Found {self._contents()} in {counted(self.rows, 'row')}."
        sentences = [
            *self.readings,
            *self.hints,
            direction,
            found,
            *([f"Dropped {losses}."] if losses else []),
        ]
        return [worded(sentence, wording) for sentence in sentences]

    def _contents(self) -> str:
        counts = self.graph.counts().items()
        parts = [counted(n, KIND_NOUNS[kind]) for kind, n in counts if n or kind in ("user", "follow")]
        return f"{', '.join(parts[:-1])} and {parts[-1]}"
