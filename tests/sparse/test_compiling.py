import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np

from fofgraph.engines.sparse import Suggester, kernel, rank_users
from fofgraph.graph.links import Links
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from tests.sparse.checker import hub_heavy, rows_of
from tests.support.environment import ROOT

RANK_AND_REPORT = """
from fofgraph.engines.sparse import kernel, rank_users
from fofgraph.graph.ranking import Ranking
from tests.sparse.checker import numbered
[block] = rank_users(numbered(3, [0, 1], [1, 2]), Ranking())
print(block.mutuals, "cached" if kernel.rank.stats.cache_hits else "compiled")
"""


def test_every_call_shares_one_signature(tmp_path):
    graph = hub_heavy(0)
    np.save(tmp_path / "targets.npy", graph.follows.targets)
    mapped = replace(graph, follows=Links(graph.follows.offsets, np.load(tmp_path / "targets.npy", "r")))
    for score in FORMULA_SCORES:
        ranking = Ranking(np.int32(3), score, np.uint8(2))
        assert rows_of(rank_users(mapped, ranking)) == rows_of(rank_users(graph, ranking))
        assert Suggester(mapped).suggest(np.int32(5), ranking) == Suggester(graph).suggest(5, ranking)
    assert len(kernel.rank.signatures) == 1


def test_the_cache_is_used_until_any_file_of_the_kernel_changes(tmp_path):
    shutil.copytree(ROOT / "fofgraph", tmp_path / "fofgraph", ignore=shutil.ignore_patterns("__pycache__"))

    def run():
        command, env = [sys.executable, "-c", RANK_AND_REPORT], os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip()

    assert [run(), run()] == ["[1] compiled", "[1] cached"]
    layout = tmp_path / "fofgraph/engines/sparse/layout.py"
    layout.write_text(layout.read_text().replace("COUNT_BITS | count", "COUNT_BITS | count + 1"))
    assert run() == "[2] compiled"
