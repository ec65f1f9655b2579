"""A trained model, and its file: two lines of header, then LightGBM's trees as text."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from fofgraph.errors import Command, InputError, Option
from fofgraph.output.destination import Destination, opened
lazy from fofgraph.engines.learned.features import FEATURES
lazy from fofgraph.engines.learned.forest import Forest

MAGIC = b"fofgraph-model"
FORMAT = 1  # rises whenever a feature changes its meaning

_TRAIN = Command("train", "fofgraph.train")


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
                t"There is no model at {path}; run {_TRAIN} first, or name one with {Option('model')}.",
                code="no_model",
                path=str(path),
            ) from None
        except OSError as error:
            raise InputError(
                t"Cannot read the model {path} ({error.strerror}); check {Option('model')}.",
                code="unreadable_model",
                path=str(path),
            ) from error
        if first != _first_line(body):
            raise _bad_header(path, first)
        settings, _, trees = body.decode().partition("\n")
        return cls(trees, **json.loads(settings))

    def save(self, out: Destination) -> None:
        body = f"{json.dumps({'undirected': self.undirected, 'timed': self.timed})}\n{self.trees}".encode()
        with opened(out) as file:
            file.write(_first_line(body) + b"\n" + body)

    @cached_property
    def forest(self) -> Forest:
        return Forest(self.trees, FEATURES)

    def check_fits(self, undirected: bool, timed: bool) -> None:
        """Refuses a kind of graph that the model was not trained on."""
        if self.undirected != undirected:
            trained, given = ("friendships", "follows") if self.undirected else ("follows", "friendships")
            difference = f"{trained}, but this graph has {given}"
        elif self.timed and not timed:
            difference = "follows with times, but these have none"
        else:
            return
        raise InputError(
            t"The model was trained on {difference}; run {_TRAIN} again.",
            code="model_mismatch",
            undirected=self.undirected,
            timed=self.timed,
        )


def _first_line(body: bytes) -> bytes:
    """Has a checksum, because damaged trees would still give scores."""
    return b"%s %d %s" % (MAGIC, FORMAT, sha256(body).hexdigest().encode())


def _bad_header(path: str | os.PathLike[str], first_line: bytes) -> InputError:
    match first_line.split():
        case [magic, version, *_] if magic == MAGIC and version.isdigit() and int(version) > FORMAT:
            code, problem = "newer_model", f"The model {path} is from a newer fofgraph; upgrade, or"
        case _:
            code, problem = "damaged_model", f"{path} is damaged, or is not a model of this fofgraph;"
    return InputError(t"{problem} run {_TRAIN} again.", code=code, path=str(path))
