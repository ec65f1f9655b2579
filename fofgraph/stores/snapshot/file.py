"""A graph in one memory-mapped file. docs/architecture.md describes the format."""

import json
import mmap
import os
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from fofgraph.errors import StoreError
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import NO_IDS, Ids
from fofgraph.graph.links import Links
from fofgraph.graph.profiles import Profiles

FORMAT_VERSION = 2

_MAGIC = b"FOFGRAPH"
_PREFIX = struct.Struct("<8sIIQ")  # magic, version, header length, checksum of all that follows
_ALIGNMENT = 64
_LINKS = ("follows", "blocks", "dismissals")
_PER_USER = ("following", "followers", "hidden", "private")

type Notes = dict[str, Any]  # whatever the writer wants to know later, as JSON
type Identity = tuple[int, int]


class Snapshot(NamedTuple):
    graph: Graph
    notes: Notes
    log: str | None  # names the log of the edits since; None in format 1
    identity: Identity


def identity_of(status: os.stat_result) -> Identity:
    """While a file is mapped, no new one can have its inode."""
    return status.st_ino, status.st_mtime_ns


def write_snapshot(file: BinaryIO, graph: Graph, notes: Mapping[str, Any], log: str) -> None:
    extras: dict[str, NDArray[Any]] = {"synced": graph.synced}
    if graph.ids.known_hashes is not None:
        extras["ids.hashes"] = graph.ids.known_hashes
    parts = _parts(graph, {"notes": dict(notes), "log": log}, extras)
    file.write(_PREFIX.pack(_MAGIC, FORMAT_VERSION, len(parts[0]), _checksum(parts)))
    file.writelines(parts)


def fingerprint(graph: Graph) -> str:
    """Equal for equal graphs, whoever brought their exclusions."""
    return f"{_checksum(_parts(graph, {}, {})):016x}"


def damaged(path: Path, cause: str = "is damaged") -> StoreError:
    return StoreError(
        f"{path} {cause}; restore it from a backup, or move it away and load again.",
        code="damaged",
        path=str(path),
    )


def read_snapshot(path: Path) -> Snapshot:
    with path.open("rb") as file:
        prefix, identity = file.read(_PREFIX.size), identity_of(os.fstat(file.fileno()))
        if len(prefix) < _PREFIX.size or not prefix.startswith(_MAGIC):
            raise damaged(path)
        body = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False))[_PREFIX.size :]
    _, version, header_length, checksum = _PREFIX.unpack(prefix)
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has the newer format {version}; upgrade fofgraph to open it.", code="newer_format"
        )
    # The kernel checks no bounds, so a flipped bit must not get past here.
    if version < 1 or checksum != _checksum([body]):
        raise damaged(path)
    try:
        header = json.loads(bytes(body[:header_length]))
        graph = _assemble(header, _arrays(header, body, header_length))
    except ValueError:
        raise damaged(path) from None
    return Snapshot(graph, header["notes"], header.get("log"), identity)


def _checksum(parts: list[Any]) -> int:
    digest = xxh3_64()
    for part in parts:
        digest.update(part)
    return digest.intdigest()


def _parts(graph: Graph, header: dict[str, Any], extras: Mapping[str, NDArray[Any]]) -> list[Any]:
    """What is empty is left out."""
    profiles = graph.profiles
    arrays: dict[str, NDArray[Any]] = {name: getattr(graph, name) for name in _PER_USER}
    for name, ids in {"ids": graph.ids, "texts": profiles.texts}.items():
        arrays |= {f"{name}.text": ids.text, f"{name}.offsets": ids.offsets}
    for name, links in (
        {name: getattr(graph, name) for name in _LINKS} | {"avoids": profiles.avoids}
    ).items():
        arrays |= {f"{name}.offsets": links.offsets, f"{name}.targets": links.targets} if len(links) else {}
    arrays |= {"profiles.types": profiles.types.ravel(), "profiles.cells": profiles.cells.ravel()}
    arrays["erased"] = np.frombuffer(" ".join(sorted(graph.erased)).encode(), np.uint8)
    arrays |= {} if graph.times is None else {"times": graph.times}
    arrays |= extras
    header = header | graph.settings._asdict() | {"columns": profiles.columns}
    text = json.dumps(
        header | {"arrays": [(name, a.dtype.str, len(a)) for name, a in arrays.items()]}
    ).encode()
    parts: list[Any] = [text + b" " * (-(_PREFIX.size + len(text)) % _ALIGNMENT)]
    for array in arrays.values():
        parts += [np.ascontiguousarray(array).view(np.uint8), bytes(-array.nbytes % _ALIGNMENT)]
    return parts


def _arrays(header: dict[str, Any], body: memoryview, start: int) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name, dtype, length in header["arrays"]:
        arrays[name] = np.frombuffer(body, np.dtype(np.dtype(dtype).type), length, start)
        start += arrays[name].nbytes + -arrays[name].nbytes % _ALIGNMENT
    if start != len(body):
        raise ValueError("the arrays do not fill the file")
    return arrays


def _assemble(header: dict[str, Any], arrays: dict[str, Any]) -> Graph:
    users, columns = len(arrays["hidden"]), tuple(header.get("columns", ()))

    def links(name: str) -> Links:
        stored = f"{name}.offsets" in arrays
        return Links(arrays[f"{name}.offsets"], arrays[f"{name}.targets"]) if stored else Links.none(users)

    def ids(name: str) -> Ids:
        if f"{name}.offsets" not in arrays:
            return NO_IDS
        return Ids(arrays[f"{name}.text"], arrays[f"{name}.offsets"], arrays.get(f"{name}.hashes"))

    types, cells = (
        arrays.get(f"profiles.{part}", np.empty(0, dtype)).reshape(len(columns), users)
        for part, dtype in (("types", np.uint8), ("cells", np.int64))
    )
    fields: dict[str, Any] = {name: arrays[name] for name in _PER_USER} | {
        name: links(name) for name in _LINKS
    }
    return Graph(
        ids=ids("ids"),
        times=arrays.get("times"),
        profiles=Profiles(columns, types, cells, ids("texts"), links("avoids")),
        erased=frozenset(bytes(arrays.get("erased", b"")).decode().split()),
        synced=arrays.get("synced", np.empty(0, np.int64)),
        undirected=header["undirected"],
        fold_case=header["fold_case"],
        **fields,
    )
