"""A trained model, and its file: two lines of header, then LightGBM's trees as text."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fofgraph.errors import InputError, SetupError
from fofgraph.graph.graph import Graph
from fofgraph.output.destination import Destination, opened

if TYPE_CHECKING:
    from fofgraph.engines.learned.forest import Forest

MAGIC = b"fofgraph-model"
FORMAT = 1  # rises whenever a feature changes its meaning

_TRAIN_AGAIN = "run `fofgraph train` again"


class TooFewFollowsError(InputError):
    """A graph with too little in it to learn from."""


def lightgbm() -> Any:
    try:
        import lightgbm
    except (ImportError, OSError) as error:
        raise SetupError(
            f"Training needs LightGBM, which did not load ({error}); "
            'run `pip install ".[learned]"` in a clone of fofgraph.'
        ) from error
    return lightgbm


def _first_line(body: bytes) -> bytes:
    """Has a checksum, because damaged trees would still give scores."""
    return b"%s %d %s" % (MAGIC, FORMAT, sha256(body).hexdigest().encode())


@dataclass(frozen=True)
class Model:
    """Trees over counts of paths and follows. It holds no ids, so it stays of use as the graph changes."""

    trees: str = field(repr=False)
    undirected: bool
    timed: bool

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        try:
            with Path(path).open("rb") as file:
                first = file.readline(200).rstrip(b"\n")
                body = file.read() if first.startswith(MAGIC) else b""
        except FileNotFoundError:
            raise InputError(
                f"There is no model at {path}; run `fofgraph train` first, or name one with --model."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot read the model {path} ({error.strerror}); check --model.") from error
        if first != _first_line(body):
            raise InputError(_why_unreadable(path, first))
        settings, _, trees = body.decode().partition("\n")
        return cls(trees, **json.loads(settings))

    def save(self, out: Destination) -> None:
        body = f"{json.dumps({'undirected': self.undirected, 'timed': self.timed})}\n{self.trees}".encode()
        with opened(out) as file:
            file.write(_first_line(body) + b"\n" + body)

    @cached_property
    def forest(self) -> Forest:
        from fofgraph.engines.learned.forest import Forest

        return Forest(self.trees)

    def check_fits(self, graph: Graph) -> None:
        if self.undirected != graph.undirected:
            trained, given = ("friendships", "follows") if self.undirected else ("follows", "friendships")
            raise InputError(
                f"The model was trained on {trained}, but this graph has {given}; {_TRAIN_AGAIN}."
            )
        if self.timed and graph.times is None:
            raise InputError(
                f"The model was trained on follows with times, but these have none; {_TRAIN_AGAIN}."
            )


def _why_unreadable(path: str | os.PathLike[str], first_line: bytes) -> str:
    match first_line.split():
        case [magic, version, *_] if magic == MAGIC and version.isdigit() and int(version) > FORMAT:
            return f"The model {path} is from a newer fofgraph; upgrade, or {_TRAIN_AGAIN}."
        case _:
            return f"{path} is damaged, or is not a model of this fofgraph; {_TRAIN_AGAIN}."
