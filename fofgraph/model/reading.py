"""How a file or table is to be read."""

from dataclasses import dataclass
from typing import Literal

Case = Literal["keep", "fold"]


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
    encoding: str | None = None
    skip_bad_rows: bool = False
