"""Two recommenders that fofgraph does not have, measured on its trials."""

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix, diags
from threadpoolctl import threadpool_limits

RESTART, STEPS = 0.5, 6  # longer walks hold under 1% of the weight
ALS = {"factors": 128, "regularization": 30.0, "alpha": 10.0, "iterations": 10}
BATCH = 64


def _matrix(graph):
    follows = graph.follows
    return csr_matrix(
        (np.ones(len(follows), np.float32), follows.targets, follows.offsets), (graph.users,) * 2
    )


def _lists(trial, scores_for):
    """The best accounts not yet followed, by a function from some users to their rows of scores."""
    lists, top = [], trial.method.top
    for first in range(0, len(trial.users), BATCH):
        users = trial.users[first : first + BATCH]
        for user, scores in zip(users, scores_for(users), strict=True):
            scores[np.r_[user, trial.split.known.follows.of(user)]] = -np.inf
            best = np.argpartition(-scores, top)[:top]
            lists.append(best[np.argsort(-scores[best])])
    return lists


def personalised_pagerank(trial):
    graph = trial.split.known
    step = (diags((1 - RESTART) / graph.following.clip(1)) @ _matrix(graph)).T.tocsr().astype(np.float32)

    def visits(users):
        here = np.zeros((graph.users, len(users)), np.float32)
        here[users, np.arange(len(users))] = 1
        total = np.zeros_like(here)
        for _ in range(STEPS):
            here = step @ here
            total += here
        return total.T.copy()

    return _lists(trial, visits)


def als(trial):
    with threadpool_limits(1, "blas"):  # implicit runs threads of its own
        model = AlternatingLeastSquares(**ALS, random_state=trial.method.seed)
        model.fit(_matrix(trial.split.known), show_progress=False)
    return _lists(trial, lambda users: model.user_factors[users] @ model.item_factors.T)
