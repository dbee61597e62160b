"""Joining a table of metadata to the documents, by id or file name and never by position."""

import re
from dataclasses import dataclass

import polars as pl

from authorless.read import names
from authorless.read.formats import READERS
from authorless.read.reader import FILE, ID, Request
from authorless.runtime.errors import UserError, listing

_SUFFIX = r"(?:\.(?:basic|advanced))?(?:" + "|".join(map(re.escape, filter(None, READERS))) + r")(?:\.(?:gz|bz2|xz))?$"


@dataclass(frozen=True)
class Joined:
    """The metadata's other columns, with a row for each document, and notes on what did not match."""

    table: pl.DataFrame
    notes: list[str]


def join(documents: pl.DataFrame, metadata: pl.DataFrame, request: Request) -> Joined:
    """Find each document's row, by the column that matches most of them."""
    ids = documents[ID].fill_null(documents[FILE]) if documents[FILE].n_unique() == len(documents) else documents[ID]
    if ids.null_count() == len(ids):
        raise UserError("--metadata is joined by id, but the documents have no ids. Name their column with --id.")
    matches = {name: _matches(ids, documents[FILE], metadata[name]) for name in _candidates(metadata, request)}
    column = max(matches, key=lambda name: matches[name].count())
    keys, found = metadata[column].str.strip_chars(), matches[column]
    if not found.count():
        raise UserError(
            f"No row of --metadata matches a document. Its column {column!r} has {listing(keys.drop_nulls()[:3])}, "
            f"and the documents are {listing(ids.drop_nulls()[:3])}. Name the column with the ids or file names: --id."
        )
    rows = metadata.with_columns(keys).unique(maintain_order=True)
    repeated = keys.filter(keys.is_duplicated()).drop_nulls().unique(maintain_order=True)
    faults = {
        "Documents without a row in the metadata": ids.fill_null("(no id)").filter(found.is_null()),
        "Rows of the metadata that match no document": keys.filter(
            ~keys.is_in(found.implode()).fill_null(False)
        ).fill_null(""),
        "Ids that the metadata has more than once": repeated,
    }
    notes = [f"{fault} ({len(of):,}): {listing(of, 20)}." for fault, of in faults.items() if len(of)]
    rows = rows.filter(rows[column].is_in(found.drop_nulls().implode()))
    if len(clashes := rows[column].filter(rows[column].is_duplicated()).unique(maintain_order=True)):
        raise UserError(
            " ".join([f"The metadata has rows that disagree for {listing(clashes)}. Keep one of each.", *notes])
        )
    table = found.to_frame(column).join(rows, on=column, how="left", maintain_order="left")
    return Joined(table if names.find([column], *request.source) else table.drop(column), notes)


def _candidates(metadata: pl.DataFrame, request: Request) -> list[str]:
    """The columns that may hold ids or file names, such as `id`, `File name` and `HathiTrust ID`; or else any."""
    if request.id and (column := names.chosen(metadata.columns, request.id)):
        return [column]
    likely = [name for name in metadata.columns if re.search(r"(?:id|file|filename|path)$", names.key(name))]
    return likely or metadata.columns


def _matches(ids: pl.Series, files: pl.Series, column: pl.Series) -> pl.Series:
    """For each document the key that names it, trying the exact id first and the bare file name last.

    A loose match counts only if it is the only one on both sides.
    """
    keys = column.str.strip_chars().drop_nulls().unique(maintain_order=True)
    whole = ids.str.replace(r"#\d+$", "")  # a page that `subsample` wrote belongs to its document
    exact = [pl.when(name.is_in(keys.implode())).then(name) for name in (ids, whole)]
    found = pl.select(pl.coalesce(exact)).to_series()
    alone = pl.select(pl.when(files.is_unique()).then(files)).to_series()
    for depth in (None, 2, 1):
        for name in (whole, alone):
            left = keys.filter(~keys.is_in(found.drop_nulls().implode()))
            if found.null_count() and len(left):
                waiting = pl.select(pl.when(found.is_null()).then(name)).to_series()
                found = found.fill_null(_loose_matches(waiting, left, depth))
    return found


def _loose_matches(ids: pl.Series, keys: pl.Series, depth: int | None) -> pl.Series:
    def unambiguous(values: pl.Series, name: str) -> pl.DataFrame:
        table = pl.DataFrame({name: values, "loose": _loose(values, depth)}).drop_nulls().unique()
        return table.filter(pl.col("loose").is_unique())

    pairs = unambiguous(ids, "id").join(unambiguous(keys, "key"), on="loose")
    return ids.to_frame("id").join(pairs, on="id", how="left", maintain_order="left")["key"]


def _loose(values: pl.Series, depth: int | None) -> pl.Series:
    """Names without case or suffix: a path's last parts, or else all of it as HathiTrust spells ids in file names."""
    bare = values.str.normalize("NFC").str.to_lowercase().str.replace_all("\\", "/", literal=True)
    bare = bare.str.replace(_SUFFIX, "")
    if depth is None:
        return bare.str.replace_many([":", "/", ","], ["+", "=", "."])
    return bare.str.split("/").list.tail(depth).list.join("/")
