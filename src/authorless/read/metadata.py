"""Joining a table of metadata to the documents, by id or file name and never by position."""

import re

import polars as pl

from authorless.read import names
from authorless.read.files import PLACES
from authorless.read.formats import READERS
from authorless.read.reader import COURTS, FILE, ID, ORIGIN, SOURCE, Request
from authorless.read.values import as_text
from authorless.runtime.errors import UserError, listing

_SUFFIX = r"(?:\.(?:basic|advanced))?(?:" + "|".join(map(re.escape, filter(None, READERS))) + r")(?:\.(?:gz|bz2|xz))?$"


def added(table: pl.DataFrame, metadata: pl.DataFrame, request: Request, notes: list[str]) -> pl.DataFrame:
    """The documents with the metadata's columns. Where a document has a value too, the metadata's wins."""
    joined = _rows_of(table, metadata, request, notes)
    if not request.source and request.sources is None:
        origins = table[ORIGIN].unique().drop_nulls().to_list()
        legal = names.find(joined.columns, "jurisdiction", "state") if COURTS in origins else []
        if column := names.source_column(joined.columns) or next(iter(legal), None):
            own = [match[1] for origin in origins if (match := re.fullmatch(r"the column '(.*)'", origin))]
            names.source_column([column, *(name for name in own if not names.find([column], name))])
            # A folder's or a file's name must not pass for one more author.
            keeps_own = joined[column].is_null() & ~table[ORIGIN].is_in(PLACES)
            table = table.with_columns(
                pl.when(keeps_own).then(SOURCE).otherwise(joined[column]).alias(SOURCE),
                pl.when(keeps_own).then(ORIGIN).otherwise(pl.lit(f"the metadata's column {column!r}")).alias(ORIGIN),
            )
            joined = joined if names.find([column], request.time or "") else joined.drop(column)
    for new in joined:
        same = names.chosen(table.columns, new.name)
        table = table.with_columns(new.fill_null(as_text(table[same])).alias(same) if same else new)
    return table


def _rows_of(documents: pl.DataFrame, metadata: pl.DataFrame, request: Request, notes: list[str]) -> pl.DataFrame:
    """The metadata with a row for each document."""
    ids = documents[ID].fill_null(documents[FILE]) if documents[FILE].n_unique() == len(documents) else documents[ID]
    if ids.null_count() == len(ids):
        raise UserError("--metadata is joined by id, but the documents have no ids. Name their column with --id.")
    rows = metadata.unique(maintain_order=True)
    found = _key(ids, documents[FILE], rows, request)
    keys = metadata[column := found.name]
    faults = {
        "Documents without a row in the metadata": ids.fill_null("(no id)").filter(found.is_null()),
        "Rows of the metadata that match no document": keys.fill_null("").filter(
            ~keys.is_in(found.implode()).fill_null(False)
        ),
        "Ids that the metadata has more than once": keys.filter(keys.is_duplicated()).drop_nulls().unique().sort(),
    }
    complaints = [f"{fault} ({len(of):,}): {listing(of, 20)}." for fault, of in faults.items() if len(of)]
    rows = rows.filter(rows[column].is_in(found.drop_nulls().implode()))
    if len(clashes := rows[column].filter(rows[column].is_duplicated()).unique(maintain_order=True)):
        raise UserError(
            " ".join([f"The metadata has rows that disagree for {listing(clashes)}. Keep one of each.", *complaints])
        )
    notes += [f"The metadata was joined on its column {column!r}.", *complaints]
    table = found.to_frame().join(rows, on=column, how="left", maintain_order="left")
    return table if names.find([column], *request.source, request.time or "") else table.drop(column)


def _key(ids: pl.Series, files: pl.Series, metadata: pl.DataFrame, request: Request) -> pl.Series:
    """The column to join on, with the value that names each document.

    A running number may match ids by accident, and a file's name with its suffix cannot. So columns with such names
    come first. Those that are left must give every document the same row.
    """
    if given := names.chosen(metadata.columns, request.id or ""):
        likely, others = [given], []
    else:
        likely = [name for name in metadata.columns if re.search(r"(?:id|file|filename|path)$", names.key(name))]
        others = [name for name in metadata.columns if name not in likely]
    is_key = {column.name: 2 * column.drop_nulls().n_unique() > column.count() for column in metadata}
    found = [_matches(ids, files, metadata[name]).alias(name) for name in [*likely, *filter(is_key.get, others)]]
    found = [c for c in found if c.count()]
    by_name = [c for c in found if 2 * c.str.contains("(?i)" + _SUFFIX).sum() >= max(map(pl.Series.count, found))]
    if not (usable := by_name or [c for c in found if c.name in likely or not likely]):
        column = metadata[[*likely, *others][0]]
        raise UserError(
            f"No row of --metadata matches a document. Its column {column.name!r} has {listing(column[:3])}, and the "
            f"documents are {listing(ids.drop_nulls()[:3])}. Name the column with the ids or file names: --id."
        )
    best = max(usable, key=lambda column: (column.count(), is_key[column.name]))
    for rival in (c for c in by_name or found if c is not best and is_key[c.name] and 2 * c.count() >= best.count()):
        pairs = pl.DataFrame([best, rival]).drop_nulls()
        if len(pairs.join(metadata, on=pairs.columns, how="anti")):
            raise UserError(
                f"The columns {best.name!r} and {rival.name!r} of --metadata both name the documents, but give them "
                f"different rows. Say which is meant with --id, as in --id {rival.name!r}."
            )
    return best


def _matches(ids: pl.Series, files: pl.Series, column: pl.Series) -> pl.Series:
    """For each document the key that names it, trying the exact id first and the bare file name last.

    A loose match counts only if it is the only one on both sides.
    """
    keys = column.drop_nulls().unique(maintain_order=True)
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
