"""Knows a file's format by how it starts, and hands it to that format's reader."""

import re
from collections.abc import Callable
from dataclasses import replace

from fofgraph.readers import graphs, json_files, json_lines, personal
from fofgraph.readers.pajek import read_pajek
from fofgraph.readers.parquet import read_parquet
from fofgraph.readers.part import Part
from fofgraph.readers.source import Source
from fofgraph.readers.text import read_text
from fofgraph.readers.workbook import read_workbook

_READERS: dict[str, Callable[[Source], Part]] = {
    "edges": read_text,
    "adjacency": read_text,
    "json": json_files.read_json,
    "jsonl": json_lines.read_json_lines,
    "parquet": read_parquet,
    "xlsx": read_workbook,
    "matrixmarket": graphs.read_matrix_market,
    "graphml": graphs.read_graphml,
    "gexf": graphs.read_gexf,
    "gml": graphs.read_gml,
    "pajek": read_pajek,
}
_PERSONAL_READERS = {"mastodon": personal.read_mastodon, "twitter": personal.read_twitter}

_BINARY_STARTS = {"parquet": rb"PAR1[\x00-\x08\x15-\x19]", "xlsx": rb"PK\x03\x04"}
_TEXT_STARTS = {
    "matrixmarket": rb"(?i:%%?MatrixMarket)",
    "graphml": rb"(?=<[?!g])(?s:.*?)<graphml\b",
    "gexf": rb"(?=<[?!g])(?s:.*?)<gexf\b",
    "gml": rb"(?:(?:#|Creator\b|Version\b).*\n\s*)*+graph\s*\[",
    "pajek": rb"(?:%.*\n\s*)*+(?i:\*network\b.*\n\s*(?:%.*\n\s*)*+)?(?i:\*vertices\s)",
    "twitter": rb"window\.YTD\.",
    "mastodon": rb'(?i:"?Account address"?\s*(?:[,;]\s*"?(?:Show boosts|Hide notifications)|[\r\n]|$))',
    "json": rb'(?:(?:```|//).*\n\s*)*+(?:\{\s*(?:"|\}|$)|\[\s*(?:[\[{"]|\]\s*$|$|[0-9]+\s*(?:,|\]\s*$)))',
}
# What would otherwise be taken for lists of odd ids.
_FOREIGN_STARTS = {
    "HTML or XML of another kind": rb"<(?i:\?xml|!doctype|html)",
    "a Graphviz file": rb'(?:strict\s+)?(?:di)?graph\s*(?:[\w"]+\s*)?\{',
    "a Git LFS pointer": rb"version https://git-lfs",
    "a script of SQL or Cypher": rb"(?:--.*\n\s*)*+(?:INSERT INTO|CREATE TABLE|CREATE \(|MERGE \()",
    "Python's notation": rb"\[?\([^,\s]+, ?[^,\s]+\)[,\]\r\n]|\{(?:'|[0-9]+:)|\[*'\w[^']*'[,;\t] ?'",
    "a PDF": rb"%PDF-",
    "a tar archive": rb"(?s:.{257})ustar[\0 ]",
}


def _match(starts: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, start in starts.items() if re.match(start, head)), None)


def format_of(source: Source) -> str:
    """Plain text comes out as "edges": its own reader tells whether it holds lists."""
    request, asked = source.request, source.request.reading.input_format
    binary = _match(_BINARY_STARTS, source.magic)
    if binary and asked in (None, "edges", "adjacency"):
        return binary
    if asked:
        return asked
    if source.magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise request.refusal("is an old or encrypted Excel workbook; save it as xlsx or CSV")
    head = source.head.lstrip()
    if (found := _match(_TEXT_STARTS, head)) is None and (foreign := _match(_FOREIGN_STARTS, head)):
        raise request.refusal(f"is {foreign}; give a table of follows, or set --input-format")
    return "jsonl" if found == "json" and json_lines.is_json_lines(head) else found or "edges"


def read_source(source: Source, owner: str | None) -> Part:
    found = format_of(source)
    if owner and found == "edges":
        found = "mastodon"
    if found in _PERSONAL_READERS:
        return replace(_PERSONAL_READERS[found](source, owner), from_file=True)
    if owner:
        raise source.request.refusal("is not one person's list of accounts; give it without an owner")
    return replace(_READERS[found](source), from_file=True)
