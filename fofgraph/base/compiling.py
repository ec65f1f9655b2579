"""How Numba compiles the hot loops, and keeps their machine code for as long as the source is unchanged."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# `array[at(i)]` spares the check for a negative index, which matters in a loop of two cycles.
at = np.uint64

_jit: Any = partial(njit, nogil=True, error_model="numpy")
# Code that allocates nothing can do without Numba's reference counts, which are atomic and slow.
_lean: Any = partial(_jit, _nrt=False, no_cfunc_wrapper=True)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that only compiled code calls."""
    return cast(Function, _jit(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """The same, for one that allocates nothing."""
    return cast(Function, _lean(function, forceinline=True, no_cpython_wrapper=True))


def entry_point[Function: Callable[..., Any]](function: Function, *, allocates: bool = False) -> Function:
    """For a function that Python calls. It runs without the GIL, and its machine code is kept on disk."""
    # Numba watches only the function's own file. Its cache goes by this name, which covers the whole package.
    package = files(function.__module__.rpartition(".")[0])
    sources = sorted(file.read_bytes() for file in package.iterdir() if file.name.endswith(".py"))
    function.__qualname__ += f"_{crc32(b''.join([*sources, Path(__file__).read_bytes()])):08x}"
    dispatcher = (_jit if allocates else _lean)(function)
    with suppress(RuntimeError):  # no folder can be written to, as in a read-only container
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def frozen(values: Any, dtype: Any) -> NDArray[Any]:
    """A read-only view, so that memory maps and ordinary arrays share one compiled signature."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view
