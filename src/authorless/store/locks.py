"""One writer at a time in a folder."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from authorless.runtime.errors import UserError
from authorless.runtime.scratch import OUR_PREFIX

_BACKGROUND, _BACKGROUND_SECONDS = "background-lock", 120
_in_background = ContextVar("in_background", default=False)
_held: list[Path] = []


class BusyError(UserError):
    """Another process is writing to a folder."""


@contextmanager
def locked(folder: Path, name: str = "lock", patience: float = 0) -> Iterator[None]:
    """Keep other processes from writing to a folder, after waiting for them for up to `patience` seconds."""
    path = folder / f"{OUR_PREFIX}{name}"
    try:
        lock = _acquired(path, patience)
    except Timeout:
        raise BusyError(
            f"Another process is writing to {str(folder)!r}. Wait for it, or choose another folder. If none is, as "
            f"after a crash on a shared disk, delete the lock {str(path)!r}."
        ) from None
    except OSError as error:
        raise UserError(
            f"{str(folder)!r} cannot be written to: {error.strerror}. Make room or allow writing, or work elsewhere."
        ) from error
    try:
        yield
    finally:
        # Deleted while still held where the system allows it, so that no second process can lock a stale file.
        if not isinstance(lock, SoftFileLock):
            with suppress(OSError):
                path.unlink()
        lock.release()


def _acquired(path: Path, patience: float) -> BaseFileLock:
    """The system's lock, which ends with its process; or, on a disk that has none, a file that says who holds it."""
    lock: BaseFileLock = FileLock(path, timeout=patience)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        with suppress(OSError):
            if not path.stat().st_size:  # left by the attempt above; a holder's file is not empty
                path.unlink()
        lock = SoftFileLock(path, timeout=patience)
        lock.acquire()
    return lock


@contextmanager
def in_background(folder: Path) -> Iterator[None]:
    """Mark work that nobody is waiting for. A command that finds the folder held by it waits, and is not refused."""
    with locked(folder, _BACKGROUND):
        token = _in_background.set(True)
        try:
            yield
        finally:
            _in_background.reset(token)


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Hold a folder's lock, once any background work in it has ended."""
    with ExitStack() as stack:
        with nullcontext() if _in_background.get() else locked(folder, _BACKGROUND, _BACKGROUND_SECONDS):
            stack.enter_context(locked(folder))
        _held.append(path := folder.absolute())
        stack.callback(_held.remove, path)
        yield


def is_held(path: Path) -> bool:
    """Whether a file is in a folder that this process holds."""
    return any(path.absolute().is_relative_to(folder) for folder in _held)
