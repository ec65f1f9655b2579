from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import fofgraph
from tests.support.cli import SAMPLE

PAIRS = {"source": [0, 0, 1, 2, 2], "target": [1, 2, 3, 3, 4]}


@pytest.mark.parametrize(
    "source",
    [
        nx.DiGraph(zip(*PAIRS.values(), strict=True)),
        pd.DataFrame(PAIRS),
        pl.DataFrame(PAIRS),
        pa.table(PAIRS),
        sparse.csr_array(([1] * 5, tuple(PAIRS.values())), shape=(5, 5)),
        list(zip(*PAIRS.values(), strict=True)),
    ],
    ids=lambda source: type(source).__module__,
)
@pytest.mark.parametrize("user", [0, "0"])
def test_any_source(source, user, capfd):
    assert fofgraph.suggest(source, user) == [
        ("0", 1, "3", 2, 2, ("1", "2"), False),
        ("0", 2, "4", 1, 1, ("2",), False),
    ]
    assert fofgraph.suggest_all(source).to_arrow()["candidate"].to_pylist() == ["3", "4"]
    assert fofgraph.stats(source).follows == 5
    assert fofgraph.explain(source, user, 3).rank == 1
    assert capfd.readouterr() == ("", "")


def test_a_driver_is_a_store_and_stays_open(cypher, home):
    fofgraph.load(cypher.driver, SAMPLE)
    fofgraph.add(cypher.driver, "hidden", "zoe")
    assert fofgraph.suggest(cypher.driver, "ana")[0].candidate == "fay"
    assert fofgraph.stats(cypher.driver).hidden == 1
    assert cypher("MATCH (u:Hidden) RETURN u.id") == [["zoe"]]
    assert not home.exists()


def test_results_convert_with_one_schema_whatever_they_hold():
    some, none = fofgraph.suggest(SAMPLE, "ana"), fofgraph.suggest(SAMPLE, "lou")
    assert some.to_arrow().schema == none.to_arrow().schema
    assert list(some.to_pandas()["candidate"]) == [row.candidate for row in some]
    assert list(fofgraph.suggest_all(SAMPLE).to_pandas()) == ["user", "rank", "candidate", "score", "mutuals"]
    assert fofgraph.stats(SAMPLE).to_pandas()["users"][0] == 13


def test_ids_stay_text_in_a_notebook():
    pairs = [("me", "<b>"), ("<b>", "<img src=x>")]
    results = [fofgraph.suggest(pairs, "me"), fofgraph.suggest_all(pairs), fofgraph.stats(pairs)]
    for result in (*results, fofgraph.explain(pairs, "me", "<img src=x>")):
        assert "&lt;img src=x&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()


@pytest.mark.parametrize(
    "call",
    [
        lambda: fofgraph.suggest(SAMPLE, "nobody"),
        lambda: fofgraph.suggest(SAMPLE, None),
        lambda: fofgraph.suggest(SAMPLE, "ana", top=1.5),
        lambda: fofgraph.suggest(SAMPLE, "ana", score="best"),
        lambda: fofgraph.suggest(SAMPLE, "ana", engine="steam"),
        lambda: fofgraph.suggest("missing.csv", "ana"),
        lambda: fofgraph.suggest(object(), "ana"),
        lambda: fofgraph.suggest(fofgraph.open_store(), "ana"),
        lambda: fofgraph.add(SAMPLE, "hidden", "ana"),
        lambda: fofgraph.suggest_all(SAMPLE).write("/no/such/folder/out.csv"),
    ],
)
def test_errors_have_one_root(call):
    with pytest.raises(fofgraph.FofgraphError):
        call()


def test_every_public_name_is_documented():
    assert all(getattr(fofgraph, name).__doc__ for name in fofgraph.__all__)


def test_threads_share_a_store_while_it_is_edited(store):
    fofgraph.load(store, SAMPLE)
    users = ["ana", "ben", "gus", "kim"]
    expected = {user: fofgraph.suggest(store, user) for user in users}

    def request(number):
        if number % 10 == 0:
            fofgraph.add(store, "follow", f"new{number}", "ana")  # renumbers the users
        return fofgraph.suggest(store, users[number % 4]) == expected[users[number % 4]]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(request, range(200)))
    assert fofgraph.stats(store).users == 13 + 20
