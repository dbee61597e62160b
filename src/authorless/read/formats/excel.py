"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Collection, Iterator

import polars as pl

from authorless.read import header, limits
from authorless.read.files import DAMAGE, File
from authorless.read.formats.sheet_sizes import check_size
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Request
from authorless.read.values import cell_text
from authorless.runtime.errors import listing


def read(file: File, request: Request) -> Contents:
    """The rows of each sheet that has a text column. Sheets without a header count only if no sheet has one."""
    sheets = list(sheets_of(file, request.header_names(), documents=True))
    usable, complaints = {}, []
    for name, table, has_header in sheets:
        try:
            request.text_column(table.columns)
            usable[name] = table, has_header
        except NoTextError as error:
            complaints.append(error)
    if not usable:
        raise complaints[0] if complaints else NoTextError("it is empty.")
    headed = {name: table for name, (table, has_header) in usable.items() if has_header}
    chosen = headed or {name: table for name, (table, _) in usable.items()}
    for name, table in chosen.items():
        if not headed:
            yield f"{file.shown!r} has no header, so the columns of {name!r} were taken to be {listing(table.columns)}."
        text = table.columns.index(request.text_column(table.columns))
        named = table.with_columns(sheet=pl.lit(name)) if len(chosen) > 1 and "sheet" not in table else table
        yield from header.without_totals(named, text, file)
    if left := [name for name, _, _ in sheets if name not in chosen]:
        yield f"In {file.shown!r}, these sheets have no text column and were skipped: {listing(left)}."


def sheets_of(file: File, expected: Collection[str], *, documents: bool) -> Iterator[tuple[str, pl.DataFrame, bool]]:
    """The name of each sheet that is not empty, its table, and whether that has a header."""
    for name, rows in cells_of(file):
        layout = header.layout_of(rows[: header.SEARCHED_ROWS], expected, documents=documents)
        if layout.columns:
            yield name, header.table_from(rows[layout.start :], layout), layout.has_header


def cells_of(file: File) -> Iterator[tuple[str, header.Cells]]:
    """Each sheet's name, and its rows that are not blank as text."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    content = file.whole()
    try:
        check_size(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in (sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            limits.check_cells(sheet.height, sheet.width)
            rows = (row for row in sheet.iter_rows() if row.count("") < len(row))
            yield name, [[cell if type(cell) is str else cell_text(cell) for cell in row] for row in rows]
    except BadFileError:
        raise
    except (CalamineError, *DAMAGE, RuntimeError, ValueError) as error:
        raise BadFileError(f"it is damaged, locked or not a workbook ({error}). Save it again as .xlsx.") from error
