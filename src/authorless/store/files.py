"""Writing without loss: a file is replaced whole or not at all, and nothing is replaced unasked."""

import os
import re
import shlex
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from authorless.runtime.errors import UserError
from authorless.runtime.scratch import OUR_PREFIX, clear_leftovers, own_prefix
from authorless.store.ledger import Ledger
from authorless.store.locks import held, is_held

MANIFEST, NEXT_MANIFEST = "authorless.json", "authorless-next.json"

# The parts of a model are named after their checksums.
NAME_DIGITS = 16
_PART_NAME = re.compile(rf"\w+-[0-9a-f]{{{NAME_DIGITS}}}(\.npy|\.parquet|/[0-9]{{12}}\.parquet)", re.ASCII)

resumable: set[Path] = set()  # the folders that this process holds, in which its work has been saved


def is_unfinished_or_part(path: Path) -> bool:
    """Whether a file's name shows that we made it, and that it is of no use by itself."""
    names = path.name, f"{path.parent.name}/{path.name}"
    return path.name.startswith(OUR_PREFIX) or any(map(_PART_NAME.fullmatch, names))


def how_to_resume(folder: Path) -> str:
    """The command that finishes the work in a folder, quoted for this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["authorless", "resume", f"./{folder}" if str(folder).startswith("-") else str(folder)])


def saved_note(folder: Path) -> str:
    """What to tell the user when work in a `resumable` folder stops."""
    return f"The work so far is saved. Finish it with: {how_to_resume(folder)}"


@contextmanager
def unfinished(folder: Path, suffix: str) -> Iterator[Path]:
    """Yield a fresh path. Whatever is still there after the block is deleted."""
    temporary = folder / f"{own_prefix()}{uuid.uuid4().hex[:8]}{suffix}"
    try:
        yield temporary
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(folder)  # so that the user learns which disk is full
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def put_in_place(temporary: Path, path: Path) -> None:
    """Give a file its name, once its contents have reached the disk."""
    with temporary.open("rb+") as file:
        os.fsync(file.fileno())
    temporary.replace(path)


@contextmanager
def replacing(path: Path, *, internal: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write to. When the block ends well, that file takes the place of `path`.

    In a folder that this process holds, a file that the user has changed is set aside first, unless it is `internal`.
    """
    with unfinished(path.parent, path.suffix) as temporary:
        yield temporary
        if not internal and is_held(path):
            Ledger(path.parent).make_way(path.name, temporary)
        put_in_place(temporary, path)


def write_text(path: Path, text: str, *, internal: bool = False) -> None:
    """Replace a file with UTF-8 text."""
    with replacing(path, internal=internal) as temporary:
        temporary.write_text(text, "utf-8", errors="backslashreplace", newline="\n")


def remove(path: Path) -> None:
    """Delete an output that is out of date. If the user has changed it, set it aside instead."""
    Ledger(path.parent).remove(path.name)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"The folder {str(folder)!r} cannot be made: {error.strerror}. Choose another with -o."
        ) from error
    clear_leftovers(folder)


def claim_file(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """Check, before any long work, that a file may be written here."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise UserError(f"{str(path)!r} is a folder, but this command writes a file. Give a file's name with -o.")
    if path.exists() and not overwrite:
        raise UserError(f"{str(path)!r} already exists. Choose another name with -o, or replace it with --overwrite.")
    _make_folder(path.parent)
    return path


def is_vacant(path: Path) -> bool:
    """Whether there is nothing here, or only what a killed process left before it had saved anything."""
    # A baseline is stored before its main model.
    unattached = path.parts[-3:] == ("baseline", "model", NEXT_MANIFEST)
    if unattached or is_unfinished_or_part(path) or not os.path.lexists(path):
        return True
    return path.is_dir() and not path.is_symlink() and all(map(is_vacant, path.iterdir()))


@contextmanager
def claim_folder(folder: str | os.PathLike[str], overwrite: bool, kind: str, *markers: str) -> Iterator[Path]:
    """Hold an output folder, so that no other process writes to it.

    It must be new or empty; or, with `overwrite`, an earlier output of the same `kind`, which has one of the
    `markers`. If the block leaves a new folder empty, the folder goes again. Once the block has added the folder to
    `resumable`, an error that ends it says how to go on.
    """
    folder = Path(folder).expanduser()
    name, new = repr(str(folder)), not folder.exists()

    def holds_output() -> bool:
        return any((folder / marker).exists() for marker in markers)

    if not new and not folder.is_dir():
        raise UserError(f"{name} is a file, but this command writes a folder. Choose another name with -o.")
    if not (new or all(map(is_vacant, folder.iterdir())) or holds_output()):
        raise UserError(
            f"{name} already exists and is not {kind}, so it is never replaced, even with --overwrite. "
            "Choose a new folder with -o."
        )
    _make_folder(folder)
    try:
        with held(folder):
            if not overwrite and holds_output():
                raise UserError(
                    f"{name} already exists and is {kind}. Choose a new folder with -o, replace this one with "
                    "--overwrite, or, if its work was interrupted, finish it with `authorless resume`."
                )
            try:
                yield folder
            except BaseException as error:
                if folder in resumable:
                    error.add_note(saved_note(folder))
                raise
            finally:
                resumable.discard(folder)
    finally:
        with suppress(OSError):
            if new:
                folder.rmdir()
