"""How the kernel is compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# `array[at(i)]` spares the check for a negative index, which matters in a loop of two cycles.
at = np.uint64

# The kernel allocates nothing, so it can do without Numba's reference counts, which are atomic and slow.
_jit: Any = partial(njit, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)

_SOURCES = sorted(file.read_bytes() for file in files(__package__).iterdir() if file.name.endswith(".py"))
_CHECKSUM = zlib.crc32(b"".join(_SOURCES))


def inlined(function: Function) -> Function:
    """For a function that only compiled code calls."""
    return cast(Function, _jit(function, forceinline=True, no_cpython_wrapper=True))


def entry_point(function: Function) -> Function:
    """For a function that Python calls. It runs without the GIL, and its machine code is kept on disk."""
    # Numba watches only the function's own file. Its cache goes by this name, which covers the others.
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    dispatcher = _jit(function, nogil=True)
    with suppress(RuntimeError):  # no folder can be written to, as in a read-only container
        dispatcher.enable_caching()
    return cast(Function, dispatcher)
