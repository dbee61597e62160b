"""From what a reader yields to batches: which column is the text, the id and the source."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from authorless.data.arrays import offsets_of
from authorless.data.batch import Batch
from authorless.read import limits, names
from authorless.read.cleaning import cleaned
from authorless.read.files import FILE_NAMES, File
from authorless.read.reader import FILE, ID, ORIGIN, SOURCE, TEXT, Note, Request, Rows
from authorless.read.values import as_text, table_of


@dataclass(frozen=True)
class Piece:
    """A batch whose documents have our own columns beside the user's, and the columns as the input had them."""

    batch: Batch
    columns: tuple[str, ...]


Item = Piece | Note


def pieces_of(parts: Iterable[tuple[File | None, Rows]], request: Request) -> Iterator[Piece]:
    """Batches of the parts. Like records from many small files are made into one table, which is far quicker."""
    for shape, alike in groupby(parts, key=lambda item: _shape(item[1])):
        group = list(alike)
        for members in [group] if shape else [[item] for item in group]:
            files, (first, *_) = [file for file, _ in members], [part for _, part in members]
            if isinstance(first.table, list):
                table = table_of([row for _, part in members for row in part.table if isinstance(row, dict)])
            else:
                table = first.table
            if len(table):
                owner = np.repeat(np.arange(len(members)), [len(part.table) for _, part in members])
                yield from _arranged(table, _places(files)[owner], _counts([part for _, part in members]), request)


def _shape(part: Rows) -> tuple[str, ...]:
    """Parts of the same shape can be joined; those with an empty one cannot."""
    return tuple(part.table[0]) if isinstance(part.table, list) and part.table else ()


def _counts(parts: Sequence[Rows]) -> pl.DataFrame | None:
    """The counts of parts without word order, with their documents numbered through."""
    if not (tables := [part.counts for part in parts if part.counts is not None]):
        return None
    first = offsets_of(np.array([len(part.table) for part in parts]))[:-1].astype(np.int32)
    return pl.concat(tables).with_columns(pl.col("document") + np.repeat(first, list(map(len, tables))))


def _places(files: Sequence[File | None]) -> pl.DataFrame:
    """Each file's name, and the source of its rows if they have none."""
    return pl.DataFrame(list(map(_place, files)), dict.fromkeys((FILE, SOURCE, ORIGIN), pl.String), orient="row")


def _place(file: File | None) -> tuple[str | None, str | None, str | None]:
    if file is None:
        return None, None, None
    if file.origin == FILE_NAMES and not file.found:
        return file.name, None, None  # a table that the user named is not a source
    return file.name, file.source, file.origin


def _arranged(
    table: pl.DataFrame, places: pl.DataFrame, counts: pl.DataFrame | None, request: Request
) -> Iterator[Piece]:
    columns = tuple(name for name in table.columns if name not in (ID, TEXT, SOURCE, ORIGIN, FILE))
    if ID not in table.columns:
        table = _with_roles(table, places, request)
    content = table.get_column(TEXT, default=None)
    others = (column for column in table if column.name not in (TEXT, FILE))
    documents = pl.DataFrame([*(as_text(c) if _needs_text(c) else c for c in others), places[FILE]])
    if content is None:
        yield Piece(Batch(documents, counts=counts), columns)
        return
    batch = Batch(documents, tokens=content) if content.dtype == pl.List else Batch(documents, _text(content, request))
    for rows in _cuts(content):
        text, tokens = (None if held is None else held[rows] for held in (batch.text, batch.tokens))
        yield Piece(replace(batch, documents=documents[rows], text=text, tokens=tokens), columns)


def _needs_text(column: pl.Series) -> bool:
    simple = column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Null)
    return column.name in (ID, SOURCE, ORIGIN) or not simple


def _with_roles(table: pl.DataFrame, places: pl.DataFrame, request: Request) -> pl.DataFrame:
    """Give the user's columns for the text, the id and the source our names."""
    request = request.for_columns(table.columns)
    text = request.text_column(table.columns)
    if request.text is None and names.key(text) == names.TOKENS and _holds_numbers(table[text]):
        raise names.no_text(table.columns)
    others = [name for name in table.columns if name != text]
    _check_options(others, request)
    identifier = names.chosen(others, request.id) if request.id else next(iter(names.find(others, *names.ID)), None)
    source = None if request.source else names.source_column(others)
    asked_for = names.find(others, *request.source, *filter(None, [request.time]))
    used = [name for name in (text, identifier, source) if name is not None and name not in asked_for]
    return table.drop(set(used)).with_columns(
        _content(table[text]).alias(TEXT),
        (table[identifier] if identifier else pl.lit(None, pl.String)).alias(ID),
        (table[source] if source else places[SOURCE]).alias(SOURCE),
        (pl.lit(f"the column {source!r}") if source else places[ORIGIN]).alias(ORIGIN),
    )


def _holds_numbers(column: pl.Series) -> bool:
    """Whether a column named `tokens` only counts them."""
    return not column.dtype.is_nested() and as_text(column).str.contains(r"^[\d.,]+$").all()


def _check_options(columns: list[str], request: Request) -> None:
    """Refuse an option that names no column now, rather than after all is read."""
    known = [*columns, *request.joined]
    wanted = [("id", request.id), ("time", request.time)]
    wanted += [("source", name) for name in request.source if names.key(name) not in (*names.DERIVED, "folder", "file")]
    for option, name in wanted:
        if name is not None and names.chosen(known, name) is None:
            raise names.missing(option, name, known)


def _content(column: pl.Series) -> pl.Series:
    """Lists are tokens, unless they hold sentences or paragraphs."""
    if column.dtype not in (pl.List, pl.Array):
        return column
    if column.dtype.inner.is_nested():  # type: ignore[attr-defined]
        return as_text(column)
    lists = column.cast(pl.List(pl.String)).list.drop_nulls().fill_null([])
    if names.key(column.name) != names.TOKENS and lists.explode().str.contains(r"\s\S+\s").any():
        return lists.list.join("\n")
    return lists


def _text(column: pl.Series, request: Request) -> pl.Series:
    texts = as_text(column).fill_null("").alias("text")
    return texts if request.pretokenized else cleaned(texts)


def _cuts(content: pl.Series) -> Iterator[slice]:
    """Runs of rows with about a batch's worth of text."""
    sizes = content.list.len() * 8 if content.dtype == pl.List else as_text(content).str.len_bytes()
    ends = np.cumsum(sizes.fill_null(0).to_numpy().astype(np.int64) + 16)
    count = max(1, round(ends[-1] / limits.BATCH_BYTES))
    inner = np.searchsorted(ends, np.arange(1, count) * (ends[-1] // count)) + 1
    return (slice(*edges) for edges in pairwise(np.unique([0, *inner, len(content)]).tolist()))
