"""Reading files side by side, on threads or a cluster: small ones several at a time, and large ones in chunks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import NoReturn

from authorless.data.batch import Batch
from authorless.read import limits
from authorless.read.batches import batches_of
from authorless.read.files import File
from authorless.read.formats import reader_of
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Listed, Note, Request, Rows, Unparsed, parsed
from authorless.read.search import Search
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError

LARGE_BYTES = 32 << 20  # a file with more text is cut into chunks, since a task returns all that it read at once
_USUAL_EXPANSION = 6


def read_paths(paths: Sequence[Path], request: Request) -> Iterator[Batch | Note]:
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
                yield from (_in_chunks if large else _in_groups)(list(run), request, advance)
    finally:
        search.close()


def _weight(file: File) -> int:
    packed = file.compression or file.suffix in (".parquet", ".pq", ".feather", ".arrow", ".xlsx", ".zsav")
    return file.size * (_USUAL_EXPANSION if packed else 1) + 1000


def _in_groups(files: list[File], request: Request, advance: Callable[[float], None]) -> Iterator[Batch | Note]:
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


def read_files(files: list[File], request: Request) -> list[Batch | Note]:
    """Read a few small files whole. A bad one gives none of its documents."""
    read: list[tuple[File | None, Rows | Note]] = []
    for file in files:
        try:
            read += [(file, each) for each in parsed(chain(reader_of(file)(file, request), _encoding_notes(file)))]
        except BadFileError as error:
            read.append((file, _skipped(file, error, request)))
    try:
        return list(batches_of(read, request))
    except BadFileError as error:
        if len(files) == 1:
            return [_skipped(files[0], error, request)]
        return [each for file in files for each in read_files([file], request)]  # to learn whose fault it is


def _in_chunks(files: list[File], request: Request, advance: Callable[[float], None]) -> Iterator[Batch | Note]:
    calls = ((file, chunk, request) for file in files for chunk in _chunks(file, request))
    for file, outcomes in groupby(parallel.each(read_chunk, calls), key=itemgetter(0)):
        count = 0
        for _, read in outcomes:
            if isinstance(read, BadFileError):
                yield _skipped(file, read, request, count)
                break
            count += sum(len(batch.documents) for batch in read if isinstance(batch, Batch))
            yield from read
        advance(file.size)


def _chunks(file: File, request: Request) -> Iterator[Unparsed]:
    """A fault takes its turn too, so that what is read before it does not depend on how many tasks are under way."""
    try:
        for each in chain(reader_of(file)(file, request), _encoding_notes(file)):
            yield each if callable(each) else partial(iter, [each])
    except BadFileError as error:
        yield partial(_raise, type(error), str(error))  # the error itself would keep the text alive


def _raise(kind: type[BadFileError], message: str) -> NoReturn:
    raise kind(message)


def read_chunk(file: File, chunk: Unparsed, request: Request) -> tuple[File, list[Batch | Note] | BadFileError]:
    """The file, with what one chunk of it holds or else what is wrong with that."""
    try:
        return file, list(batches_of(((file, each) for each in chunk()), request))
    except BadFileError as error:
        return file, error


def _encoding_notes(file: File) -> Iterator[Note]:
    """What was guessed in decoding a file, which is known once it has been read."""
    yield from (Listed(heading, file.shown) for heading in file.guesses)


def _skipped(file: File, error: BadFileError, request: Request, after: int = 0) -> str:
    """The note for a file that cannot be read, or the error if the user has not agreed to go on without it."""
    holds_no_documents = isinstance(error, NoTextError) and not after
    if not request.skip_bad_files and not (holds_no_documents and file.found):
        hint = "" if holds_no_documents else " To go on without it, add --skip-bad-files."
        raise UserError(f"Cannot read {file.shown!r}: {error}{hint}") from error
    what = f"all but the first {after:,} documents of " if after else ""
    return f"Skipped {what}{file.shown!r}: {error}"
