"""Documents grouped by one of the user's columns, and the topics' shares in those groups."""

import numpy as np
import polars as pl

from authorless.data.arrays import positions
from authorless.measure.intervals import Intervals, as_ordered, from_decimal_years, intervals
from authorless.measure.prevalence import by_group, by_value
from authorless.measure.shares import Shares

VALUES, INTERVALS = 12, 48  # in one figure
_FEW_VALUES = 3  # so few numbers are shown as groups, not along an axis


def along_axis(column: pl.Series, most: int = INTERVALS) -> Intervals | None:
    """Round intervals of a column of numbers or dates, with the `figure` to draw them with; None for other columns."""
    ordered = as_ordered(column.alias("value"))  # Polars would take some names, such as ^a$, for patterns
    if ordered is None or ordered.drop_nulls().n_unique() <= _FEW_VALUES:
        return None
    groups, group = intervals(from_decimal_years(ordered) if column.name == "time" else ordered, most)
    return groups.with_columns(figure=pl.lit("calendar" if "date" in groups else "timeline")), group


def each_value(column: pl.Series, sizes: np.ndarray, most: int | None = None) -> Intervals:
    """A group for each value of a column, or for the `most` with the largest sum of `sizes`, in their own order."""
    values = column.alias("value").cast(pl.String)
    sums = pl.DataFrame({"value": values, "size": sizes}).drop_nulls().group_by("value").sum()
    groups = sums.sort("size", "value", descending=[True, False])[:most].sort("value")
    return groups.select("value", figure=pl.lit("ranking")), positions(values, groups["value"])


def with_gaps(rows: pl.DataFrame) -> pl.DataFrame:
    """Number each unbroken `stretch` of intervals, so that no line is drawn across one that has no document."""
    if "step" not in rows:
        return rows
    return rows.with_columns(stretch=pl.col("step") - pl.col("step").rank("dense"))


def prevalence(shares: Shares, tokens: np.ndarray, column: pl.Series, most: int = VALUES) -> pl.DataFrame:
    """Each topic's share of the documents' tokens by a column: in every interval, or for its `most` highest values."""
    if found := along_axis(column, most * INTERVALS // VALUES):
        return with_gaps(by_group(shares, tokens, *found))
    return by_value(shares, tokens, column.alias("value").cast(pl.String), most).with_columns(figure=pl.lit("ranking"))


def common_prevalence(shares: Shares, tokens: np.ndarray, column: pl.Series) -> pl.DataFrame:
    """As `prevalence`, but all topics have the same values: those with most tokens."""
    return with_gaps(by_group(shares, tokens, *(along_axis(column) or each_value(column, tokens, INTERVALS))))
