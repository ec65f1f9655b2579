"""The learned score's time: a user's share of the batch beside release 0.1.1's, one user, and one after an edit.

python -m benchmarks.learned [Twitter] [synthetic]

The share is one thread's time to rank random users, without indexing or output. One user is `fofgraph.suggest`
on an open store, with ids and `via`, for the same users. Both releases use one model, trained on wiki-Vote:
what a model costs does not depend on the graph that it came from.
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean, median

import numpy as np

import fofgraph
from benchmarks.graphs import PUBLIC, UNTUNED_SEED, public_graph, synthetic
from benchmarks.measure import print_table, run_process, timed
from benchmarks.released import released
from fofgraph.base.progress import SILENT
from fofgraph.evaluation.fitting import fit

USERS = 6000
EDITS = 1000

_BATCH = """
import sys, time, numpy as np, fofgraph
from {package} import ranker
path, model, users = sys.argv[1:]
graph, model, ranking = fofgraph.read(path).graph, ranker.Model.load(model), ranker.Ranking(score="learned")
blocks = ranker.rank_each(graph, model, ranking, np.load(users), 1, fofgraph.Progress())
next(blocks)  # which waits for the index
start = time.perf_counter()
ranked = sum(len(block.users) for block in blocks)
print((time.perf_counter() - start) / ranked)
"""


def share_of_batch(tree, package, *arguments):
    script = _BATCH.format(package=package)
    return float(run_process(sys.executable, "-Pc", script, *arguments, env={"PYTHONPATH": str(tree)}).stdout)


def after_edits(store, suggest, users, targets):
    """Each user follows somebody, and is answered."""
    for user, target in zip(users, targets, strict=False):
        fofgraph.apply(store, [{"action": "add", "kind": "follow", "source": user, "target": target}])
        yield timed(suggest, user)[0]


def measure(name, model):
    path = synthetic(seed=UNTUNED_SEED) if name == "synthetic" else PUBLIC[name][0]
    graph, random = fofgraph.read(path).graph, np.random.default_rng(0)
    numbers = random.choice(graph.users, USERS, replace=False).astype(np.int32)
    users = [graph.ids[number] for number in numbers.tolist()]
    # Accounts gain followers in proportion to those they have, and an edit of a hub costs the most.
    targets = [graph.ids[number] for number in random.choice(graph.follows.targets, EDITS).tolist()]
    with tempfile.TemporaryDirectory() as folder, fofgraph.open_store(Path(folder)) as store:
        files = path, Path(folder, "model.txt"), Path(folder, "users.npy")
        model.save(files[1])
        np.save(files[2], numbers)
        before = share_of_batch(released(), "fofgraph.learning", *files)
        share = share_of_batch(Path(__file__).parents[1], "fofgraph.engines.learned", *files)
        fofgraph.load(store, graph)

        def suggest(user):
            return fofgraph.suggest(store, user, score="learned")

        suggest(users[0])
        alone = [timed(suggest, user)[0] for user in users]
        edited = list(after_edits(store, suggest, users, targets))
    cells = (
        f"{mean(each) * 1e3:.2f} ms, {mean(each) / share:.1f}x (median {median(each) * 1e3:.2f})"
        for each in (alone, edited)
    )
    return name, f"{before * 1e3:.2f} ms", f"{share * 1e3:.2f} ms, {before / share:.1f}x as fast", *cells


if __name__ == "__main__":
    model = fit(public_graph("wiki-Vote"), "random", 0, None, SILENT)
    rows = (measure(name, model) for name in sys.argv[1:] or ("Twitter", "synthetic"))
    print_table(("graph", "share in 0.1.1", "share of the batch", "one user", "right after an edit"), rows)
