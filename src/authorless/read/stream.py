"""The stream of documents: files are read side by side, and handed on in order."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import polars as pl

from authorless import parallel, progress
from authorless.data.batch import Batch, Catalogue
from authorless.errors import UserError, listing
from authorless.read import catalogue, limits, names
from authorless.read.files import File
from authorless.read.formats import reader_of
from authorless.read.limits import BadFileError
from authorless.read.parts import ID, SOURCE, Part
from authorless.read.pieces import Piece, pieces_of
from authorless.read.request import Request
from authorless.read.search import Search

STREAMED_BYTES = 32 << 20  # a file with more text is streamed by the caller, since a worker returns all at once
_USUAL_EXPANSION = 6


class Listed(NamedTuple):
    """One name in a note that may apply to thousands of files."""

    heading: str
    name: str


Item = Piece | Listed | str  # a string is a note for the user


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
            heading, listed = self._listed.popitem()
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


def items_in(paths: Sequence[Path], request: Request) -> Iterator[Item]:
    """Everything in some files, folders and archives."""
    search = Search(request)
    try:
        files = search.files(paths)
        yield from (Listed(f"Skipped {why}", name) for why, listed in search.skipped.items() for name in listed)
        yield from (_skipped(file, error, request) for file, error in search.bad)
        if len(files) == 1:  # so a folder's only table says what it lacks, and is not taken for a source
            files = [replace(files[0], found=False)]
        with progress.task("Reading", sum(file.size for file in files)) as advance:
            for large, run in groupby(files, key=lambda file: _weight(file) > STREAMED_BYTES):
                yield from (_streamed if large else _side_by_side)(list(run), request, advance)
    finally:
        search.close()


def _weight(file: File) -> int:
    packed = file.compression or file.suffix in (".parquet", ".pq", ".xlsx")
    return file.size * (_USUAL_EXPANSION if packed else 1) + 1000


def _side_by_side(files: list[File], request: Request, advance: Callable[[float], None]) -> Iterator[Item]:
    groups: list[list[File]] = []
    room = 0
    for file in files:
        if room <= 0:
            groups.append([])
            room = limits.BATCH_BYTES
        groups[-1].append(file)
        room -= _weight(file) * (8 if file.compression == ".bz2" else 1)  # bzip2 packs Extracted Features tightly
    remote = parallel.workers().client is not None
    # Workers have no use for the user's frames and lists.
    light = replace(request, metadata=None, ids=None, sources=None)
    calls = (([_for_worker(file) if remote else file for file in group], light) for group in groups)
    for group, items in zip(groups, parallel.each(read_files, calls), strict=True):
        yield from items
        advance(sum(file.size for file in group))


def _for_worker(file: File) -> File:
    return replace(file.portable(), path=str(Path(file.path).absolute()))


def read_files(files: list[File], request: Request) -> list[Item]:
    """Read a few small files whole. A bad one gives none of its documents."""
    parts: list[tuple[File | None, Part]] = []
    notes: list[Item] = []
    for file in files:
        try:
            found = list(reader_of(file)(file, request))
        except BadFileError as error:
            notes.append(_skipped(file, error, request))
        else:
            parts += [(file, part) for part in found if isinstance(part, Part)]
            notes += [note for note in found if isinstance(note, str)] + _encoding_note(file)
    try:
        return [*notes, *pieces_of(parts, request)]
    except BadFileError as error:
        if len(files) == 1:
            return [_skipped(files[0], error, request)]
        return [item for file in files for item in read_files([file], request)]  # to learn whose fault it is


def _streamed(files: list[File], request: Request, advance: Callable[[float], None]) -> Iterator[Item]:
    for file in files:
        count = 0
        try:
            for part in reader_of(file)(file, request):
                for item in [part] if isinstance(part, str) else pieces_of([(file, part)], request):
                    count += len(item.batch.documents) if isinstance(item, Piece) else 0
                    yield item
        except BadFileError as error:
            yield _skipped(file, error, request, count)
        yield from _encoding_note(file)
        advance(file.size)


def _encoding_note(file: File) -> list[Item]:
    """Any encoding but Unicode's is a guess, which the user should be able to check."""
    guessed = [name for name in file.encodings if not name.startswith(("ascii", "utf"))]
    return [Listed(f"Read as {name}, which --encoding can change", file.shown) for name in guessed]


def _skipped(file: File, error: BadFileError, request: Request, after: int = 0) -> str:
    """The note for a file that cannot be read, or the error if the user has not agreed to go on without it."""
    holds_no_documents = isinstance(error, names.NoTextError) and not after
    if not request.skip_bad_files and not (holds_no_documents and file.found):
        hint = "" if holds_no_documents else " To go on without it, add --skip-bad-files."
        raise UserError(f"Cannot read {file.shown!r}: {error}{hint}") from error
    what = f"all but the first {after:,} documents of " if after else ""
    return f"Skipped {what}{file.shown!r}: {error}"
