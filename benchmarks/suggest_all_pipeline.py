"""File to Parquet with Polars and sparse_dot_topn: `python -m benchmarks.suggest_all_pipeline IN OUT THREADS`.

It has the easier job, since it takes the ids for row numbers and writes them as integers.
"""

import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.suggest_all_peers import top_of_product


def main(source, out, threads):
    pairs = pl.read_csv(source, separator="\t", has_header=False, schema={"a": pl.Int32, "b": pl.Int32})
    users = max(pairs.max().row(0)) + 1
    follows = csr_array((np.ones(len(pairs), np.int32), (pairs["a"], pairs["b"])), (users, users))
    lengths, candidates, mutuals = top_of_product(follows, 10, int(threads))
    rows = pl.DataFrame(
        {"user": np.repeat(np.arange(users), lengths), "candidate": candidates, "mutuals": mutuals}
    )
    rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("user")).write_parquet(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
