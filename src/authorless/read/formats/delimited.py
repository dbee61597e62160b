"""CSV and TSV. The standard library parses them, since unlike faster parsers it tells of every ragged row."""

import importlib.util
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import polars as pl

from authorless.data.mallet_names import unescaped
from authorless.read import header, limits, names
from authorless.read.decoding import Chunk, chunks_of, text_blocks
from authorless.read.files import File
from authorless.read.formats import courts
from authorless.read.header import Header
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Listed, Note, Request, Rows
from authorless.runtime.errors import listing

# The limit on a cell's size is a setting of the module, so we have a copy of our own.
_spec: Any = importlib.util.find_spec("_csv")
_csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_csv)
_csv.field_size_limit(2 * limits.DOCUMENT_BYTES)

_ONE_COLUMN = "\x1f"  # stands in for the delimiter that such a file lacks
_FORMULA = r"^'('*[=+\-@\t\r])"  # our CSV files put an apostrophe before whatever a spreadsheet would run

Row = tuple[int, list[str]]  # the number of its last line, and its cells


@dataclass(frozen=True)
class Dialect:
    """What stands between cells, around them (None in a TSV without quoting), and before a quote inside one."""

    delimiter: str
    quote: str | None = '"'
    escape: str | None = None

    def rows(self, text: str, line: int = 0, *, strict: bool = True) -> Iterator[Row]:
        """The rows of a text that has `line` lines before it."""
        if not self.quote:
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            yield from enumerate(([*map(_unquoted, each.split("\t"))] for each in lines), line + 1)
            return
        options = {"delimiter": self.delimiter, "quotechar": self.quote, "escapechar": self.escape, "strict": strict}
        reader, last = _csv.reader(io.StringIO(text, newline=""), skipinitialspace=not self.is_tsv, **options), line
        try:
            for cells in reader:
                yield (last := line + reader.line_num), cells
        except _csv.Error as error:
            raise BadFileError(
                f"the row that starts on line {last + 1:,} has a quotation mark out of place ({error}). "
                'A quoted cell must end with ", and each " inside it must be doubled.'
            ) from error

    @property
    def is_tsv(self) -> bool:
        """Whether tabs stand between the cells."""
        return self.delimiter == "\t"

    def last_row_end(self, text: str) -> int:
        """Where to cut a text. As for the parser, a quote opens a cell only at its start."""
        gap, q, spaces = re.escape(self.delimiter), self.quote, "" if self.is_tsv else " *+"
        inside = rf"[^{q}\\]++|\\.|{q}{q}" if self.escape else rf"[^{q}]++|{q}{q}"
        cell = rf"(?:{spaces}{q}(?:{inside})*+{q}|(?!{spaces}{q}))[^{gap}\r\n]*+"
        end = next(re.finditer(rf"(?s)(?:{cell}(?:{gap}{cell})*+(?:\r?\n|\r(?!\Z)))*+", text)).end()
        last = text.rfind("\n") + 1
        if self.is_tsv and text.count("\n", end) > 2 and _is_unquoted(text[end:last]):
            return last  # a stray quote, which may never be closed
        return end


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell[:1] == '"' and re.fullmatch(r'"(?:[^"]++|"")*+"', cell) else cell


def _is_unquoted(text: str) -> bool:
    """Whether the lines of a TSV are its rows, whatever quotes they have.

    They must have as many tabs each; and hold a quote that quoting would have doubled, or start with numbered ids.
    """
    lines = [line for line in text.split("\n") if line.strip()]
    if len({line.count("\t") for line in lines}) != 1 or "\t" not in lines[0]:
        return False
    if re.search(r'"(?<=[^"\t\r\n\\]")[^"\t\r\n]', text):
        return True
    starts = {header.shape(line.partition("\t")[0]) for line in lines}
    return len(starts) == 1 and "0" in starts.pop()


def top_of(text: str, expected: Collection[str], default: str = "\t") -> tuple[Dialect, list[Row]]:
    """The dialect that shows most of the expected names, or else gives most rows one width; and the first rows."""
    quote = "`" if re.match(r"[\w,]+\r?\n`\d+`,", text) else '"'  # some of CourtListener's releases
    best: tuple[Any, Dialect, list[Row]] | None = None
    for gap in [default, *(gap for gap in "\t;,|" if gap != default and gap in text[:100_000])]:
        # Where quotes are doubled, as they should be, no cell can go on after \".
        escaped = '\\"' in text and re.search(rf'"(?<![^{gap}\n]")[^"]*+(?<=\\)"[^"{gap}\r\n]', text)
        dialect = Dialect(gap, quote, "\\" if escaped and quote == '"' else None)
        is_plain = dialect.is_tsv and not dialect.escape and _is_unquoted(text[: text.rfind("\n", 0, 100_000) + 1])
        rows = (replace(dialect, quote=None) if is_plain else dialect).rows(text, strict=False)
        top = list(islice(rows, header.SEARCHED_ROWS))
        cells = [row for _, row in top if header.filled(row)]
        number = header.header_row(cells, expected)
        widths = [len(row) for row in cells[number or 0 :]]
        alike = max((widths.count(width) / len(widths) for width in widths if width > 1), default=0)
        known = 0 if number is None else header.known_names(cells[number], expected)
        score = (dialect.is_tsv and alike == 1, known, alike * (alike > 0.5 if number is None else widths[0] > 1))
        best = (score, dialect, top) if best is None or score > best[0] else best
    assert best
    return best[1:]


def read(file: File, request: Request, blocks: Iterator[str] | None = None) -> Contents:
    """A table in chunks, and notes. `blocks` is its text, if that is being decoded already."""
    blocks, start = blocks or text_blocks(file, request.encoding), ""
    while len(start) < limits.BATCH_BYTES // 2 and (block := next(blocks, "")):
        start += block
    dialect, top = top_of(start, request.header_names(), _ONE_COLUMN if file.suffix == ".csv" else "\t")
    head = header.header_of([cells for _, cells in top], request, dialect.is_tsv or not file.found)
    if not head.columns:
        raise NoTextError("it is empty.")
    below = [cells for _, cells in top[head.start :] if header.filled(cells)]
    if dialect.is_tsv and all(len(row) == len(head.columns) + 1 for row in below) and any(row[-1] for row in below):
        head = head._replace(columns=names.distinct(["", *head.columns]))  # R gives its row names no heading
    are_opinions = not (request.text or request.expected) and courts.is_opinion(dict.fromkeys(head.columns))
    text = head.columns[-1] if are_opinions else request.text_column(head.columns)
    if file.found or not dialect.is_tsv:
        yield from header.notes_on(head, file)
    lines = top[head.start - 1][0] if head.start else 0
    above = sum(map(len, islice(io.StringIO(start, newline=""), lines)))
    for chunk in chunks_of(chain([start[above:]], blocks), dialect.last_row_end, lines):
        yield partial(_opinions if are_opinions else _parse, chunk, dialect, head, text, file)


def _parse(chunk: Chunk, dialect: Dialect, head: Header, text: str | None, file: File) -> Iterator[Rows | Note]:
    """Spreadsheets and pandas quote the cells of a TSV, while Mallet and most scripts do not, whatever they hold."""
    dialects = [dialect, Dialect("\t", None)] if dialect.is_tsv else [dialect]
    if dialect.is_tsv and not dialect.escape and ('"' not in chunk.text or _is_unquoted(chunk.text)):
        dialects.reverse()
    faults = []
    for each in dialects:
        try:
            rows, short = _cells(each.rows(*chunk[:2]), head, text, dialect.delimiter)
            break
        except BadFileError as error:
            faults.append(error)
    else:
        raise min(faults, key=lambda fault: "out of place" in str(fault))
    yield from (Listed(f"Lines of {file.shown!r} whose last cells are missing, and were left blank", n) for n in short)
    table = header.table_from(rows, head)
    if not dialect.is_tsv:
        columns = names.distinct(re.sub(_FORMULA, r"\1", name) for name in table.columns)
        table = table.select(pl.nth(n).str.replace(_FORMULA, "${1}").alias(name) for n, name in enumerate(columns))
    elif not head.is_written and head.columns == header.MALLET:
        table = table.with_columns(unescaped(table["id"]), unescaped(table["source"]))
    yield from header.without_totals(table, text, file)


def _cells(rows: Iterator[Row], head: Header, text: str | None, delimiter: str) -> tuple[header.Cells, list[str]]:
    """The rows at the header's width, and the lines that were short of it."""
    width, held, short = len(head.columns), list[list[str]](), []
    # Text with a bare line break in it leaves rows that are too short, so a row must at least reach its text.
    least = 1 if text is None else max(head.columns.index(text) + 1, min(2, width))
    for line, cells in rows:
        if len(cells) != width:
            if not "".join(cells).strip().strip("`"):  # blank, or the fence of a table pasted from Markdown
                continue
            if len(cells) < least or any(map(str.strip, cells[width:])):
                raise BadFileError(
                    f"line {line:,} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the table has {width} columns "
                    f"({listing(head.columns)}). Text that holds a line break or {delimiter!r} must be in quotation "
                    f"marks. The row starts: {delimiter.join(cells)[:60]!r}."
                )
            if len(cells) < width:
                limits.check_cells(len(held), width)
                short.append(str(line))
            cells = (cells + [""] * width)[:width]
        held.append(cells)
    return held, short


def _opinions(chunk: Chunk, dialect: Dialect, head: Header, text: str | None, file: File) -> Iterator[Rows | Note]:
    """A chunk of CourtListener's bulk table of opinions."""
    rows, _ = _cells(dialect.rows(*chunk[:2]), head, text, dialect.delimiter)
    yield Rows([courts.opinion(dict(zip(head.columns, row, strict=True)), file) for row in rows])
