"""Parquet and Feather, which store a table by columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError
from authorless.read.reader import Contents, Request, Rows
from authorless.read.values import flattened

CHUNK_BYTES = 32 << 20  # as stored; each chunk decodes again the start of the row group that it begins in
FIRST_ROWS = 1 << 10


def read(file: File, request: Request) -> Contents:
    """The rows in chunks.

    Polars' own stream reads far ahead of its consumer, and would hold most of the file.
    """
    stored = file.whole() if file.compression or file.data is not None else Path(file.path).absolute()
    with _scanned(stored, file) as scan:
        count = scan.select(pl.len()).collect().item()
        limits.check_columns(len(scan.collect_schema()))
    limits.check_expansion(16 * count, file.size, most=limits.PARQUET_EXPANSION)
    # The first chunk is small, so that a mistake shows at once, and tells how much room a row takes.
    length = min(FIRST_ROWS, max(1, count * CHUNK_BYTES // max(file.size, CHUNK_BYTES)))
    first = _table(stored, 0, length, file)
    yield Rows(first)
    step = max(1, int(2 * CHUNK_BYTES / max(2 * file.size / max(count, 1), _size(first) / length, 128)))
    for start in range(length, count, step):
        unparsed = partial(_parse, stored, start, step, file)
        # A worker cannot open what was unpacked here.
        yield from unparsed() if file.unpacked or file.compression else [unparsed]


def _parse(stored: Path | bytes, start: int, length: int, file: File) -> Iterator[Rows]:
    yield Rows(_table(stored, start, length, file))


def _table(stored: Path | bytes, start: int, length: int, file: File) -> pl.DataFrame:
    with _scanned(stored, file) as scan:
        table = flattened(scan.slice(start, length).collect())
    limits.check_columns(table.width)
    limits.check_expansion(_size(table), file.size, most=limits.PARQUET_EXPANSION)
    return table


def _size(table: pl.DataFrame) -> int:
    """The bytes that a table takes once its categories are spelled out."""
    categories = (column for column in table if column.dtype in (pl.Categorical, pl.Enum))
    return int(table.estimated_size()) + sum(int(column.cat.len_bytes().cast(pl.Int64).sum()) for column in categories)


@contextmanager
def _scanned(stored: Path | bytes, file: File) -> Iterator[pl.LazyFrame]:
    scan, kind = (pl.scan_parquet, "Parquet") if file.suffix in (".parquet", ".pq") else (pl.scan_ipc, "Feather 2")
    try:
        yield scan(stored, glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise BadFileError(f"it is damaged or not {kind} ({error}).") from error
