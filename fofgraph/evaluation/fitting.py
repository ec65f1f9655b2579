"""Fits a model: holds some follows out of the graph, and learns which candidates they were."""

from collections.abc import Iterator
from importlib import import_module
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.progress import Progress
from fofgraph.base.threads import map_in_order
from fofgraph.engines.learned.adjacency import Accounts, Weights
from fofgraph.engines.learned.features import FEATURES
from fofgraph.engines.learned.index import build_index, public_follows
from fofgraph.engines.learned.model import Model
from fofgraph.engines.learned.shortlists import SHORTLIST, Rules, Shortlister, Viewers
from fofgraph.errors import InputError, Option, SetupError
from fofgraph.evaluation.splits import Split, SplitBy, hold_out, keep_follows, shuffled
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import Graph

HELD_OUT_SHARE = 0.1
USERS = 10_000  # to learn from; a smaller graph is split several times
MOST_SPLITS = 6
MISSES_KEPT = 0.25  # misses far outnumber hits, and each one teaches little
FEWEST_HITS = 10

# More of these never lowers a score, which keeps the trees from learning a small graph's accidents.
NEVER_HARMFUL = ("mutual", "close_mutuals", "lone_mutuals", "recent_mutuals", "peers", "overlap")
TREES = 150
BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.08,
    "num_leaves": 24,  # up to forest.MOST_LEAVES
    "min_data_in_leaf": 50,
    "feature_fraction": 0.4,
    "lambda_l2": 10,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class TooFewFollowsError(InputError):
    """A graph with too little in it to learn from."""

    code = "too_few_follows"


def lightgbm() -> Any:
    try:
        return import_module("lightgbm")
    except (ImportError, OSError) as error:
        raise SetupError(
            f"Training needs LightGBM, which did not load ({error}); "
            'run `pip install ".[learned]"` in a clone of fofgraph.',
            code="missing_extra",
            extra="learned",
        ) from error


class Examples(NamedTuple):
    features: Weights  # by example and feature
    hits: NDArray[np.bool_]
    weights: NDArray[np.floating]


def _splits(graph: Graph, by: SplitBy, random: np.random.Generator) -> Iterator[tuple[Split, Accounts]]:
    """Splits, each with the users to learn from. Splits by time reach further and further back."""
    wanted = USERS
    for number in range(MOST_SPLITS):
        split = hold_out(graph, HELD_OUT_SHARE, by, random)
        if number and split.by != by:
            return
        users = random.permutation(np.flatnonzero(split.held_out.out_degrees()).astype(np.int32))[:wanted]
        yield split, users
        by, wanted = split.by, wanted - len(users)
        if not wanted:
            return
        graph = split.known if by == "time" else graph


def _examples(split: Split, users: Accounts, seed: int, threads: int | None) -> Iterator[Examples]:
    index, eligibility, shortlists = build_index(split.known), Eligibility(split.known), Shortlister()
    rules, held_out = Rules.of(eligibility), split.held_out.out_degrees()

    def of_block(viewers: Viewers) -> Examples:
        lists = shortlists(index, rules, viewers)
        owners, listed = np.broadcast_to(viewers.numbers[:, None], lists.candidates.shape), lists.listed()
        hits = listed & split.held_out.has(owners.ravel(), lists.candidates.ravel()).reshape(listed.shape)
        keep = hits | (np.random.default_rng([seed, viewers.numbers[0]]).random(hits.shape) < MISSES_KEPT)
        keep &= listed & hits.any(axis=1, keepdims=True)
        if split.by == "random":
            # Both directions of a pair are held out together, so following back would always look like a miss.
            keep &= lists.features[:, FEATURES.index("follows_user_plain")] == 0
        # Those who follow many would otherwise drown out the rest.
        return Examples(lists.features.transpose(0, 2, 1)[keep], hits[keep], held_out[owners[keep]] ** -0.5)

    return map_in_order(of_block, Viewers.of(split.known, eligibility, users).in_blocks(SHORTLIST), threads)


def _gather(graph: Graph, by: SplitBy, seed: int, threads: int | None, progress: Progress) -> list[Examples]:
    random = np.random.default_rng(seed)
    gathered: list[Examples] = []
    with progress.step("Collecting examples"):
        for split, users in _splits(shuffled(graph, random), by, random):
            gathered += _examples(split, users, int(random.integers(2**32)), threads)
    return gathered


def _dataset(parts: list[Examples]) -> tuple[Any, list[str]]:
    """With the features that the graph has, and their names."""
    table, hits, weights = map(np.concatenate, zip(*parts, strict=True))
    used = table.any(axis=0)
    names = list(compress(FEATURES, used))
    return lightgbm().Dataset(
        table[:, used], hits, weight=weights / weights.mean(), feature_name=names
    ), names


def fit(graph: Graph, by: SplitBy, seed: int, threads: int | None, progress: Progress) -> Model:
    """The same graph and seed give the same model, whomever private accounts follow."""
    train, visible = lightgbm().train, public_follows(graph, Eligibility(graph))
    public = graph if visible is None else keep_follows(graph, visible)
    parts = _gather(public, by, seed, threads, progress)
    if sum(np.count_nonzero(part.hits) for part in parts) < FEWEST_HITS:
        raise TooFewFollowsError(
            t"The graph has too few public follows near each other to learn from; "
            t"load more, or use {Option('score', 'common')}."
        )
    with progress.step("Training", TREES) as advance:
        dataset, names = _dataset(parts)
        rising = [int(name.startswith(NEVER_HARMFUL)) for name in names]
        settings = BOOSTING | {
            "monotone_constraints": rising,
            "seed": seed % 2**31,
            "num_threads": threads or 0,
        }
        booster = train(settings, dataset, TREES, callbacks=[lambda _: advance(1)])
    return Model(booster.model_to_string(), bool(graph.undirected), timed=public.times is not None)
