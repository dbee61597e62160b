"""A question about effects, and the documents' columns as the variables that it needs."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, positions
from authorless.data.batch import Catalogue
from authorless.measure.intervals import CALENDAR, TIMES, as_ordered, from_decimal_years, of_calendar, of_width
from authorless.read.times import decimal_years
from authorless.run.conditions import as_named, chosen_documents, source_name, user_column
from authorless.runtime.errors import UserError, listing
from authorless.runtime.wording import counted

MOST_GROUPS, MOST_CONTROL_VALUES = 300, 1000
_YEARS = {"year": 1.0, "decade": 10.0, "century": 100.0}


@dataclass(frozen=True, kw_only=True)
class Question:
    """What to compare, in the options of `authorless.effects`."""

    by: tuple[str, ...]
    control: tuple[str, ...] = ()
    cluster: str | None = None
    reference: str | None = None
    as_groups: tuple[str, ...] = ()
    every: str | None = None
    split: tuple[str, ...] = ()
    where: tuple[str, ...] = ()


@dataclass(frozen=True)
class Groups:
    """A column of names: the names in order, and each document's index among them."""

    column: str
    names: list[str]
    index: Array

    @classmethod
    def of(cls, values: pl.Series) -> "Groups":
        """Numbers are ordered as numbers."""
        names = values.unique().sort()
        if (numbers := as_ordered(names)) is not None:
            names = names.gather(numbers.arg_sort(nulls_last=True))
        return cls(values.name, [_spelled(name) for name in names], positions(values, names))

    def indicators(self) -> sparse.csr_array:
        """A table of documents by groups, with a 1 in each row."""
        rows = len(self.index)
        return sparse.csr_array((np.ones(rows), self.index, np.arange(rows + 1)), shape=(rows, len(self.names)))


@dataclass(frozen=True)
class Axis:
    """A column of numbers, or of times as decimal years."""

    column: str
    values: Array
    is_time: bool


@dataclass(frozen=True)
class Variables:
    """A question's variables, for the documents that have all of them.

    Attributes:
        rows: those documents' rows in the corpus.
        groups, axis: the columns to compare by; at least one is given.
        periods: the axis cut into intervals, if that was asked for.
        cluster: each document's cluster, from 0.
        cluster_column: what the clusters are; `id` if they are the documents.
    """

    rows: Array
    groups: Groups | None
    axis: Axis | None
    periods: Groups | None
    controls: tuple[Groups | Axis, ...]
    cluster: Array
    cluster_column: str
    notes: tuple[str, ...]


def variables_of(question: Question, catalogue: Catalogue, has_words: Array) -> Variables:
    """Read a question's columns. `has_words` is a mask of the documents that have topic shares."""
    documents, notes = as_named(catalogue), list[str]()
    named = {user_column(documents, name, "--as-groups").name for name in question.as_groups}
    named |= {"id", *catalogue.source_columns, source_name(catalogue)} - set(TIMES)
    if len(question.by) == 1 and question.reference is not None and not (question.every or question.split):
        named.add(user_column(documents, question.by[0], "--by").name)
    by = [_read(user_column(documents, name, "--by"), named, notes) for name in dict.fromkeys(question.by)]
    controls = [
        _read(user_column(documents, name, "--control"), named, notes) for name in dict.fromkeys(question.control)
    ]
    _check_roles([c.name for c, _ in by if c.dtype == pl.String], [c.name for c, _ in by if c.dtype != pl.String])
    rows = _complete_rows(chosen_documents(documents, question.where), has_words, [c for c, _ in by + controls], notes)
    compared, held = ([_variable(column[rows], is_time) for column, is_time in part] for part in (by, controls))
    groups = next((variable for variable in compared if isinstance(variable, Groups)), None)
    axis = next((variable for variable in compared if isinstance(variable, Axis)), None)
    periods = _periods(axis, question)
    _check_sizes(compared, periods, held)
    name, cluster = _clusters(question, documents[rows], groups, notes)
    return Variables(rows, groups, axis, periods, tuple(held), cluster, name, tuple(notes))


def _spelled(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _read(column: pl.Series, named: set[str], notes: list[str]) -> tuple[pl.Series, bool]:
    """A column as text or as numbers, and whether the numbers are decimal years."""
    if column.name in named:
        return (
            column.cast(pl.String).str.strip_suffix(".0") if column.dtype.is_float() else column.cast(pl.String)
        ), False
    ordered, dated = as_ordered(column), column.name.lower() in TIMES
    if ordered is not None and ordered.dtype != pl.Date and not (dated and (ordered.abs() > 9999).any()):
        return ordered, dated
    if ordered is None and not dated:
        return column, False
    try:
        years = decimal_years(column, notes)
    except UserError as error:
        raise UserError(f"{error} If its values are names, add --as-groups {column.name!r}.") from None
    return years.alias(column.name), True


def _variable(column: pl.Series, is_time: bool) -> Groups | Axis:
    return Groups.of(column) if column.dtype == pl.String else Axis(column.name, column.to_numpy(), is_time)


def _check_roles(of_groups: list[str], of_numbers: list[str]) -> None:
    if not of_groups + of_numbers:
        raise UserError("--by is missing. Name the column to compare by, such as --by party or --by year.")
    if len(of_groups) > 1 or len(of_numbers) > 1:
        raise UserError(
            f"--by names {listing(of_groups + of_numbers)}, but it takes one column of groups, one of numbers or "
            "dates, or one of each. Give the others with --control; or, if numbers stand for groups, --as-groups."
        )


def _complete_rows(chosen: Array, has_words: Array, columns: list[pl.Series], notes: list[str]) -> Array:
    if not chosen.any():
        raise UserError("No document meets the conditions of --where.")
    needs = {"no words": has_words} | {f"no value for {c.name!r}": c.is_not_null().to_numpy() for c in columns}
    for lack, has in needs.items():
        if missing := int((chosen & ~has).sum()):
            if not (chosen := chosen & has).any():
                raise UserError(f"No document is left to compare: the last {missing:,} have {lack}.")
            notes.append(f"Left out: {counted(missing, 'document')} with {lack}.")
    return np.flatnonzero(chosen)


def _periods(axis: Axis | None, question: Question) -> Groups | None:
    if not (question.every or question.split):
        return None
    if axis is None:
        raise UserError("--every and --split cut a column of numbers or dates into periods. Name one with --by.")
    if question.every and question.split:
        raise UserError("--every and --split both choose the periods. Give one of them.")
    if question.split:
        return _split(axis, [cut.strip() for text in question.split for cut in text.split(",")])
    every = str(question.every).lower()
    if every in CALENDAR and axis.is_time:
        dates = from_decimal_years(pl.Series(axis.values))
        if dates.dtype != pl.Date:
            raise UserError(f"--every {every} needs dates, but the column {axis.column!r} has only years.")
        table, index = of_calendar(dates, every)
    else:
        width = _YEARS.get(every) or pl.Series([every]).cast(pl.Float64, strict=False)[0]
        if width is None or not np.abs(axis.values).max() / 1e12 < width < np.inf:
            units = f", or one of {listing([*CALENDAR, *_YEARS])}" * axis.is_time
            raise UserError(f"--every is {question.every!r}, but it must be a positive number{units}.")
        table, index = of_width(np.floor(axis.values) if axis.is_time and width % 1 == 0 else axis.values, width)
    return Groups(axis.column, table["value"].to_list(), index)


def _split(axis: Axis, written: list[str]) -> Groups:
    cuts = pl.Series(written).cast(pl.Float64, strict=False)
    if axis.is_time and cuts.has_nulls():
        with suppress(UserError):
            cuts = cuts.fill_null(decimal_years(pl.Series(written), []))
    if not cuts.is_finite().fill_null(False).all():
        raise UserError(f"--split is {','.join(written)!r}, but it must be numbers or dates, such as 1914,1945.")
    ordered = [written[n] for n in cuts.arg_sort()]
    between = (f"{first} until {end}" for first, end in pairwise(ordered))
    names = [f"before {ordered[0]}", *between, f"from {ordered[-1]}"]
    used, index = np.unique(np.searchsorted(cuts.sort(), axis.values, side="right"), return_inverse=True)
    return Groups(axis.column, [names[n] for n in used], index)


def _check_sizes(compared: list[Groups | Axis], periods: Groups | None, controls: list[Groups | Axis]) -> None:
    for variable in compared:
        if isinstance(variable, Groups) and len(variable.names) < 2:
            raise UserError(f"--by {variable.column!r} has only the value {variable.names[0]!r}: nothing to compare.")
        if isinstance(variable, Axis) and np.ptp(variable.values) == 0:
            raise UserError(f"--by {variable.column!r} has only the value {variable.values[0]:g}: nothing to compare.")
    if periods is not None and len(periods.names) < 2:
        raise UserError(f"All documents fall in the period {periods.names[0]!r}. Change --every or --split.")
    cells = int(np.prod([len(each.names) for each in (*compared, periods) if isinstance(each, Groups)]))
    if cells > MOST_GROUPS:
        raise UserError(
            f"--by {listing(each.column for each in compared)} makes {cells:,} groups, and the limit is {MOST_GROUPS}. "
            "Choose some with --where, or longer periods. If the values are dates, fit with --time and use --by time."
        )
    if (values := sum(len(each.names) for each in controls if isinstance(each, Groups))) > MOST_CONTROL_VALUES:
        raise UserError(
            f"The columns of --control have {values:,} values, and the limit is {MOST_CONTROL_VALUES:,}. "
            "Control for a coarser column, or choose fewer documents with --where."
        )


def _clusters(
    question: Question, documents: pl.DataFrame, groups: Groups | None, notes: list[str]
) -> tuple[str, Array]:
    """The clusters' column, and each document's cluster. A document without a value is a cluster of its own."""
    column = user_column(documents, question.cluster or "source", "--cluster")
    known, own = column.is_not_null().to_numpy(), np.arange(len(column))
    index = np.where(known, column.rank("dense").fill_null(0).to_numpy().astype(np.int64) + len(own), own)
    cluster = np.unique(index, return_inverse=True)[1]
    if question.cluster is None:
        advice = "If documents come in sets, such as one speaker's, name that column with --cluster."
        if column.drop_nulls().n_unique() < 2 and (known.all() or not known.any()):
            notes.append(f"There are no sources to compare, so the documents are taken to be independent. {advice}")
            return "id", own
        if groups is not None and len(np.unique(groups.index * len(own) + cluster)) == len(groups.names):
            notes.append(
                "Each group is one source, so the intervals rest on the variation between its documents. They "
                f"describe these very sources, and no wider kind. {advice}"
            )
            return "id", own
    if not known.all():
        lacking = counted(int((~known).sum()), "document")
        notes.append(f"Each counted as a cluster of its own: {lacking} with no value for {column.name!r}.")
    return column.name, cluster
