"""Writing without loss: a file is replaced whole or not at all, and nothing is replaced unasked."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from authorless.errors import UserError

OUR_PREFIX = ".authorless-"  # of every lock and unfinished file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to. When the block ends well, that file takes the place of `path`."""
    temporary = path.with_name(f"{OUR_PREFIX}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace a file with UTF-8 text."""
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8", newline="\n")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"The folder {str(folder)!r} cannot be made: {error.strerror}. Choose another with -o."
        ) from error


def claim_file(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """Check, before any long work, that a file may be written here."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise UserError(f"{str(path)!r} is a folder, but this command writes a file. Give a file's name with -o.")
    if path.exists() and not overwrite:
        raise UserError(f"{str(path)!r} already exists. Choose another name with -o, or replace it with --overwrite.")
    _make_folder(path.parent)
    return path


@contextmanager
def claim_folder(folder: str | os.PathLike[str], overwrite: bool, kind: str, *markers: str) -> Iterator[Path]:
    """Hold an output folder, so that no other process writes to it.

    It must be new or empty; or, with `overwrite`, an earlier output of the same `kind`, which has one of the
    `markers`. Nothing in it is deleted here. If the block leaves a new folder empty, the folder goes again.
    """
    folder = Path(folder).expanduser()
    name, new = repr(str(folder)), not folder.exists()
    if not new and not folder.is_dir():
        raise UserError(f"{name} is a file, but this command writes a folder. Choose another name with -o.")
    ours = any((folder / marker).exists() for marker in markers)
    if not new and not ours and any(not entry.name.startswith(OUR_PREFIX) for entry in folder.iterdir()):
        raise UserError(
            f"{name} already exists and is not {kind}, so it is never replaced, even with --overwrite. "
            "Choose a new folder with -o."
        )
    _make_folder(folder)
    lock = FileLock(folder / f"{OUR_PREFIX}lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"Another process is writing to {name}. Wait for it, or choose another folder.") from None
    try:
        if not overwrite and any((folder / marker).exists() for marker in markers):
            raise UserError(
                f"{name} already exists and is {kind}. Choose a new folder with -o, replace this one with "
                "--overwrite, or, if its work was interrupted, finish it with `authorless resume`."
            )
        yield folder
    finally:
        # Deleted while still held where the system allows it, so that no second process can lock a stale file.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):
            if new:
                folder.rmdir()
