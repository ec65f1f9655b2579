"""The learned score's time: a user's share of the batch beside release 0.1.1's, one user, and one after an edit.

python -m benchmarks.learned [Twitter] [synthetic]

The share is one thread's time to rank random users, without indexing or output. One user is `fofgraph.suggest`
on an open store, with ids and `via`, for the same users. The four are timed in turn, for several rounds, and
each time and ratio is the median of the rounds'. Then both releases run `suggest-all --score learned` once, as
whole processes, on a home that 0.1.1 loaded.

Both releases use one model, trained on wiki-Vote: what a model costs does not depend on the graph that it came from.
"""

import shutil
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
ROUNDS = 5
THIS_TREE = Path(__file__).parents[1]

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


def one_round(graph, files, numbers, targets):
    """Seconds for a user: as a share in 0.1.1 and now, alone, and after an edit."""
    users = [graph.ids[number] for number in numbers.tolist()]
    before = share_of_batch(released(), "fofgraph.learning", *files)
    share = share_of_batch(THIS_TREE, "fofgraph.engines.learned", *files)
    with tempfile.TemporaryDirectory() as home, fofgraph.open_store(Path(home)) as store:
        fofgraph.load(store, graph)
        shutil.copy(files[1], home)

        def suggest(user):
            return fofgraph.suggest(store, user, score="learned")

        suggest(users[0])
        alone = mean(timed(suggest, user)[0] for user in users)
        return before, share, alone, mean(after_edits(store, suggest, users, targets))


def whole_commands(path, folder):
    def run(tree, *arguments):
        env = {"PYTHONPATH": str(tree), "FOFGRAPH_HOME": str(folder)}
        return run_process(sys.executable, "-Pm", "fofgraph", *arguments, env=env).seconds

    run(released(), "load", path)
    for tree in (released(), THIS_TREE):
        run(tree, "suggest", "12", "--score", "learned")  # which compiles
        yield run(tree, "suggest-all", "--score", "learned", "-o", folder / "all.parquet")


def measure(name, model):
    path = synthetic(seed=UNTUNED_SEED) if name == "synthetic" else PUBLIC[name][0]
    graph, random = fofgraph.read(path).graph, np.random.default_rng(0)
    numbers = random.choice(graph.users, USERS, replace=False).astype(np.int32)
    # Accounts gain followers in proportion to those they have, and an edit of a hub costs the most.
    targets = [graph.ids[number] for number in random.choice(graph.follows.targets, EDITS).tolist()]
    with tempfile.TemporaryDirectory() as folder:
        files = path, Path(folder, "model.txt"), Path(folder, "users.npy")
        model.save(files[1])
        np.save(files[2], numbers)
        before, share, *alone = np.array([one_round(graph, files, numbers, targets) for _ in range(ROUNDS)]).T
        old, new = whole_commands(path, Path(folder))
    return (
        name,
        f"{median(before) * 1e3:.2f} ms",
        f"{median(share) * 1e3:.2f} ms, {median(before / share):.1f}x as fast",
        *(f"{median(each) * 1e3:.2f} ms, {median(each / share):.1f}x" for each in alone),
        f"{old / new:.1f}x as fast",
    )


if __name__ == "__main__":
    model = fit(public_graph("wiki-Vote"), "random", 0, None, SILENT)
    rows = (measure(name, model) for name in sys.argv[1:] or ("Twitter", "synthetic"))
    each = "share in 0.1.1", "share of the batch", "one user", "right after an edit"
    print_table(("graph", *each, "`suggest-all`"), rows)
