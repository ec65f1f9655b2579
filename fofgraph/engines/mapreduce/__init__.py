"""The slow reference that every engine is checked against."""

from collections import Counter
from collections.abc import Iterable, Iterator

from fofgraph.engines.mapreduce import directed, undirected
from fofgraph.engines.mapreduce.rules import Rules
from fofgraph.engines.mapreduce.runtime import Cluster
from fofgraph.graph.graph import Graph
from fofgraph.graph.links import Links
from fofgraph.graph.ranking import Ranking, Suggestion

_PATHS_AT_ONCE = 3_000_000  # a gigabyte or two of records


def suggest(
    graph: Graph, users: Iterable[str], ranking: Ranking, cluster: Cluster | None = None
) -> Iterator[list[Suggestion]]:
    """Each user's suggestions. The jobs hold every path, so they run for as many users at a time as fit."""
    cluster, ids = cluster or Cluster(), list(graph.ids)
    follows = {person: [ids[other] for other in graph.follows.of(n).tolist()] for n, person in enumerate(ids)}
    # A follow made by hand in Neo4j can leave a graph of friendships lopsided.
    symmetric = graph.undirected and graph.follows.same_as(graph.follows.reversed())
    first, second = (
        (undirected.count_common_friends, undirected.rank_strangers)
        if symmetric
        else (directed.find_paths, directed.rank_candidates)
    )
    rules = Rules(
        ranking,
        wanted=set(),
        following=Counter({person: len(others) for person, others in follows.items()}),
        followers=Counter(other for others in follows.values() for other in others),
        blocks=_pairs(graph.blocks, ids, ids),
        dismissals=_pairs(graph.dismissals, ids, ids),
        hidden={ids[number] for number in graph.hidden.nonzero()[0]},
        private={ids[number] for number in graph.private.nonzero()[0]},
        friendships=graph.undirected,
        avoids=_pairs(graph.profiles.avoids, ids, list(graph.profiles.texts)),
        profiles={person: graph.profiles.of(number) for number, person in enumerate(ids)},
    )
    for batch in _batches(users, follows):
        rules.wanted.clear()
        rules.wanted.update(batch)
        answers = dict(cluster.run(second(rules), cluster.run(first(rules), follows.items())))
        yield from (answers.get(user, []) for user in batch)


def _pairs(links: Links, ids: list[str], targets: list[str]) -> set[tuple[str, str]]:
    return {(ids[one], targets[other]) for one, other in zip(links.sources(), links.targets, strict=True)}


def _batches(users: Iterable[str], follows: dict[str, list[str]]) -> Iterator[list[str]]:
    batch, paths = [], 0
    for user in users:
        batch.append(user)
        paths += sum(len(follows[friend]) for friend in follows[user])
        if paths > _PATHS_AT_ONCE:
            yield batch
            batch, paths = [], 0
    if batch:
        yield batch
