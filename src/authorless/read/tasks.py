"""Reading files side by side, on threads or a cluster: small ones several at a time, and large ones in chunks."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, NoReturn

from authorless.data.batch import Batch
from authorless.read import limits
from authorless.read.batches import batches_of
from authorless.read.files import File
from authorless.read.formats import EFFORT, ISOLATED, READ_WHOLE, reader_of
from authorless.read.formats.listings import with_context
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Listed, Note, Request, Rows, Unparsed, parsed
from authorless.read.search import Search
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError
from authorless.runtime.processes import ProcessDiedError, Processes

LARGE_BYTES = 32 << 20  # a file with more text is cut into chunks, since a task returns all that it read at once
_USUAL_EXPANSION = 6
_WORTH_PROCESSES = 48 << 20  # the weight of about two seconds' work, which repays their start


class Fault(NamedTuple):
    """A file that cannot be read, and why."""

    file: File
    error: BadFileError


Task = list[tuple[File, Unparsed]]  # a few small files, or one chunk of a large one
Result = tuple[dict[str, int], list[Batch | Note | Fault]]  # the sizes of a task's files, and what they hold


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
            yield from _results(files, request, processes, advance)
    finally:
        search.close()


def _results(
    files: list[File], request: Request, processes: Processes, advance: Callable[[float], None]
) -> Iterator[Batch | Note]:
    """What the tasks read. A file that has a fault gives only the chunks before it."""
    remote, threads = parallel.workers().client is not None, parallel.workers().threads
    worth_it = threads > 1 and sum(_weight(file) for file in files if file.suffix in EFFORT) > _WORTH_PROCESSES
    run = read_task if remote else partial(_read_apart, processes, EFFORT if worth_it else [ISOLATED])
    calls = ((task, request) for task in _tasks(files, request, remote))
    for sizes, results in groupby(parallel.each(run, calls), key=itemgetter(0)):
        count = 0
        for each in chain.from_iterable(read for _, read in results):
            if isinstance(each, Fault):
                yield _skipped(*each, request, count if len(sizes) == 1 else 0)
                if len(sizes) == 1:
                    break
            else:
                count += len(each.documents) if isinstance(each, Batch) else 0
                yield each
        advance(sum(sizes.values()))


def _weight(file: File) -> int:
    packed = file.compression or file.suffix in (".parquet", ".pq", ".feather", ".arrow", ".xlsx", ".zsav")
    return file.size * (_USUAL_EXPANSION if packed else 1) * EFFORT.get(file.suffix, 1) + 1000


def _tasks(files: list[File], request: Request, remote: bool) -> Iterator[Task]:
    task, room = Task(), limits.BATCH_BYTES
    for file in files:
        is_large = (weight := _weight(file)) > LARGE_BYTES and file.suffix not in READ_WHOLE
        if task and (is_large or room <= 0):
            yield task
            task, room = [], limits.BATCH_BYTES
        if is_large:
            yield from ([(file, chunk)] for chunk in _chunks(file, request))
        else:
            task.append((file, partial(_whole, file.portable() if remote else file, request)))
            room -= weight
    if task:
        yield task


def _contents(file: File, request: Request) -> Contents:
    yield from reader_of(file)(file, request)
    yield from (Listed(heading, file.shown) for heading in file.guesses)


def _whole(file: File, request: Request) -> Iterator[Rows | Note]:
    return parsed(_contents(file, request))


def _chunks(file: File, request: Request) -> Iterator[Unparsed]:
    """A fault takes its turn too, so that what is read before it does not depend on how many tasks are under way."""
    try:
        yield from (each if callable(each) else partial(iter, [each]) for each in _contents(file, request))
    except BadFileError as error:
        yield partial(_raise, type(error), str(error))  # the error itself would keep the text alive


def _raise(kind: type[BadFileError], message: str) -> NoReturn:
    raise kind(message)


def read_task(task: Task, request: Request) -> Result:
    """Parse a few small files, or one chunk of a large one."""
    read: list[tuple[File | None, Rows | Note]] = []
    faults, sizes = [], {file.shown: file.size for file, _ in task}
    for file, unparsed in task:
        try:
            read += [(file, each) for each in unparsed()]
        except BadFileError as error:
            faults.append(Fault(file, type(error)(str(error))))
    try:
        return sizes, [*faults, *batches_of(read, request)]
    except BadFileError as error:
        return _blamed(task, error, partial(read_task, request=request))


def _read_apart(processes: Processes, suffixes: Collection[str], task: Task, request: Request) -> Result:
    """`read_task`, in a process of its own for the formats that threads cannot share."""
    if not any(file.suffix in suffixes for file, _ in task):
        return read_task(task, request)
    try:
        return processes.call(read_task, task, request)
    except ProcessDiedError as death:
        cause = f"the process that read it ended (status {death.status}). It may be damaged, or too large."
        if death.over_limit:
            cause = f"reading it takes over {limits.PDF_MEMORY_BYTES >> 20} MB of memory. Save it as text."
        return _blamed(task, BadFileError(cause), partial(_read_apart, processes, suffixes, request=request))


def _blamed(task: Task, error: BadFileError, run: Callable[[Task], Result]) -> Result:
    """The result of a task that failed. Several files are read again one by one, to learn whose fault it is."""
    read = [Fault(task[0][0], error)] if len(task) == 1 else [each for one in task for each in run([one])[1]]
    return {file.shown: file.size for file, _ in task}, list(read)


def _skipped(file: File, error: BadFileError, request: Request, after: int = 0) -> str:
    """The note for a file that cannot be read, or the error if the user has not agreed to go on without it."""
    holds_no_documents = isinstance(error, NoTextError) and not after
    if not request.skip_bad_files and not (holds_no_documents and file.found):
        hint = "" if holds_no_documents else " To go on without it, add --skip-bad-files."
        raise UserError(f"Cannot read {file.shown!r}: {error}{hint}") from error
    what = f"all but the first {after:,} documents of " if after else ""
    return f"Skipped {what}{file.shown!r}: {error}"
