"""Keeps what Numba compiles on disk, for as long as its source is unchanged."""

from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any
from zlib import crc32


def compile_once(function: Callable[..., Any], jit: Callable[..., Any]) -> Any:
    # Numba watches only the function's own file. Its cache goes by this name, which covers the whole package.
    package = files(function.__module__.rpartition(".")[0])
    sources = sorted(file.read_bytes() for file in package.iterdir() if file.name.endswith(".py"))
    function.__qualname__ += f"_{crc32(b''.join(sources)):08x}"
    dispatcher = jit(function)
    with suppress(RuntimeError):  # no folder can be written to, as in a read-only container
        dispatcher.enable_caching()
    return dispatcher
