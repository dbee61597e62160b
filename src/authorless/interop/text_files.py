"""Other tools' text files, plain or compressed, read a block of lines at a time."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from authorless.errors import UserError

BLOCK_BYTES = 1 << 23
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def existing(path: Any, what: str) -> Path:
    """The path of a file that the user gave as `what`."""
    if not isinstance(path, str | os.PathLike):
        raise UserError(f"{what} must be the path of a file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise UserError(f"{str(path)!r}, given as {what}, {cause}. Give the path of the file.")
    return path


def blocks(path: Path) -> Iterator[bytes]:
    """Whole lines, each with its line end, a few megabytes at a time."""
    with path.open("rb") as file:
        # Mallet compresses a state whatever it is called, and browsers unpack one without renaming it.
        suffix = ".gz" if file.read(2) == b"\x1f\x8b" else path.suffix.lower().removesuffix(".gz")
    try:
        with OPENERS.get(suffix, open)(path, "rb") as file:
            while block := file.read(BLOCK_BYTES) + file.readline():
                yield block if block.endswith(b"\n") else block + b"\n"
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{str(path)!r} is cut short or damaged ({error}). Copy or write it again.") from error


def line_blocks(path: Path, encoding: str | None = None) -> Iterator[list[str]]:
    """The same, decoded and split as Mallet does it: bytes that are not of the encoding are replaced."""
    for block in blocks(path):
        yield [line.decode(encoding or "utf-8", "replace").removeprefix("\ufeff") for line in block.splitlines()]


def shown(line: bytes | str) -> str:
    """The start of a line, quoted for a message."""
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    return repr(text.rstrip()[:80])
