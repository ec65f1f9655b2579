"""The learned score's time for one user, after an edit, and as their share of the batch.

python -m benchmarks.learned [Twitter] [synthetic]

One user is `fofgraph.suggest` on an open store, with ids and `via`. The share is one thread's time to rank
a run of users from the middle of the graph, without indexing or output. Both are means over the same users.
The model is trained on wiki-Vote: what a model costs does not depend on the graph that it came from.
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean, median

import numpy as np

import fofgraph
from benchmarks.graphs import UNTUNED_SEED, public_graph, synthetic
from benchmarks.measure import print_table, timed
from fofgraph.base.progress import SILENT
from fofgraph.engines.learned.ranker import rank_each
from fofgraph.evaluation.fitting import fit
from fofgraph.graph.ranking import Ranking

USERS = 3000
EDITS = 500


def share_of_batch(graph, model, users):
    blocks = rank_each(graph, model, Ranking(score="learned"), np.tile(users, 2), 1, SILENT)
    next(blocks)  # which waits for the index
    seconds, ranked = timed(lambda: sum(len(block.users) for block in blocks))
    return seconds / ranked


def after_edits(store, suggest, users, targets):
    """Each user follows somebody, and is answered."""
    for user, target in zip(users, targets, strict=False):
        fofgraph.apply(store, [{"action": "add", "kind": "follow", "source": user, "target": target}])
        yield timed(suggest, user)[0]


def measure(name, graph, model):
    random = np.random.default_rng(0)
    numbers = random.choice(graph.users, USERS, replace=False).astype(np.int32)
    users = [graph.ids[number] for number in numbers.tolist()]
    # Accounts gain followers in proportion to those they have, and an edit of a hub costs the most.
    targets = [graph.ids[number] for number in random.choice(graph.follows.targets, EDITS).tolist()]
    with tempfile.TemporaryDirectory() as home, fofgraph.open_store(Path(home)) as store:
        fofgraph.load(store, graph)

        def suggest(user):
            return fofgraph.suggest(store, user, score="learned", model=model)

        suggest(users[0])
        share = share_of_batch(graph, model, numbers)
        alone = [timed(suggest, user)[0] for user in users]
        edited = list(after_edits(store, suggest, users, targets))
    cells = (f"{mean(each) * 1e3:.2f} ms, {mean(each) / share:.1f}x (median {median(each) * 1e3:.2f})" for each in (alone, edited))
    return name, f"{share * 1e3:.2f} ms", *cells


def graph_called(name):
    return fofgraph.read(synthetic(seed=UNTUNED_SEED)).graph if name == "synthetic" else public_graph(name)


if __name__ == "__main__":
    model = fit(public_graph("wiki-Vote"), "random", 0, None, SILENT)
    rows = (measure(name, graph_called(name), model) for name in sys.argv[1:] or ("Twitter", "synthetic"))
    print_table(("graph", "share of the batch", "one user", "right after an edit"), rows)
