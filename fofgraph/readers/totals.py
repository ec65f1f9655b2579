"""Refuses a row that counts the others, which has the very shape of a follow."""

from fofgraph.errors import InputError
from fofgraph.graph.graph import Graph

_TOTALS = [
    spell(word) for word in ("total", "grand total", "count", "rows") for spell in (str, str.title, str.upper)
]
_FEWEST_ROWS = 10  # with fewer, a real first follow fits the counts too often


def check_total_row(graph: Graph, rows: int) -> None:
    """A spreadsheet's `Total,120` below 120 follows."""
    for word in _TOTALS:
        user = graph.ids.find(word)
        if user is not None and [graph.ids[other] for other in graph.follows.of(user)[:2]] == [str(rows - 1)]:
            raise InputError(f"The row '{word}', '{rows - 1}' counts the others and is no follow; delete it.")


def check_size_line(graph: Graph, rows: int, first: tuple[str, str]) -> None:
    """The `users follows` line that course and contest files start with. Its numbers may be ids too."""
    sizes = {(str(graph.users - ids), str(rows - 1)) for ids in range(3)}
    if rows > _FEWEST_ROWS and (first in sizes or first[::-1] in sizes):
        raise InputError(
            f"The first row, {' '.join(first)}, may count the users and follows; "
            "give --skip-lines 1 if it does, or --no-header if it is a follow."
        )
