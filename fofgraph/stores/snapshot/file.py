"""A graph in one memory-mapped file. docs/architecture.md describes the format."""

import json
import mmap
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from fofgraph.base.files import atomic_file
from fofgraph.errors import StoreError
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links

FORMAT_VERSION = 1

_MAGIC = b"FOFGRAPH"
_PREFIX = struct.Struct("<8sIIQ")  # magic, version, header length, checksum of all that follows
_ALIGNMENT = 64
_LINKS = ("follows", "blocks", "dismissals")
_PER_USER = ("following", "followers", "hidden", "private")


class Snapshot(NamedTuple):
    graph: Graph
    notes: dict[str, str]  # whatever the writer wants to know later


def write_snapshot(path: Path, graph: Graph, notes: Mapping[str, str]) -> None:
    """The caller holds the lock that guards `path`."""
    header, *arrays = _parts(graph, notes)
    with atomic_file(path, private=True, draft=path.with_suffix(".draft")) as file:
        file.write(_PREFIX.pack(_MAGIC, FORMAT_VERSION, len(header), _checksum([header, *arrays])))
        file.writelines([header, *arrays])


def fingerprint(graph: Graph) -> str:
    """Equal for equal graphs."""
    return f"{_checksum(_parts(graph, {})):016x}"


def read_snapshot(path: Path) -> Snapshot:
    damaged = StoreError(f"{path} is damaged; restore it from a backup, or move it away and load again.")
    with path.open("rb") as file:
        prefix = file.read(_PREFIX.size)
        if len(prefix) < _PREFIX.size or not prefix.startswith(_MAGIC):
            raise damaged
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    _, version, header_length, checksum = _PREFIX.unpack(prefix)
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} has the newer format {version}; upgrade fofgraph to open it.")
    # The kernel checks no bounds, so a flipped bit must not get past here.
    if version < 1 or checksum != _checksum([mapped[_PREFIX.size :]]):
        raise damaged
    try:
        return _assemble(mapped[_PREFIX.size :], header_length)
    except ValueError:
        raise damaged from None


def _checksum(parts: list[Any]) -> int:
    digest = xxh3_64()
    for part in parts:
        digest.update(part)
    return digest.intdigest()


def _parts(graph: Graph, notes: Mapping[str, str]) -> list[Any]:
    arrays: dict[str, NDArray[Any]] = {"ids.text": graph.ids.text, "ids.offsets": graph.ids.offsets}
    for name in _LINKS:
        arrays |= {f"{name}.{part}": getattr(getattr(graph, name), part) for part in ("offsets", "targets")}
    arrays |= {name: getattr(graph, name) for name in _PER_USER}
    if graph.times is not None:
        arrays["times"] = graph.times
    header = {
        "undirected": graph.undirected,
        "fold_case": graph.fold_case,
        "notes": dict(notes),
        "arrays": [(name, array.dtype.str, len(array)) for name, array in arrays.items()],
    }
    text = json.dumps(header).encode()
    parts: list[Any] = [text + b" " * (-(_PREFIX.size + len(text)) % _ALIGNMENT)]
    for array in arrays.values():
        parts += [np.ascontiguousarray(array).view(np.uint8), bytes(-array.nbytes % _ALIGNMENT)]
    return parts


def _assemble(body: memoryview, header_length: int) -> Snapshot:
    header, start = json.loads(bytes(body[:header_length])), header_length
    arrays: dict[str, Any] = {}
    for name, dtype, length in header["arrays"]:
        arrays[name] = np.frombuffer(body, np.dtype(np.dtype(dtype).type), length, start)
        start += arrays[name].nbytes + -arrays[name].nbytes % _ALIGNMENT
    if start != len(body):
        raise ValueError("the arrays do not fill the file")
    fields: dict[str, Any] = {name: arrays[name] for name in _PER_USER}
    fields |= {name: Links(arrays[f"{name}.offsets"], arrays[f"{name}.targets"]) for name in _LINKS}
    graph = Graph(
        ids=Ids(arrays["ids.text"], arrays["ids.offsets"]),
        times=arrays.get("times"),
        undirected=header["undirected"],
        fold_case=header["fold_case"],
        **fields,
    )
    return Snapshot(graph, header["notes"])


class SnapshotFile:
    """Keeps a snapshot open, and notices when another process has replaced it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open: tuple[tuple[int, int], Snapshot] | None = None

    def current(self) -> Snapshot | None:
        try:
            status = self.path.stat()
            # While the old file is mapped, no new one can have its inode.
            identity, opened = (status.st_ino, status.st_mtime_ns), self._open
            if opened is None or opened[0] != identity:
                opened = self._open = identity, read_snapshot(self.path)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"Cannot read {self.path} ({error.strerror}); check FOFGRAPH_HOME.") from error
        return opened[1]
