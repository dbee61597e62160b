"""Tables in the compact form that `scripts/data.js` reads."""

from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import offsets_of, positions


def _column(column: pl.Series, digits: int) -> Any:
    if column.dtype == pl.String and column.n_unique() < len(column) / 2:
        values = column.drop_nulls().unique(maintain_order=True)
        return {"values": values.to_list(), "codes": np.ascontiguousarray(positions(column, values))}
    if column.dtype.is_float():
        return np.ascontiguousarray(column.cast(pl.Float64).round_sig_figs(digits).to_numpy())
    if column.dtype.is_integer() and not column.has_nulls():
        return np.ascontiguousarray(column.to_numpy())
    return column.to_list()


def packed(table: pl.DataFrame, key: str, digits: int = 6) -> dict[str, Any]:
    """A table by columns, with each key's rows together in their order, and repeated text written once."""
    sizes = table.group_by(key, maintain_order=True).len("rows of the key")
    grouped = table[np.argsort(positions(table[key], sizes[key]), kind="stable")].drop(key)
    return {
        "key": key,
        "keys": sizes[key].to_list(),
        "starts": offsets_of(sizes["rows of the key"].to_numpy()),
        "columns": {column.name: _column(column, digits) for column in grouped},
    }
