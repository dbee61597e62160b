"""Excel and OpenDocument workbooks."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator

import polars as pl

from authorless.read import header, limits
from authorless.read.files import DAMAGE, File
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Request
from authorless.read.values import cell_text
from authorless.runtime.errors import listing

_XLSX_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>')
_XLSB_DIMENSIONS = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)  # the record BrtWsDim
_ODS_ELEMENT = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*+)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')


def read(file: File, request: Request) -> Contents:
    """The rows of each sheet that has a header with a text column, or else of those laid out for Mallet."""
    sheets, complaints = [], {}
    for name, rows in cells_of(file):
        head = header.header_of(rows[: header.SEARCHED_ROWS], request, not file.found)
        try:
            if head.columns:
                sheets.append((name, head, request.text_column(head.columns), rows))
        except NoTextError as error:
            complaints[name] = error
    if not sheets:
        raise next(iter(complaints.values()), NoTextError("it is empty."))
    chosen = [sheet for sheet in sheets if sheet[1].is_written] or sheets
    if request.expected is not None:
        chosen = [max(sheets, key=lambda sheet: header.known_names(sheet[1].columns, request.header_names()))]
    for name, head, text, rows in chosen:
        table = header.table_from(rows[head.start :], head)
        named = table.with_columns(sheet=pl.lit(name)) if len(chosen) > 1 and "sheet" not in table else table
        yield from header.notes_on(head, file)
        yield from header.without_totals(named, text, file)
    if left := [*complaints, *(sheet[0] for sheet in sheets if sheet not in chosen)]:
        yield f"In {file.shown!r}, these sheets have no text column and were skipped: {listing(left)}."


def cells_of(file: File) -> Iterator[tuple[str, header.Cells]]:
    """Each sheet's name, and its rows that are not blank as text."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    content = file.whole()
    try:
        _check_size(content)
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


def _check_size(content: bytes) -> None:
    """Refuse a workbook that unpacks to too much, or spans too many cells. An `.xls` sheet is never too large.

    The library holds every cell up to the farthest one with a value, so one stray cell can ask for all memory.
    """
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as workbook:
        limits.check_expansion(sum(member.file_size for member in workbook.infolist()), len(content))
        for name in workbook.namelist():
            if name == "content.xml":
                _check_ods(workbook.read(name))
            elif sheet := re.search(r"worksheets/[^/]*\.(xml|bin)$", name):
                (_check_xlsx if sheet[1] == "xml" else _check_xlsb)(workbook.read(name))


def _check_xlsx(sheet: bytes) -> None:
    if not re.search(rb'c r="[A-Z]{2}', sheet):
        return  # columns A to Z are too few to matter, however many rows there are
    height, last = 0, (0, b"")
    for cell in _XLSX_FILLED_CELL.finditer(sheet):
        height, last = max(height, int(cell[2])), max(last, (len(cell[1]), cell[1]))
    limits.check_cells(height, sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(reversed(last[1]))))


def _check_xlsb(sheet: bytes) -> None:
    if found := _XLSB_DIMENSIONS.search(sheet, 0, 1000):
        _, last_row, _, last_column = struct.unpack("<4I", found[1])
        limits.check_cells(last_row + 1, last_column + 1)


def _check_ods(sheets: bytes) -> None:
    row = column = width = 0
    for element in _ODS_ELEMENT.finditer(sheets):
        kind, attributes = element.groups()
        count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
        if kind == b"table":
            row = width = 0
        elif kind == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in attributes:
                width = max(width, column)
                limits.check_cells(row, width)
