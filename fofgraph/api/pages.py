"""Answers as self-contained web pages."""

from fofgraph.api.results import Suggestions
from fofgraph.api.sources import Source, opened_source
from fofgraph.errors import Command, Option, worded
from fofgraph.graph.explanation import Explanation
from fofgraph.graph.values import NAME
lazy from fofgraph.output.page import explanation_page, suggestions_page


def suggest_page(source: Source, suggestions: Suggestions, *, embedded: bool = False) -> str:
    """The HTML of what `suggest` gave for this source: the list, and a drawing with every mutual.

    `embedded` gives only the part that the service's page shows.
    """
    recommender, user = opened_source(source).recommender(), suggestions.user
    mutuals = recommender.mutuals(user, [row.candidate for row in suggestions], suggestions.follows)
    profiles = recommender.profiles({user or "", *mutuals}.union(*mutuals.values()), [NAME])
    names = {each: str(profile[NAME]) for each, profile in profiles.items() if profile}
    reason = suggestions.answer.reason(suggestions.request)
    return suggestions_page(
        user,
        suggestions,
        mutuals,
        suggestions.score,
        names,
        reason and worded(reason, _in_prose),
        embedded=embedded,
    )


def explain_page(explanation: Explanation) -> str:
    """The HTML of what `explain` gave."""
    return explanation_page(explanation, explanation.names)


def _in_prose(term: Option | Command) -> str:
    """A page's reader may know neither the command line nor Python."""
    return term.typed if isinstance(term, Command) else f"the option “{term.name}: {term.value}”"
