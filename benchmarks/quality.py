"""Recall@10 of every score on the public graphs, beside personalised PageRank and implicit's ALS.

Each graph gets one trial with the defaults of `fofgraph evaluate`, and every method sees the same known follows
and is measured on the same users. Facebook played no part in choosing the settings, so it stays out of the mean.
`train` is given only the known follows, so its claim can be set beside what the held-out ones show.

python -m benchmarks.quality [GRAPH...]
"""

import sys
from statistics import geometric_mean

import fofgraph
from benchmarks.graphs import KEEP, PUBLIC
from benchmarks.measure import print_table
from benchmarks.quality_rivals import als, personalised_pagerank
from fofgraph.base.progress import SILENT
from fofgraph.evaluation.splits import Method
from fofgraph.evaluation.trial import Trial
from fofgraph.graph.scores import FORMULA_SCORES

UNTUNED = "Facebook"
TIME_COLUMNS = {"Epinions": "3", "Bitcoin OTC": "4"}
METHODS = ("popular", *FORMULA_SCORES, "PageRank", "ALS", "learned")


def measure(name):
    path, undirected = PUBLIC[name]
    graph = fofgraph.read(
        path, undirected=undirected, keep=KEEP.get(name), time_column=TIME_COLUMNS.get(name)
    ).graph
    trial = Trial.of(graph, Method())
    training = fofgraph.train(trial.split.known)
    lists = {score: trial.by_score(score, None, SILENT) for score in FORMULA_SCORES}
    lists["learned"] = trial.by_model(training.model, None, SILENT)
    lists |= {"popular": trial.by_popularity(), "PageRank": personalised_pagerank(trial), "ALS": als(trial)}
    return trial, {quality.score: quality for quality in trial.judge(lists)}, training.expected_gain


def graph_row(name, trial, qualities, claim):
    gain = qualities["learned"].gain
    recalls = (f"{qualities[method].recall.value:.3f}" for method in METHODS)
    label = f"{name}, by time" if trial.split.by == "time" else name
    return (
        label,
        f"{len(trial.users):,}",
        *recalls,
        f"{gain.value:.2f}x ±{gain.high - gain.value:.2f}",
        f"{claim:.2f}x",
    )


def quality_rows(names):
    tuned = []
    for name in names:
        trial, qualities, claim = measure(name)
        tuned += [qualities] * (name != UNTUNED)
        yield graph_row(name, trial, qualities, claim)
    if tuned:
        means = (geometric_mean(qualities[method].gain.value for qualities in tuned) for method in METHODS)
        yield "Geometric mean, over common", "", *(f"{mean:.2f}x" for mean in means), "", ""


if __name__ == "__main__":
    print_table(
        ("graph", "users tested", *METHODS, "learned / common", "train claimed"),
        quality_rows(sys.argv[1:] or PUBLIC),
    )
