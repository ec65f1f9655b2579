"""How the walks are compiled."""

from functools import partial

from numba import njit

from fofgraph.model.machine_code import compile_once

compiled = njit(nogil=True, error_model="numpy")
inlined = njit(error_model="numpy", forceinline=True)
cached = partial(compile_once, jit=compiled)
