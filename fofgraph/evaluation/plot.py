"""A chart of how each score did."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

lazy from matplotlib.figure import Figure

from fofgraph.errors import SetupError, UsageError
from fofgraph.evaluation.trial import Quality
from fofgraph.output.destination import named_format, opened

IMAGE_FORMATS = ("png", "svg", "pdf")
TITLES = {"recall": "recall", "precision": "precision", "ndcg": "nDCG", "hit_rate": "hit rate"}


def blank_figure() -> Figure:
    """Without pyplot, so that no window or backend is involved."""
    try:
        import_module("matplotlib.figure")
    except ImportError as error:
        raise SetupError(
            'Plotting needs matplotlib; run `pip install ".[plot]"` in a clone of fofgraph.',
            code="missing_extra",
            extra="plot",
        ) from error
    return Figure(figsize=(13, 3.2), layout="constrained")


def image_format(path: Path) -> str:
    if (ending := named_format(path)) not in IMAGE_FORMATS:
        raise UsageError(
            f"A chart's file has to end in one of {', '.join(IMAGE_FORMATS)}, unlike {path}.",
            code="unknown_format",
            path=str(path),
            formats=list(IMAGE_FORMATS),
        )
    return ending


def chart(qualities: Sequence[Quality], top: int, caption: str) -> Figure:
    """A panel of bars for each metric, with the confidence intervals as whiskers."""
    figure, scores = blank_figure(), [quality.score for quality in qualities]
    colours = ["0.7" if score == "popular" else "C0" for score in scores]
    *panels, last = figure.subplots(1, len(TITLES) + 1, sharey=True)
    for panel, (metric, title) in zip(panels, TITLES.items(), strict=True):
        estimates = [getattr(quality, metric) for quality in qualities]
        whiskers = [
            [value - low for value, low, _ in estimates],
            [high - value for value, _, high in estimates],
        ]
        panel.barh(scores, [estimate.value for estimate in estimates], xerr=whiskers, color=colours)
        panel.set_title(f"{title}@{top}")
    last.barh(scores, [quality.coverage for quality in qualities], color=colours)
    last.set_title(f"coverage@{top}")
    last.invert_yaxis()
    figure.supxlabel(caption, fontsize="small")
    return figure


def save_chart(figure: Figure, path: Path) -> None:
    format = image_format(path)
    with opened(path) as file:
        figure.savefig(file, format=format, dpi=150)
