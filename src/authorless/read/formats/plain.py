"""Plain text: one document, unless it is a table from top to bottom."""

import re
from itertools import chain

from authorless.read import header, names
from authorless.read.decoding import joined, text_blocks
from authorless.read.files import File
from authorless.read.formats import delimited
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Request, document

_SIGNATURES = {".pdf": "%PDF-", ".rtf": r"\{\\rtf", ".xml": r"<\?xml ", ".json": r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:'}


def read(file: File, request: Request) -> Contents:
    """The file as one document, or its rows if it is a spreadsheet's "Unicode text" or a corpus for Mallet."""
    blocks = text_blocks(file, request.encoding)
    start = next(blocks, "")
    for suffix, signature in _SIGNATURES.items():
        if re.match(rf"\s*{signature}", start):
            refusal = BadFileError if file.suffix else NoTextError
            raise refusal(f"it is no plain text, but starts as {suffix} files do. Rename it to end in {suffix}.")
    if file.suffix != ".md" and _is_table(start, file, request):
        yield from delimited.read(file, request, chain([start], blocks))
    else:
        yield document(file, joined(chain([start], blocks)))


def _is_table(start: str, file: File, request: Request) -> bool:
    """Whether nearly all the first rows are as wide as a header that names a text column, with only a title above.

    A file that the user named needs no header if those rows have three or more cells between tabs.
    """
    wanted = [request.text] if request.text else names.TEXT
    as_a_cell = rf"(?i)(?<![^,;|\r\n]) *\"?(?:{'|'.join(map(re.escape, wanted))})\"? *[,;|\r\n]"
    if "\t" not in start[:2000] and not re.search(as_a_cell, start[:2000]):
        return False
    dialect, top = delimited.top_of(start, request.header_names())
    rows = [cells for _, cells in top if header.filled(cells)]
    number = next((n for n, row in enumerate(rows[:4]) if header.known_names(row, [*map(names.key, wanted)])), None)
    if not rows or (number is None and (file.found or not dialect.is_tsv)):
        return False
    titles, rows = rows[: number or 0], rows[number or 0 :]
    least = 3 if number is None else 2
    widths = [len(row) for row in rows if len(row) >= least and (number is not None or row[0].strip())]
    alike = max(map(widths.count, widths), default=0) + (len(rows[0]) == len(rows[-1]) - 1)  # as R writes it
    return alike >= max(2, 0.8 * len(rows)) and all(len("".join(title)) < 100 for title in titles)
