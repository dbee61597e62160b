"""Input that is already in Python: frames, lists of texts, tokens or records, and matrices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
import scipy  # which loads `sparse` only when it is used, and so spares each process that reads files

from authorless.read import limits, names
from authorless.read.reader import ID, ORIGIN, SOURCE, TEXT, Rows
from authorless.read.values import column_of, flattened, table_of, table_of_columns
from authorless.runtime.errors import UserError

_ROWS = 1 << 12  # taken at a time from an iterator
_MATRIX_ENTRIES = 1 << 19


def is_frame(value: Any) -> bool:
    """Whether a value is a table from pandas, Polars or Arrow."""
    return isinstance(value, pl.LazyFrame) or hasattr(value, "columns")


def is_matrix(value: Any) -> bool:
    """Whether a value is a table of numbers."""
    return scipy.sparse.issparse(value) or (
        isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "biuf"
    )


def values_of(column: Any) -> Iterable[Any]:
    """A sequence's items as plain Python values, with None for each of pandas' kinds of missing value."""
    if hasattr(column, "isna"):
        return [None if gap else value for value, gap in zip(column.tolist(), column.isna().tolist(), strict=True)]
    return column.tolist() if isinstance(column, np.ndarray) else column


def tables_of(frame: Any, *, ids: bool = True) -> Iterator[pl.DataFrame]:
    """A frame in slices, as Polars tables. With `ids`, pandas' index is the column `id` if there is no such column."""
    if isinstance(frame, pl.LazyFrame):
        yield from map(flattened, frame.collect_batches())
    elif hasattr(frame, "iloc"):  # by way of Python values, since Polars would need PyArrow for it
        index = ids_in_index(frame) if ids else None
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        labels = names.distinct(map(str, frame.columns))
        for start in range(0, max(1, len(frame)), 4 * _ROWS):
            rows = slice(start, start + 4 * _ROWS)
            first = [("id", index[rows])] if index and not names.find(labels, *names.ID) else []
            yield table_of_columns([*first, *((name, _plain(frame.iloc[rows, n])) for n, name in enumerate(labels))])
    else:
        yield flattened(frame if isinstance(frame, pl.DataFrame) else pl.DataFrame(frame))


def ids_in_index(frame: Any) -> list[Any] | None:
    """A pandas index, unless it only counts the rows from 0, or is a column of sources that has repeats."""
    index = frame.index
    is_default = type(index).__name__ == "RangeIndex" and index.name is None and (index.start, index.step) == (0, 1)
    return None if is_default or not (index.is_unique or index.names == [None]) else index.tolist()


def _plain(column: Any) -> list[Any]:
    values = list(values_of(column))
    if column.dtype != object:
        return values
    return [value.tolist() if isinstance(value, np.ndarray | np.generic) else value for value in values]


def rows_of_mapping(given: Mapping[Any, Any]) -> Iterator[Rows]:
    """Texts by their ids, or else a table as lists by the names of its columns."""
    if all(isinstance(value, str) for value in given.values()):
        return rows_of_items({"id": name, "text": text} for name, text in given.items())
    columns = {str(name): list(values_of(v)) if isinstance(v, Iterable) else [v] for name, v in given.items()}
    if len({len(values) for values in columns.values()}) > 1:
        raise UserError("A dictionary must hold texts by their ids, or columns of one length by their names.")
    return iter([Rows(table_of_columns(columns.items()))])


def rows_of_items(items: Iterable[Any]) -> Iterator[Rows]:
    """Texts, lists of tokens or records, of which only a few megabytes are taken at a time."""
    remaining = iter(items)
    while held := _some(remaining):
        kinds = set(map(type, held)) - {type(None)}
        if kinds and all(issubclass(kind, Mapping) for kind in kinds):
            yield Rows(table_of([item or {} for item in held]))
        elif all(issubclass(kind, str | float) for kind in kinds):
            yield _unnamed(column_of([item if isinstance(item, str) else None for item in held]))
        elif all(issubclass(kind, list | tuple | np.ndarray | pl.Series) for kind in kinds):
            yield _unnamed(_token_lists(held))
        else:
            raise UserError(
                f"The input holds values of the types {sorted(kind.__name__ for kind in kinds)}. Give paths, "
                "or texts, or lists of tokens, or dictionaries, but only one of these."
            )


def _some(items: Iterator[Any]) -> list[Any]:
    held, size = [], 0
    for item in islice(items, 16 * _ROWS):
        held.append(item)
        size += len(item) if type(item) is str else 8 * len(item) if type(item) is list else 1000
        if size > limits.BATCH_BYTES:
            break
    return held


def _token_lists(lists: list[Any]) -> pl.Series:
    column = column_of([item if item is None or type(item) is list else list(values_of(item)) for item in lists])
    if column.dtype == pl.List:
        return column
    if any(isinstance(token, list | tuple) for item in lists if item is not None for token in item):
        raise UserError("The tokens are themselves lists or pairs. Give each document as a flat list of words.")
    return column_of([[] if item is None else [str(token) for token in item] for item in lists])


def _unnamed(content: pl.Series | None, count: int = 0, counts: pl.DataFrame | None = None) -> Rows:
    """Documents of which only the content is known."""
    table = pl.DataFrame(height=count) if content is None else content.to_frame(TEXT)
    return Rows(table.with_columns(pl.lit(None, pl.String).alias(name) for name in (ID, SOURCE, ORIGIN)), counts)


def rows_of_matrix(matrix: Any, vocabulary: Sequence[str]) -> Iterator[Rows]:
    """A document-term matrix, in which each row is a document of one page."""
    matrix = scipy.sparse.csr_array(matrix)
    if matrix.ndim != 2 or matrix.shape[1] != len(vocabulary):
        raise UserError(
            f"The matrix has the shape {matrix.shape}, but the vocabulary has {len(vocabulary):,} words. "
            "It needs a row for each document and a column for each word."
        )
    data = matrix.data.astype(np.float64) if matrix.dtype == bool else matrix.data
    if not np.all(np.isfinite(data) & (data >= 0) & (data == np.round(data))):
        raise UserError("The matrix must hold counts, which are whole and not negative; tf-idf weights will not do.")
    return _matrix_slices(matrix, pl.Series("word", vocabulary, pl.String))


def _matrix_slices(matrix: "scipy.sparse.csr_array", words: pl.Series) -> Iterator[Rows]:
    step = max(1, matrix.shape[0] * _MATRIX_ENTRIES // max(matrix.nnz, _MATRIX_ENTRIES))
    for start in range(0, matrix.shape[0], step):
        rows = matrix[start : start + step].astype(np.int64)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        documents = np.arange(rows.shape[0], dtype=np.int32)
        entries = {"document": np.repeat(documents, np.diff(rows.indptr)), "word": words.gather(rows.indices)}
        pages = pl.DataFrame({"document": documents, "page": np.ones_like(documents)})
        counts = pages.join(
            pl.DataFrame(entries | {"count": rows.data}), "document", "left", maintain_order="left_right"
        )
        yield _unnamed(None, len(documents), counts.with_columns(pl.col("count").fill_null(0)))
