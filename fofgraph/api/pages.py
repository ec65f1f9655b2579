"""Answers as self-contained web pages."""

from fofgraph.api.results import Suggestions
from fofgraph.api.sources import Source, opened_source
from fofgraph.graph.explanation import Explanation
from fofgraph.graph.values import NAME
lazy from fofgraph.output.page import explanation_page, suggestions_page


def suggest_page(source: Source, suggestions: Suggestions) -> str:
    """The HTML of what `suggest` gave for this source: the list, and a drawing with every mutual."""
    recommender, user = opened_source(source).recommender(), suggestions.user
    mutuals = recommender.mutuals(user, [row.candidate for row in suggestions], suggestions.follows)
    profiles = recommender.profiles({user or "", *mutuals}.union(*mutuals.values()), [NAME])
    names = {each: str(profile[NAME]) for each, profile in profiles.items() if profile}
    return suggestions_page(user, suggestions, mutuals, suggestions.score, names, suggestions.reason)


def explain_page(explanation: Explanation) -> str:
    """The HTML of what `explain` gave."""
    return explanation_page(explanation, explanation.names)
