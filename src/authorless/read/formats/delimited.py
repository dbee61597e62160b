"""CSV and TSV.

The rows are parsed by the standard library, which unlike faster parsers tells of every ragged row and stray quote.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

import polars as pl

from authorless.errors import listing
from authorless.read import header, limits, names
from authorless.read.decoding import text_blocks
from authorless.read.files import File
from authorless.read.limits import BadFileError
from authorless.read.parts import Part, Parts
from authorless.read.request import Request

DELIMITERS = "\t;,|"  # where several would fit, the first wins
_DELIMITER = re.compile(f"[{DELIMITERS}]")
_OPEN_CELL = re.compile(r'"(?:[^"]++|"")*+')
_QUOTED_CELL = re.compile(_OPEN_CELL.pattern + '"')
_QUOTED_IN_ROW = re.compile(rf"(?<![^{DELIMITERS}\r\n]) ?{_OPEN_CELL.pattern}(?:\"(?![^{DELIMITERS}\r\n])|\Z)")

Row = tuple[int, list[str]]  # the number of its last line, and its cells


def read(file: File, request: Request) -> Parts:
    """The documents in a table."""
    return documents_in(text_blocks(file, request.encoding), file, request)


def documents_in(blocks: Iterable[str], file: File, request: Request) -> Parts:
    """The documents in a table's text."""
    for item in tables_in(blocks, file, request.header_names(), request):
        yield item if isinstance(item, str) else Part(item)


def tables_in(
    blocks: Iterable[str], file: File, expected: Collection[str], request: Request | None = None
) -> Iterator[pl.DataFrame | str]:
    """A table in slices, and notes. With `request`, it is a table of documents and must have a text column."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES))
    lines = _lines(blocks)
    head = first_lines(lines)
    # A CSV file of one column has no delimiter, for which the unit separator stands in.
    top, delimiter = dialect_of(head, expected, "\x1f" if file.suffix == ".csv" else "\t")
    rows = _rows(chain(head[top:], lines), delimiter, top)
    first = _first_rows(rows)
    layout = header.layout_of([cells for _, cells in first], expected, documents=request is not None)
    if not layout.columns:
        raise names.NoTextError("it is empty.")
    # Text with a bare line break in it leaves rows that are too short, so a row must at least reach its text.
    text = layout.columns.index(request.text_column(layout.columns)) if request else None
    least = 1 if text is None else max(text + 1, min(2, len(layout.columns)))
    if request and not layout.has_header and layout.columns != ["id", "source", "text"]:
        yield f"{file.shown!r} has no header, so its columns were taken to be {listing(layout.columns)}."
    yield from _slices(chain(first[layout.start :], rows), layout, least, delimiter, file)


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(_lines_by_block(blocks))


def _lines_by_block(blocks: Iterable[str]) -> Iterator[list[str]]:
    rest = ""
    for block in blocks:
        if "\n" not in block and "\r" not in block:
            rest += block
            limits.check_document(len(rest))
            continue
        lines = io.StringIO(rest + block, newline="").readlines()
        rest = "" if lines[-1].endswith("\n") else lines.pop()
        yield lines
    yield io.StringIO(rest, newline="").readlines()


def first_lines(lines: Iterable[str]) -> list[str]:
    """Enough of a file to find its header in."""
    head, size = [], 0
    for line in islice(lines, header.SEARCHED_ROWS):
        head.append(line)
        if (size := size + len(line)) > limits.BATCH_BYTES:
            break
    return head


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    first, size = [], 0
    for row in islice(rows, header.SEARCHED_ROWS):
        first.append(row)
        if (size := size + sum(map(len, row[1]))) > limits.BATCH_BYTES and len(first) > 1:
            break
    return first


def rough_cells(line: str) -> list[str]:
    """A line's cells whatever its delimiter is, well enough to see column names in."""
    return [cell.strip().strip('"') for cell in _DELIMITER.split(line[:20_000])]


def dialect_of(head: list[str], expected: Collection[str], default: str) -> tuple[int, str]:
    """The line from which to parse, and the delimiter: that of the header, or else of the first rows.

    Quoted cells are hidden from the sniffer, since the punctuation of prose misleads it.
    """
    top = header.header_row([rough_cells(line) for line in head], expected)
    sample = _QUOTED_IN_ROW.sub("x", "".join(head) if top is None else head[top])
    lines = [line[:2000].replace('"', "").replace("'", "") for line in re.split("[\r\n]", sample)]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        delimiter = sniffer.sniff("\n".join(filter(_DELIMITER.search, lines)), DELIMITERS).delimiter
    except csv.Error:
        delimiter = default
    # What looked like a header may be a line inside a quoted text.
    inside_quotes = top is not None and sum(line.count('"') for line in head[:top]) % 2
    return 0 if top is None or inside_quotes else top, delimiter


def _rows(lines: Iterator[str], delimiter: str, skipped: int) -> Iterator[Row]:
    if delimiter == "\t":
        yield from _tabbed_rows(lines, skipped)
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    last = 0
    try:
        for cells in reader:
            last = reader.line_num
            yield skipped + last, cells
    except csv.Error as error:
        raise _unreadable_row(skipped + last + 1, error) from error


def _tabbed_rows(lines: Iterator[str], number: int) -> Iterator[Row]:
    """Spreadsheets quote the cells of a TSV, while Mallet and most scripts do not, whatever the text holds.

    So a line with the table's number of tabs is a row whatever quotes it has, unless it ends inside a quoted cell and
    the next line is no row.
    """
    width, ahead = 0, next(lines, None)
    while (line := ahead) is not None:
        number, ahead = number + 1, next(lines, None)
        cells = line.rstrip("\r\n").split("\t")
        if '\t"' in line or line.startswith('"'):
            gap = []
            while ahead is not None and ahead.isspace():
                gap.append(ahead)
                ahead = next(lines, None)
            next_is_row = ahead is None or (ahead.count("\t") == len(cells) - 1 and not ahead.startswith("\t"))
            open_cells = [bool(_OPEN_CELL.fullmatch(cell)) for cell in cells]
            if len(cells) == (width or len(cells)) and (next_is_row or not open_cells[-1]):
                cells = [cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell for cell in cells]
                yield number, cells
                number, width = number + len(gap), width or len(cells) * (len(cells) > 1)
                continue
            if any(open_cells):
                waiting = iter([line, *gap, *([] if ahead is None else [ahead])])
                reader = csv.reader(chain(waiting, lines), delimiter="\t", strict=True)
                try:
                    cells = next(reader)
                except csv.Error as error:
                    raise _unreadable_row(number, error) from error
                left = list(waiting)
                gap, ahead = left[:-1], left[-1] if left else next(lines, None)
                number += reader.line_num - 1
            number += len(gap)
        width = width or len(cells) * (len(cells) > 1)
        yield number, cells


def _unreadable_row(line: int, error: csv.Error) -> BadFileError:
    return BadFileError(
        f"the row that starts on line {line:,} has a quotation mark out of place ({error}). "
        'A quoted cell must end with ", and each " inside it must be doubled.'
    )


def _slices(
    rows: Iterable[Row], layout: header.Layout, least: int, delimiter: str, file: File
) -> Iterator[pl.DataFrame | str]:
    width, held, size, short = len(layout.columns), [], 0, []
    for line, cells in rows:
        if len(cells) != width:
            if not any(map(str.strip, cells)):
                continue
            if len(cells) < least or any(map(str.strip, cells[width:])):
                raise BadFileError(
                    f"line {line:,} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the table has {width} columns "
                    f"({listing(layout.columns)}). Text that holds a line break or {delimiter!r} must be in quotation "
                    f"marks. The row starts: {delimiter.join(cells)[:60]!r}."
                )
            short += [line] * (len(cells) < width)
            cells = (cells + [""] * width)[:width]
        held.append(cells)
        size += sum(map(len, cells)) + 8 * width
        if size > limits.BATCH_BYTES:
            yield _table(held, layout, delimiter)
            held, size = [], 0
    yield _table(held, layout, delimiter)
    if short:
        yield f"In {file.shown!r}, the last cells are missing, and were left blank, on the lines {listing(short)}."


def _table(rows: header.Rows, layout: header.Layout, delimiter: str) -> pl.DataFrame:
    table = header.table_from(rows, layout)
    if delimiter == "\t":
        return table
    # Our CSV files put an apostrophe before whatever a spreadsheet would run as a formula.
    escaped = r"^'('*[=+\-@\t\r])"
    columns = names.distinct(re.sub(escaped, r"\1", name) for name in table.columns)
    return table.select(pl.nth(n).str.replace(escaped, "${1}").alias(name) for n, name in enumerate(columns))
