"""Where a table starts, and what its columns are called. Spreadsheets and delimited text share these rules."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from authorless.data.mallet_names import PAGE_MARK
from authorless.read import limits, names
from authorless.read.files import File
from authorless.read.reader import Listed, Note, Request, Rows

SEARCHED_ROWS = 50
MALLET = ["id", "source", "text"]
_TOTAL = r"(?i)^\s*(?:(?:grand |sub-?)?total[es]?|sum|summe|gesamt|totaal)\s*:?\s*$"

Cells = Sequence[Sequence[str]]


class Header(NamedTuple):
    """A table's columns, the number of its first row of data, and whether the file itself names the columns."""

    columns: list[str]
    start: int
    is_written: bool


def header_of(rows: Cells, request: Request, may_be_mallets: bool) -> Header:
    """Find the header among a table's first rows.

    A table of documents has one unless it is laid out for Mallet, or the user names a column as `column_3`. Any
    other table has one unless it starts with a number or a file's name.
    """
    expected, documents = request.header_names(), request.expected is None
    widths = [len(filled(row)) for row in rows]
    if not any(widths):
        return Header([], len(rows), False)
    usual = max(Counter(filter(None, widths)).items(), key=lambda item: item[::-1])[0]
    first = next(number for number, width in enumerate(widths) if width >= min(usual, 2))
    body = [row for row in rows[first:] if filled(row)]
    limits.check_columns(width := max(map(len, body)))
    numbered = names.distinct([""] * width)
    if not names.find(body[0], *names.TEXT, *numbered) and any(
        cell.strip() and names.key(name) in expected for cell, name in zip(body[0], numbered, strict=False)
    ):
        return Header(numbered, first, False)
    if documents and may_be_mallets and _is_for_mallet(body, expected):
        return Header([*MALLET, *numbered[3 : len(body[0])]], first, False)
    if (number := header_row(rows, expected)) is None:
        if not documents and re.search(r"\d|\.\w+$", filled(body[0])[0]):
            return Header(numbered, first, False)
        number = next(n for n, row in enumerate(rows) if widths[n] + (widths[n] > 1 and not row[0]) >= usual)
    return Header(names.distinct(rows[number]), number + 1 + _further_header_rows(rows[number:]), True)


def header_row(rows: Cells, expected: Collection[str]) -> int | None:
    """The row with the most expected names, of those that have only titles and remarks above them."""
    best, best_score, widest = None, (0, 0), 0
    for number, cells in enumerate(map(filled, rows)):
        known = known_names(cells, expected)
        # A title is narrower than the header, unless that is all but made of known names.
        plausible = len(cells) > widest or (2 * known > len(cells) > 1 and not re.search(r"\d", cells[0]))
        if known and plausible and (known, len(cells)) > best_score:
            best, best_score = number, (known, len(cells))
        widest = max(widest, len(cells))
    return best


def known_names(cells: Sequence[str], expected: Collection[str]) -> int:
    """How many of the expected names a row has."""
    return len({names.key(cell) for cell in cells if len(cell) < 300}.intersection(expected))


def filled(row: Sequence[str]) -> list[str]:
    """The cells that are not blank."""
    return [cell for cell in row if cell and not cell.isspace()]


def shape(cell: str) -> str:
    """What numbered ids such as `doc7` and `doc12` have in common."""
    return re.sub(r"\d+", "0", cell[:300].strip())


def _further_header_rows(rows: Cells) -> int:
    """Under the header of a Qualtrics export come the questions, which repeat some names, and then a row of ids."""
    for number, row in enumerate(rows[1:3], 1):
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):
            return number
    same = {names.key(a) for row in rows[1:2] for a, b in zip(rows[0], row, strict=False) if names.find([b[:300]], a)}
    is_surveymonkeys = any("Open-Ended Response" in row and not row[0] for row in rows[1:2])
    return int(is_surveymonkeys or bool(same & {"responseid", "startdate", "recordeddate"}))


def _is_for_mallet(rows: Cells, expected: Collection[str]) -> bool:
    """Whether every row, the first included, is an id, a source and a text."""
    whole = [row[:3] for row in rows if len(row) >= 3 and not filled(row[3:])]
    if whole[:1] != [rows[0][:3]] or 2 * len(whole) <= len(rows) or known_names(rows[0][:3:2], expected):
        return False
    ids, sources, texts = zip(*whole, strict=True)
    if re.search(PAGE_MARK, ids[0]):
        return True
    # `author, year, text` must not pass, nor `id, text, label`, nor a header such as `V1, V2, V3`.
    are_dates = all(re.search(r"(?<!\w)\d{4}(?!\d)", source) for source in sources)
    are_ids = len(set(ids)) == len(ids) and (not are_dates or re.search(r"^\d+$|[#.]\w{1,5}$", ids[-1]))
    are_texts = re.search(r"[^\W\d]", "".join(texts)) and " ".join(sources).count(" ") <= " ".join(texts).count(" ")
    first, *others = map(shape, ids)
    is_like_the_rest = not others or first in others or sources[0] in sources[1:]
    is_prose = re.search(r"[.!]$|.{60}[^?:]$", texts[0][-99:]) and ("0" in first or "0" not in "".join(others))
    return bool(are_ids and are_texts and (is_like_the_rest or is_prose) and len(set(map(shape, whole[0]))) > 1)


def notes_on(header: Header, file: File) -> Iterator[Note]:
    """The note for a table that was taken to be Mallet's."""
    if not header.is_written and header.columns[:3] == MALLET:
        yield Listed("Tables without a header, whose columns were taken to be id, source and text", file.shown)


def table_from(rows: Cells, header: Header) -> pl.DataFrame:
    """Rows of the header's width as a table of text, without blank rows, ruled lines and repeats of the header."""
    cells = zip(*rows, strict=True) if rows else [()] * len(header.columns)
    table = pl.DataFrame(list(cells), dict.fromkeys(header.columns, pl.String), orient="col")
    blank = pl.all_horizontal(~pl.all().str.contains(r"[^\s=_-]"))
    repeat = pl.all_horizontal(pl.nth(n) == name for n, name in enumerate(header.columns))
    return table.filter(~(blank | (repeat & header.is_written))).select(pl.when(pl.all() != "").then(pl.all()))


def without_totals(table: pl.DataFrame, text: str | None, file: File) -> Iterator[Rows | Note]:
    """A table without the rows that sum it up: they start with a word such as `Total`, and have no words as text."""
    if text is not None:
        no_words = ~pl.col(text).fill_null("").str.replace(_TOTAL, "").str.contains(r"\p{L}")
        is_total = table.select(pl.coalesce(pl.all()).str.contains(_TOTAL) & no_words).to_series().fill_null(False)
        if is_total.any():
            yield Listed("Tables whose rows of totals were left out", file.shown)
            table = table.filter(~is_total)
    yield Rows(table)
