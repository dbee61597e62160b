"""Choosing documents by their columns, as in `year>=1900` or `party=Whig|Federalist`."""

import difflib
import operator
import re
from collections.abc import Iterable
from functools import reduce

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.batch import Catalogue
from authorless.measure.intervals import as_ordered, from_decimal_years
from authorless.read.times import decimal_years
from authorless.runtime.errors import UserError, listing

_CONDITION = re.compile(r"\s*(.+?)\s*(==|!=|<=|>=|=|<|>|~)\s*(.*?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}")


def source_name(catalogue: Catalogue) -> str:
    """The name that the column `source` had in the input, by which users will ask for it."""
    given = re.match(r"the (?:column )?(['\"])(.+?)\1(?: and |$)", catalogue.source_origin)
    return given[2] if given and given[2] not in catalogue.documents.columns else "source"


def as_named(catalogue: Catalogue) -> pl.DataFrame:
    """The documents, with their source under its `source_name` too."""
    documents, name = catalogue.documents, source_name(catalogue)
    return documents if name == "source" else documents.hstack([documents["source"].alias(name)])


def user_column(documents: pl.DataFrame, name: str, option: str) -> pl.Series:
    """A column of plain values, by its name in any case. Text is trimmed, and a blank or NaN becomes null."""
    matches = [name] if name in documents.columns else [c for c in documents.columns if c.lower() == name.lower()]
    if len(matches) != 1:
        close = difflib.get_close_matches(name, documents.columns, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else "Add it with `fit --metadata`."
        raise UserError(
            f"{option} names the column {name!r}, but this run has {listing(documents.columns, 30)}. {hint}"
        )
    column = documents.get_column(matches[0])
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise UserError(f"{option} needs a column of text, numbers or dates, but {name!r} holds {column.dtype}.")
    if column.dtype.is_float():
        return column.fill_nan(None)
    if column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime):
        return column
    return column.cast(pl.String).str.strip_chars().replace("", None)


def chosen_documents(documents: pl.DataFrame, conditions: Iterable[str]) -> Array:
    """A mask of the documents that meet every condition. A blank meets none but `column=`.

    >>> table = pl.DataFrame({"year": [1850, 1900, None], "party": ["Whig", "Tory", "Whig"]})
    >>> chosen_documents(table, ["year < 1901", "party=whig|Radical"]).tolist()
    [True, False, False]
    """
    masks = (_meets(documents, condition).fill_null(False).to_numpy() for condition in conditions)
    return reduce(operator.and_, masks, np.ones(len(documents), bool))


def _meets(documents: pl.DataFrame, condition: str) -> pl.Series:
    if not (parsed := _CONDITION.fullmatch(condition)):
        raise UserError(
            f"--where {condition!r} is no condition. Write a column, one of = != < <= > >= ~ (contains), and a value, "
            "in quotes for the shell: --where 'year>=1900'."
        )
    name, sign, written = parsed.groups()
    column, wanted = user_column(documents, name, "--where"), _unquoted(written)
    if sign in _ORDERS:
        values, (bound,) = _comparable(column, [wanted], condition)
        return _ORDERS[sign](values, bound)
    if not wanted:
        return column.is_not_null() if sign == "!=" else column.is_null()
    text = column.cast(pl.String).str.normalize("NFC").str.to_lowercase()
    choices = pl.Series([wanted, *(_unquoted(choice.strip()) for choice in written.split("|"))])
    choices = choices.filter(choices != "").str.normalize("NFC").str.to_lowercase()
    if sign == "~":
        return text.str.contains_any(choices.to_list())
    equal = text.is_in(choices.implode())
    if as_ordered(column) is not None and column.name != "id":
        values, bounds = _comparable(column, choices[1:].to_list(), condition)
        equal = reduce(operator.or_, (values == bound for bound in bounds), equal)
    elif not equal.any():
        raise UserError(
            f"--where {condition!r}: no document has that value. The column {name!r} holds "
            f"{listing(column.drop_nulls().unique().sort())}. For a part of a value, write ~ in place of {sign}."
        )
    return ~equal if sign == "!=" else equal


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


def _comparable(column: pl.Series, bounds: list[str], condition: str) -> tuple[pl.Series, list[float] | list[str]]:
    """A column and some bounds as numbers, or as dates to the bounds' precision: `date<=1900` includes all 1900."""
    ordered = as_ordered(column)
    if ordered is None or column.name == "time":
        try:
            ordered = from_decimal_years(decimal_years(column, []) if ordered is None else ordered)
        except UserError as error:
            raise UserError(f"--where {condition!r} needs a column of numbers or dates. {error}") from None
    if ordered.dtype == pl.Date:
        if len({len(bound) for bound in bounds}) == 1 and all(map(_ISO_DATE.fullmatch, bounds)):
            return ordered.cast(pl.String).str.head(len(bounds[0])), bounds
        raise UserError(f"--where {condition!r} compares dates. Write them alike, as 1850, 1850-03 or 1850-03-14.")
    numbers = pl.Series(bounds).cast(pl.Float64, strict=False).fill_nan(None)
    if numbers.has_nulls():
        raise UserError(f"--where {condition!r} needs a number, as the column {column.name!r} holds numbers.")
    return ordered, numbers.to_list()
