"""The small files that go with a corpus: lists of words, and tables such as metadata and labels."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from authorless.read import names, objects
from authorless.read.decoding import whole_text
from authorless.read.files import File, named
from authorless.read.formats import delimited, excel, json_records, parquet, reader_of, statistical
from authorless.read.reader import Request, Rows, parsed
from authorless.read.values import as_text
from authorless.runtime.errors import UserError

_TABLE_READERS = (excel.read, json_records.read, parquet.read, statistical.read)
_HEADINGS = ("word", "words", "stopword", "stopwords", "term", "terms", "token", "tokens", "vocabulary")


def read_table(table: Any, expected: Iterable[str] = (), encoding: str | None = None) -> pl.DataFrame:
    """A small table, from a file in any tabular format or from a frame, with every column as text.

    The header is the row with the `expected` names, whose columns get exactly those spellings. A table that starts
    with data has the columns `column_1`, `column_2` and so on. Empty cells are null.
    """
    expected = tuple(expected)
    whole = _whole_table(table, Request(expected=expected, encoding=encoding))
    return whole.rename({found: name for name in expected if (found := names.chosen(whole.columns, name))})


def read_metadata(request: Request) -> pl.DataFrame:
    """The table that `--metadata` names, with its columns as the user spelled them."""
    if not len(table := _whole_table(request.metadata, Request(expected=tuple(request.header_names())))):
        raise UserError("The table that --metadata names has no rows.")
    return table


def _whole_table(table: Any, request: Request) -> pl.DataFrame:
    if isinstance(table, str | os.PathLike):
        with named(file := File.at(table)):
            reader = reader_of(file) if reader_of(file) in _TABLE_READERS else delimited.read
            tables: list[Any] = [rows.table for rows in parsed(reader(file, request)) if isinstance(rows, Rows)]
    elif objects.is_frame(table):
        tables = list(objects.tables_of(table))
    else:
        raise UserError(f"A table must be a file or a data frame, not {type(table).__name__}.")
    whole = pl.concat([pl.DataFrame(list(map(as_text, each))) for each in tables], how="diagonal")
    return whole.select(pl.all().str.strip_chars().replace("", None))


def read_words(path: str | os.PathLike[str], encoding: str | None = None, *, by_line: bool = False) -> list[str]:
    """The words in a file, in order and in their own letter case.

    They may stand one on a line, or between commas, semicolons or spaces, perhaps in quotation marks; or fill a
    table's column `word`. Comments after `# ` or `|`, and counts beside the words are left out.
    With `by_line` each line is one entry, whatever it holds, as for the columns of a matrix.
    """
    file = File.at(path)
    with named(file):
        if reader_of(file) is excel.read:
            lines = ["\t".join(row) for _, rows in islice(excel.cells_of(file), 1) for row in rows]
        else:
            lines = re.split(r"\r\n?|\n", whole_text(file, encoding))
    if by_line:
        return [line.strip() for line in lines if line.strip()]
    if file.suffix in (".csv", ".tsv") or reader_of(file) is excel.read:
        with suppress(UserError):  # then it is no table, but only words
            table = _whole_table(path, Request(expected=_HEADINGS, encoding=encoding))
            if len(table) and (headed := names.find(table.columns, *_HEADINGS)):
                return table[headed[0]].drop_nulls().to_list()
    rows = [row for line in lines if (row := _entries(line))]
    if rows and len(rows[0]) == 2 and names.key(rows[0][0]) in _HEADINGS:
        return [row[0] for row in rows[1:]]
    if all(len(row) == 2 and re.fullmatch(r"[\d.]+", row[1]) for row in rows):
        return [row[0] for row in rows]
    return [word for row in rows for word in row]


def words_of_columns(vocabulary: Any) -> list[str]:
    """The word of each column of a matrix: from a list, a file, a vectorizer, or a mapping in either direction."""
    if vocabulary is None:
        raise UserError("A matrix needs vocabulary=, the word of each column: a list, a file or a vectorizer.")
    if isinstance(vocabulary, str | os.PathLike):
        return read_words(vocabulary, by_line=True)
    if hasattr(vocabulary, "get_feature_names_out"):
        vocabulary = vocabulary.get_feature_names_out()
    elif isinstance(vocabulary, Mapping) and all(isinstance(key, str) for key in vocabulary):
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    elif isinstance(vocabulary, Mapping):
        vocabulary = [vocabulary[column] for column in sorted(vocabulary)]
    return [str(word) for word in vocabulary]


def _entries(line: str) -> list[str]:
    line = re.sub(r"(?:^|\s)(?:#+\s|#+$|\|).*", "", line).strip()
    if line and not re.search(r"""[\s,;"]""", line):
        return [line]
    entries = (re.sub(r"""^(["'])(.*)\1$""", r"\2", entry.strip("[]")) for entry in re.split(r"[\s,;]+", line))
    return [entry for entry in entries if entry]
