"""What the reader of a format is given, and what it yields."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from authorless.read import names
from authorless.read.files import FILE_NAMES, File
from authorless.settings import ReadSettings

# Columns of our own, which travel beside the user's until the catalogue is made.
ID, TEXT, SOURCE, ORIGIN, FILE = OURS = tuple(map("authorless:{}".format, "id text source origin file".split()))
FIRST_PAGE = "authorless:first page"  # becomes `Batch.first_page`
COURTS = "the opinions' courts"  # an `ORIGIN`

Record = dict[str, Any]


@dataclass(frozen=True)
class Rows:
    """Consecutive documents of one file.

    Attributes:
        table: a frame or records. A format that knows which field is what uses the names `ID`, `TEXT`, `SOURCE` and
            `ORIGIN` (in words, what the source is); otherwise the columns are found by the user's names.
        counts: for documents without word order, as in `Batch`.
    """

    table: pl.DataFrame | list[Record]
    counts: pl.DataFrame | None = None


class Listed(NamedTuple):
    """One name in a note that may apply to thousands of files or lines."""

    heading: str
    name: str


Note = Listed | str  # for the user
# A chunk of a file, cut off but not yet parsed. It may go to a worker, so it is a `partial` of a module's function.
Unparsed = Callable[[], Iterable[Rows | Note]]
Contents = Iterator[Rows | Note | Unparsed]


def parsed(contents: Iterable[Rows | Note | Unparsed]) -> Iterator[Rows | Note]:
    """Parse, here and now, whatever a reader left unparsed."""
    return chain.from_iterable(each() if callable(each) else [each] for each in contents)


def document(file: File, text: str, columns: Mapping[str, Any] | None = None) -> Rows:
    """A file that is one document."""
    name = file.name[: len(file.name) - len(file.compression)]
    return Rows([{ID: name, TEXT: text, SOURCE: file.source, ORIGIN: file.origin, **(columns or {})}])


def by_author(file: File, author: str | None, where: str) -> Record:
    """The column `author`, which is also the source unless the file lies in a folder that names one."""
    is_source = author and file.origin in (FILE_NAMES, None)
    return {"author": author} | ({SOURCE: author, ORIGIN: f"the authors in {where}"} if is_source else {})


@dataclass(frozen=True, kw_only=True)
class Request(ReadSettings):
    """The user's settings, and what the caller and the metadata add to them.

    Attributes:
        pretokenized: leave the text exactly as it is.
        joined: the columns that the metadata will add.
        like: earlier settings, whose column names apply where the user gave none and a table has them.
        expected: for a table that holds no documents, such as metadata, the names by which its header is known.
    """

    pretokenized: bool = False
    joined: tuple[str, ...] = ()
    like: Any = None
    expected: tuple[str, ...] | None = None

    @classmethod
    def of(cls, settings: ReadSettings, **more: Any) -> "Request":
        """The request with these settings."""
        return cls(**{field.name: getattr(settings, field.name) for field in fields(ReadSettings)}, **more)

    def for_columns(self, columns: Sequence[str]) -> "Request":
        """The request with those of the names in `like` that a table has."""
        if self.like is None:
            return self
        known = [*columns, *self.joined]
        given = {role: getattr(self.like, role) for role in ("text", "id", "time") if getattr(self, role) is None}
        request = replace(self, **{role: name for role, name in given.items() if name and names.chosen(known, name)})
        known += names.DERIVED if request.time or names.find(known, *names.TIME) else ()
        sources = tuple(name for name in self.like.source if names.chosen(known, name))
        if self.source or self.sources is not None or sources[:1] != self.like.source[:1]:
            return request
        return replace(request, source=sources)

    def text_column(self, columns: Sequence[str]) -> str | None:
        """The column that holds the text, if it is a table of documents."""
        return names.text_column(columns, self.for_columns(columns).text) if self.expected is None else None

    def header_names(self) -> set[str]:
        """The `names.key` of each name by which a header is known."""
        given = [name for each in (self, self.like) if each for name in (each.text, each.id, each.time, *each.source)]
        return {names.key(name) for name in self.expected or [*names.COMMON, *filter(None, given)]}
