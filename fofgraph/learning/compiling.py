"""How the walks are compiled."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit

compiled = njit(nogil=True, error_model="numpy")
inlined = njit(error_model="numpy", forceinline=True)


def cached(function: Callable[..., None]) -> Any:
    """Compiled once for each version of this folder: Numba alone would miss a change to what it calls."""
    version = crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
    function.__qualname__ = f"{function.__name__}_{version}"
    dispatcher: Any = compiled(function)
    with suppress(RuntimeError):  # there is nowhere to write
        dispatcher.enable_caching()
    return dispatcher
