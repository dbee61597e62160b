"""Uncertainty over runs. The topics of one model are not independent, so the unit is always a whole run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from authorless.data.arrays import Array

CONFIDENCE = 0.95
ENOUGH_RUNS = 5
_SHARES = r"^(source_specific.*|stability|recurring|exclusivity|\w+_removed|minus_major|balanced|major_share)$"


def _by_run(table: pl.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """A row for each arm, seed and measure, with the mean of that run's rows."""
    means = table.group_by(*by, "seed", maintain_order=True).agg(pl.col(measures).cast(float).fill_nan(None).mean())
    return means.unpivot(list(measures), index=[*by, "seed"], variable_name="measure").drop_nulls("value")


def _student(by_run: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    value = pl.col("value")
    table = by_run.group_by(*by, "measure", maintain_order=True).agg(
        mean=value.mean(), error=value.std() / pl.len().sqrt(), runs=pl.len().cast(pl.Int64)
    )
    margin = stdtrit(table["runs"].to_numpy() - 1, (1 + CONFIDENCE) / 2) * table["error"].to_numpy()
    reach = pl.Series(margin, nan_to_null=True)
    return table.select(*by, "measure", "mean", low=pl.col("mean") - reach, high=pl.col("mean") + reach).hstack(
        table.select("runs", "error")
    )


def intervals(table: pl.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """Each arm's mean over runs, with Student's 95% interval: `by`, `measure`, `mean`, `low`, `high`, `runs`.

    `table` has a `seed` column. Several rows of one run, such as its topics, are averaged first. A single run has
    no interval, and that of a share ends at 0 and 1.

    >>> intervals(pl.DataFrame({"arm": "a", "seed": [0, 1, 2], "x": [1, 2, 3]}), ["arm"], ["x"])["high"].round(2)[0]
    4.48
    """
    measure, ends = pl.col("measure"), pl.col("low", "high")
    bounded = pl.when(measure.str.contains(_SHARES)).then(ends.clip(0, 1)).when(measure == "author_entropy")
    return (
        _student(_by_run(table, by, measures), by)
        .drop("error")
        .with_columns(bounded.then(ends.clip(0)).otherwise(ends))
    )


def differences(
    table: pl.DataFrame, by: Sequence[str], measures: Sequence[str], reference: Mapping[str, Any]
) -> pl.DataFrame:
    """Each arm minus a reference arm, paired by seed, with the columns of `intervals` and `p`, `p_holm`, `significant`.

    An arm's reference has the labels in `reference`, and the arm's own in the other columns of `by`. `p` is from a
    two-sided paired t-test; `p_holm` allows for testing all arms on that measure, and decides `significant`.
    """
    by_run = _by_run(table, by, measures)
    is_reference = pl.all_horizontal(pl.col(name).eq_missing(value) for name, value in reference.items())
    keys = [*(name for name in by if name not in reference), "seed", "measure"]
    base = by_run.filter(is_reference).select(*keys, base="value")
    paired = by_run.filter(~is_reference).join(base, on=keys, nulls_equal=True, maintain_order="left")
    tested = _student(paired.with_columns(value=pl.col("value") - pl.col("base")), by)
    statistic = (tested["mean"] / tested["error"]).fill_nan(0).abs().to_numpy()  # 0/0: the arms never differ
    p = pl.Series("p", 2 * stdtr(tested["runs"].to_numpy() - 1, -statistic), nan_to_null=True)
    tested = tested.drop("error").with_columns(p)
    adjusted = np.full(len(tested), np.nan)
    for measure in measures:
        family = ((tested["measure"] == measure) & p.is_not_null()).to_numpy()
        adjusted[family] = holm(p.to_numpy()[family])
    return tested.with_columns(p_holm=pl.Series(adjusted, nan_to_null=True), significant=adjusted < 1 - CONFIDENCE)


def least_detectable(test: Mapping[str, Any], tests: int) -> float:
    """How large a row of `differences` would have had to be, to be significant as the clearest of so many tests."""
    tail = (1 - CONFIDENCE) / 2
    error = (test["high"] - test["mean"]) / stdtrit(test["runs"] - 1, 1 - tail)
    return float(error * stdtrit(test["runs"] - 1, 1 - tail / tests))


def holm(p: Array) -> Array:
    """Holm's adjustment: the i-th smallest of m values is multiplied by m − i + 1, and kept from falling.

    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
