"""What every task is told."""

from dataclasses import dataclass

from fofgraph.engines.spark.plan import Plan
from fofgraph.graph.graph import Settings
from fofgraph.graph.ranking import Ranking


@dataclass(frozen=True)
class Job:
    plan: Plan
    ranking: Ranking
    settings: Settings
    compared: tuple[str, ...]  # the profile columns in which a candidate is compared with the user
    shown: tuple[str, ...]  # those that go in the result
