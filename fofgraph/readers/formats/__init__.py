"""The second step: parses an input of any format into a `Table`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from fofgraph.base.progress import Progress
from fofgraph.base.text import printable
from fofgraph.graph.graph import Kind
from fofgraph.readers import databases
from fofgraph.readers.detect.format import format_of
from fofgraph.readers.formats import graphs, json_files, json_lines, matrices, personal
from fofgraph.readers.formats.delimited import read_delimited
from fofgraph.readers.formats.frames import read_parquet, stream_table
from fofgraph.readers.formats.graph_tables import unfolded
from fofgraph.readers.formats.workbook import read_workbook
from fofgraph.readers.formats.xml_graphs import read_gexf, read_graphml
from fofgraph.readers.layout import Table
from fofgraph.readers.options import Reading
from fofgraph.readers.paths import Input
from fofgraph.readers.request import Request
from fofgraph.readers.source import Source, opened

_READERS: frozendict[str, Callable[[Source], Table]] = frozendict(
    edges=read_delimited,
    adjacency=read_delimited,
    json=json_files.read_json,
    jsonl=json_lines.read_json_lines,
    parquet=read_parquet,
    xlsx=read_workbook,
    matrixmarket=matrices.read_matrix_market,
    graphml=read_graphml,
    gexf=read_gexf,
    gml=graphs.read_gml,
    pajek=graphs.read_pajek,
    mastodon=personal.read_mastodon,
    twitter=personal.read_twitter,
)


@contextmanager
def open_table(
    found: Input, kind: Kind, reading: Reading, progress: Progress
) -> Iterator[tuple[Request, Table]]:
    """The table can be read until the block ends."""
    name = databases.shown(found.url) if found.url else printable(str(found.path or "Standard input"))
    request = Request(name, kind, reading)
    if not found.url:
        with opened(request, found, progress) as source:
            if (format_name := format_of(source)) != "sqlite":
                table = unfolded(request, _READERS[format_name](source))
                if found.owner and not table.owner and request.pairs:
                    raise request.refusal(
                        "needless_owner", "is not one person's list of accounts; give it without an owner"
                    )
                yield request, table
                return
            if not source.is_plain_file:
                raise request.refusal(
                    "packed_database", "is a SQLite database, which has to be a plain file; unpack or save it"
                )
    batches = databases.batches(found.url or str(found.path), reading)
    with progress.step(f"Reading {name}"), closing(batches):
        yield request, stream_table("a table of a database", batches)
