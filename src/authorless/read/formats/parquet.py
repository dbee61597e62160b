"""Parquet."""

from collections.abc import Iterator

import polars as pl

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError
from authorless.read.parts import Part, Parts, flattened
from authorless.read.request import Request

SLICE_BYTES = 32 << 20  # as stored; each slice decodes again the start of the row group that it begins in


def read(file: File, request: Request) -> Parts:
    """The documents in a Parquet file."""
    for table in tables_of(file):
        request.text_column(table.columns)
        yield Part(table)


def tables_of(file: File) -> Iterator[pl.DataFrame]:
    """The rows in slices. Polars' own stream reads far ahead of its consumer, and would hold most of the file."""
    try:
        stored = file.whole() if file.compression or file.data is not None else file.path
        scan = pl.scan_parquet(stored, glob=False, hive_partitioning=False)
        count = scan.select(pl.len()).collect().item()
        step = max(1, count * SLICE_BYTES // max(file.size, SLICE_BYTES))
        unpacked, start = 0, 0
        # The first slice is small, so that a mistake shows at once and a bomb is seen before it fills memory.
        length = min(step, 1 << 14)
        while start < count or not start:
            table = flattened(scan.slice(start, length).collect())
            limits.check_columns(table.width)
            yield table
            unpacked, start = unpacked + int(table.estimated_size()), start + length
            limits.check_expansion(unpacked, file.size * 10)  # repeated values take next to no room in Parquet
            length = max(1, min(step, start * 2 * SLICE_BYTES // max(1, unpacked)))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise BadFileError(f"it is damaged or not Parquet ({error}).") from error
