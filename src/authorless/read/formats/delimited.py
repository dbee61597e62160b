"""CSV and TSV."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import islice

import polars as pl

from authorless.data.mallet_names import unescaped
from authorless.read import header, limits, names
from authorless.read.decoding import text_blocks
from authorless.read.files import File
from authorless.read.formats.rows import Row, rows_of
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Listed, Note, Request, Rows
from authorless.runtime.errors import listing

_MALLET = ["id", "source", "text"]


def read(file: File, request: Request) -> Contents:
    """The documents in a table."""
    return parts_in(text_blocks(file, request.encoding), file, request.header_names(), request)


def parts_in(blocks: Iterable[str], file: File, expected: Collection[str], request: Request | None = None) -> Contents:
    """A table in slices, and notes. With `request`, it is a table of documents and must have a text column."""
    # A CSV file of one column has no delimiter, for which the unit separator stands in.
    stretches, delimiter = rows_of(blocks, expected, "\x1f" if file.suffix == ".csv" else "\t")
    first = next(stretches)
    top = [cells for _, cells in islice(first, header.SEARCHED_ROWS)]
    layout = header.layout_of(top, expected, documents=request is not None)
    if not layout.columns:
        raise NoTextError("it is empty.")
    text = layout.columns.index(request.text_column(layout.columns)) if request else None
    if request and not layout.has_header and (layout.columns != _MALLET or delimiter != "\t" or file.found):
        yield f"{file.shown!r} has no header, so its columns were taken to be {listing(layout.columns)}."
    parse = partial(_parse, layout=layout, text=text, delimiter=delimiter, file=file)
    yield partial(parse, first, layout.start)
    yield from (partial(parse, rows, 0) for rows in stretches)


def _parse(
    rows: Iterable[Row], start: int, *, layout: header.Layout, text: int | None, delimiter: str, file: File
) -> Iterator[Rows | Note]:
    width, held = len(layout.columns), list[list[str]]()
    # Text with a bare line break in it leaves rows that are too short, so a row must at least reach its text.
    least = 1 if text is None else max(text + 1, min(2, width))
    for line, cells in islice(rows, start, None):
        if len(cells) != width:
            if not "".join(cells).strip().strip("`"):  # blank, or the fence of a table pasted from Markdown
                continue
            if len(cells) < least or any(map(str.strip, cells[width:])):
                raise BadFileError(
                    f"line {line:,} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the table has {width} columns "
                    f"({listing(layout.columns)}). Text that holds a line break or {delimiter!r} must be in quotation "
                    f"marks. The row starts: {delimiter.join(cells)[:60]!r}."
                )
            if len(cells) < width:
                limits.check_cells(len(held), width)
                yield Listed(f"Lines of {file.shown!r} whose last cells are missing, and were left blank", str(line))
            cells = (cells + [""] * width)[:width]
        held.append(cells)
    yield from header.without_totals(_table(held, layout, delimiter), text, file)


def _table(rows: header.Cells, layout: header.Layout, delimiter: str) -> pl.DataFrame:
    table = header.table_from(rows, layout)
    if delimiter == "\t" and not layout.has_header and layout.columns == _MALLET:
        return table.with_columns(unescaped(table["id"]), unescaped(table["source"]))
    if delimiter == "\t":
        return table
    # Our CSV files put an apostrophe before whatever a spreadsheet would run as a formula.
    escaped = r"^'('*[=+\-@\t\r])"
    columns = names.distinct(re.sub(escaped, r"\1", name) for name in table.columns)
    return table.select(pl.nth(n).str.replace(escaped, "${1}").alias(name) for n, name in enumerate(columns))
