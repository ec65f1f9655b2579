"""A query for each kind: from a TOML file or a preset, and the graph that they give."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

lazy import polars as pl

from fofgraph import readers
from fofgraph.base.polars_threads import outside_a_fork
from fofgraph.base.progress import SILENT, Progress
from fofgraph.base.text import cited, counted
from fofgraph.errors import InputError, Option, UsageError
from fofgraph.graph.graph import KINDS, Kind
from fofgraph.readers.databases import open_database, shown
from fofgraph.readers.options import Reading

type Queries = dict[Kind, str]

PRESETS = ("mastodon",)

# For each kind: the names that its columns get, the fewest and most that it may have, and the same in words.
_ONE_ID = ("id",), 1, 1, "one column of ids"
_SHAPES = frozendict(
    follow=(("source", "target", "time"), 2, 3, "the follower, the followed and perhaps the time"),
    block=(("source", "target"), 2, 2, "who blocks, and whom"),
    dismiss=(("source", "target"), 2, 2, "who dismisses, and whom"),
    avoid=(("source", "target"), 2, 2, "the user and the group"),
    profile=(("id",), 2, None, "the id and then the profile's columns"),
    hidden=_ONE_ID,
    private=_ONE_ID,
    user=_ONE_ID,
)
_OPTIONS_THAT_APPLY = ("undirected", "directed", "case", "force", "skip_bad_rows", "time_format")


def preset_queries(name: str) -> str:
    """The text of a preset's queries file, to read or to adapt."""
    if name not in PRESETS:
        raise UsageError(
            t"{Option('preset')} takes {', '.join(PRESETS)}, not {cited(name)}.", code="unknown_preset"
        )
    return files(__package__).joinpath("presets", f"{name}.toml").read_text()


def chosen_queries(
    preset: str | None, queries: str | os.PathLike[str] | Mapping[Kind, str] | None
) -> Queries | None:
    if preset is not None and queries is not None:
        raise UsageError(
            t"Give {Option('preset')} or {Option('queries')}, not both.", code="conflicting_options"
        )
    if preset is not None:
        return _checked(tomllib.loads(preset_queries(preset)), "The preset")
    if queries is None:
        return None
    if isinstance(queries, Mapping):
        return _checked(queries, "The mapping of queries")
    try:
        return _checked(tomllib.loads(Path(queries).read_text("utf-8-sig")), str(queries))
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise _refusal(str(queries), f"cannot be read as TOML ({cause})") from None


def _checked(queries: Mapping[Any, Any], name: str) -> Queries:
    """A misspelt kind is an error: to skip it would drop a protection."""
    for kind, query in queries.items():
        if kind not in KINDS:
            raise _refusal(name, f"has a query for {cited(kind)}, which is none of {', '.join(KINDS)}")
        if not isinstance(query, str) or not query.strip():
            raise _refusal(name, f"has no SQL for {kind}")
    if not queries:
        raise _refusal(name, "has no queries")
    # Profiles go first: after other rows, the reader would look their users up among all those rows.
    return {kind: queries[kind] for kind in ("profile", *KINDS) if kind in queries}


def _refusal(name: str, cause: str) -> InputError:
    return InputError(
        f'{name} {cause}; write lines such as follow = "SELECT a, b FROM follows".', code="bad_queries"
    )


def read_queried(location: str, queries: Queries, reading: Reading, progress: Progress) -> readers.Dataset:
    """Every kind as the database had it at one moment. All queries are checked before the first is run."""
    defaults = asdict(Reading())
    for option, value in asdict(reading).items():
        if option not in _OPTIONS_THAT_APPLY and value != defaults[option]:
            raise UsageError(
                t"{Option(option)} does not go with a preset or a queries file; put it in the queries.",
                code="conflicting_options",
            )
    return outside_a_fork(_read, location, queries, reading, progress=progress)


def _read(location: str, queries: Queries, reading: Reading, progress: Progress = SILENT) -> readers.Dataset:
    with (
        open_database(location) as database,
        ExitStack() as stack,
        progress.step(f"Reading {shown(location)}"),
    ):
        tables = []
        for kind, query in queries.items():
            batches = stack.enter_context(closing(database.rows(query, f"the {kind} query")))
            tables.append((kind, f"The {kind} query", _named(kind, batches)))
        return readers.read_tables(tables, replace(reading, keep="all", source_column="1"), progress)


def _named(kind: Kind, batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Columns count by their place, so that no name in the database can turn a follow around."""
    names, fewest, most, wanted = _SHAPES[kind]
    for batch in batches:
        if not fewest <= batch.width <= (most or batch.width):
            raise InputError(
                f"The {kind} query gives {counted(batch.width, 'column')}; select {wanted}.",
                code="bad_queries",
                kind=kind,
            )
        yield batch.rename(dict(zip(batch.columns, names, strict=False)))
