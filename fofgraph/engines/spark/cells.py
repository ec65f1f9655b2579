"""A hash puts each id in one of a fixed number of cells. Work is shared out in runs of cells."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, frozen

CELLS = 2**14


def cells_of(ids: pl.Series) -> NDArray[np.uint16]:
    """The same on every machine and with every release, which Polars' own hash is not."""
    cells = np.empty(len(ids), np.uint16)
    if len(ids):
        array = ids.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
        _, offsets, text = array.buffers()
        starts = np.frombuffer(offsets, np.int64)[array.offset :]
        _hash(frozen(np.frombuffer(text, np.uint8), np.uint8), frozen(starts, np.int64), cells)
    return cells


@entry_point
def _hash(text: Any, starts: Any, cells: Any) -> None:
    """FNV-1a, with one more multiplication so that the last byte reaches the high bits."""
    for i in range(len(cells)):
        value = at(0xCBF29CE484222325)
        for place in range(starts[i], starts[i + 1]):
            value = (value ^ at(text[at(place)])) * at(0x100000001B3)
        cells[i] = (value * at(0x9E3779B97F4A7C15) >> at(48)) % at(CELLS)
