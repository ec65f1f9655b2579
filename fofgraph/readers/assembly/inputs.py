"""What was learned of each input: whether they agree, and how to tell of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from fofgraph.base.text import cited
from fofgraph.errors import InputError, Message, Option
from fofgraph.readers.detect.names import time_column
from fofgraph.readers.layout import Layout, Table
from fofgraph.readers.options import Case, Reading

_VERBS = frozendict(follow="follows", block="blocks", dismiss="dismisses", avoid="avoids")


@dataclass(frozen=True)
class Finding:
    """Of one input that has columns."""

    layout: Layout
    table: Table
    undirected: bool | None
    case: Case | None

    @property
    def name(self) -> str:
        return self.layout.request.name


def check_agreement(findings: list[Finding], reading: Reading) -> None:
    """A file that was split has its header in the first piece alone."""
    texts = [(each, text) for each in findings if (text := each.layout.text) and each.layout.request.pairs]
    bare = {
        (each.table.width, *_ids(each)): each.name
        for each, text in texts
        if not text.names and not text.lists
    }
    for each, text in texts:
        for (width, *ids), other in bare.items():
            if text.names and not text.lists and width == each.table.width and ids != _ids(each):
                raise InputError(
                    t"{other} has no header, and that of {each.name} puts the ids in other columns than its first "
                    t"two; give {Option('source_column')} and {Option('target_column')} by number.",
                    code="inputs_disagree",
                )
            if text.lists and width > 2 and reading.input_format is None:
                raise InputError(
                    t"{each.name} looks like lists, but {other} like a table with extra columns; "
                    t"set {Option('input_format')}.",
                    code="inputs_disagree",
                )


def _ids(finding: Finding) -> list[int]:
    return [finding.layout.source, finding.layout.target or 0]


def check_owners(findings: list[Finding]) -> None:
    owners = {each.table.owner for each in findings if each.layout.request.pairs}
    if len(owners) == 1 and (owner := owners.pop()):
        raise InputError(
            f"These are the follows of {cited(owner)} alone, and suggestions come from whom their friends follow; "
            "give the exports of those friends too, each as OWNER=FILE.",
            code="one_owner",
        )


def holds_friendships(findings: list[Finding], reading: Reading) -> bool | None:
    """None if nothing says. Friendships in one file and follows in another cannot be told apart afterwards."""
    if reading.undirected or reading.directed:
        return reading.undirected
    findings = [each for each in findings if each.layout.request.kind == "follow"]
    if not (friendships := [each for each in findings if each.undirected]):
        return False if any(each.undirected is False for each in findings) else None
    exported = any(each.layout.is_export for each in friendships)  # its setting stands for the option
    for each in findings:
        if not each.undirected and (each.undirected is False or each.layout.is_export or not exported):
            raise InputError(
                t"{friendships[0].name} holds friendships, and {each.name} does not say that it does; "
                t"give {Option('undirected', True)}, or load them apart.",
                code="inputs_disagree",
            )
    return True


def _called(layout: Layout, place: int) -> str:
    return f"column {place + 1}" + (f" ({cited(layout.names[place])})" if layout.names else "")


def _way(finding: Finding) -> str:
    layout = finding.layout
    verb = _VERBS.get(layout.request.kind, "")
    verb = f"is {verb.removesuffix('s').removesuffix('e')}ed by" if layout.request.reading.reverse else verb
    if layout.target is None:
        return f"as {finding.table.format}: the ids are in {_called(layout, layout.source)}"
    pair = f"{_called(layout, layout.source)} {verb} {_called(layout, layout.target)}"
    times = "" if layout.time is None else f", with times from {_called(layout, layout.time)}"
    format_name = (
        finding.table.format.replace("table", "export table") if layout.is_export else finding.table.format
    )
    return f"as {format_name}: {finding.table.direction.format(verb=verb) if finding.table.direction else pair}{times}"


def readings(findings: list[Finding]) -> tuple[str, ...]:
    """A sentence for each way in which inputs were read."""
    ways = Counter(map(_way, findings))
    firsts = {_way(each): each.name.replace("The data", "the data") for each in reversed(findings)}
    return tuple(f"Read {firsts[way]}{f' and {n - 1:,} more' * (n > 1)} {way}." for way, n in ways.items())


def hints(findings: list[Finding]) -> Iterator[Message]:
    """Of columns that may have held times."""
    for each in findings[:1]:
        layout = each.layout
        if layout.time is not None or layout.request.kind != "follow" or each.table.direction:
            return
        if (unread := time_column(layout.names)) is not None:
            options = t"{Option('time_column')} and {Option('time_format')}"
            yield t"The times in {_called(layout, unread)} are not kept (see {options})."
        elif each.table.width > 2:
            yield t"Other columns are not kept ({Option('time_column')} keeps times)."
