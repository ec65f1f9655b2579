"""A seeded follows graph with communities and hubs: `python -m benchmarks.generator USERS SEED OUT.tsv`.

How many accounts a user follows is log-normal. Half of the choices fall in the user's own community and half
anywhere, and both favour a popular few. Some follows are returned, so the most followed also follow many.
400,000 users have about 9.4M follows and 3 billion two-hop paths. Ids and rows are shuffled, so that neither
order helps a cache.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

MEDIAN_FOLLOWING, SPREAD, MOST_FOLLOWING = 10.7, 1.2, 5000
COMMUNITY = 500
RETURNED = 0.15


def by_popularity(random: np.random.Generator, accounts: int, draws: int, skew: float) -> np.ndarray:
    """Random ranks below `accounts`. The most popular fraction x of them gets x ** skew of the draws."""
    shares = np.diff(np.linspace(0, 1, accounts + 1) ** skew)
    return random.permutation(np.arange(accounts, dtype=np.int32).repeat(random.multinomial(draws, shares)))


def follows(users: int, seed: int) -> pl.DataFrame:
    """Distinct `follower`, `followee` pairs of numbers below `users`."""
    random = np.random.default_rng(seed)
    everyone = np.arange(users, dtype=np.int32)
    following = (MEDIAN_FOLLOWING * np.exp(SPREAD * random.standard_normal(users))).astype(np.int64)
    following = following.clip(1, MOST_FOLLOWING)
    at_home = random.binomial(following, 0.5)

    locals_, roamers = everyone.repeat(at_home), everyone.repeat(following - at_home)
    neighbours = locals_ - locals_ % COMMUNITY + by_popularity(random, COMMUNITY, len(locals_), 1 / 2)
    stars = random.permutation(everyone)[by_popularity(random, users, len(roamers), 1 / 4)]
    pairs = np.concatenate([[locals_, neighbours % users], [roamers, stars]], axis=1)
    pairs = np.concatenate([pairs, pairs[::-1, random.random(pairs.shape[1]) < RETURNED]], axis=1)

    follower, followee = random.permutation(everyone)[pairs]
    table = pl.DataFrame({"follower": follower, "followee": followee}).filter(follower != followee)
    table = table.unique(keep="first", maintain_order=True)
    return table[random.permutation(len(table))]


def profiles(ids: pl.Series, seed: int) -> pl.DataFrame:
    """A name, one of 100 servers, one of five languages and a number of posts for each id."""
    random, users = np.random.default_rng(seed), len(ids)
    return pl.DataFrame({"id": ids}).with_columns(
        name="User " + pl.col("id"),
        group=pl.Series(by_popularity(random, 100, users, 1 / 2)).cast(pl.String) + ".example",
        language=pl.Series(["en", "de", "ja", "fr", "es"]).gather(by_popularity(random, 5, users, 1 / 2)),
        posts=pl.Series(random.geometric(1 / 50, users)),
    )


def write(users: int, seed: int, out: Path, text_ids: bool = False) -> None:
    table = follows(users, seed)
    if text_ids:
        table = table.select(("member_" + pl.all().cast(pl.String) + "@example.org").name.keep())
    table.write_csv(out, separator="\t", include_header=False)


if __name__ == "__main__":
    write(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
