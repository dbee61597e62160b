"""Plain text: one document, unless it is a table in disguise."""

from itertools import chain

from authorless.read import names
from authorless.read.decoding import NotTextError, joined, text_blocks
from authorless.read.files import File
from authorless.read.formats import delimited
from authorless.read.formats.rows import first_lines, rough_cells
from authorless.read.limits import NoTextError
from authorless.read.reader import Contents, Request, document


def read(file: File, request: Request) -> Contents:
    """The file as one document, or its rows if it is a spreadsheet's "Unicode text" or a corpus for Mallet."""
    blocks = text_blocks(file, request.encoding)
    try:
        start = next(blocks, "")
    except NotTextError as error:
        if file.found and not file.suffix:
            raise NoTextError("it is not text.") from error
        raise
    if _has_header(start, request) or (not file.found and _is_for_mallet(start)):
        yield from delimited.parts_in(chain([start], blocks), file, request.header_names(), request)
    else:
        yield document(file, joined(chain([start], blocks)))


def _has_header(start: str, request: Request) -> bool:
    """Whether a line near the top names a text column, among tabs or beside another known name."""
    wanted = [names.key(request.text)] if request.text else names.TEXT
    top = start[:2000]
    if not any(name in top.casefold().replace("_", "").replace(" ", "") for name in wanted):
        return False
    expected = request.header_names()
    for line in top.splitlines()[:10]:
        cells = [names.key(cell) for cell in rough_cells(line) if cell]
        if any(cell in wanted for cell in cells) and len(cells) > 1 and max(map(len, cells)) < 40:
            between_tabs = any(names.key(cell.strip('"')) in wanted for cell in line.split("\t"))
            if between_tabs or len(expected.intersection(cells)) > max(1, len(cells) / 2):
                return True
    return False


def _is_for_mallet(start: str) -> bool:
    """Whether every line at the top is a short id, a short source and a text, between tabs."""
    rows = [line.split("\t") for line in first_lines(start) if line.strip()]
    return len(rows) > 1 and all(len(row) == 3 and 0 < len(row[0]) < 300 and len(row[1]) < 300 for row in rows[:10])
