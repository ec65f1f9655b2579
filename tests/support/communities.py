"""A graph with enough structure to learn from."""

import numpy as np

GROUP = 30


def community_rows(users=300, timed=False, seed=1):
    """Most follows stay in a group. Each group's first accounts are its favourites, and a few are returned."""
    random = np.random.default_rng(seed)
    sources = np.repeat(np.arange(users), 8)
    nearby = sources // GROUP * GROUP + (GROUP * random.random(len(sources)) ** 2).astype(int)
    targets = np.where(random.random(len(sources)) < 0.85, nearby, random.integers(users, size=len(sources)))
    pairs = [*zip(sources, targets, strict=True), *zip(targets[::7], sources[::7], strict=True)]
    times = random.permutation(len(pairs)).tolist() if timed else [None] * len(pairs)
    return [("follow", str(a), str(b), time) for (a, b), time in zip(pairs, times, strict=True)]
