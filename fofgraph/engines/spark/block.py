"""What an executor's Python does with one block: numbers its ids, and runs the kernel."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fofgraph.engines.spark.labels import read_labels
from fofgraph.engines.spark.routing import SEPARATOR
from fofgraph.engines.sparse import rank_users
from fofgraph.graph.build import in_id_order
from fofgraph.graph.graph import PAIR_KINDS, Kind, Network
from fofgraph.graph.links import Links
from fofgraph.graph.ranking import Ranked, Ranking

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Block:
    """Records with every account numbered in id order."""

    ids: pa.Array
    facts: dict[str, NDArray[Any]]  # from the labels, if there are any
    sources: Numbers
    asked: dict[Kind, NDArray[np.bool_]]  # which records are an asker's own list of that kind
    is_follows: NDArray[np.bool_]
    lengths: NDArray[np.int64]
    targets: Numbers  # of one record after another

    def links(self, keep: NDArray[np.bool_]) -> tuple[Numbers, Numbers]:
        return self.sources[keep].repeat(self.lengths[keep]), self.targets[keep.repeat(self.lengths)]


def rank_block(
    records: Iterable[pa.RecordBatch], ranking: Ranking, *, labelled: bool, undirected: bool
) -> Iterator[pa.RecordBatch]:
    block = _numbered(records, labelled)
    ids, askers = block.ids, np.unique(block.sources[block.asked["follow"]])
    if not len(askers):  # none of its users follows anyone
        return
    network = _network(block, askers, ranking, undirected)
    del block
    for ranked in rank_users(network, ranking, range(len(ids), network.users), threads=1):
        yield _rows(ranked, ids, askers)


def _numbered(records: Iterable[pa.RecordBatch], labelled: bool) -> Block:
    table = pa.Table.from_batches(map(_unpacked, records))
    entries = [chunk.flatten() for chunk in table["targets"].chunks]
    ids, facts, numbers = _number_ids(pa.chunked_array(table["source"].chunks + entries), labelled)
    is_kind = {kind: pc.equal(table["kind"], kind).to_numpy() for kind in PAIR_KINDS}
    asked = {kind: chosen & table["asks"].to_numpy() for kind, chosen in is_kind.items()}
    lengths = pc.list_value_length(table["targets"]).to_numpy()
    return Block(ids, facts, numbers[: len(table)], asked, is_kind["follow"], lengths, numbers[len(table) :])


def _unpacked(batch: pa.RecordBatch) -> pa.RecordBatch:
    source, targets = (batch[name].cast(pa.large_binary()) for name in ("source", "targets"))
    lists = pc.split_pattern(targets, SEPARATOR)
    return pa.record_batch({"source": source, "kind": batch["kind"], "asks": batch["asks"], "targets": lists})


def _number_ids(mentions: pa.ChunkedArray, labelled: bool) -> tuple[pa.Array, dict[str, Any], Numbers]:
    """The distinct ids in order, their facts, and the number of each mention."""
    coded = mentions.dictionary_encode()
    distinct = coded.chunks[-1].dictionary.cast(pa.large_string())
    distinct, facts = read_labels(distinct) if labelled else (distinct, {})
    ordered = in_id_order(pl.Series(distinct)).to_arrow().cast(pa.large_string())
    numbers = pc.index_in(distinct, ordered).to_numpy()
    places = np.argsort(numbers)
    mentioned = np.concatenate([numbers[chunk.indices.to_numpy()] for chunk in coded.chunks])
    return ordered, {name: values[places] for name, values in facts.items()}, mentioned


def _network(block: Block, askers: Numbers, ranking: Ranking, undirected: bool) -> Network:
    """The block's accounts, followed by a stand-in for each asker, since the kernel ranks a range of users.

    A stand-in has its asker's links and dismisses the asker. Nobody follows it, so it is never suggested.
    """
    users = len(block.ids) + len(askers)
    stand_in = np.full(len(block.ids), -1, np.int32)
    stand_in[askers] = np.arange(len(block.ids), users)

    def links(kind: Kind, more_sources: Numbers, more_targets: Numbers) -> Links:
        sources, targets = block.links(block.asked[kind] & (stand_in[block.sources] >= 0))
        return Links.from_pairs(np.r_[stand_in[sources], more_sources], np.r_[targets, more_targets], users)

    follows = links("follow", *block.links(block.is_follows))
    facts: dict[str, Any] = {"hidden": np.zeros(users, np.bool_), "private": np.zeros(users, np.bool_)}
    facts |= {name: np.r_[values, values[askers]] for name, values in block.facts.items()}
    if ranking.score == "common":  # which the true degrees don't change
        facts |= {"following": follows.out_degrees(), "followers": follows.in_degrees()}
    return Network(
        follows=follows,
        blocks=links("block", askers[:0], askers[:0]),
        dismissals=links("dismiss", stand_in[askers], askers),
        undirected=undirected,
        **facts,
    )


def _rows(ranked: Ranked, ids: pa.Array, askers: Numbers) -> pa.RecordBatch:
    return pa.record_batch(
        {
            "user": ids.take(askers[ranked.owners() - len(ids)]).cast(pa.string()),
            "rank": ranked.ranks(),
            "candidate": ids.take(ranked.candidates).cast(pa.string()),
            "score": ranked.scores,
            "mutuals": ranked.mutuals,
        }
    )
