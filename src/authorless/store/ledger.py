"""Which files in an output folder are still as we wrote them. No other file is ever replaced or deleted."""

import hashlib
import json
import os
import threading
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from authorless.read.paths import named_paths
from authorless.runtime import progress
from authorless.runtime.scratch import OUR_PREFIX, own_prefix

LEDGER, KEPT = f"{OUR_PREFIX}written", "kept"

_changing = threading.Lock()


def sha256_of(path: Path) -> str:
    """A file's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def move_into(folder: Path, path: Path) -> Path:
    """Move a file into a folder, with a number after its name if that is taken."""
    folder.mkdir(exist_ok=True)
    names = (path.name if number == 1 else f"{path.stem}-{number}{path.suffix}" for number in count(1))
    return path.rename(next(folder / name for name in names if not os.path.lexists(folder / name)))


class Ledger:
    """The checksums of the outputs in one folder, by name. A file that has none of them is the user's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def make_way(self, name: str, new: Path) -> None:
        """Get ready for `new` to take a file's place. Both count as ours, since a kill may come in between."""
        coming = sha256_of(new)
        self._record(name, [*self._spare(name, coming), coming])

    def remove(self, name: str) -> None:
        """Delete a file of ours, or set aside one of the user's."""
        if self._spare(name):
            (self.folder / name).unlink()
        self.disown(name)

    def disown(self, name: str) -> None:
        """Count a file as the user's from now on."""
        self._record(name, [])

    def _spare(self, name: str, *replaceable: str) -> list[str]:
        """Move a file into `KEPT` if it is the user's. Returns the checksum of the file that stays, if one does."""
        path = self.folder / name
        if not path.exists():
            return []
        if path.is_file() and (digest := sha256_of(path)) in (*self._read().get(name, ()), *replaceable):
            return [digest]
        is_first = not (home := self.folder / KEPT).exists()
        kept = move_into(home, path)
        if name in self._read():
            progress.say(f"You have changed {path}, so it has been moved to {kept}.")
        elif is_first:
            progress.say(f"Earlier files that may hold work of yours are being moved to {home}.")
        return []

    def _read(self) -> dict[str, list[str]]:
        try:
            return msgspec.json.decode((self.folder / LEDGER).read_bytes(), type=dict[str, list[str]])
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return {}

    def _record(self, name: str, digests: list[str]) -> None:
        with _changing:
            before = self._read()
            after = {key: value for key, value in sorted((before | {name: digests}).items()) if value}
            if after == before:
                return
            if not after:
                (self.folder / LEDGER).unlink()
                return
            temporary = self.folder / f"{own_prefix()}ledger"
            try:
                temporary.write_text(json.dumps(after, indent=1), "utf-8")
                temporary.replace(self.folder / LEDGER)
            finally:
                temporary.unlink(missing_ok=True)


def disown_inputs(folder: Path, *given: Any) -> None:
    """Count as the user's any output in a folder that a command is about to read.

    Args:
        given: the command's inputs and the values of its options. Those that name no file are passed over.
    """
    home = folder.resolve()
    for path in map(Path.resolve, named_paths(*given)):
        if path.is_relative_to(home):
            for file in path.rglob("*") if path.is_dir() else [path]:
                Ledger(file.parent).disown(file.name)
