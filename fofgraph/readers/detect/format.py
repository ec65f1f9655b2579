"""Knows a file's format by how it starts, and refuses what would be mistaken for follows."""

import json
import re
from typing import Any

from fofgraph.errors import Option
from fofgraph.readers.paths import KONECT_ATTRIBUTES
from fofgraph.readers.source import Source

ADDRESS = r"@?\w[\w.-]*@(?:[\w-]+\.)+[A-Za-z]{2,}"

_BINARY_STARTS = frozendict(
    parquet=rb"PAR1[\x00-\x08\x15-\x19]", xlsx=rb"PK\x03\x04", sqlite=rb"SQLite format 3\0"
)
_TEXT_STARTS = frozendict(
    edges=rb'"?kind"?[,;\t]"?source\b',  # an export, whatever its ids hold
    matrixmarket=rb"(?i:%%?MatrixMarket)",
    graphml=rb"(?=<[?!g])(?s:.*?)<(?:\w+:)?graphml\b",
    gexf=rb"(?=<[?!g])(?s:.*?)<(?:\w+:)?gexf\b",
    gml=rb"(?:(?:#|Creator\b|Version\b).*\n\s*)*+graph\s*\[",
    pajek=rb"(?:%.*\n\s*)*+(?i:\*network\b.*\n\s*(?:%.*\n\s*)*+)?(?i:\*vertices\s)",
    twitter=rb"window\.YTD\.",
    mastodon=rb'(?i:"?Account address"?\s*(?:[,;\t]\s*"?(?:Show boosts|Hide notifications)|[\r\n]|$))',
    json=rb'(?:(?:```|//).*\n\s*)*+(?:\{\s*(?:"|\}|$)|\[\s*(?:[\[{"]|\]\s*$|$|[0-9]+\s*(?:,|\]\s*$)))',
)
_FOREIGN_STARTS = {
    "HTML or XML of another kind": rb"<(?i:\?xml|!doctype|html)",
    "a Graphviz file": rb'(?:strict\s+)?(?:di)?graph\s*(?:[\w"]+\s*)?\{',
    "a Git LFS pointer": rb"version https://git-lfs",
    "a script of SQL or Cypher": rb"(?:--.*\n\s*)*+(?:INSERT INTO|CREATE TABLE|CREATE \(|MERGE \()",
    "Python's notation": rb"\[?\([^,\s]+, ?[^,\s]+\)[,\]\r\n]|\{(?:'|[0-9]+:)|\[*'\w[^']*'[,;\t] ?'",
    "a PDF": rb"%PDF-",
    "a tar archive": rb"(?s:.{257})ustar[\0 ]",
    "one of SNAP's lists of circles, whose rows are groups and their members": rb"circle0\t",
}
_FOREIGN_NAMES = {
    "one of SNAP's lists of circles, whose rows are groups and their members": r".*\.circles(?:\.\w+)?$",
    "one of SNAP's lists of features": r".*\.(?:ego)?feat(?:names)?(?:\.gz)?$",
    "one of KONECT's lists of attributes, whose links are in the file called out.*": KONECT_ATTRIBUTES,
}


def _first_match(patterns: Any, text: bytes | str) -> str | None:
    return next((name for name, pattern in patterns.items() if re.match(pattern, text)), None)


def _is_json_lines(head: bytes) -> bool:
    first, *others = [line for line in head.splitlines() if line.strip()]
    try:
        return bool(others) and isinstance(json.loads(first, parse_int=str), dict | list)
    except ValueError, RecursionError:
        return False


def format_of(source: Source) -> str:
    """Plain text comes out as "edges", and `text_layout` tells whether it holds lists."""
    request, asked = source.request, source.request.reading.input_format
    if asked in (None, "edges", "adjacency") and (binary := _first_match(_BINARY_STARTS, source.magic)):
        return binary
    if asked:
        return "mastodon" if source.owner and asked == "edges" else asked
    if source.magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise request.refusal(
            "foreign_format", "is an old or encrypted Excel workbook; save it as xlsx or CSV"
        )
    head, name = source.head.lstrip(), source.path.name if source.path else ""
    if found := _first_match(_TEXT_STARTS, head):
        return "jsonl" if found == "json" and _is_json_lines(head) else found
    if foreign := _first_match(_FOREIGN_STARTS, head) or _first_match(_FOREIGN_NAMES, name):
        raise request.refusal(
            "foreign_format", t"is {foreign}; give a table of follows, or set {Option('input_format')}"
        )
    # Older exports of Mastodon have no header, nor do its lists of blocks.
    accounts = re.fullmatch(rf'(?:"?{ADDRESS}"?(?:[,;](?i:true|false).*)?(?:\s*[\r\n]|$))++'.encode(), head)
    return (
        "mastodon" if source.owner or (request.pairs and (accounts or "blocked_domains" in name)) else "edges"
    )
