"""How Numba compiles the hot loops, and keeps their machine code for as long as the source is unchanged."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit, typeof
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

# `array[at(i)]` spares the check for a negative index, which matters in a loop of two cycles.
at = np.uint64

_jit: Any = partial(njit, nogil=True, error_model="numpy")
# Code that allocates nothing can do without Numba's reference counts, which are atomic and slow.
_lean: Any = partial(_jit, _nrt=False, no_cfunc_wrapper=True)


def compiled[F: Callable[..., Any]](function: F) -> F:
    """For a function that only compiled code calls."""
    return cast(F, _jit(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """The same, for one that allocates nothing."""
    return cast(F, _lean(function, forceinline=True, no_cpython_wrapper=True))


def expanded[F: Callable[..., Any]](function: F) -> F:
    """The same, for one that returns a slice, which Numba allows only if it is written into its caller."""
    return cast(F, _lean(function, inline="always"))


@cache
def _source_hash(module: str) -> str:
    """Of a module, and of those of its package that it imports, however indirectly."""
    package = module.partition(".")[0]
    imports = re.compile(rf"^(?:from|import) ({package}[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)
    sources, waiting = {}, [module]
    while waiting:
        file = getattr(sys.modules.get(name := waiting.pop()), "__file__", None)
        if file and name not in sources:
            sources[name] = Path(file).read_text(encoding="utf-8")
            for parent, names in imports.findall(sources[name]):
                waiting += [parent, *(f"{parent}.{each}" for each in re.findall(r"\w+", names))]
    return xxh3_64_hexdigest("".join(sources[name] for name in sorted(sources)).encode())


def entry_point[F: Callable[..., Any]](function: F, *, allocates: bool = False) -> F:
    """For a function that Python calls. It runs without the GIL, and its machine code is kept on disk."""
    # Numba watches only the function's own file. Its cache goes by this name, which covers all that it can call.
    function.__qualname__ += f"_{_source_hash(function.__module__)}"
    dispatcher = (_jit if allocates else _lean)(function)
    with suppress(RuntimeError):  # no folder can be written to, as in a read-only container
        dispatcher.enable_caching()
    return cast(F, dispatcher)


def machine_code[F: Callable[..., Any]](entry: F, *examples: Any) -> F:
    """An entry point for arguments like these only. It spares the 5 µs in which Numba works out their types."""
    return cast(F, cast(Any, entry).compile(tuple(map(typeof, examples))))


def same_types[F: Callable[..., Any]](entry: F) -> F:
    """For an entry point whose arguments always have the types of its first call's, and are contiguous.

    Numba takes longer to work out the types of a few dozen arrays than a short kernel runs.
    """
    code = None

    def call(*arguments: Any) -> Any:
        nonlocal code
        code = code or machine_code(entry, *arguments)
        return code(*arguments)

    return cast(F, call)


def frozen(values: Any, dtype: Any) -> NDArray[Any]:
    """A read-only view, so that memory maps and ordinary arrays share one compiled signature."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view
