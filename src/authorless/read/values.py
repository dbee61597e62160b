"""Python values and records as Polars columns and tables, and any column as text."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import chain
from typing import Any

import polars as pl

from authorless.read import limits, names
from authorless.read.limits import BadFileError


def table_of(records: Sequence[Mapping[Any, Any]]) -> pl.DataFrame:
    """Records as a table, with nested fields named as in `meta.author`.

    >>> table_of([{"id": 7, "meta": {"author": "Ann"}}, {"id": "x"}]).to_dicts()
    [{'id': '7', 'meta.author': 'Ann'}, {'id': 'x', 'meta.author': None}]
    """
    return table_of_columns(_fields(records, ""))


def table_of_columns(given: Iterable[tuple[str, list[Any]]]) -> pl.DataFrame:
    """Named lists of Python values as a table."""
    columns: list[pl.Series] = []
    for name, values in _unnested(given, 0):
        columns.append(column_of(values).alias(_encodable(name)))
        limits.check_columns(len(columns))
    return _side_by_side(columns)


def _side_by_side(columns: list[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(names.distinct(column.name for column in columns), columns, strict=True)))


def _fields(records: Sequence[Mapping[Any, Any]], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    fields = dict.fromkeys(chain.from_iterable(records))
    limits.check_columns(len(fields))
    limits.check_cells(len(records), len(fields))
    return ((f"{prefix}{field}", [record.get(field) for record in records]) for field in fields)


def _unnested(columns: Iterable[tuple[str, list[Any]]], depth: int) -> Iterator[tuple[str, list[Any]]]:
    if depth > limits.NESTING:
        raise BadFileError(f"its fields are nested more than {limits.NESTING} deep.")
    for name, values in columns:
        if dict in set(map(type, values)):
            yield from _unnested(_fields([v if type(v) is dict else {} for v in values], f"{name}."), depth + 1)
            values = [None if type(v) is dict else v for v in values]
            if values.count(None) == len(values):
                continue
        yield name, values


def column_of(values: list[Any]) -> pl.Series:
    """Python values as a column: of their own type if they share a simple one, else as text or lists of text."""
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {str} or kinds in ({bool}, {float}, {date}):
            return pl.Series(values, dtype=None if kinds else pl.Null)
        if kinds == {int}:
            return pl.Series(values, dtype=pl.Int64)
        if kinds <= {list, tuple} and set(map(type, chain.from_iterable(filter(None, values)))) <= {str}:
            return _lists(values)
    except (OverflowError, TypeError, UnicodeError):
        pass  # a number beyond 64 bits, or half of a surrogate pair
    return pl.Series([None if value is None else cell_text(value) for value in values], dtype=pl.String)


def _lists(values: list[Any]) -> pl.Series:
    """Polars builds a column of lists slowly from Python's, and quickly from one flat column."""
    flat = pl.Series(list(chain.from_iterable(filter(None, values))), dtype=pl.String)
    lengths = pl.Series([len(value or ()) for value in values], dtype=pl.Int64)
    rows = pl.DataFrame({"row": pl.int_range(len(values), eager=True), "length": lengths})
    owner = rows.filter(pl.col("length") > 0).select(pl.col("row").repeat_by("length").explode())["row"]
    grouped = pl.DataFrame({"row": owner, "items": flat}).group_by("row", maintain_order=True).agg("items")
    return rows.join(grouped, on="row", how="left", maintain_order="left")["items"].fill_null([])


def cell_text(value: Any) -> str:
    """A value as a person would type it.

    >>> [cell_text(value) for value in (7.0, float("nan"), datetime(1850, 3, 1), ["a", 1])]
    ['7', '', '1850-03-01', 'a; 1']
    """
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple) and not any(isinstance(item, list | tuple | dict) for item in value):
        return "; ".join(cell_text(item) for item in value if item is not None)
    if isinstance(value, list | tuple | dict):
        return _encodable(json.dumps(value, ensure_ascii=False, default=str))
    return _encodable(str(value))


def _encodable(text: str) -> str:
    """A post that was cut short may end in half of an emoji, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def as_text(column: pl.Series) -> pl.Series:
    """A column of any type as text. Whole numbers lose the `.0` that a missing value in their column gave them."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.List(pl.String):
        return column.list.join("; ")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        texts = [None if value is None else cell_text(value) for value in column.to_list()]
        return pl.Series(column.name, texts, pl.String)
    return column.cast(pl.String)


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """A table with its structs spread into columns named as in `meta.author`."""
    return _side_by_side(list(chain.from_iterable(map(_spread, table))))


def _spread(column: pl.Series) -> Iterator[pl.Series]:
    if column.dtype != pl.Struct:
        yield column
        return
    for field in column.struct.unnest():
        yield from _spread(field.alias(f"{column.name}.{field.name}"))
