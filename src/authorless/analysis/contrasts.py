"""The regressions behind a question: their designs, and which sums of coefficients are reported.

Each group, or group and period, has columns of its own, and the controls follow. A share is that of a document with
the average controls.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless.analysis.variables import Axis, Groups, Variables
from authorless.data.arrays import Array
from authorless.measure.regression import ClusteredRegression
from authorless.runtime.errors import UserError, listing

MOST_KNOTS, MOST_CURVES = 10, 12
DIFFERENCE, SLOPE, SLOPE_DIFFERENCE = "difference", "slope", "difference in slope"
_TERMS = dict.fromkeys(("term", "effect", "group", "period", "reference"), pl.String)
_POINTS = {"group": pl.String, "period": pl.String, "x": pl.Float64, "documents": pl.Int64, "clusters": pl.Int64}


@dataclass(frozen=True)
class Contrasts:
    """A regression, some weighted sums of its coefficients, and a row that describes each."""

    regression: ClusteredRegression
    weights: Array
    described: pl.DataFrame


def effect_contrasts(variables: Variables, reference: str | None) -> Contrasts:
    """Differences from a reference group or period, and slopes."""
    groups, axis, periods = _groups(variables), variables.axis, variables.periods
    if axis is not None and periods is None:
        return _slopes(variables, axis, reference)
    cells, terms = _cells(variables), []
    unit = np.eye(len(cells.names))
    if variables.groups is None or periods is None:
        base = _reference(cells, variables.cluster, reference)
        for n, name in enumerate(cells.names):
            place = (name, None) if periods is None else (None, name)
            terms += [((name, DIFFERENCE, *place, cells.names[base]), unit[n] - unit[base])] * (n != base)
    else:
        base, width = _reference(groups, variables.cluster, reference), len(periods.names)
        filled = np.bincount(cells.index, minlength=len(unit)).reshape(-1, width) > 0
        for g, p in zip(*np.nonzero(filled & filled[base]), strict=True):
            row = cells.names[g * width + p], DIFFERENCE, groups.names[g], periods.names[p], groups.names[base]
            terms += [(row, unit[g * width + p] - unit[base * width + p])] * int(g != base)
        if not terms:
            raise UserError(f"No period has both {groups.names[base]!r} and another group. Choose longer periods.")
    return _contrasts(variables, cells.indicators(), terms, _TERMS, at_means=False)


def share_contrasts(variables: Variables) -> Contrasts:
    """The mean share in each group and period; or, along an axis without periods, a linear spline for each group."""
    groups, axis, periods = _groups(variables), variables.axis, variables.periods
    if axis is not None and periods is None:
        return _curves(variables, axis)
    cells, points = _cells(variables), []
    for n in np.unique(cells.index):
        rows = np.flatnonzero(cells.index == n)
        period = None if periods is None else periods.names[periods.index[rows[0]]]
        x = None if axis is None else axis.values[rows].mean()
        row = groups.names[groups.index[rows[0]]] or None, period, x, *_sizes(variables, rows)
        points.append((row, np.arange(len(cells.names)) == n))
    return _contrasts(variables, cells.indicators(), points, _POINTS, at_means=True)


def _groups(variables: Variables) -> Groups:
    return variables.groups or Groups("", [""], np.zeros(len(variables.rows), np.int64))


def _cells(variables: Variables) -> Groups:
    groups, periods = variables.groups, variables.periods
    if groups is None or periods is None:
        return periods or _groups(variables)
    names = [f"{group}, {period}" for group in groups.names for period in periods.names]
    return Groups(groups.column, names, groups.index * len(periods.names) + periods.index)


def _sizes(variables: Variables, rows: Array) -> tuple[int, int]:
    return len(rows), len(np.unique(variables.cluster[rows]))


def _reference(groups: Groups, cluster: Array, asked: str | None) -> int:
    """The group that was asked for, or else the first that has more than one cluster."""
    if asked is None:
        pairs = np.unique(groups.index.astype(np.int64) * len(cluster) + cluster)
        return int(np.argmax(np.bincount(pairs // len(cluster)) > 1))
    for spell in (str, str.casefold, lambda name: name.split(" to ")[0].split(" until ")[0]):
        if (wanted := spell(asked.strip())) in (names := [spell(name) for name in groups.names]):
            return names.index(wanted)
    raise UserError(f"--reference is {asked!r}, but the groups of {groups.column!r} are {listing(groups.names, 20)}.")


def _slopes(variables: Variables, axis: Axis, reference: str | None) -> Contrasts:
    """A straight line for each group. Groups are compared at the mean of the axis."""
    groups = _groups(variables)
    ones, names = groups.indicators(), groups.names
    design = sparse.hstack([ones, ones * (axis.values - axis.values.mean())[:, None]], format="csr")
    level, slope = np.split(np.eye(2 * len(names)), 2)
    if variables.groups is None:
        terms = [((axis.column, SLOPE, None, None, None), slope[0])]
        return _contrasts(variables, design, terms, _TERMS, at_means=False)
    base = _reference(groups, variables.cluster, reference)
    others = [(n, name) for n, name in enumerate(names) if n != base]
    rows = [
        *(((name, DIFFERENCE, name, None, names[base]), level[n] - level[base]) for n, name in others),
        *(((f"{axis.column} in {name}", SLOPE, name, None, None), slope[n]) for n, name in enumerate(names)),
        *(
            ((f"{name} × {axis.column}", SLOPE_DIFFERENCE, name, None, names[base]), slope[n] - slope[base])
            for n, name in others
        ),
    ]
    return _contrasts(variables, design, rows, _TERMS, at_means=False)


def _curves(variables: Variables, axis: Axis) -> Contrasts:
    """A linear spline for each group, with a knot for every three values. A cubic one would echo a peak."""
    groups, blocks, described = _groups(variables), [], []
    if len(groups.names) > MOST_CURVES:
        raise UserError(f"Lines are drawn for {MOST_CURVES} groups at most. Choose some with --where, or use --every.")
    for n, name in enumerate(groups.names):
        rows = np.flatnonzero(groups.index == n)
        values = np.unique(axis.values[rows])
        count = np.clip(len(values) // 3, 2, MOST_KNOTS)
        knots = np.unique(np.quantile(values, np.linspace(0, 1, count), method="nearest"))
        hats = [np.interp(axis.values[rows], knots, unit) for unit in np.eye(len(knots))]
        blocks.append(sparse.csr_array(np.column_stack(hats)))
        described += [(name or None, None, knot, *_sizes(variables, rows)) for knot in knots]
    design = sparse.block_diag(blocks, format="csr")[np.argsort(np.argsort(groups.index, kind="stable"))]
    points = list(zip(described, np.eye(len(described)), strict=True))
    return _contrasts(variables, design, points, _POINTS, at_means=True)


def _contrasts(
    variables: Variables, design: sparse.csr_array, rows: list[tuple[tuple, Array]], schema: dict, at_means: bool
) -> Contrasts:
    controls = [
        each.indicators() if isinstance(each, Groups) else sparse.csr_array(_centred(each.values)[:, None])
        for each in variables.controls
    ]
    means = np.concatenate([np.zeros(0), *(control.mean(axis=0) * at_means for control in controls)])
    regression = ClusteredRegression(sparse.hstack([design, *controls], format="csr"), variables.cluster)
    weights = np.array([np.concatenate([own, means]) for _, own in rows])
    return Contrasts(regression, weights, pl.DataFrame([row for row, _ in rows], schema, orient="row"))


def _centred(values: Array) -> Array:
    """Exactly zero for a constant, whose rounding error would pass for a variable."""
    return (values - values.mean()) * (np.ptp(values) > 0)
