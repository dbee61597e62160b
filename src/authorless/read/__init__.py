"""Turn whatever the user has into a stream of documents.

`search` finds the files, a module of `formats` reads each into rows, `batches` finds the text among their columns,
`tasks` runs all that in parallel, and `catalogue` hands the batches on and settles ids, sources and times at the end.
A large file is first cut into chunks, which are parsed side by side.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from authorless.data.batch import Batch, Reading
from authorless.read import names, objects
from authorless.read.batches import batches_of
from authorless.read.catalogue import Stream, source_key
from authorless.read.decoding import check_encoding
from authorless.read.limits import BadFileError
from authorless.read.lists import read_metadata, read_table, read_words, words_of_columns
from authorless.read.paths import are_paths, existing, spare_inputs
from authorless.read.reader import Note, Request, Rows
from authorless.read.tasks import read_paths
from authorless.runtime.errors import UserError
from authorless.settings import ReadSettings

__all__ = ["read", "read_table", "read_words", "source_key", "spare_inputs", "words_of_columns"]


def read(
    inputs: Any,
    settings: ReadSettings,
    *,
    vocabulary: Any = None,
    pretokenized: bool = False,
    like: ReadSettings | None = None,
) -> Reading:
    """Open the inputs as a stream of documents. A missing path is an error at once.

    Args:
        inputs: a path or pattern or several; a frame; texts, lists of tokens or records; or a document-term matrix.
            Strings in a list may be paths or texts; `{"text": [...]}` is always texts, and a `Path` always a path.
        vocabulary: a matrix's columns, as words, a mapping, a vectorizer, or a file with a word on each line.
        pretokenized: leave the text exactly as it is, hyphens and Project Gutenberg's licence included.
        like: the settings of a trained model, whose column names apply where none are given and a table has them.

    >>> reading = read(["Call me Ishmael.", "It is a truth."], ReadSettings(sources=["Melville", "Austen"]))
    >>> [batch.text.to_list() for batch in reading]
    [['Call me Ishmael.', 'It is a truth.']]
    >>> reading.catalogue().documents.rows()
    [('1', 'Melville'), ('2', 'Austen')]
    """
    check_encoding(settings.encoding)
    request, metadata = Request.of(settings, pretokenized=pretokenized, like=like), None
    if settings.metadata is not None:
        metadata = read_metadata(request)
        request = replace(request, joined=tuple(metadata.columns))
        if not request.for_columns(()).source:
            names.source_column(metadata.columns)  # two candidates are an error now, rather than after all is read
    batches = _batches(inputs, vocabulary, request)
    if hasattr(inputs, "iloc") and request.ids is None and not objects.is_frame(inputs):  # a pandas Series
        request = replace(request, ids=objects.ids_in_index(inputs))
    return Stream(batches, request, metadata)


def _batches(inputs: Any, vocabulary: Any, request: Request) -> Iterator[Batch | Note]:
    if isinstance(inputs, str | os.PathLike):
        return read_paths(existing([inputs]), request)
    if objects.is_matrix(inputs):
        return _in_memory(objects.rows_of_matrix(inputs, words_of_columns(vocabulary)), request)
    if objects.is_frame(inputs):
        return _in_memory(map(Rows, objects.tables_of(inputs, ids=request.id is None)), request)
    if isinstance(inputs, Mapping):
        return _in_memory(objects.rows_of_mapping(inputs), request)
    if isinstance(inputs, bytes) or not isinstance(inputs, Iterable):
        raise UserError(f"The input is of the type {type(inputs).__name__}. Give a path, a data frame or texts.")
    rest = iter(objects.values_of(inputs))
    first = list(islice(rest, 20))
    if any(objects.is_frame(item) or objects.is_matrix(item) for item in first):
        return chain.from_iterable([_batches(item, vocabulary, request) for item in chain(first, rest)])
    if are_paths(first, may_be_words=any(each is not None for each in (request.like, request.sources, request.ids))):
        return read_paths(existing([*first, *rest]), request)
    folders = [item for item in first if isinstance(item, str) and item.isidentifier() and os.path.isdir(item)]  # noqa: PTH112
    notes = [f"{folder!r} was taken as a text. For the folder, give '{folder}/'." for folder in folders]
    return chain(notes, _in_memory(objects.rows_of_items(chain(first, rest)), request))


def _in_memory(tables: Iterable[Rows], request: Request) -> Iterator[Batch | Note]:
    try:
        for rows in tables:
            yield from batches_of([(None, rows)], request)
    except BadFileError as error:
        raise UserError(f"Cannot read the table: {error}") from error
