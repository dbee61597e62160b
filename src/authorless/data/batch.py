"""What a reader hands to preparation."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import polars as pl


@dataclass(frozen=True)
class Batch:
    """A few megabytes of consecutive documents. Exactly one of `text`, `tokens` and `counts` is set.

    Attributes:
        documents: a row for each document, with its `id` and whatever else is known of it.
        text: each document's running text.
        tokens: each document's list of tokens, as the user made them.
        counts: for input without word order, the columns `document` (a row of `documents`), `page` (its number in
            the document), `word`, `count` and perhaps `tag`, sorted by document and page. A page without words
            has one row, with a null word. Words are raw: preparation still applies its rules to them.
        columns: the columns as the input had them, for messages.
        first_page: for each text whose own pages are parted by form feeds, the number of the first; else null.
    """

    documents: pl.DataFrame
    text: pl.Series | None = None
    tokens: pl.Series | None = None
    counts: pl.DataFrame | None = None
    columns: tuple[str, ...] = ()
    first_page: pl.Series | None = None


@dataclass(frozen=True)
class Catalogue:
    """All the documents that were read, in input order.

    Attributes:
        documents: `id` (unique text), `source` (text; null where unknown), `time` (a decimal year) if one was asked
            for, then the user's other columns.
        source_columns: the columns of `documents` that hold sources, `source` first.
        source_origin: in words, what was taken as the source, such as "the column 'author'" or "subfolders".
        columns: every column that the input had, for messages.
        notes: whatever was skipped, merged or assumed, a sentence each.
    """

    documents: pl.DataFrame
    source_columns: tuple[str, ...] = ("source",)
    source_origin: str = "the sources given"
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = field(default=())


class Reading(Protocol):
    """A stream of documents. Iterate over it once; `catalogue` is then complete."""

    def __iter__(self) -> Iterator[Batch]: ...

    def catalogue(self) -> Catalogue:
        """The table of the documents that the stream held."""
