"""Follows, in two jobs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import add

from fofgraph.engines.mapreduce.rules import Rules, order
from fofgraph.engines.mapreduce.runtime import Job, Record

FOLLOWS, FOLLOWED_BY = 0, 1  # in this order, so that a reducer meets the list before the followers
ALREADY_FOLLOWS, PATH = 0, 1


def find_paths(rules: Rules) -> Job:
    def mapper(person: str, follows: list[str]) -> Iterator[Record]:
        yield (person, FOLLOWS), follows
        if person in rules.wanted:
            for friend in follows:
                yield (friend, FOLLOWED_BY), person

    def reducer(person: str, records: Iterator[Record]) -> Iterator[Record]:
        _, follows = next(records)
        if person in rules.wanted:
            yield (person, ALREADY_FOLLOWS), follows
        for _, follower in records:
            if rules.counts_for(follower, person):
                for followed in follows:
                    yield (follower, PATH, followed), [person]

    return Job(mapper, reducer)


def rank_candidates(rules: Rules) -> Job:
    """A pair's count is kept as the list of its mutuals, which the scores and `via` need."""

    def reducer(user: str, records: Iterator[Record]) -> Iterable[Record]:
        _, follows = next(records)
        mutuals: dict[str, list[str]] = defaultdict(list)
        for (_, _, candidate), some in records:
            mutuals[candidate] += some
        known = {user, *follows}
        candidates = [
            each for each in mutuals if each not in known and rules.allows(user, each, mutuals[each])
        ]
        candidates.sort(key=lambda each: (-rules.score(user, each, mutuals[each]), order(each)))
        best = enumerate(candidates[: rules.ranking.top], 1)
        return [(user, [rules.row(user, rank, each, mutuals[each]) for rank, each in best])]

    return Job(lambda key, value: [(key, value)], reducer, combiner=add)
