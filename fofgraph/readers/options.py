"""How a file or table is to be read."""

from dataclasses import dataclass
from typing import Literal, get_args

from fofgraph.errors import InputError, UsageError

Case = Literal["keep", "fold"]
CASES: tuple[Case, ...] = get_args(Case)

INPUT_FORMATS = (
    *("edges", "adjacency", "json", "jsonl", "parquet", "xlsx"),
    *("matrixmarket", "graphml", "gexf", "gml", "pajek", "mastodon", "twitter"),
)
SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The reading options; whatever is left unset is worked out from the input."""

    undirected: bool = False
    reverse: bool = False
    case: Case | None = None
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
        _check_choice("--case", self.case, CASES)
        _check_choice("--input-format", self.input_format, INPUT_FORMATS)
        if self.separator not in SEPARATORS.values():
            _check_choice("--separator", self.separator, tuple(SEPARATORS))
        if self.skip_lines < 0:
            raise UsageError(f"--skip-lines takes a number of lines, not {self.skip_lines}.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            raise UsageError(
                f"There is no encoding {self.encoding!r}; give --encoding one such as cp1252 or utf-16."
            ) from None

    def case_given(self, stated: set[Case]) -> Case | None:
        """The option, or else what the export tables that were read say of themselves."""
        if self.case is None and len(stated) > 1:
            raise InputError("The exports disagree on whether to fold case; give --case keep or --case fold.")
        return self.case or next(iter(stated), None)


def _check_choice(flag: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"{flag} takes one of {', '.join(choices)}, not {value!r}.")
