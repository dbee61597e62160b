"""Tables as files: CSV that spreadsheets open correctly, and Parquet. Both are written a chunk at a time."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from authorless.store.files import replacing

Chunks = pl.DataFrame | Iterable[pl.DataFrame]

_FORMULA = r"^'*[=+\-@\t\r]"
_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"


def defused(text: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Our readers take it off again.

    >>> defused(pl.Series(["=1+1", "-44", "plain"])).to_list()
    ["'=1+1", '-44', 'plain']
    """
    cells = text.alias("cell")  # Polars would take some names, such as ^a$, for patterns
    risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(risky, cells).alias(text.name)


def _spelled(value: object) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _as_cells(column: pl.Series) -> pl.Series:
    """CSV has no cell for some types: lists and records become JSON, and the others text."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        spell = partial(json.dumps, ensure_ascii=False, default=_spelled) if column.dtype.is_nested() else _spelled
        column = pl.Series(column.name, [None if v is None else spell(v) for v in column.to_list()], pl.String)
    return defused(column.cast(pl.String)) if column.dtype in (pl.String, pl.Categorical, pl.Enum) else column


@contextmanager
def _sink(path: Path) -> Iterator[Any]:
    """A file for Polars to write, which replaces `path`. Polars disguises a full disk, so we raise that ourselves."""
    failures: list[OSError] = []
    with replacing(path) as temporary, temporary.open("wb") as file:

        def write(data: bytes) -> int:
            try:
                return file.write(data)
            except OSError as error:
                failures.append(error)
                raise

        try:
            yield SimpleNamespace(write=write, flush=lambda: None)
        finally:
            if failures:
                raise failures[0]


def write_csv(path: Path, chunks: Chunks) -> None:
    """Write UTF-8 with a byte-order mark, without which Excel misreads every accent."""
    with _sink(path) as file:
        for number, chunk in enumerate([chunks] if isinstance(chunks, pl.DataFrame) else chunks):
            cells = pl.DataFrame([_as_cells(column.alias(str(n))) for n, column in enumerate(chunk)])
            cells.columns = defused(pl.Series(chunk.columns)).to_list()
            cells.write_csv(file, include_header=number == 0, include_bom=number == 0)


def write_parquet(path: Path, chunks: Chunks) -> None:
    """Write exact values."""
    rest = iter([chunks] if isinstance(chunks, pl.DataFrame) else chunks)
    first = next(rest)
    stream = register_io_source(lambda *_: chain([first], rest), schema=first.schema)
    with _sink(path) as file:
        stream.sink_parquet(file, compression_level=1, row_group_size=max(len(first), 1))
