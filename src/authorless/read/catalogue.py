"""The table of all documents, made once they are read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from authorless.data.batch import Catalogue
from authorless.read import metadata as metadata_join
from authorless.read import names, sources, times
from authorless.read.files import PLACES, split_name
from authorless.read.objects import values_of
from authorless.read.reader import COURTS, FILE, ID, ORIGIN, SOURCE, Request
from authorless.read.values import as_text, column_of
from authorless.runtime.errors import UserError, listing

_OURS = (ID, SOURCE, ORIGIN, FILE)
_RESERVED = re.compile(r"id|source|time|tokens|status|page|unknown_words|topic_\d+", re.IGNORECASE)


def row_number(before: int = 0) -> pl.Expr:
    """The id of a document that has none: its place in the input, from 1."""
    return pl.int_range(before + 1, before + 1 + pl.len()).cast(pl.String)


def assemble(
    tables: Sequence[pl.DataFrame],
    columns: tuple[str, ...],
    notes: Sequence[str],
    request: Request,
    metadata: pl.DataFrame | None,
) -> Catalogue:
    """Join the batches' tables and the metadata, and settle each document's id, sources and time."""
    notes = list(notes)
    columns = tuple(dict.fromkeys([*columns, *(() if metadata is None else metadata.columns)]))
    request = request.for_columns(columns)
    table = _with_lists(_stacked(tables, request, metadata), request)
    if metadata is not None:
        joined = metadata_join.join(table, metadata, request)
        table = _with_metadata(table, joined.table, request)
        notes += joined.notes
    ids = _unique_ids(table, notes)
    time = _time(table, request.time, notes) if request.time else None
    named = [_source(table, name, time, notes) for name in request.source]
    by_source = [_tidied(column, ids, notes) for column in named or [table[SOURCE].alias("source")]]
    if named:
        origin = " and ".join(f"the {'column ' * (c.name in table.columns)}{c.name!r}" for c in named)
    else:
        origin = " and ".join(table.filter(by_source[0].is_not_null())[ORIGIN].unique(maintain_order=True).drop_nulls())
    taken = {*_OURS, *(column.name for column in named)}
    others = [column for column in table if column.name not in taken and not _is_filler(column)]
    further = _renamed([*by_source[1:], *others])
    documents = pl.DataFrame([ids, by_source[0].alias("source"), *([] if time is None else [time]), *further])
    source_columns = ("source", *(column.name for column in further[: len(by_source) - 1]))
    return Catalogue(documents, source_columns, origin or "nothing", columns, tuple(notes))


def _stacked(tables: Sequence[pl.DataFrame], request: Request, metadata: pl.DataFrame | None) -> pl.DataFrame:
    """One table, in which columns that files spell differently are one, and text if their types differ."""
    spelling: dict[str, str] = {}
    types: dict[str, set[Any]] = {}
    renamed = []
    for table in tables:
        for name in table.columns:
            spelling.setdefault(names.key(name), name)
        common = [spelling[names.key(name)] for name in table.columns]
        renamed.append(
            table.rename(dict(zip(table.columns, common, strict=True))) if len(set(common)) == table.width else table
        )
        for name, dtype in renamed[-1].schema.items():
            types.setdefault(name, set()).update({dtype} - {pl.Null})
    mixed = {name for name, found in types.items() if len(found) > 1}
    renamed = [
        table.with_columns(as_text(table[name]) for name in mixed.intersection(table.columns)) for table in renamed
    ]
    # Beside a table whose source column was named, a folder keeps its own sources.
    first = names.chosen(list(types), request.source[0]) if request.source else None
    if first and types[first] <= {pl.String} and names.key(first) in names.SOURCE and metadata is None:
        renamed = [
            table if first in table.columns else table.with_columns(table[SOURCE].alias(first)) for table in renamed
        ]
    return pl.concat(renamed, how="diagonal_relaxed", rechunk=True)


def _with_lists(table: pl.DataFrame, request: Request) -> pl.DataFrame:
    """Add the ids and sources that a caller gave as lists."""
    if request.ids is not None:
        table = table.with_columns(_listed(request.ids, "ids", len(table)).alias(ID))
    if request.sources is not None:
        given = _listed(request.sources, "sources", len(table))
        table = table.with_columns(given.alias(SOURCE), pl.lit("the sources given").alias(ORIGIN))
    return table


def _listed(given: Any, option: str, count: int) -> pl.Series:
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise UserError(f"{option}= must be a list with an entry for each text. A column is named with {option[:-1]}=.")
    column = as_text(column_of(list(values_of(given))))
    if len(column) != count:
        raise UserError(f"There are {count:,} documents but {len(column):,} {option}. Give one for each.")
    return column


def _with_metadata(table: pl.DataFrame, joined: pl.DataFrame, request: Request) -> pl.DataFrame:
    """Add the metadata's columns. Where a document has a value too, the metadata's wins."""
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
    for added in joined:
        same = names.chosen(table.columns, added.name)
        table = table.with_columns(added.fill_null(as_text(table[same])).alias(same) if same else added)
    return table


def _unique_ids(table: pl.DataFrame, notes: list[str]) -> pl.Series:
    """The ids given. A document without one gets its file's name or its number, and a repeated one a suffix."""
    given = pl.col(ID).str.strip_chars().replace("", None)
    own_file = pl.when(pl.col(FILE).is_unique() & (pl.len() > 1)).then(FILE)
    ids = table.select(id=pl.coalesce(given, own_file, row_number()))["id"]
    if len(repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        notes.append(f"Repeated ids ({len(repeated):,}) were numbered as in 'id~2': {listing(repeated)}.")
    while ids.is_duplicated().any():
        turn = pl.int_range(1, pl.len() + 1).over("id")
        ids = ids.to_frame().select(pl.when(turn == 1).then("id").otherwise(pl.format("{}~{}", "id", turn)))["id"]
    return ids


def _users_columns(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in _OURS]


def _time(table: pl.DataFrame, name: str, notes: list[str]) -> pl.Series:
    if (column := names.chosen(_users_columns(table), name)) is None:
        raise names.missing("time", name, _users_columns(table))
    time, remarks = times.decimal_years(table[column])
    notes += [remark for remark in remarks if remark not in notes]
    return time


def _source(table: pl.DataFrame, name: str, time: pl.Series | None, notes: list[str]) -> pl.Series:
    """The column that `--source` names: one of the user's, a period of the time, or the folder or file."""
    columns, wanted = _users_columns(table), names.key(name)
    if column := names.chosen(columns, name):
        return table[column]
    if wanted in names.DERIVED:
        if time is None and not (dated := names.find(columns, *names.TIME)):
            raise UserError(f"--source {name} needs a time. Name its column with --time: {listing(columns, 30)}.")
        return times.period(_time(table, dated[0], notes) if time is None else time, wanted).alias(wanted)
    if wanted == "folder":
        return table[FILE].str.extract(r"([^/]+)/[^/]+$").alias(wanted)
    if wanted == "file":
        stems = {file: split_name(file)[0] for file in table[FILE].drop_nulls().unique()}
        return table[FILE].replace(stems).alias(wanted)
    raise names.missing("source", name, columns)


def _tidied(column: pl.Series, ids: pl.Series, notes: list[str]) -> pl.Series:
    tidy, remarks = sources.united(column)
    notes += remarks
    if 0 < tidy.null_count() < len(tidy):
        blank = ids.filter(tidy.is_null())
        notes.append(f"Documents with a blank {column.name!r} ({len(blank):,}) count for no source: {listing(blank)}.")
    return tidy


def _is_filler(column: pl.Series) -> bool:
    """Whether a column has neither a name nor a value, as after a trailing separator."""
    return column.null_count() == len(column) and bool(re.fullmatch(r"column_\d+", column.name))


def _renamed(columns: list[pl.Series]) -> list[pl.Series]:
    """The user's columns, with the prefix `meta_` where a name is one of ours."""
    taken = {column.name for column in columns}
    renamed = {}
    for column in columns:
        name = column.name
        while _RESERVED.fullmatch(name) or name in renamed or (name != column.name and name in taken):
            name = f"meta_{name}"
        renamed[name] = (column.cast(pl.String) if column.dtype == pl.Null else column).alias(name)
    return list(renamed.values())
