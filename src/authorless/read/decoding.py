"""Bytes into text."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

import chardet

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError
from authorless.runtime.errors import UserError

# Those that people's files are really in. With all that chardet knows, it takes short Western texts for rarities.
ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 ascii cp1252 mac-roman cp1250 cp1251 koi8-r cp1253 cp1254 "
    "cp1255 cp1256 cp866 koi8-u iso8859-2 iso8859-5 iso8859-7 iso8859-15 cp874 cp932 euc-jp iso2022-jp gb18030 big5 "
    "cp949"
).split()


class NotTextError(BadFileError):
    """A file of something else than text."""


def check_encoding(name: str | None) -> None:
    """Refuse an unknown `--encoding`."""
    try:
        "".encode(name or "utf-8")
    except LookupError as error:
        raise UserError(f"--encoding is {name!r}, which is unknown. Try utf-8, utf-16 or windows-1252.") from error


def text_blocks(file: File, encoding: str | None) -> Iterator[str]:
    """A file's text, a few megabytes at a time."""
    blocks, name = file.blocks(), encoding
    try:
        for block in blocks:
            name = encoding or _detected(block)
            if name == "ascii":  # so far, which leaves the question open
                yield block.decode(name)
            else:
                file.encodings[:] = [] if encoding else [name]
                texts = codecs.iterdecode(chain([block], blocks), name)
                yield next(texts, "").removeprefix("\ufeff")
                yield from texts
    except UnicodeError as error:
        raise BadFileError(
            f"it is not all in the encoding {name} ({error}). Save it as UTF-8, or name its encoding with --encoding."
        ) from error


def _detected(block: bytes) -> str:
    found = chardet.detect(block, max_bytes=len(block), include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise NotTextError("it is not text in any known encoding. If it is text, name its encoding with --encoding.")
    return found


def joined(blocks: Iterable[str]) -> str:
    """Blocks of text as one document."""
    held, size = [], 0
    for block in blocks:
        held.append(block)
        size += len(block)
        limits.check_document(size)
    return "".join(held)


def whole_text(file: File, encoding: str | None) -> str:
    """All the text of a file that is one document."""
    return joined(text_blocks(file, encoding))
