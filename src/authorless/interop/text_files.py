"""Other tools' text files, plain or compressed, read a block of lines at a time."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from authorless.read import limits
from authorless.read.files import DAMAGE, DECOMPRESSORS, File, named
from authorless.runtime.errors import UserError

BLOCK_BYTES = 1 << 23
_FROM_JAVA = b"\xac\xed\0\5"  # how a serialised object starts


def existing(path: Any, what: str) -> Path:
    """The path of a file that the user gave as `what`."""
    if not isinstance(path, str | os.PathLike):
        raise UserError(f"{what} must be the path of a file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise UserError(f"{str(path)!r}, given as {what}, {cause}. Give the path of the file.")
    return path


def refuse_binary(path: Path) -> None:
    """Say how to make text of a model or a corpus that Mallet saved in its own format."""
    with path.open("rb") as file:
        start = file.read(100)
    if start.startswith(_FROM_JAVA):
        command = f"mallet train-topics --input-model {path.name} --no-inference --output-state state.gz"
        fix = (
            f"Write its state with `{command}`, and give that."
            if b"TopicModel" in start
            else "Give the state that --output-state wrote, with the file or folder that Mallet imported as --corpus."
        )
        raise UserError(f"{str(path)!r} is in Mallet's binary format, which only Mallet reads. {fix}")


def blocks(path: Path) -> Iterator[bytes]:
    """Whole lines, each with its line end, a few megabytes at a time."""
    refuse_binary(path)
    with path.open("rb") as file:
        # Mallet compresses a state whatever it is called, and browsers unpack one without renaming it.
        suffix = ".gz" if file.read(2) == b"\x1f\x8b" else path.suffix.lower().removesuffix(".gz")
    try:
        with named(File.at(path)), DECOMPRESSORS.get(suffix, open)(path, "rb") as file:
            while block := file.read(BLOCK_BYTES):
                rest_of_line = file.readline(limits.DOCUMENT_BYTES + 1)
                limits.check_document(len(rest_of_line))
                block += rest_of_line
                yield block if block.endswith(b"\n") else block + b"\n"
    except DAMAGE as error:
        raise UserError(f"{str(path)!r} is cut short or damaged ({error}). Copy or write it again.") from error


def line_blocks(path: Path, encoding: str | None = None) -> Iterator[list[str]]:
    """The same, decoded and split as Mallet does it: bytes that are not of the encoding are replaced."""
    for block in blocks(path):
        yield [line.decode(encoding or "utf-8", "replace").removeprefix("\ufeff") for line in block.splitlines()]


def shown(line: bytes | str) -> str:
    """The start of a line, quoted for a message."""
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    return repr(text.rstrip()[:80])
