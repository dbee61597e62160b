"""Where a table starts, and what its columns are called. Spreadsheets and delimited text share these rules."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import polars as pl

from authorless.read import limits, names
from authorless.read.files import File
from authorless.read.reader import Listed, Note, Rows

SEARCHED_ROWS = 50
_TOTAL = r"(?i)^\s*(?:(?:grand |sub-?)?total[es]?|sum|summe|gesamt|totaal)\s*:?\s*$"

Cells = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    """A table's columns, the first row of its data, and whether the names are from a header above that."""

    columns: list[str]
    start: int
    has_header: bool


def header_row(rows: Cells, expected: Collection[str]) -> int | None:
    """The row with the most expected names, but not one where a name is a value, such as the source `court`."""
    best, best_score, widest = None, (0, 0), 0
    for number, row in enumerate(rows[:SEARCHED_ROWS]):
        cells = _filled(row)
        known = len({names.key(cell) for cell in cells if len(cell) < 100}.intersection(expected))
        # Above a header there are only titles and remarks, which are narrower unless they look like one themselves.
        plausible = known and (len(cells) > widest or (2 * known > len(cells) > 1 and not _has_digit(cells[0])))
        if plausible and not _is_for_mallet(cells) and (known, len(cells)) > best_score:
            best, best_score = number, (known, len(cells))
        widest = max(widest, len(cells))
    return best


def layout_of(rows: Cells, expected: Collection[str], *, documents: bool) -> Layout:
    """Find the header among a table's first rows, or do without.

    A table of documents may start with data. Any other is taken to have a header, unless no name is expected of it.
    """
    if (number := header_row(rows, expected)) is not None:
        return _under(rows, number)
    widths = [len(_filled(row)) for row in rows]
    usual = max(Counter(filter(None, widths)).items(), key=lambda item: item[::-1], default=(0, 0))[0]
    first = next((number for number, width in enumerate(widths) if width >= min(usual, 2)), 0)
    body = [row for row in rows[first:] if _filled(row)]
    if not body:
        return Layout([], len(rows), False)
    if documents and (columns := _guessed_columns(body)):
        return Layout(columns, first, False)
    if not documents and any(re.search(r"\d|\.\w+$", cell) for cell in _filled(body[0])[:1]):
        return Layout(names.distinct([""] * max(map(len, body))), first, False)
    return _under(rows, next(number for number, width in enumerate(widths) if width >= usual))


def _under(rows: Cells, number: int) -> Layout:
    limits.check_columns(len(rows[number]))
    return Layout(names.distinct(rows[number]), number + 1, True)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]


def _has_digit(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def _is_for_mallet(cells: Sequence[str]) -> bool:
    """Whether a row is an id, a source and a text, as opposed to their names."""
    if len(cells) != 3 or names.find(cells[::2], *names.COMMON):
        return False
    return _has_digit(cells[0]) or (len(cells[2].split()) > 5 and not cells[2].rstrip().endswith(("?", ":")))


def _guessed_columns(body: Cells) -> list[str] | None:
    """Names for a table that starts with data, or None if its first row is more like a header.

    The text is the longest column. Three columns that end in it are Mallet's id, source and text. Otherwise the id
    is a first column without repeats, and the source is the only column with words that repeat.
    """
    width = len(body[0])
    limits.check_columns(width)
    columns = [[row[n].strip() if n < len(row) else "" for row in body] for n in range(width)]
    used = [n for n in range(width) if any(columns[n])]
    text = max(used, key=lambda n: (sum(map(len, columns[n])), n))
    # A short text may be shorter than its id or its source.
    could_be_last = len(used) == 3 and re.search(r"[^\W\d]| ", "".join(columns[used[2]]))
    if could_be_last and median(cell.count(" ") for cell in columns[text]) < 4:
        text = used[2]
    is_text = _is_prose(columns[text]) or (could_be_last and _has_digit(columns[used[0]][0]))
    if len(used) < 2 or not is_text or _is_heading(columns, columns[text]):
        return None
    others = [n for n in used if n != text]
    roles = {text: "text"}
    if len(used) == 3 and text == used[2]:
        roles |= {others[0]: "id", others[1]: "source"}
    else:
        repeating = [n for n in others if not _is_key(columns[n]) and re.search(r"[^\W\d]", "".join(columns[n]))]
        roles |= {others[0]: "id"} if _is_key(columns[others[0]]) else {}
        roles |= {repeating[0]: "source"} if len(repeating) == 1 else {}
    return names.distinct(roles.get(n, "") for n in range(width))


def _is_key(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def _is_prose(cells: Sequence[str]) -> bool:
    return 4 * sum(" " in cell or not cell.isascii() for cell in cells) >= len(_filled(cells))


def _is_heading(columns: Cells, texts: Sequence[str]) -> bool:
    """Whether a first row is all short names, one of them above much longer texts or above numbers."""
    names_only = all(len(top.split()) <= 3 and len(top) <= 40 for top, *_ in columns) and not _has_digit(columns[0][0])
    if not names_only or len(texts) < 2 or not texts[0] or texts[0].endswith((".", "!")):
        return False
    above_numbers = any(not _has_digit(top) and all(map(_has_digit, rest)) for top, *rest in columns)
    return above_numbers or 1.5 * len(texts[0].split()) < median(map(_words, texts[1:]))


def _words(text: str) -> float:
    return text.count(" ") + 1 if " " in text else len(text) / 4


def table_from(rows: Cells, layout: Layout) -> pl.DataFrame:
    """Rows of the layout's width as a table of text, without blank rows and repeats of the header."""
    cells = zip(*rows, strict=True) if rows else [()] * len(layout.columns)
    return _without_filler(pl.DataFrame(list(cells), dict.fromkeys(layout.columns, pl.String), orient="col"), layout)


def without_totals(table: pl.DataFrame, text: int | None, file: File) -> Iterator[Rows | Note]:
    """A table without the rows that sum it up: they start with a word such as `Total`, and have no words as text."""
    if text is not None:
        no_words = ~pl.nth(text).fill_null("").str.replace(_TOTAL, "").str.contains(r"\p{L}")
        is_total = table.select(pl.coalesce(pl.all()).str.contains(_TOTAL) & no_words).to_series().fill_null(False)
        if is_total.any():
            yield Listed("Tables whose rows of totals were left out", file.shown)
            table = table.filter(~is_total)
    yield Rows(table)


def _without_filler(table: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """A table without blank rows, ruled lines and repeats of the header, and with null for each empty cell."""
    if not layout.columns:
        return table
    blank = pl.all_horizontal(~pl.all().fill_null("").str.contains(r"[^\s=_-]"))
    repeat = pl.all_horizontal(pl.nth(n).eq_missing(name) for n, name in enumerate(layout.columns))
    return table.filter(~(blank | (repeat & layout.has_header))).select(pl.when(pl.all() != "").then(pl.all()))
