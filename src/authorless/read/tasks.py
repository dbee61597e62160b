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
from authorless.read.formats import EFFORT, ISOLATED, READ_WHOLE, reader_of
from authorless.read.formats.listings import with_context
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Listed, Note, Request, Rows, Unparsed, parsed
from authorless.read.search import Search
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError
from authorless.runtime.processes import ProcessDiedError, Processes

LARGE_BYTES = 32 << 20  # a file with more text is cut into chunks, since a task returns all that it read at once
_USUAL_EXPANSION = 6
_WORTH_PROCESSES = 48 << 20  # the weight of about two seconds' work, which repays their start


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
        files, notes = with_context(files, request)
        yield from notes
        with progress.task("Reading", sum(file.size for file in files)) as advance, Processes() as processes:
            apart = _Apart(processes, files)
            for large, run in groupby(files, key=lambda f: _weight(f) > LARGE_BYTES and f.suffix not in READ_WHOLE):
                yield from (_in_chunks if large else _in_groups)(list(run), request, apart, advance)
    finally:
        search.close()


def _weight(file: File) -> int:
    packed = file.compression or file.suffix in (".parquet", ".pq", ".feather", ".arrow", ".xlsx", ".zsav")
    return file.size * (_USUAL_EXPANSION if packed else 1) * EFFORT.get(file.suffix, 1) + 1000


class _Apart:
    """Hands the files that threads cannot share to processes of their own."""

    def __init__(self, processes: Processes, files: list[File]) -> None:
        worth_it = sum(_weight(file) for file in files if file.suffix in EFFORT) > _WORTH_PROCESSES
        self.processes, self.suffixes = processes, EFFORT if worth_it and parallel.workers().threads > 1 else [ISOLATED]

    def read_files(self, files: list[File], request: Request) -> list[Batch | Note]:
        if not any(file.suffix in self.suffixes for file in files):
            return read_files(files, request)
        try:
            return self.processes.call(read_files, files, request)
        except ProcessDiedError as death:
            if len(files) > 1:  # to learn whose fault it is
                return [item for file in files for item in self.read_files([file], request)]
            return [_skipped(files[0], _cause(death), request)]

    def read_chunk(
        self, file: File, chunk: Unparsed, request: Request
    ) -> tuple[File, list[Batch | Note] | BadFileError]:
        if file.suffix not in self.suffixes:
            return read_chunk(file, chunk, request)
        try:
            return self.processes.call(read_chunk, file, chunk, request)
        except ProcessDiedError as death:
            return file, _cause(death)


def _cause(death: ProcessDiedError) -> BadFileError:
    if death.over_limit:
        return BadFileError(f"reading it takes over {limits.PDF_MEMORY_BYTES >> 20} MB of memory. Save it as text.")
    return BadFileError(f"the process that read it ended (status {death.status}). It may be damaged, or too large.")


def _in_groups(
    files: list[File], request: Request, apart: _Apart, advance: Callable[[float], None]
) -> Iterator[Batch | Note]:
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
    for group, items in zip(groups, parallel.each(read_files if remote else apart.read_files, calls), strict=True):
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


def _in_chunks(
    files: list[File], request: Request, apart: _Apart, advance: Callable[[float], None]
) -> Iterator[Batch | Note]:
    calls = ((file, chunk, request) for file in files for chunk in _chunks(file, request))
    remote = parallel.workers().client is not None
    for file, outcomes in groupby(parallel.each(read_chunk if remote else apart.read_chunk, calls), key=itemgetter(0)):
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
