"""Delimited text as rows of cells.

The standard library parses them, since unlike faster parsers it tells of every ragged row and stray quote.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from authorless.read import header, limits
from authorless.read.limits import BadFileError

DELIMITERS = "\t;,|"  # where several would fit, the first wins
_DELIMITER = re.compile(f"[{DELIMITERS}]")
_OPEN_CELL = re.compile(r'"(?:[^"]++|"")*+')
_QUOTED_CELL = re.compile(_OPEN_CELL.pattern + '"')
_QUOTED_IN_ROW = re.compile(rf"(?<![^{DELIMITERS}\r\n]) ?{_OPEN_CELL.pattern}(?:\"(?![^{DELIMITERS}\r\n])|\Z)")

Row = tuple[int, list[str]]  # the number of its last line, and its cells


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


def rough_cells(line: str) -> list[str]:
    """A line's cells whatever its delimiter is, well enough to see column names in."""
    cells = line.split("\t") if "\t" in line.strip() else _DELIMITER.split(line[:20_000])
    return [cell.strip().strip('"') for cell in cells]


def rows_of(blocks: Iterable[str], expected: Collection[str], default: str) -> tuple[Iterator[Row], str]:
    """A file's rows and its delimiter, which is that of the header or else of the first rows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES))
    lines = chain.from_iterable(_lines_by_block(blocks))
    head = first_lines(lines)
    masked = io.StringIO(_QUOTED_IN_ROW.sub(_masked, "".join(head)), newline="").readlines()
    top = header.header_row([rough_cells(line) for line in masked], expected)
    sample = [re.sub("[\"'\r\n]", "", line[:2000]) for line in (masked if top is None else masked[top : top + 1])]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        delimiter = sniffer.sniff("\n".join(filter(_DELIMITER.search, sample)), DELIMITERS).delimiter
    except csv.Error:
        delimiter = default
    for number, line in enumerate(masked[: top or 0]):
        if line == head[number] and delimiter not in line:
            head[number] = line.replace('"', "")  # a title need not be a well-formed row
    if delimiter == "\t":
        return _tabbed_rows(chain(head, lines), 0 if top is None else masked[top].count("\t") + 1), delimiter
    return _quoted_rows(chain(head, lines), delimiter), delimiter


def _masked(cell: re.Match[str]) -> str:
    """A quoted cell without the punctuation of prose, which misleads the sniffer, on as many lines as it had."""
    return "x" + "\n" * len(re.findall(r"\r\n?|\n", cell[0])) if re.search(f"[{DELIMITERS}\r\n]", cell[0]) else cell[0]


def _quoted_rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    last = 0
    try:
        for cells in reader:
            last = reader.line_num
            yield last, cells
    except csv.Error as error:
        raise _unreadable_row(last + 1, error) from error


def _tabbed_rows(lines: Iterator[str], width: int) -> Iterator[Row]:
    """Spreadsheets quote the cells of a TSV, while Mallet and most scripts do not, whatever the text holds.

    So a line with the table's number of tabs is a row whatever quotes it has, unless it ends inside a quoted cell and
    the next line is no row. A `width` of 0 is unknown.
    """
    ahead: deque[str] = deque()
    unread = iter(lambda: ahead.popleft() if ahead else next(lines, ""), "")
    number = 0
    for line in unread:
        number += 1
        cells = line.rstrip("\r\n").split("\t")
        if any(cell.startswith('"') for cell in cells):
            is_open = [bool(_OPEN_CELL.fullmatch(cell)) for cell in cells]
            if len(cells) == (width or len(cells)) and not (is_open[-1] and _goes_on(len(cells), ahead, lines)):
                cells = [cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell for cell in cells]
            else:
                reader = csv.reader(chain([line], unread), delimiter="\t", strict=any(is_open))
                try:
                    cells = next(reader)
                except csv.Error as error:
                    raise _unreadable_row(number, error) from error
                number += reader.line_num - 1
        width = width or len(cells) * (len(cells) > 1)
        yield number, cells


def _goes_on(width: int, ahead: deque[str], lines: Iterator[str]) -> bool:
    """Whether the next line that is not blank is no row. The lines looked at are left in `ahead`."""
    for line in lines:
        ahead.append(line)
        if not line.isspace():
            return width == 1 or line.count("\t") != width - 1 or line.startswith("\t")
    return False


def _unreadable_row(line: int, error: csv.Error) -> BadFileError:
    return BadFileError(
        f"the row that starts on line {line:,} has a quotation mark out of place ({error}). "
        'A quoted cell must end with ", and each " inside it must be doubled.'
    )
