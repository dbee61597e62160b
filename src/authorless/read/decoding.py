"""Bytes into text, and text into chunks that can be parsed side by side."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import chardet

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError, NoTextError
from authorless.runtime.errors import UserError

# Those that people's files are really in. With all that chardet knows, it takes short Western texts for rarities.
ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 ascii cp1252 mac-roman cp1250 cp1251 koi8-r cp1253 cp1254 "
    "cp1255 cp1256 cp866 koi8-u iso8859-2 iso8859-5 iso8859-7 iso8859-15 cp874 cp932 euc-jp iso2022-jp gb18030 big5 "
    "cp949"
).split()
# Python decodes each byte that is no UTF-8 as a surrogate. Such bytes are mostly pasted from Windows' Western page.
_STRAY = re.compile("[\udc80-\udcff]")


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
            name = codecs.lookup(encoding or _detected(block, file)).name
            if name == "ascii":  # so far, which leaves the question open
                yield block.decode(name)
                continue
            if not encoding and not name.startswith("utf"):
                file.guesses.append(f"Read as {name}, which --encoding can change")
            texts = codecs.iterdecode(chain([block], blocks), name, "surrogateescape" if "utf-8" in name else "strict")
            yield _mended(next(texts, ""), file).removeprefix("\ufeff")
            yield from (_mended(text, file) for text in texts)
    except UnicodeError as error:
        raise BadFileError(
            f"it is not all in the encoding {name} ({error}). Name the right one, as in --encoding windows-1252."
        ) from error


def _detected(block: bytes, file: File) -> str:
    """UTF-8 if the bytes are that but for a stray few, at which chardet would rule it out; or else chardet's answer."""
    text = block.decode(errors="ignore")
    strays, accents = len(block) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    if strays <= min(accents, 1 + len(text) // 100) and b"\0" not in block and b"\x1b$" not in block:  # UTF-16, JIS
        return "utf-8" if accents else "ascii"
    found = chardet.detect(block, max_bytes=len(block), include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        refusal = BadFileError if file.suffix else NoTextError
        raise refusal("it is not text in any known encoding. If it is text, name its encoding with --encoding.")
    return found


def _mended(text: str, file: File) -> str:
    """UTF-8 with its few stray bytes read as Windows-1252."""
    try:
        text.encode()
    except UnicodeError:
        text, count = _STRAY.subn(lambda byte: bytes([ord(byte[0]) & 255]).decode("cp1252", "replace"), text)
        if count > 1 + len(text) // 100:
            raise UnicodeError(f"{count:,} of its bytes are not") from None
        file.guesses.append("UTF-8 files with stray bytes, which were read as windows-1252")
    return text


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


class Chunk(NamedTuple):
    """A few megabytes of a file's text, how many lines come before it, and whether it is all that the file has."""

    text: str
    lines_before: int
    is_all: bool


def chunks_of(blocks: Iterable[str], last_end: Callable[[str], int], lines: int = 0) -> Iterator[Chunk]:
    """The text in at least one chunk. `last_end` finds the last place where a text may be cut, or gives 0."""
    least = wanted = limits.BATCH_BYTES // 2
    held, size = [], 0
    for block in blocks:
        held.append(block)
        size += len(block)
        if size >= wanted:
            text = "".join(held)
            if (end := last_end(text)) >= least:
                yield Chunk(text[:end], lines, False)
                lines += text.count("\n", 0, end) or text.count("\r", 0, end)
                text = text[end:]
            held, size, wanted = [text], len(text), max(least, limits.doubled(len(text)))
    yield Chunk("".join(held), lines, not lines)
