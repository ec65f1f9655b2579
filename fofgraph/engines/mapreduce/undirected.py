"""Friendships, in two jobs."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import add

from fofgraph.engines.mapreduce.rules import Rules, order
from fofgraph.engines.mapreduce.runtime import Job, Record

ALREADY_FRIENDS, COMMON = 0, 1  # two markers: with one, friends could not be told from friends in common


def count_common_friends(rules: Rules) -> Job:
    def mapper(person: str, friends: list[str]) -> Iterator[Record]:
        for friend in friends:
            if person in rules.wanted:
                yield (_pair(person, friend), ALREADY_FRIENDS), []
            if friend in rules.wanted:
                for other in friends:
                    if other not in rules.wanted or friend < other:  # each pair once
                        yield (_pair(friend, other), COMMON), [person]

    def reducer(pair: tuple[str, str], records: Iterator[Record]) -> Iterator[Record]:
        common = []
        for (_, marker), some in records:
            if marker == ALREADY_FRIENDS:
                return
            common += some
        yield pair, common

    return Job(mapper, reducer, combiner=add)


def rank_strangers(rules: Rules) -> Job:
    def mapper(pair: tuple[str, str], common: list[str]) -> Iterator[Record]:
        for user, candidate in (pair, pair[::-1]):
            mutuals = [friend for friend in common if rules.counts_for(user, friend)]
            if user in rules.wanted and rules.allows(user, candidate, mutuals):
                yield (user, -rules.score(user, candidate, mutuals), order(candidate)), (candidate, mutuals)

    def reducer(user: str, records: Iterator[Record]) -> Iterable[Record]:
        best = enumerate(islice(records, rules.ranking.top), 1)
        return [(user, [rules.row(user, rank, *value) for rank, (_, value) in best])]

    return Job(mapper, reducer)


def _pair(one: str, other: str) -> tuple[str, str]:
    return (one, other) if order(one) < order(other) else (other, one)
