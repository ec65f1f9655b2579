"""Self-contained HTML pages. They hold no script, and their policy lets them load nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fofgraph.base.text import counted, printable
from fofgraph.graph.explanation import Explanation
from fofgraph.graph.ranking import Suggestion
from fofgraph.output.page_drawing import SUGGESTIONS_DRAWN, draw_chain, draw_routes


def _score_text(score: float) -> str:
    return f"{int(score):,}" if score == int(score) else f"{score:.4g}" if score < 1000 else f"{score:,.1f}"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("page_templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"printable": printable, "counted": counted, "score": _score_text}


def suggestions_page(
    user: str, suggestions: Sequence[Suggestion], mutuals: Mapping[str, Sequence[str]], score: str
) -> str:
    """The ranked list, with every mutual of each candidate, and a drawing of the leaders."""
    routes = {row.candidate: mutuals.get(row.candidate, ()) for row in suggestions[:SUGGESTIONS_DRAWN]}
    return _TEMPLATES.get_template("suggestions.html").render(
        user=user,
        suggestions=suggestions,
        mutuals=mutuals,
        scored_by=score,
        drawn=len(routes),
        drawing=draw_routes(user, routes) if routes else None,
    )


def explanation_page(explanation: Explanation) -> str:
    """The verdict, every mutual's share of the score, and a drawing of how the two are linked."""
    drawing = None
    if explanation.mutuals:
        mutuals = [mutual for mutual, _ in explanation.mutuals]
        drawing = draw_routes(explanation.user, {explanation.candidate: mutuals})
    elif explanation.path:
        drawing = draw_chain(explanation.path)
    return _TEMPLATES.get_template("explanation.html").render(explanation=explanation, drawing=drawing)
