"""One input file: what it is called, and its bytes."""

import bz2
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any

from authorless.read import limits
from authorless.read.limits import BadFileError
from authorless.runtime.errors import UserError

DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# The kinds of place that can be a file's source, as `File.origin` words them.
SUBFOLDERS, FOLDERS, FILE_NAMES = PLACES = ("subfolders", "the folders given", "file names")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def split_name(name: str) -> tuple[str, str, str]:
    """A name's stem, the suffix that tells its format, and the one that tells its compression.

    >>> split_name("ark/Vol.1.JSON.bz2"), split_name("report.001")
    (('ark/Vol.1', '.json', '.bz2'), ('report.001', '', ''))
    """
    # pathlib would be slow, and a folder may hold a million names.
    stem, _, last = name.rpartition(".")
    compression = f".{last.lower()}"
    if compression not in DECOMPRESSORS or not stem:
        stem, compression = name, ""
    bare, _, suffix = stem.rpartition(".")
    if not bare or not suffix.isalnum() or suffix.isdigit():
        return stem, "", compression
    return bare, f".{suffix.lower()}", compression


@dataclass(frozen=True, slots=True)
class File:
    """A file to read.

    Attributes:
        path: where its bytes are.
        shown: what messages call it.
        name: its path below the folder or archive that was given. It is the id of a file that is one document.
        size: its bytes as stored.
        source, origin: the source that its place suggests, and in words what kind of place that is.
        found: whether it was found in a folder, as opposed to named by the user.
        unpacked: whether `path` is a temporary copy from an archive, which only this machine has.
        data: its bytes, if they travel with it.
        context: what another file of the input says of it, as the header of a corpus does of its texts.
        guesses: what was guessed of its encoding, as the headings of notes, once it has been read.
    """

    path: str
    shown: str
    name: str
    size: int
    source: str | None = None
    origin: str | None = None
    found: bool = False
    unpacked: bool = False
    data: bytes | None = None
    context: Any = field(default=None, compare=False)
    guesses: list[str] = field(default_factory=list, init=False, compare=False)

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "File":
        """The file that the user named."""
        place = Path(path).expanduser()
        if not os.path.isfile(place):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise UserError(f"There is no file {os.fspath(path)!r}. Check the spelling, and the current folder.")
        return cls(str(place), os.fspath(path), place.name, place.stat().st_size)

    @property
    def suffix(self) -> str:
        """The lower-case suffix that tells the format."""
        return split_name(self.name)[1]

    @property
    def compression(self) -> str:
        """The suffix that tells the compression, if any."""
        return split_name(self.name)[2]

    def portable(self) -> "File":
        """The file in a form that another machine can read."""
        path = Path(self.path).absolute()
        return replace(self, path=str(path), data=path.read_bytes() if self.unpacked else None)

    def blocks(self) -> Iterator[bytes]:
        """The decompressed bytes, a few megabytes at a time and cut after a line feed where one is near."""
        # An archive may hold any number of files, so each gets little for free.
        free, total = 1 << 20 if self.unpacked else limits.FREE_EXPANSION_BYTES, 0
        # Asking for megabytes of a small file costs more than reading it.
        step = min(limits.BATCH_BYTES, 4096 + self.size * (20 if self.compression else 1))
        try:
            with open(self.path, "rb") if self.data is None else BytesIO(self.data) as stored:  # noqa: PTH123
                stream = DECOMPRESSORS[self.compression](stored) if self.compression else stored
                while block := stream.read(step) + stream.readline(1 << 20):
                    total += len(block)
                    if self.compression:
                        limits.check_expansion(total, stored.tell(), free)
                    yield block
        except DAMAGE as error:
            raise BadFileError(f"it is damaged or cannot be opened ({error}).") from error

    def start(self) -> bytes:
        """The first few thousand decompressed bytes."""
        return next(replace(self, size=0).blocks(), b"")[:8192]

    def seekable(self) -> str | bytes:
        """The file for a library that reads only what it needs: its path where that will do, or else its bytes."""
        return self.whole() if self.compression or self.data is not None else self.path

    def whole(self) -> bytes:
        """All the decompressed bytes."""
        limits.check_document(self.size)
        content = bytearray()
        for block in self.blocks():
            content += block
            limits.check_document(len(content))
        return bytes(content)


@contextmanager
def named(file: File) -> Iterator[None]:
    """Add the file's name to any complaint about it."""
    try:
        yield
    except BadFileError as error:
        raise UserError(f"Cannot read {file.shown!r}: {error}") from error
