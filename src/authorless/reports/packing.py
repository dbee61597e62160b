"""Tables in the compact form that `scripts/data.js` reads."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import offsets_of, positions

_DRAWN_ONLY = "word_rates", "word_sources", "word_topics", "document_pages"  # the bulk, for which three digits do


def _column(column: pl.Series, digits: int) -> Any:
    if column.dtype == pl.String and column.n_unique() < len(column) / 2:
        values = column.drop_nulls().unique(maintain_order=True)
        return {"values": values.to_list(), "codes": np.ascontiguousarray(positions(column, values))}
    if column.dtype.is_float():
        return np.ascontiguousarray(column.cast(pl.Float64).round_sig_figs(digits).to_numpy())
    if column.dtype.is_integer() and not column.has_nulls():
        return np.ascontiguousarray(column.to_numpy())
    return column.to_list()


def _packed(table: pl.DataFrame, key: str, digits: int) -> dict[str, Any]:
    """A table by columns, with each key's rows together in their order, and repeated text written once."""
    sizes = table.group_by(key, maintain_order=True).len("rows of the key")
    grouped = table[np.argsort(positions(table[key], sizes[key]), kind="stable")].drop(key)
    return {
        "key": key,
        "keys": sizes[key].to_list(),
        "starts": offsets_of(sizes["rows of the key"].to_numpy()),
        "columns": {column.name: _column(column, digits) for column in grouped},
    }


def packed(tables: Mapping[str, pl.DataFrame]) -> dict[str, Any]:
    """Some tables. Each one's name begins with its key: `topic_words` is looked up by topic, and `words` by word."""
    return {
        name: _packed(table, name.split("_")[0].removesuffix("s"), 3 if name in _DRAWN_ONLY else 6)
        for name, table in tables.items()
    }
