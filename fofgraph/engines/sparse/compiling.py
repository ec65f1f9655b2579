"""How the kernel is compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from fofgraph.model.machine_code import compile_once

Function = TypeVar("Function", bound=Callable[..., Any])

# `array[at(i)]` spares the check for a negative index, which matters in a loop of two cycles.
at = np.uint64

# The kernel allocates nothing, so it can do without Numba's reference counts, which are atomic and slow.
_jit: Any = partial(njit, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)


def inlined(function: Function) -> Function:
    """For a function that only compiled code calls."""
    return cast(Function, _jit(function, forceinline=True, no_cpython_wrapper=True))


def entry_point(function: Function) -> Function:
    """For a function that Python calls. It runs without the GIL, and its machine code is kept on disk."""
    return cast(Function, compile_once(function, partial(_jit, nogil=True)))
