"""The graphs that the benchmarks run on."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(os.environ.get("FOFGRAPH_DATA", Path(__file__).parents[2] / "shared" / "data"))
GENERATOR = DATA.parent / "tools" / "make_graph.py"
SCRATCH = Path(os.environ.get("FOFGRAPH_SCRATCH", Path(tempfile.gettempdir()) / "fofgraph-benchmarks"))

UNTUNED_SEED = 20270104  # for published figures; tune on another

# Name: the file, and whether it needs --undirected.
PUBLIC = {
    "Twitter": (DATA / "twitter.txt.gz", False),
    "Slashdot": (DATA / "soc-Slashdot0902.txt.gz", False),
    "wiki-Vote": (DATA / "wiki-Vote.txt", False),
    "LiveJournal": (DATA / "soc-LiveJournal1Adj.txt", True),
    "GitHub": (DATA / "musae_git_edges.csv", True),
    "Facebook": (DATA / "facebook_combined.txt.gz", True),
    "Epinions": (DATA / "epinions_trust_periods.tsv.gz", False),
    "Bitcoin OTC": (DATA / "soc-sign-bitcoinotc.csv", False),
}


def synthetic(users: int = 400_000, seed: int = 1, text_ids: bool = False) -> Path:
    """A generated `follower<TAB>followee` file, made once. 400,000 users have about 9.4M follows."""
    path = SCRATCH / f"synthetic-{users}-{seed}{'-text' if text_ids else ''}.tsv"
    if not path.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        if text_ids:
            import polars as pl

            numeric = pl.scan_csv(
                synthetic(users, seed), separator="\t", has_header=False, infer_schema=False
            )
            handles = numeric.select(("member_" + pl.all() + "@example.org").name.keep())
            handles.sink_csv(draft, separator="\t", include_header=False)
        else:
            subprocess.run([sys.executable, GENERATOR, str(users), str(seed), draft], check=True)
        draft.replace(path)
    return path


def by_work(graph) -> list[str]:
    """A graph's ids, from the user with the most two-hop paths to the one with the fewest."""
    import numpy as np

    paths = np.bincount(graph.follows.sources(), graph.following[graph.follows.targets], graph.users)
    return [graph.ids[user] for user in np.argsort(-paths, kind="stable").tolist()]
