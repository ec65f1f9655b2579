"""Decides whether a table's rows are all follows, from the names of its columns and the counts of their values."""

import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from fofgraph.base.text import KIND_NOUNS, cited
from fofgraph.errors import Command, Option
from fofgraph.readers.detect.names import name_of, named_pairs, twin_pair
from fofgraph.readers.detect.words import (
    DATE,
    DIRECTIONS,
    FALSE,
    FOLLOW,
    MEASURE,
    NOT_A_FOLLOW,
    TRUE,
    all_match,
    kind_named,
    words,
)
from fofgraph.readers.layout import Layout, Table, column
from fofgraph.readers.request import KEEP_ALL, NAME_THE_COLUMNS
from fofgraph.readers.values import NO_VALUE, numbers_of, text_of

# What a column's name says that it is, by the first of these that has one of its words.
_ROLES = frozendict(
    aside=words(
        "notify notification notifications notif alerts push bell reblogs retweets boosts show count last back "
        "mutual unnamed url"
    ),
    ending=words(
        "deleted removed unfollowed unfriended unsubscribed ended end until expired expires revoked cancelled "
        "canceled blocked muted pending requested rejected declined inactive discarded archived"
    ),
    consent=words(
        "accepted approved confirmed active valid enabled exists following follows followed friends"
    ),
    kind=words("kind type status state relation relationship rel interaction action event verb predicate op"),
    weight=words("weight sign rating score trust value strength polarity sentiment vote change"),
    detail=words(
        "id name email uri href language languages lang locale note notes comment bio description reason "
        "message text mutuals reciprocal close favorite favourite starred pinned verified source origin via "
        "channel app platform device client city country region location lat lon lng latitude longitude offset "
        "timezone gender sex age year month day week color colour style key index row rank updated created domain "
        "server instance group list time timestamp date datetime since ts period"
    ),
)
# Values that stand for many, so that the counts stay small. No cell has a space in front.
_DATES, _NEGATIVE, _POSITIVE = " dates", " below 0", " above 0"
_FEW = 8  # values, in a column that sorts the rows into classes
_MOST_COUNTED = 64  # values in a batch


def _role(layout: Layout, place: int) -> str:
    name = name_of(layout.names[place] if layout.names else "")
    if name.plain in ("validto", "todate"):
        return "ending"
    of_user = name.is_person or "user" in name.words[1:]
    when = name.words[-1:] in (("at",), ("on",), ("date",), ("time",)) and {"requested", "status"} & {
        *name.words
    }
    still_follows = layout.request.kind == "follow" and ("muted" in name.words or name.plain == "followedby")
    if of_user or when or still_follows:
        return "detail"
    role = next((role for role, known in _ROLES.items() if not known.isdisjoint(name.words)), "unknown")
    return "detail" if role == "aside" or (layout.names and not name.words) else role


def watched_columns(layout: Layout, table: Table) -> tuple[int, ...]:
    """Those whose values have to be counted, since they may say that some rows are not follows."""

    def may_tell(place: int) -> bool:
        role, cells = _role(layout, place), column(table.sample, place)
        if cells and role == "kind" and {*map(str.lower, cells)} <= DIRECTIONS:
            return True
        if role == "detail" or layout.request.reading.keeps_all or place in settled:
            return False
        times = layout.request.pairs and cells and all_match(rf"{DATE}|[0-9]{{9,}}(?:\.[0-9]*)?", cells)
        free_text = len({*cells}) > _MOST_COUNTED and not all_match(MEASURE, cells)
        return role != "unknown" or not (times or free_text)

    settled = {place for place, *_ in layout.rules}
    others = [place for place in range(table.width) if place not in layout.roles.values()]
    return () if layout.request.kind == "profile" else tuple(filter(may_tell, others))


def value_counts(cells: pl.Series) -> dict[str, int]:
    cells = (cells if cells.dtype == pl.String else text_of(cells)).rename("value")
    first = cells.first()
    others = cells.filter(cells.ne_missing(first))  # most rows are alike, and comparing beats hashing
    alike = cells.head(1).to_frame().with_columns(count=pl.lit(len(cells) - len(others), pl.UInt32))
    counts = pl.concat([alike, others.value_counts()])
    text = text_of(counts["value"])
    numbers = pl.lit(numbers_of(text))
    value = (
        pl.when(numbers.is_in([float(small) for small in range(-2, _FEW)]))
        .then(numbers.cast(pl.Int8, strict=False).cast(pl.String))
        .when(numbers.is_not_null())
        .then(pl.when(numbers < 0).then(pl.lit(_NEGATIVE)).otherwise(pl.lit(_POSITIVE)))
        .when(text.str.contains(f"^{DATE}$"))
        .then(pl.lit(_DATES))
        .when(~text.is_in(NO_VALUE))
        .then(text.str.head(60))
        .otherwise(pl.lit(""))
    )
    summed = counts.with_columns(value=value).group_by("value").sum()
    return dict(summed.sort("count", "value", descending=[True, False]).head(_MOST_COUNTED).rows())


def check_names(layout: Layout, table: Table) -> None:
    """Refuses a table whose name or header says that it holds something else."""
    request, reading = layout.request, layout.request.reading
    title = "" if reading.keep else f"{re.split(r'[/\\]', request.name)[-1]} {reading.table or ''}"
    holds = table.holds or kind_named(title)
    if (
        holds
        and holds != request.kind
        and (request.kind == "follow" or "avoid" in (table.holds, request.kind))
    ):
        step = Command(f"add {holds} --from", f"fofgraph.add(store, {holds!r}, data=...)")
        anyway = "" if table.holds else t", or give {KEEP_ALL}"
        raise request.refusal(
            "other_kind",
            t"is a list of what to {holds}, going by its name, and not of {KIND_NOUNS[request.kind]}s; "
            t"give it to {step}{anyway}",
            kind=holds,
        )
    if request.kind != "follow":
        return
    guessed = not (reading.source_column or reading.target_column or reading.keeps_all or table.ids)
    cells = [layout.names[layout.source], layout.names[layout.target or 0]] if layout.names else []
    if guessed and cells and _are_not_follows(cells):
        raise request.refusal(
            "not_people",
            t"has the columns {cited(cells[0])} and {cited(cells[1])}, which are not a follower and a person whom "
            t"they follow; give blocks and the like to {Command('add KIND --from', 'fofgraph.add')}, "
            t"or if these are follows, {NAME_THE_COLUMNS}",
            columns=cells,
        )
    if guessed and re.search(r"(?i)(?<![a-z])(?:(?:dis)?likes|favou?rites|foes)(?![a-z])", title):
        raise request.refusal(
            "other_kind", t"does not hold follows, going by its name; if it does, give {KEEP_ALL}"
        )


def _are_not_follows(cells: list[str]) -> bool:
    names = [*map(name_of, cells)]
    spaces = {space for cell in cells for space in re.findall(r"_ID\((\w+)\)$", cell)}  # of neo4j-admin
    if len(spaces) > 1 or any(NOT_A_FOLLOW.fullmatch(name.core) or name.is_thing for name in names):
        return names[0].core != names[1].core or len(spaces) > 1
    if named_pairs(cells) or twin_pair(cells) or all(name.holds_people for name in names):
        return False
    return (
        any(name.is_person or name.words[-1:] == ("id",) for name in names) and names[0].core != names[1].core
    )


def check_values(layout: Layout, place: int, counts: Counter[str]) -> None:
    """Refuses a column by which the rows differ in meaning, and gives the rule that would settle it."""
    request, role = layout.request, _role(layout, place)
    values = [value for value, _ in counts.most_common()]
    repeated = counts.total() >= 2 * len(values)
    rules = _for_follows(role, values, repeated) if request.kind == "follow" else _for_others(role, values)
    if rules is None:
        return
    name = layout.names[place] if layout.names else ""
    called = name if re.fullmatch(r"[^<>=!'\"]+", name) and not name.isdecimal() else str(place + 1)
    options = [Option("keep", called + rule) for rule in rules]
    advice = t"give {KEEP_ALL} if they are all meant"
    if options:
        choice = t"{options[0]} or {options[1]}" if options[1:] else t"{options[0]}"
        advice = t"give {choice} to read only such rows, or {KEEP_ALL}"
    if name == "change" or any(
        value.lower().startswith(("unfollow", "unfriend", "remov")) for value in values
    ):
        advice = t"{advice}; either way, a follow that a later row takes back is still read"
    what = "follows" if request.kind == "follow" else "meant"
    where = f"column {place + 1}" + (f" ({cited(name)})" if name else "")
    raise request.refusal(
        "rows_differ",
        t"has rows that may not be {what}: {where} holds {_listed(counts)}; {advice}",
        column=name or str(place + 1),
        values={value.strip(): counts[value] for value in values},
    )


def _are_numbers(values: Iterable[str]) -> bool:
    return all_match(f"{MEASURE}|{_NEGATIVE}|{_POSITIVE}|", [*values])


def _choosing(values: list[str]) -> list[str]:
    """The ends of the rules that choose each of these values, such as `=accepted`."""
    return ["!=" if value[:1] == " " else f"={value}" for value in values]


def _for_follows(role: str, values: list[str], repeated: bool) -> list[str] | None:
    """The rule that leaves the follows, if any row would be left; None if the rows do not differ."""
    distinct = {*map(str.lower, values)}
    given, unset = distinct - {""}, [value for value in values if value.lower() in ("", *FALSE)]
    good = [v for v in values if v.lower() in TRUE or FOLLOW.fullmatch(v) or name_of(v).is_person]
    if role == "ending":
        return _choosing(unset[:1]) if given - FALSE else None
    if role == "consent" and unset and given <= {*TRUE, *FALSE, _DATES}:
        return _choosing([value for value in values if value not in unset][:1])
    if role != "kind" and _are_numbers(given):
        zero = given == {"0", "1"} or ("0" in given and role == "weight")
        return [">0"] if zero or any(value.startswith(("-", _NEGATIVE)) for value in given) else None
    if role == "kind":
        neutral = good or all_match(f"[0-9]|{_POSITIVE}|{_DATES}", [*given])
        differ = len(distinct) > 1 or not neutral
    else:
        differ = 1 < len(given) <= _FEW and bool(good or repeated)
    if given <= DIRECTIONS or not (differ or any(map(NOT_A_FOLLOW.fullmatch, given))):
        return None
    others = [value for value in values if len(distinct) > 1 and not NOT_A_FOLLOW.fullmatch(value)]
    return _choosing(good[:1] or others[:2])


def _for_others(role: str, values: list[str]) -> list[str] | None:
    """In a list of blocks or of users to erase, nothing tells which value means yes, so both are offered."""
    distinct = {*map(str.lower, values)}
    if distinct and distinct <= FALSE:
        return []
    measures = role != "kind" and _are_numbers(distinct) and not distinct <= {"", "0", "1", "-1"}
    differ = len(distinct) > 1 and not measures and (len(distinct) <= _FEW or role != "unknown")
    return _choosing(values[:2]) if differ else None


def _listed(counts: Counter[str]) -> str:
    if len(counts) > _FEW and _are_numbers(counts):
        signs: Counter[str] = Counter()
        for value, count in counts.items():
            signs[
                _NEGATIVE if value.startswith(("-", _NEGATIVE)) else value if value in "0" else _POSITIVE
            ] += count
        counts = signs
    classes = {"": "nothing", _DATES: "dates", _NEGATIVE: "numbers below 0", _POSITIVE: "numbers above 0"}
    shown = [f"{classes.get(value) or cited(value)} ({count:,})" for value, count in counts.most_common(_FEW)]
    return ", ".join(shown + ["..."] * (len(counts) > _FEW))
