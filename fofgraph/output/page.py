"""HTML pages. Those written to a file hold no script, and their policy lets them load nothing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from fofgraph.base.text import counted, printable
from fofgraph.graph.explanation import Explanation
from fofgraph.graph.ranking import Suggestion
from fofgraph.output.page_drawing import SUGGESTIONS_DRAWN, draw_routes

type Names = Mapping[str, str]  # by id, for the accounts that have one

_NUMBER = re.compile(r"\d{2,20}")  # any 64-bit id; more digits than that do not fit a phone's line


def _score_text(score: float) -> str:
    return f"{int(score):,}" if score == int(score) else f"{score:.4g}" if score < 1000 else f"{score:,.1f}"


def _wrappable(text: str) -> str:
    """HTML for inside an element, in which a line may end anywhere but inside a number."""
    if _NUMBER.fullmatch(text):  # as most ids are, and four times as quick
        return f'<span class="digits">{text}</span>'
    return _NUMBER.sub(r'<span class="digits">\g<0></span>', escape(printable(text), quote=False))


def _account(account: str, names: Names) -> str:
    """HTML for the name and the id."""
    name = names.get(account, account)
    beside = f' <bdi class="id">{_wrappable(account)}</bdi>' if name != account else ""
    return f"<bdi>{_wrappable(name)}</bdi>{beside}"


def _chips(accounts: Iterable[str], names: Names) -> Markup:
    """A page may have tens of thousands, for which a loop in the template is too slow."""
    return Markup("".join(f'<span class="chip">{_account(account, names)}</span> ' for account in accounts))


def _sentence(text: str, accounts: Iterable[str], names: Names) -> Markup:
    """Isolates the accounts in a sentence, or neighbours written from right to left would change places."""
    words = {word for account in accounts for word in (account, names.get(account, "")) if not word.isascii()}
    pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    pieces = map(_wrappable, re.split(f"({pattern})", text) if words else [text])
    return Markup(
        "".join(f"<bdi>{piece}</bdi>" if place % 2 else piece for place, piece in enumerate(pieces))
    )


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("page_templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "printable": printable,
    "counted": counted,
    "score": _score_text,
    "wrappable": lambda text: Markup(_wrappable(text)),
    "account": lambda account, names: Markup(_account(account, names)),
    "chips": _chips,
    "sentence": _sentence,
}


def suggestions_page(
    user: str | None,
    suggestions: Sequence[Suggestion],
    mutuals: Mapping[str, Sequence[str]],
    score: str,
    names: Names = frozendict(),
    reason: str | None = None,
    *,
    embedded: bool = False,
) -> str:
    """The ranked list, with every mutual of each candidate, and a drawing of the leaders.

    `user` is None for somebody who is not in the graph. `embedded` gives only the part that the service's
    page shows, with buttons to dismiss and block.
    """
    user = user or "a newcomer"
    routes = {row.candidate: mutuals.get(row.candidate, ()) for row in suggestions[:SUGGESTIONS_DRAWN]}
    return TEMPLATES.get_template("suggestions.html").render(
        user=user,
        suggestions=suggestions,
        mutuals=mutuals,
        scored_by=score,
        names=names,
        reason=reason or "There is nobody to suggest.",
        drawing=draw_routes(user, routes, names) if any(routes.values()) else None,
        embedded=embedded,
    )


def explanation_page(explanation: Explanation, names: Names = frozendict()) -> str:
    """The verdict, every mutual's share of the score, and a drawing of how the two are linked."""
    routes = {explanation.candidate: [mutual.mutual for mutual in explanation.mutuals]}
    return TEMPLATES.get_template("explanation.html").render(
        explanation=explanation,
        user=explanation.user,
        scored_by=explanation.scored_by,
        names=names,
        drawing=draw_routes(explanation.user, routes, names) if explanation.mutuals else None,
        embedded=False,
    )
