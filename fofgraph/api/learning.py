"""Finding out which score suits a graph, and training one on it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from fofgraph.api.results import Tabular, html_table
from fofgraph.api.sources import Source, graph_from, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.engines.learned.model import Model
from fofgraph.errors import InputError, SetupError
from fofgraph.evaluation.metrics import cautious
from fofgraph.evaluation.plot import chart, save_chart
from fofgraph.evaluation.splits import Method, SplitBy
from fofgraph.evaluation.trial import Lists, Quality, Trial
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import SCORES, Score
from fofgraph.output.rows import Record
from fofgraph.stores.store import Store
lazy from fofgraph.evaluation.fitting import TooFewFollowsError, fit, lightgbm

_ESTIMATES = ("recall", "precision", "ndcg", "hit_rate", "gain")


@dataclass(frozen=True, kw_only=True)
class Evaluation(Tabular):
    """How well each score found the held-out follows. As a table, a row for each score."""

    scores: dict[str, Quality]
    top: int
    split: SplitBy
    seed: int
    users: int  # those tested
    hidden: int  # their held-out follows

    @classmethod
    def of(cls, trial: Trial, suggestions: dict[str, Lists]) -> Evaluation:
        return cls(
            scores={quality.score: quality for quality in trial.judge(suggestions)},
            top=trial.method.top,
            split=trial.split.by,
            seed=trial.method.seed,
            users=len(trial.users),
            hidden=int(trial.split.held_out.out_degrees()[trial.users].sum()),
        )

    @property
    def caption(self) -> str:
        how = "the newest" if self.split == "time" else f"at random, seed {self.seed}"
        return (
            f"The top {self.top} of {self.users:,} users, against {self.hidden:,} of their follows "
            f"that were held out ({how}), with 95% confidence intervals."
        )

    def records(self) -> list[Record]:
        return [_record(quality) for quality in self.scores.values()]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"scores": self.records()}

    def plot(self, out: str | os.PathLike[str] | None = None) -> Figure:
        """A matplotlib figure, also saved if a png, svg or pdf file is named."""
        figure = chart(list(self.scores.values()), self.top, self.caption)
        if out is not None:
            save_chart(figure, Path(out))
        return figure

    def _repr_html_(self) -> str:
        return html_table(self.records(), self.caption)


def _record(quality: Quality) -> Record:
    record: Record = {"score": quality.score}
    for name in _ESTIMATES:
        ends = getattr(quality, name) or (None, None, None)
        record |= zip((name, f"{name}_low", f"{name}_high"), ends, strict=True)
    return record | {"coverage": quality.coverage}


@dataclass(frozen=True, kw_only=True)
class Training(Tabular):
    """A model, and how one trained in the same way did against `common`. As a table, that trial."""

    model: Model
    path: Path | None  # where it was saved
    trial: Evaluation
    # Cautiously, on further follows like the trial's; None if that cannot be told.
    expected_gain: float | None

    def records(self) -> list[Record]:
        return self.trial.records()

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.path and str(self.path),
            "expected_gain": self.expected_gain,
        } | self.trial.to_dict()


def evaluate(
    source: Source,
    *,
    top: int = Method.top,
    scores: Sequence[Score] | None = None,
    hide: float = Method.hide,
    split: SplitBy | None = None,
    users: int | None = Method.users,
    seed: int = Method.seed,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """Holds out a share of the follows, suggests from the rest, and measures how many each score finds.

    `popular` and `common` are always measured. By default all the others are too, `learned` where it can be.
    """
    method = Method(top=top, hide=hide, split=split, users=users, seed=seed)
    asked = {Ranking(score=score).score for score in scores or SCORES}
    trial = Trial.of(graph_from(source, progress), method)
    suggestions = {"popular": trial.by_popularity()}
    for score in (score for score in SCORES if score in asked or score == "common"):
        try:
            suggestions[score] = trial.by_score(score, threads, progress)
        except (SetupError, TooFewFollowsError) as error:
            if scores:
                raise
            progress.advise(t"Leaving out {score}. {error.message}")
    return Evaluation.of(trial, suggestions)


def train(
    source: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    split: SplitBy | None = None,
    seed: int = Method.seed,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Training:
    """Trains the learned score: once without some follows, to be measured on them, then on the whole graph.

    The model is saved at `out`, or else in a store's home. For other sources, pass it on as `model=`.
    """
    method = Method(split=split, seed=seed)
    lightgbm()
    source = opened_source(source, progress)
    graph = graph_from(source)
    trial = Trial.of(graph, method)
    try:
        trials = [trial, Trial.of(trial.split.known, replace(method, split=trial.split.by))]
        tested = trials[-1].fitted(threads, progress)
    except InputError:  # too few follows to hold out twice
        trials, tested = [trial], trial.fitted(threads, progress)
    measured = [
        Evaluation.of(
            each,
            {
                "common": each.by_score("common", threads, progress),
                "learned": each.by_model(tested, threads, progress),
            },
        )
        for each in trials
    ]
    gains = [gain for each in measured if (gain := each.scores["learned"].gain)]
    model = fit(graph, trial.split.by, seed, threads, progress)
    expected = cautious(*gains) if len(gains) == 2 else None
    return Training(
        model=model, path=_save(model, source, out, progress), trial=measured[0], expected_gain=expected
    )


def _save(
    model: Model, source: Source, out: str | os.PathLike[str] | None, progress: Progress
) -> Path | None:
    if out is not None:
        model.save(out)
        return Path(out)
    if not isinstance(source, Store):
        return None
    with source.home.writing(progress):
        model.save(source.home.model)
    return source.home.model
