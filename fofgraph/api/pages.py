"""Answers as self-contained web pages."""

from fofgraph.api.names import user_number
from fofgraph.api.results import Suggestions
from fofgraph.api.sources import Source, graph_from
from fofgraph.base.progress import SILENT
from fofgraph.graph.explanation import Explanation


def suggest_page(source: Source, suggestions: Suggestions) -> str:
    """The HTML of what `suggest` gave for this source: the list, and a drawing with every mutual."""
    from fofgraph.output.page import suggestions_page

    graph = graph_from(source)

    def number(user: str) -> int:
        return user_number(graph, user, exact=True, progress=SILENT)

    user = number(suggestions.user)
    mutuals = {
        row.candidate: [graph.ids[mutual] for mutual in graph.mutuals(user, number(row.candidate)).tolist()]
        for row in suggestions
    }
    return suggestions_page(
        suggestions.user, suggestions, mutuals, suggestions.score, reason=suggestions.reason
    )


def explain_page(explanation: Explanation) -> str:
    """The HTML of what `explain` gave."""
    from fofgraph.output.page import explanation_page

    return explanation_page(explanation)
