"""The table of all documents, with their ids, sources and times, made once they are read."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from authorless.data.batch import Batch, Catalogue
from authorless.read import limits, metadata, names, times
from authorless.read.files import split_name
from authorless.read.objects import values_of
from authorless.read.reader import FILE, ID, ORIGIN, OURS, SOURCE, Listed, Note, Request
from authorless.read.values import as_text, column_of
from authorless.runtime.errors import UserError, listing

_RESERVED = re.compile(r"id|source|time|tokens|status|page|unknown_words|topic_\d+", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad\0"))


class Stream:
    """A `Reading` of any input: it hands the batches on, and keeps what describes their documents."""

    def __init__(self, read: Iterable[Batch | Note], request: Request, metadata: pl.DataFrame | None) -> None:
        self._read, self._request, self._metadata = iter(read), request, metadata
        self._tables: list[pl.DataFrame] = []
        self._columns: dict[str, None] = {}
        self._notes: list[Note] = []
        self._count = 0
        self._catalogue: Catalogue | None = None

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._read:
            if not isinstance(batch, Batch):
                self._notes.append(batch)
                continue
            self._tables.append(table := batch.documents)
            self._columns |= dict.fromkeys(batch.columns)
            known = table.select(id=pl.col(ID).fill_null(_row_number(self._count)), source=SOURCE)
            self._count += len(table)
            yield replace(batch, documents=known)
        if not self._count:
            raise UserError(" ".join(["The input holds no documents.", *_sentences(self._notes)[:20]]))

    def catalogue(self) -> Catalogue:
        """The table of all the documents. Whatever is left of the stream is read first."""
        if self._catalogue is None:
            deque(self, maxlen=0)
            tables, self._tables = self._tables, []
            notes = _sentences(self._notes)
            self._catalogue = _assembled(tables, tuple(self._columns), notes, self._request, self._metadata)
        return self._catalogue


def _sentences(notes: list[Note]) -> list[str]:
    listed: dict[str, dict[str, None]] = defaultdict(dict)
    for note in notes:
        if isinstance(note, Listed):
            listed[note.heading][note.name] = None
    lists = (f"{heading} ({len(named):,}): {listing(named, 20)}." for heading, named in listed.items())
    return [*lists, *dict.fromkeys(note for note in notes if isinstance(note, str))]


def _row_number(before: int = 0) -> pl.Expr:
    """The id of a document that has none: its place in the input, from 1."""
    return pl.int_range(before + 1, before + 1 + pl.len()).cast(pl.String)


def _assembled(
    tables: list[pl.DataFrame], columns: tuple[str, ...], notes: list[str], request: Request, about: pl.DataFrame | None
) -> Catalogue:
    """Join the batches' tables and the metadata, and settle each document's id, sources and time."""
    columns = tuple(dict.fromkeys([*columns, *request.joined]))
    request = request.for_columns(columns)
    table = _with_lists(_stacked(tables, request), request)
    if about is not None:
        table = metadata.added(table, about, request, notes)
    ids = _unique_ids(table, notes)
    time = _time(table, request.time, notes) if request.time else None
    named = [_source(table, name, time, notes) for name in request.source]
    by_source = [_tidied(column, ids, notes) for column in named or [table[SOURCE].alias("source")]]
    if named:
        origin = " and ".join(f"the {'column ' * (c.name in table.columns)}{c.name!r}" for c in named)
    else:
        origin = " and ".join(table[ORIGIN].filter(by_source[0].is_not_null()).unique(maintain_order=True).drop_nulls())
    taken = {*OURS, *(column.name for column in named)}
    others = [column for column in table if column.name not in taken and not _is_filler(column)]
    further = _renamed([*by_source[1:], *others])
    documents = pl.DataFrame([ids, by_source[0].alias("source"), *([] if time is None else [time]), *further])
    source_columns = ("source", *(column.name for column in further[: len(by_source) - 1]))
    return Catalogue(documents, source_columns, origin or "nothing", columns, tuple(dict.fromkeys(notes)))


def _stacked(tables: list[pl.DataFrame], request: Request) -> pl.DataFrame:
    """One table, in which columns that files spell differently are one, and text if their types differ.

    It is built column by column, since Polars would give every table every column first.
    """
    # Beside a table whose source column was named, a folder keeps its own sources.
    if request.source and names.key(name := request.source[0]) in names.SOURCE and not request.joined:
        has_it = [bool(names.find(table.columns, name)) for table in tables]
        for number in np.flatnonzero(np.logical_not(has_it) & any(has_it)):
            tables[number] = tables[number].with_columns(tables[number][SOURCE].alias(name))
    found: dict[str, list[tuple[int, pl.Series]]] = defaultdict(list)
    spelling: dict[str, str] = {}
    count = 0
    for table in tables:
        common = [spelling.setdefault(names.key(name), name) for name in table.columns]
        for name, column in zip(common if len(set(common)) == table.width else table.columns, table, strict=True):
            found[name].append((count, column))
        count += len(table)
    limits.check_columns(len(found.keys() - OURS), "The input")
    return pl.DataFrame({name: _spliced(columns, count) for name, columns in found.items()})


def _spliced(columns: list[tuple[int, pl.Series]], count: int) -> pl.Series:
    """A column of `count` rows, from shorter ones and the rows at which they start."""
    types = {column.dtype for _, column in columns} - {pl.Null}
    dtype = types.pop() if len(types) == 1 else None
    values = pl.concat([as_text(c) if dtype is None else c.cast(dtype) for _, c in columns], rechunk=True)
    if len(values) == count:
        return values
    rows = np.concatenate([np.arange(start, start + len(column)) for start, column in columns])
    return values.gather(pl.repeat(None, count, dtype=pl.UInt32, eager=True).scatter(rows, np.arange(len(values))))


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


def _unique_ids(table: pl.DataFrame, notes: list[str]) -> pl.Series:
    """The ids given. A document without one gets its file's name or its number, and a repeated one a suffix."""
    given = pl.col(ID).str.strip_chars().replace("", None)
    own_file = pl.when(pl.col(FILE).is_unique() & (pl.len() > 1)).then(FILE)
    ids = table.select(id=pl.coalesce(given, own_file, _row_number()))["id"]
    if len(repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        notes.append(f"Repeated ids ({len(repeated):,}) were numbered as in 'id~2': {listing(repeated)}.")
    while ids.is_duplicated().any():
        turn = pl.int_range(1, pl.len() + 1).over("id")
        ids = ids.to_frame().select(pl.when(turn == 1).then("id").otherwise(pl.format("{}~{}", "id", turn)))["id"]
    return ids


def _users_columns(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name not in OURS]


def _time(table: pl.DataFrame, name: str, notes: list[str]) -> pl.Series:
    column = names.chosen(_users_columns(table), name)
    if names.key(name) == "file":
        return times.decimal_years(times.dates_in_names(as_text(table[column or FILE]), notes), notes)
    if column is None:
        raise names.missing("time", name, _users_columns(table))
    return times.decimal_years(table[column], notes)


def _source(table: pl.DataFrame, name: str, time: pl.Series | None, notes: list[str]) -> pl.Series:
    """The column that `--source` names: one of the user's, a period of the time, or the folder or file."""
    columns, wanted = _users_columns(table), names.key(name)
    if column := names.chosen(columns, name):
        return table[column]
    if wanted in names.DERIVED:
        if time is None and not (dated := names.find(columns, *names.TIME)):
            raise UserError(f"--source {name} needs a time. Give --time one of {listing([*columns, 'file'], 30)}.")
        return times.period(_time(table, dated[0], notes) if time is None else time, wanted).alias(wanted)
    if wanted == "folder":
        return table[FILE].str.extract(r"([^/]+)/[^/]+$").alias(wanted)
    if wanted == "file":
        stems = {file: split_name(file)[0] for file in table[FILE].drop_nulls().unique()}
        return table[FILE].replace(stems).alias(wanted)
    raise names.missing("source", name, columns)


def source_key(name: str) -> str:
    """What the spellings of one source have in common: its name without case, spacing and Unicode form."""
    return "".join(unicodedata.normalize("NFKC", name).translate(_INVISIBLE).casefold().split())


def _tidied(column: pl.Series, ids: pl.Series, notes: list[str]) -> pl.Series:
    """Sources with null for a blank, and the commonest spelling of those that differ in case, spacing or form."""
    column = as_text(column)
    counted = column.drop_nulls().to_frame("name").group_by("name", maintain_order=True).len()
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in counted.sort("len", descending=True, maintain_order=True)["name"]:
        spellings[source_key(name)].append(name)
    changed: dict[str, str | None] = {}
    for group in spellings.values():
        best = " ".join(unicodedata.normalize("NFC", group[0]).translate(_INVISIBLE).split()) or None
        changed |= {name: best for name in group if name != best}
    tidy = column.replace(changed) if changed else column
    if merged := [" = ".join(group) for same, group in spellings.items() if same and len(group) > 1]:
        notes.append(f"Sources that differ only in case, spacing or Unicode form were united: {listing(merged)}.")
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
