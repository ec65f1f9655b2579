"""The graphs that the benchmarks run on. docs/benchmarks.md says where the public ones come from."""

import os
import tempfile
from pathlib import Path

lazy import numpy as np

lazy import fofgraph
lazy from benchmarks import generator

# Unset, it stays in the path, so that the error for a missing file names it.
DATA = Path(os.environ.get("FOFGRAPH_DATA") or "$FOFGRAPH_DATA")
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
KEEP = {"Bitcoin OTC": ["3 > 0"]}  # a negative rating is distrust, and no follow


def public_graph(name: str):
    path, undirected = PUBLIC[name]
    return fofgraph.read(path, undirected=undirected, keep=KEEP.get(name)).graph


def synthetic(users: int = 400_000, seed: int = 1, text_ids: bool = False) -> Path:
    """A generated `follower<TAB>followee` file, made once. 400,000 users have about 9.4M follows."""
    path = SCRATCH / f"generated-{users}-{seed}{'-text' if text_ids else ''}.tsv"
    if not path.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        generator.write(users, seed, draft, text_ids)
        draft.replace(path)
    return path


def by_work(graph) -> list[str]:
    """A graph's ids, from the user with the most two-hop paths to the one with the fewest."""
    paths = np.bincount(graph.follows.sources(), graph.following[graph.follows.targets], graph.users)
    return [graph.ids[user] for user in np.argsort(-paths, kind="stable").tolist()]
