"""fofgraph and its peers, each ranking everyone by mutuals. `suggest_all` starts one process for each.

A contender takes the graph as CSR arrays, puts it in its own form, and returns the function that is timed.
That function's answer is blocks of (lengths, candidates, mutuals), each user's rows best first.
"""

import json
import resource
import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np

# Lazily, so that a contender's process holds only its own library.
lazy import duckdb as duck
lazy import networkx as nx
lazy from scipy.sparse import csr_array, csr_matrix, eye_array, hstack, vstack
lazy from sparse_dot_topn import sp_matmul_topn

from benchmarks.measure import timed
lazy from benchmarks.graphblas import masked_products
lazy from fofgraph.engines.sparse import rank_users
lazy from fofgraph.graph.graph import Graph
lazy from fofgraph.graph.ids import Ids
lazy from fofgraph.graph.links import Links
lazy from fofgraph.graph.ranking import Ranking

EXCLUDED = -(2**24)  # outweighs any number of mutuals
ROWS_AT_ONCE = 512


def fofgraph(offsets, targets, top, threads):
    graph = Graph.of(Ids.of(map(str, range(len(offsets) - 1))), {"follow": Links(offsets, targets)}, {})
    return lambda: [
        (np.diff(block.offsets), block.candidates, block.mutuals)
        for block in rank_users(graph, Ranking(top), threads=threads)
    ]


def sparse_dot_topn(offsets, targets, top, threads):
    follows = _matrix(offsets, targets)
    return lambda: [top_of_product(follows, top, threads)]


def top_of_product(follows, top, threads):
    factors = map(csr_matrix, _with_exclusions(follows))  # it does not take SciPy's arrays yet
    best = sp_matmul_topn(*factors, top, threshold=0, sort=True, n_threads=threads)
    return np.diff(best.indptr), best.indices, best.data


def scipy(offsets, targets, top, threads):
    follows = _matrix(offsets, targets)

    def run():
        left, right = _with_exclusions(follows)

        def product(rows):
            counts = left[rows] @ right
            return counts.indptr, counts.indices, counts.data

        return _in_blocks(product, follows.shape[0], top, threads)

    return run


def graphblas(offsets, targets, top, threads):
    products = masked_products(offsets, targets)
    return lambda: _in_blocks(products(), len(offsets) - 1, top, threads)


def duckdb(offsets, targets, top, threads):
    database = duck.connect(config={"threads": threads})
    sources = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
    database.register("pairs", {"a": sources, "b": targets})
    database.sql("SET enable_progress_bar = false; CREATE TABLE follows AS FROM pairs")
    query = f"""
        WITH counts AS (
            SELECT x.a, y.b, count(*) AS n FROM follows x JOIN follows y ON x.b = y.a
            WHERE x.a <> y.b GROUP BY ALL
        )
        SELECT a, unnest(max((n << 32) + b, {top})) AS key FROM counts ANTI JOIN follows USING (a, b)
        GROUP BY a ORDER BY a, key DESC
    """

    def run():
        users, keys = database.sql(query).fetchnumpy().values()
        return [(np.bincount(users, minlength=len(offsets) - 1), keys & 0xFFFFFFFF, keys >> 32)]

    return run


def networkx(offsets, targets, top, threads):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(offsets) - 1))
    graph.add_edges_from((u, f) for u in list(graph) for f in targets[offsets[u] : offsets[u + 1]].tolist())

    def run():
        best = [most_common(graph, user, top) for user in graph]
        return [([len(rows) for rows in best], *np.array(list(chain.from_iterable(best))).T)]

    return run


def most_common(graph, user, top):
    """What one would write for a NetworkX graph."""
    counts = Counter(chain.from_iterable(map(graph.successors, graph.successors(user))))
    for known in (user, *graph.successors(user)):
        counts.pop(known, None)
    return counts.most_common(top)


def _matrix(offsets, targets):
    users = len(offsets) - 1
    return csr_array((np.ones(len(targets), np.int32), targets, offsets.astype(np.int32)), (users, users))


def _with_exclusions(follows):
    """Factors whose product counts mutuals, and is negative for oneself and those one follows."""
    selves = eye_array(follows.shape[0], dtype=np.int32, format="csr")
    return hstack([follows, selves], "csr"), vstack([follows, (follows + selves) * EXCLUDED], "csr")


def _in_blocks(product, users, top, threads):
    """The best of each row of a product, by one sort of packed keys for each block of rows."""

    def best(start):
        offsets, candidates, counts = product(slice(start, min(start + ROWS_AT_ONCE, users)))
        offsets = offsets.astype(np.int64)
        keys = np.repeat(np.arange(len(offsets) - 1) << 52, np.diff(offsets))
        keys |= (2**21 - 1 - counts.clip(0).astype(np.int64)) << 31 | candidates.astype(np.int64)
        keys.sort()
        places = offsets[:-1, None] + np.arange(top)
        keys = keys[places[places < offsets[1:, None]]]
        keys = keys[(keys >> 31) % 2**21 < 2**21 - 1]
        lengths = np.bincount(keys >> 52, minlength=len(offsets) - 1)
        return lengths, keys % 2**31, 2**21 - 1 - (keys >> 31) % 2**21

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(best, range(0, users, ROWS_AT_ONCE)))


def fingerprint(blocks):
    """Covers every count, and every candidate but those tied for a user's last place: peers pick any of them."""
    lengths, candidates, mutuals = (np.concatenate(column) for column in zip(*blocks, strict=True))
    last = np.repeat(mutuals[np.cumsum(lengths) - 1], lengths)
    certain = np.flatnonzero(mutuals > last)
    pairs = np.repeat(np.arange(len(lengths)) << 32, lengths)[certain] | candidates[certain]
    rows = np.sort(pairs * 1_000_003 + mutuals[certain])
    return [zlib.crc32(column.astype(np.int64)) for column in (lengths, mutuals, rows)]


CONTENDERS = {
    "fofgraph": fofgraph,
    "sparse_dot_topn": sparse_dot_topn,
    "SciPy": scipy,
    "GraphBLAS": graphblas,
    "DuckDB": duckdb,
    "NetworkX": networkx,
}


def main(name, arrays, top, threads):
    """Prints the best time of as many runs as start within two seconds, peak memory and the fingerprint."""
    contender, options = CONTENDERS[name], (int(top), int(threads))
    contender(np.array([0, 1, 2, 2]), np.array([1, 2], np.int32), *options)()  # imports and compiles
    run, times = contender(*np.load(arrays).values(), *options), []
    while sum(times) < 2 and len(times) < 100:
        answer = None  # so that two are never held
        seconds, answer = timed(run)
        times.append(seconds)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps([min(times), megabytes, fingerprint(answer)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
