"""How a file or table is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from fofgraph.errors import InputError, Option, UsageError
from fofgraph.graph.rules import Rule, parse_rule

Case = Literal["keep", "fold"]
CASES: tuple[Case, ...] = get_args(Case)

INPUT_FORMATS = (
    *("edges", "adjacency", "json", "jsonl", "parquet", "xlsx"),
    *("matrixmarket", "graphml", "gexf", "gml", "pajek", "mastodon", "twitter"),
)
SEPARATORS = frozendict(tab="\t", semicolon=";", pipe="|", comma=",", space=" ")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The reading options; whatever is left unset is worked out from the input."""

    undirected: bool = False
    directed: bool = False
    reverse: bool = False
    case: Case | None = None
    keep: str | Sequence[str] | None = None  # rules that a row has to satisfy, or "all"
    users: Any = None  # profiles: paths, or a table in memory
    table: str | None = None
    query: str | None = None
    force: bool = False  # accepts an export with fewer rows than it states
    input_format: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    time_column: str | None = None
    time_format: str | None = None
    separator: str | None = None
    header: bool | None = None
    comments: bool | None = None
    skip_lines: int = 0
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        keep = (self.keep,) if isinstance(self.keep, str) else tuple(self.keep or ())
        object.__setattr__(self, "keep", keep or None)
        self.rules()
        _check_choice("case", self.case, CASES)
        _check_choice("input_format", self.input_format, INPUT_FORMATS)
        if self.separator not in SEPARATORS.values():
            _check_choice("separator", self.separator, tuple(SEPARATORS))
        for one, other in (("undirected", "directed"), ("table", "query")):
            if getattr(self, one) and getattr(self, other):
                raise UsageError(
                    t"Give {Option(one)} or {Option(other)}, not both.",
                    code="conflicting_options",
                    options=[one, other],
                )
        if self.skip_lines < 0:
            raise _bad_option("skip_lines", self.skip_lines, "a number of lines")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            raise _bad_option("encoding", self.encoding, "a name such as cp1252 or utf-16") from None

    @property
    def keeps_all(self) -> bool:
        """Whether every row that passes the rules is meant, whatever its other columns say."""
        return "all" in (self.keep or ())

    def rules(self) -> list[Rule]:
        return [parse_rule(rule, "keep") for rule in self.keep or () if rule != "all"]

    def case_given(self, stated: set[Case]) -> Case | None:
        """The option, or else what the export tables that were read say of themselves."""
        if self.case is None and len(stated) > 1:
            raise InputError(
                t"The exports disagree on whether to fold case; "
                t"give {Option('case', 'keep')} or {Option('case', 'fold')}.",
                code="inputs_disagree",
            )
        return self.case or next(iter(stated), None)


def _bad_option(name: str, value: object, wanted: str) -> UsageError:
    return UsageError(t"{Option(name)} takes {wanted}, not {value!r}.", code="bad_option", option=name)


def _check_choice(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise _bad_option(name, value, f"one of {', '.join(choices)}")
