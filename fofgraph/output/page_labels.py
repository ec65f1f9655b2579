"""Short labels for a drawing, of which no two look the same."""

from collections import Counter
from collections.abc import Iterable, Mapping
from unicodedata import east_asian_width

from fofgraph.base.text import printable

# What a box holds on a phone: two lines of text, or one of digits, since a number is never wrapped.
LETTERS, DIGITS = 24, 13


def distinct_labels(accounts: Iterable[str], names: Mapping[str, str]) -> dict[str, str]:
    """Each account's name, or else its id. Accounts that share a name get their ids as well."""
    texts = {account: printable(names.get(account, account)) for account in accounts}
    for account in _alike(texts):
        if account in names:
            texts[account] += f" {printable(account)}"
    labels = {account: _ends(text) for account, text in texts.items()}
    for account in _alike(labels):
        labels[account] = _difference(texts[account], texts.values())
    for number, account in enumerate(_alike(labels), 1):
        labels[account] += f" ({number})"
    return labels


def _alike(labels: Mapping[str, str]) -> list[str]:
    uses = Counter(labels.values())
    return [account for account, label in labels.items() if uses[label] > 1]


def _room(text: str) -> int:
    if sum(letter.isdigit() for letter in text) > DIGITS:
        return DIGITS
    return LETTERS // 2 if any(east_asian_width(letter) in "WF" for letter in text) else LETTERS


def _ends(text: str) -> str:
    """Both ends, since ids tend to share a prefix and handles a server."""
    room = _room(text)
    return text if len(text) <= room else f"{text[: room // 2]}…{text[-((room - 1) // 2) :]}"


def _difference(text: str, others: Iterable[str]) -> str:
    """The start, and the stretch where the text parts from the one most like it."""
    room = _room(text)
    if len(text) <= room:
        return text
    shared = max((_shared(text, other) for other in others if other != text), default=0)
    head = room // 4
    width = room - head - 2
    start = max(head, shared - width // 2)
    rest = "…" * (start + width < len(text))
    return f"{text[:head]}{'…' * (start > head)}{text[start : start + width]}{rest}"


def _shared(text: str, other: str) -> int:
    """How long a start the two have in common."""
    return next((place for place, letter in enumerate(text) if letter != other[place : place + 1]), len(text))
