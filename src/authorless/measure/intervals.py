"""Cutting a column of numbers or dates into round intervals."""

from datetime import date

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions

TIMES = "time", "year", "date"  # the usual names of a column of times
CALENDAR = {  # as Polars calls each period, its length in days, and the form of its name
    "day": ("1d", 1, "%Y-%m-%d"),
    "week": ("1w", 7, "week of %Y-%m-%d"),
    "month": ("1mo", 30.44, "%Y-%m"),
    "quarter": ("3mo", 91.31, "%Y, quarter %q"),
}
_UNKNOWN = r"(?i)^\W*(n\W*[da]|s\W*[da]|o\W*j|nan|nat|null|none|missing|unknown|undated|no date|not known)?\W*$"

Intervals = tuple[pl.DataFrame, Array]  # a row for each interval in order, and each value's row, or −1


def as_ordered(column: pl.Series) -> pl.Series | None:
    """A column as numbers or as dates; None if it holds anything else. Such values as `n.d.` and `NA` become null.

    >>> as_ordered(pl.Series(["1900-03", "n.d."])).to_list(), as_ordered(pl.Series(["12", "a dozen"]))
    ([datetime.date(1900, 3, 1), None], None)
    """
    if column.dtype == pl.String:
        text = column.str.strip_chars()
        text = text.set(text.str.contains(_UNKNOWN).fill_null(False), None)
        days = text.str.replace(r"^(\d{4})$", "$1-01").str.replace(r"^(\d{4}-\d\d)$", "$1-01").str.head(10)
        readings = text.cast(pl.Float64, strict=False), days.str.to_date("%Y-%m-%d", strict=False)
        column = next((read for read in readings if read.null_count() == text.null_count()), column)
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.date()
    if not column.dtype.is_numeric():
        return None
    numbers = column.cast(pl.Float64)
    return pl.select(pl.when(numbers.is_finite()).then(numbers)).to_series()


def from_decimal_years(years: pl.Series) -> pl.Series:
    """Decimal years as dates, unless they are whole years or no calendar has them.

    >>> from_decimal_years(pl.Series([2000.5])).item()
    datetime.date(2000, 7, 2)
    """
    if years.dtype != pl.Float64 or (years % 1 == 0).all() or not years.is_between(1, date.max.year).all():
        return years
    first = pl.date(pl.lit(years).floor().cast(pl.Int32), 1, 1)
    days = (years % 1 * (365 + first.dt.is_leap_year().cast(pl.Int32)) + 1e-6).floor().cast(pl.Int64)
    return pl.select(first + pl.duration(days=days)).to_series()


def intervals(values: pl.Series, most: int) -> Intervals:
    """At most about `most` intervals, and fewer where there are few values.

    Each has its `value` in words; a `step`, which is 1 more than that of the interval just before it; and either a
    `middle` or, if it is shorter than a year, the `date` it begins on.
    """
    most = min(most, max(2 * round(values.count() ** 0.5), 10))
    if values.dtype != pl.Date:
        return _of_numbers(values.to_numpy(), most)
    span = np.ptp(values.drop_nulls().to_physical().to_numpy())
    for period, (_, days, _) in CALENDAR.items():
        if span <= most * days:
            return of_calendar(values, period)
    return _of_numbers(values.dt.year().cast(pl.Float64).to_numpy(), most)


def of_calendar(dates: pl.Series, period: str) -> Intervals:
    """The days, weeks, months or quarters of some dates, as `intervals` gives them."""
    every, days, wording = CALENDAR[period]
    start = dates.dt.truncate(every)
    starts = start.drop_nulls().unique().sort()
    steps = (starts.diff().dt.total_days().fill_null(0) / days).round().cum_sum().cast(int)
    table = pl.DataFrame({"value": starts.dt.to_string(wording), "date": starts.cast(pl.String), "step": steps})
    return table, positions(start, starts)


def _of_numbers(numbers: Array, most: int) -> Intervals:
    known = numbers[~np.isnan(numbers)]
    least = max(np.ptp(known) / most, (known % 1 == 0).all()) or 1.0
    power = 10 ** np.floor(np.log10(float(least)))
    return of_width(numbers, next((step * power for step in (1, 2, 5) if step * power >= least), 10 * power))


def of_width(numbers: Array, width: float) -> Intervals:
    """The intervals of some numbers that begin at multiples of a width, as `intervals` gives them."""
    known, row = ~np.isnan(numbers), np.full(len(numbers), -1)
    whole = bool((numbers[known] % 1 == 0).all()) and width % 1 == 0
    steps, row[known] = np.unique(np.floor(numbers[known] / width + 1e-9), return_inverse=True)
    firsts, lasts = steps * width, (steps + 1) * width - whole
    names = [f"{a:.10g}" if a == b else f"{a:.10g} to {b:.10g}" for a, b in zip(firsts, lasts, strict=True)]
    return pl.DataFrame({"value": names, "middle": (firsts + lasts) / 2, "step": steps.astype(np.int64)}), row
