import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from fofgraph.engines.sparse import bulk, rank_users, single
from fofgraph.graph.links import Links
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from tests.sparse.checker import hub_heavy, one_by_one, rows_of
from tests.support.environment import ROOT


def test_every_call_shares_one_signature(tmp_path):
    graph = hub_heavy(0)
    np.save(tmp_path / "targets.npy", graph.follows.targets)
    mapped = replace(graph, follows=Links(graph.follows.offsets, np.load(tmp_path / "targets.npy", "r")))
    for score in FORMULA_SCORES:
        ranking = Ranking(np.int32(3), score, np.uint8(2))
        assert rows_of(rank_users(mapped, ranking)) == rows_of(rank_users(graph, ranking))
        assert one_by_one(mapped)(np.int32(5), ranking) == one_by_one(graph)(5, ranking)
    assert len(bulk._rank.signatures) == len(single._suggest.signatures) == 1


@pytest.mark.slow
def test_the_cache_is_used_until_anything_that_a_kernel_calls_changes(tmp_path):
    files = {
        "__init__": "",
        "far/__init__": "",
        "far/step": "from fofgraph.base.compiling import inlined\n@inlined\ndef step(n): return n + 1",
        "near": "from kernels.far import step\nfrom fofgraph.base.compiling import inlined\n"
        "@inlined\ndef twice(n): return 2 * step.step(n)",
        "top/__init__": "",
        "top/entry": "from kernels.near import twice\nfrom fofgraph.base.compiling import entry_point\n"
        "@entry_point\ndef run(n): return twice(n)",
    }
    for name, text in files.items():
        (path := tmp_path / f"kernels/{name}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run():
        script = "from kernels.top.entry import run; print(run(1), bool(run.stats.cache_hits))"
        env = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-B", "-c", script], cwd=tmp_path, env=env, text=True
        ).strip()

    assert [run(), run()] == ["4 False", "4 True"]
    (tmp_path / "kernels/far/step.py").write_text(files["far/step"].replace("+ 1", "+ 2"))
    assert run() == "6 False"
