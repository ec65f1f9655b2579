"""`stats`."""

import json
from collections.abc import Iterator

from fofgraph.api import statistics as api
from fofgraph.cli.options import ReportFormat
from fofgraph.cli.progress import TerminalProgress
from fofgraph.cli.sources import SourceOptions
from fofgraph.cli.terminal import table_lines, write_lines


def stats(source: SourceOptions, format: ReportFormat = "table") -> None:
    """Describe the graph: its size, hubs, degrees and two-hop paths."""
    progress = TerminalProgress()
    with source.open(progress) as graph:
        figures = api.stats(graph, progress=progress)
    write_lines([json.dumps(figures.to_dict())] if format == "json" else _report(figures))


def _report(figures: api.Stats) -> Iterator[str]:
    facts = {
        "store": figures.location or "none",
        "users": f"{figures.users:,}{' (case folded)' if figures.case == 'fold' else ''}",
        "follows": f"{figures.follows:,}{' (friendships, each as two)' if figures.undirected else ''}",
        "reciprocity": f"{figures.reciprocity:.1%} of follows are returned",
        "two-hop paths": f"{figures.two_hop_paths:,} (the time of suggest-all grows with these)",
        "exclusions": ", ".join(
            f"{getattr(figures, name):,} {name}"
            for name in ("blocks", "dismissals", "avoids", "hidden", "private", "erased")
        ),
        "profiles": f"{figures.profiles:,} ({', '.join(figures.columns)})" if figures.profiles else "none",
    }
    if figures.last_sync:
        facts["last sync"] = f"{figures.last_sync}, {figures.sync_age_seconds:,.0f} s ago"
    yield from (f"{name:<15}{value}" for name, value in facts.items())
    yield ""
    yield from table_lines(("biggest hubs", "followers", "following"), figures.hubs)
    yield ""
    bands = [
        (f"{low:,}-{high:,}" if low < high else str(low), *users) for low, high, *users in figures.degrees
    ]
    yield from table_lines(("degree", "users by following", "users by followers"), bands)


EXAMPLES = {"stats": ("stats", "stats --from follows.csv --format json")}
