"""Files that appear whole or not at all, and locks between processes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
lazy import fcntl

PRIVATE = 0o600


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error.

    It has the mode of the file that it replaces, unless it is to be `private`.
    """
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with new_file(draft, like=None if private else path, mode=PRIVATE if private else 0o666) as file:
            yield file
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_file(path: Path, like: Path | None, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """A file with the mode and owner of `like` if that exists, which is on the disk once the block has ended."""
    model = like.stat() if like and like.exists() else None
    with open(
        path, "wb", opener=lambda name, flags: os.open(name, flags, PRIVATE if model else mode)
    ) as file:
        if model:
            with suppress(PermissionError):  # only root may give a file away
                os.fchown(file.fileno(), model.st_uid if os.geteuid() == 0 else -1, model.st_gid)
            os.fchmod(file.fileno(), model.st_mode & 0o777)
        yield file
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Until this, a power cut may undo a rename."""
    with suppress(PermissionError):  # a folder that can be written to but not read
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(path: Path, if_held: Callable[[], object] | None = None) -> Iterator[None]:
    """Keeps out other processes and threads, until the block or the process ends. Not reentrant.

    If somebody has the lock, `if_held` is called before the wait, and may raise to give up.
    """
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if if_held:
                if_held()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if a child was forked meanwhile
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    def give_up() -> None:
        raise InterruptedError

    try:
        with locked(path, give_up):
            return False
    except InterruptedError:
        return True
