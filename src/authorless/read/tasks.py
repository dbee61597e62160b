"""Reading files side by side, on threads or a cluster: small ones several at a time, and large ones in portions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from authorless.read import limits
from authorless.read.files import File
from authorless.read.formats import reader_of
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.pieces import Item, Piece, pieces_of
from authorless.read.reader import Listed, Note, Request, Rows, Unparsed, parsed
from authorless.read.search import Search
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError

LARGE_BYTES = 32 << 20  # a file with more text is cut into portions, since a task returns all that it read at once
_USUAL_EXPANSION = 6

Portion = Rows | Note | Unparsed | BadFileError


def items_in(paths: Sequence[Path], request: Request) -> Iterator[Item]:
    """Everything in some files, folders and archives, in order."""
    search = Search(request)
    try:
        files = search.files(paths)
        yield from (Listed(f"Skipped {why}", name) for why, listed in search.skipped.items() for name in listed)
        yield from (_skipped(file, error, request) for file, error in search.bad)
        if len(files) == 1:  # so a folder's only table says what it lacks, and is not taken for a source
            files = [replace(files[0], found=False)]
        request = replace(request, metadata=None, ids=None, sources=None)  # workers have no use for frames and lists
        with progress.task("Reading", sum(file.size for file in files)) as advance:
            for large, run in groupby(files, key=lambda file: _weight(file) > LARGE_BYTES):
                yield from (_in_portions if large else _in_groups)(list(run), request, advance)
    finally:
        search.close()


def _weight(file: File) -> int:
    packed = file.compression or file.suffix in (".parquet", ".pq", ".xlsx")
    return file.size * (_USUAL_EXPANSION if packed else 1) + 1000


def _in_groups(files: list[File], request: Request, advance: Callable[[float], None]) -> Iterator[Item]:
    groups: list[list[File]] = []
    room = 0
    for file in files:
        if room <= 0:
            groups.append([])
            room = limits.BATCH_BYTES
        groups[-1].append(file)
        room -= _weight(file)
    remote = parallel.workers().client is not None
    calls = (([file.portable() if remote else file for file in group], request) for group in groups)
    for group, items in zip(groups, parallel.each(read_files, calls), strict=True):
        yield from items
        advance(sum(file.size for file in group))


def read_files(files: list[File], request: Request) -> list[Item]:
    """Read a few small files whole. A bad one gives none of its documents."""
    parts: list[tuple[File | None, Rows]] = []
    notes: list[Item] = []
    for file in files:
        try:
            found = list(parsed(reader_of(file)(file, request)))
        except BadFileError as error:
            notes.append(_skipped(file, error, request))
        else:
            parts += [(file, part) for part in found if isinstance(part, Rows)]
            notes += [note for note in found if not isinstance(note, Rows)] + _encoding_note(file)
    try:
        return [*notes, *pieces_of(parts, request)]
    except BadFileError as error:
        if len(files) == 1:
            return [_skipped(files[0], error, request)]
        return [item for file in files for item in read_files([file], request)]  # to learn whose fault it is


def _in_portions(files: list[File], request: Request, advance: Callable[[float], None]) -> Iterator[Item]:
    calls = ((file, portion, request) for file in files for portion in _portions(file, request))
    for file, outcomes in groupby(parallel.each(read_portion, calls), key=itemgetter(0)):
        count = 0
        for _, items in outcomes:
            if isinstance(items, BadFileError):
                yield _skipped(file, items, request, count)
                break
            count += sum(len(item.batch.documents) for item in items if isinstance(item, Piece))
            yield from items
        advance(file.size)


def _portions(file: File, request: Request) -> Iterator[Portion]:
    """A fault takes its turn too, so that what is read before it does not depend on how many tasks are under way."""
    try:
        yield from reader_of(file)(file, request)
        yield from _encoding_note(file)
    except BadFileError as error:
        yield error


def read_portion(file: File, portion: Portion, request: Request) -> tuple[File, list[Item] | BadFileError]:
    """The file, with what one portion of it holds or else what is wrong with that."""
    if isinstance(portion, BadFileError):
        return file, portion
    items: list[Item] = []
    try:
        for part in parsed([portion]):
            items += pieces_of([(file, part)], request) if isinstance(part, Rows) else [part]
    except BadFileError as error:
        return file, error
    return file, items


def _encoding_note(file: File) -> list[Note]:
    """Any encoding but Unicode's is a guess, which the user should be able to check."""
    guessed = [name for name in file.encodings if not name.startswith(("ascii", "utf"))]
    return [Listed(f"Read as {name}, which --encoding can change", file.shown) for name in guessed]


def _skipped(file: File, error: BadFileError, request: Request, after: int = 0) -> str:
    """The note for a file that cannot be read, or the error if the user has not agreed to go on without it."""
    holds_no_documents = isinstance(error, NoTextError) and not after
    if not request.skip_bad_files and not (holds_no_documents and file.found):
        hint = "" if holds_no_documents else " To go on without it, add --skip-bad-files."
        raise UserError(f"Cannot read {file.shown!r}: {error}{hint}") from error
    what = f"all but the first {after:,} documents of " if after else ""
    return f"Skipped {what}{file.shown!r}: {error}"
