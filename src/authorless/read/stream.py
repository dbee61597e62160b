"""The stream of documents: batches are handed on, and what describes them is kept for the catalogue."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from authorless.data.batch import Batch, Catalogue
from authorless.read import catalogue
from authorless.read.pieces import Item, Piece
from authorless.read.reader import ID, SOURCE, Listed, Request
from authorless.runtime.errors import UserError, listing


class Stream:
    """A `Reading` of any input."""

    def __init__(self, items: Iterable[Item], request: Request, metadata: pl.DataFrame | None) -> None:
        self._items, self._request, self._metadata = iter(items), request, metadata
        self._tables: list[pl.DataFrame] = []
        self._columns: dict[str, None] = {}
        self._notes: list[str] = []
        self._listed: dict[str, list[str]] = defaultdict(list)
        self._count = 0
        self._catalogue: Catalogue | None = None

    def __iter__(self) -> Iterator[Batch]:
        for item in self._items:
            if isinstance(item, Piece):
                yield self._taken(item)
            elif isinstance(item, Listed):
                self._listed[item.heading].append(item.name)
            else:
                self._notes.append(item)
        while self._listed:
            heading, named = self._listed.popitem()
            listed = dict.fromkeys(named)
            self._notes.insert(0, f"{heading} ({len(listed):,}): {listing(listed, 20)}.")
        if not self._count:
            raise UserError(" ".join(["The input holds no documents.", *self._notes[:20]]))

    def _taken(self, piece: Piece) -> Batch:
        table = piece.batch.documents
        self._tables.append(table)
        self._columns |= dict.fromkeys(piece.columns)
        known = table.select(id=pl.col(ID).fill_null(catalogue.row_number(self._count)), source=SOURCE)
        self._count += len(table)
        return replace(piece.batch, documents=known)

    def catalogue(self) -> Catalogue:
        """The table of all the documents. Whatever is left of the stream is read first."""
        if self._catalogue is None:
            for _ in self:
                pass
            self._catalogue = catalogue.assemble(
                self._tables, tuple(self._columns), self._notes, self._request, self._metadata
            )
            self._tables = []
        return self._catalogue
