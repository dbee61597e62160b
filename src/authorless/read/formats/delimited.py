"""CSV and TSV."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

import polars as pl

from authorless.data.mallet_names import unescaped
from authorless.errors import listing
from authorless.read import header, limits, names
from authorless.read.decoding import text_blocks
from authorless.read.files import File
from authorless.read.formats.rows import Row, rows_of
from authorless.read.limits import BadFileError
from authorless.read.parts import Part, Parts
from authorless.read.request import Request

_MALLET = ["id", "source", "text"]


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
    # A CSV file of one column has no delimiter, for which the unit separator stands in.
    rows, delimiter = rows_of(blocks, expected, "\x1f" if file.suffix == ".csv" else "\t")
    first = _first_rows(rows)
    layout = header.layout_of([cells for _, cells in first], expected, documents=request is not None)
    if not layout.columns:
        raise names.NoTextError("it is empty.")
    # Text with a bare line break in it leaves rows that are too short, so a row must at least reach its text.
    text = layout.columns.index(request.text_column(layout.columns)) if request else None
    least = 1 if text is None else max(text + 1, min(2, len(layout.columns)))
    if request and not layout.has_header and (layout.columns != _MALLET or delimiter != "\t" or file.found):
        yield f"{file.shown!r} has no header, so its columns were taken to be {listing(layout.columns)}."
    yield from _slices(chain(first[layout.start :], rows), layout, least, delimiter, file)


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    first, size = [], 0
    for row in islice(rows, header.SEARCHED_ROWS):
        first.append(row)
        if (size := size + sum(map(len, row[1]))) > limits.BATCH_BYTES and len(first) > 1:
            break
    return first


def _slices(
    rows: Iterable[Row], layout: header.Layout, least: int, delimiter: str, file: File
) -> Iterator[pl.DataFrame | str]:
    width, held, size, short = len(layout.columns), [], 0, []
    for line, cells in rows:
        if len(cells) != width:
            if not "".join(cells).strip().strip("`"):  # blank, or the fence of a table pasted from Markdown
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
    if delimiter == "\t" and not layout.has_header and layout.columns == _MALLET:
        return table.with_columns(unescaped(table["id"]), unescaped(table["source"]))
    if delimiter == "\t":
        return table
    # Our CSV files put an apostrophe before whatever a spreadsheet would run as a formula.
    escaped = r"^'('*[=+\-@\t\r])"
    columns = names.distinct(re.sub(escaped, r"\1", name) for name in table.columns)
    return table.select(pl.nth(n).str.replace(escaped, "${1}").alias(name) for n, name in enumerate(columns))
