"""Many events of one action and kind, held as columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.events import Action, Event
from fofgraph.graph.graph import NO_TIME, Graph, Kind
from fofgraph.graph.ids import Ids


@dataclass(frozen=True, eq=False)
class Pairs(Sequence[Event]):
    """A batch like any other, but the planner looks each id up once, and makes few of its events."""

    action: Action
    kind: Kind
    ids: Ids
    ends: NDArray[np.int32]  # the sources and the targets, as numbers in `ids`
    times: NDArray[np.int64]

    @classmethod
    def batches(cls, graph: Graph, action: Action, kind: Kind, size: int, both_ways: bool) -> Iterator[Pairs]:
        """The graph's links of this kind. A friendship comes once, unless `both_ways`."""
        links = graph.links[kind]
        ends, times = np.stack((links.sources(), links.targets)), np.broadcast_to(NO_TIME, len(links))
        if kind == "follow":
            wanted = (ends[0] < ends[1]) | (both_ways or not graph.undirected)
            ends, times = ends[:, wanted], graph.follow_times()[wanted]
        for start in range(0, len(times), size):
            some, named = ends[:, start : start + size], np.zeros(graph.users, np.bool_)
            named[some] = True
            numbers = named.cumsum(dtype=np.int32) - 1
            yield cls(action, kind, graph.ids.select(named), numbers[some], times[start : start + size])

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, place: Any) -> Any:
        (source, target), time = self.ends[:, place].tolist(), self.times.item(place)
        return Event(
            self.action, self.kind, self.ids[source], self.ids[target], None if time == NO_TIME else time
        )
