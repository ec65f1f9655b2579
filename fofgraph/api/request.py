"""The options that `suggest` and `suggest_all` share, checked once."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from fofgraph.api.sources import needing_neo4j
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Graph
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import Score
from fofgraph.stores.home import Home
from fofgraph.stores.store import Store

if TYPE_CHECKING:
    from fofgraph.engines.learned import Model

Engine = Literal["networkx", "neo4j", "sparse", "spark", "mapreduce"]
Fill = Literal["popular"]
type ModelSource = "Model | str | os.PathLike[str] | None"


def check_request(ranking: Ranking, engine: Engine | None, fill: Fill | None) -> None:
    if engine is not None:
        if engine not in get_args(Engine):
            raise UsageError(f"There is no engine {engine!r}; choose from {', '.join(get_args(Engine))}.")
        if engine == "spark":
            raise UsageError(
                "Spark ranks everyone: use `fofgraph suggest-all --engine spark --from PATH -o PATH`."
            )
        if ranking.score == "learned" and engine != "sparse":
            raise UsageError(f"The {engine} engine cannot compute the learned score; leave out --engine.")
    if fill is not None and (fill != "popular" or ranking.top is None):
        raise UsageError("--fill takes `popular`, and needs a number for --top to fill up to.")


def check_source(source: Store | Graph, engine: Engine | None) -> None:
    if engine == "neo4j":
        needing_neo4j("The neo4j engine", source)


def model_for(source: Store | Graph, score: Score, model: ModelSource) -> Model | None:
    """For the learned score, the one given, or else the one that `train` saved in the home."""
    if score != "learned":
        return None
    from fofgraph.engines.learned import Model

    if isinstance(model, Model):
        return model
    home = source.home if isinstance(source, Store) else Home.default()
    return Model.load(home.model if model is None else Path(model))
