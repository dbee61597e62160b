"""From the rows that a reader yields to batches: which column is the text, the id and the source."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from authorless.data.batch import Batch
from authorless.read import limits, names
from authorless.read.cleaning import cleaned
from authorless.read.files import FILE_NAMES, File
from authorless.read.reader import FILE, FIRST_PAGE, ID, ORIGIN, OURS, SOURCE, TEXT, Listed, Note, Request, Rows
from authorless.read.values import as_text, table_of

# Lines of base64 as in a saved e-mail, or one long line as in a picture inside Markdown.
_BASE64 = r"(?:[A-Za-z0-9+/]{60,}\r?\n){2,}(?:[A-Za-z0-9+/]+={1,2})?|[A-Za-z0-9+/]{200,}={0,2}"


def batches_of(read: Iterable[tuple[File | None, Rows | Note]], request: Request) -> Iterator[Batch | Note]:
    """The notes, and batches of the rows. The records of many small files are made into one table, for speed."""
    roles = {*request.header_names(), *map(names.key, OURS)}

    def kind(rows: Rows) -> object:
        """Records can share a table if they have the same fields for the text, id and source."""
        if isinstance(rows.table, list) and rows.table:
            return {name for name in rows.table[0] if names.key(name) in roles}
        return id(rows)

    read = list(read)
    yield from (note for _, note in read if not isinstance(note, Rows))
    with_rows = [(file, rows) for file, rows in read if isinstance(rows, Rows)]
    for _, alike in groupby(with_rows, key=lambda pair: kind(pair[1])):
        files, group = zip(*alike, strict=True)
        table = group[0].table
        if isinstance(table, list):
            table = table_of([record for rows in group for record in rows.table])
        if len(table):
            lengths = np.array([len(rows.table) for rows in group])
            places = pl.DataFrame(map(_place, files), dict.fromkeys((FILE, SOURCE, ORIGIN), pl.String), orient="row")
            places = places[np.repeat(np.arange(len(files)), lengths)]
            yield from _arranged(table, places, _counts(group, lengths), request)


def _counts(group: Sequence[Rows], lengths: np.ndarray) -> pl.DataFrame | None:
    """The counts of documents without word order, with the documents numbered through."""
    if not (tables := [rows.counts for rows in group if rows.counts is not None]):
        return None
    first = (np.cumsum(lengths) - lengths).astype(np.int32)
    return pl.concat(tables, how="diagonal").with_columns(pl.col("document") + np.repeat(first, list(map(len, tables))))


def _place(file: File | None) -> tuple[str | None, str | None, str | None]:
    """A file's name, and the source of those of its rows that have none."""
    if file is None or (file.origin == FILE_NAMES and not file.found):  # a table that the user named is no source
        return None if file is None else file.name, None, None
    return file.name, file.source, file.origin


def _arranged(
    table: pl.DataFrame, places: pl.DataFrame, counts: pl.DataFrame | None, request: Request
) -> Iterator[Batch | Note]:
    first_page = table.get_column(FIRST_PAGE, default=None)
    table = table.drop(FIRST_PAGE, strict=False)
    columns = tuple(name for name in table.columns if name not in OURS)
    if ID not in table.columns:
        table = _with_roles(table, places, request)
    content = table.get_column(TEXT, default=None)
    others = (column for column in table if column.name not in (TEXT, FILE))
    documents = pl.DataFrame([*(as_text(c) if _needs_text(c) else c for c in others), places[FILE]])
    if content is None:
        yield Batch(documents, counts=counts, columns=columns)
    elif content.dtype == pl.List:
        yield from (Batch(documents[at], tokens=content[at], columns=columns) for at in _cuts(content.list.len() * 8))
    else:
        text = as_text(content).fill_null("").alias("text")
        if not request.pretokenized:
            if (encoded := text.str.contains(_BASE64)).any():
                where = documents.filter(encoded).select(pl.coalesce(ID, FILE, pl.lit("a text"))).to_series()
                yield from (Listed("Documents whose base64 data was left out", name) for name in where)
                text = text.str.replace_all(_BASE64, " ")
            text = cleaned(text)
        for at in _cuts(text.str.len_bytes()):
            yield Batch(
                documents[at], text[at], columns=columns, first_page=None if first_page is None else first_page[at]
            )


def _needs_text(column: pl.Series) -> bool:
    simple = column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Null)
    return column.name in (ID, SOURCE, ORIGIN) or not simple


def _with_roles(table: pl.DataFrame, places: pl.DataFrame, request: Request) -> pl.DataFrame:
    """Give the user's columns for the text, the id and the source our names."""
    request = request.for_columns(table.columns)
    text = names.text_column(table.columns, request.text)
    if request.text is None and names.key(text) == names.TOKENS and _holds_numbers(table[text]):
        raise names.no_text(table.columns)
    others = [name for name in table.columns if name != text]
    _check_options([*others, *request.joined], request)
    identifier = names.chosen(others, request.id or "") or next(iter(names.find(others, *names.ID)), None)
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
    wanted = [("id", request.id, ()), ("time", request.time, ("file",))]
    for option, name, made in [*wanted, *(("source", n, (*names.DERIVED, "folder", "file")) for n in request.source)]:
        if name is not None and names.chosen([*columns, *made], name) is None:
            raise names.missing(option, name, columns)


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


def _cuts(sizes: pl.Series) -> Iterator[slice]:
    """Runs of rows with about a batch's worth of bytes."""
    ends = np.cumsum(sizes.fill_null(0).to_numpy().astype(np.int64) + 16)
    count = max(1, round(ends[-1] / limits.BATCH_BYTES))
    inner = np.searchsorted(ends, np.arange(1, count) * (ends[-1] // count)) + 1
    return (slice(*edges) for edges in pairwise(np.unique([0, *inner, len(sizes)]).tolist()))
