"""Turn whatever the user has into a stream of documents.

`search` finds the files, a module of `formats` reads each into parts, `pieces` finds the text among their columns,
`tasks` runs all that in parallel, `stream` hands it on, and `catalogue` settles ids, sources and times at the end.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from authorless.data.batch import Reading
from authorless.read import names, objects
from authorless.read.decoding import check_encoding
from authorless.read.limits import BadFileError
from authorless.read.lists import read_metadata, read_table, read_words, words_of_columns
from authorless.read.paths import existing, spare_inputs
from authorless.read.pieces import Item, pieces_of
from authorless.read.reader import Request, Rows
from authorless.read.sources import source_key
from authorless.read.stream import Stream
from authorless.read.tasks import items_in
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
    return Stream(_items(inputs, vocabulary, request), request, metadata)


def _items(inputs: Any, vocabulary: Any, request: Request) -> Iterator[Item]:
    if isinstance(inputs, str | os.PathLike):
        return items_in(existing([inputs]), request)
    if objects.is_matrix(inputs):
        return _in_memory(objects.parts_of_matrix(inputs, words_of_columns(vocabulary)), request)
    if objects.is_frame(inputs):
        return _in_memory(map(Rows, objects.tables_of(inputs)), request)
    if isinstance(inputs, Mapping):
        return _in_memory(objects.parts_of_mapping(inputs), request)
    if isinstance(inputs, bytes) or not isinstance(inputs, Iterable):
        raise UserError(f"The input is of the type {type(inputs).__name__}. Give a path, a data frame or texts.")
    rest = iter(objects.values_of(inputs))
    first = list(islice(rest, 20))
    if any(objects.is_frame(item) or objects.is_matrix(item) for item in first):
        return chain.from_iterable([_items(item, vocabulary, request) for item in chain(first, rest)])
    if objects.are_paths(first, request):
        return items_in(existing([*first, *rest]), request)
    return _in_memory(objects.parts_of_items(chain(first, rest)), request)


def _in_memory(parts: Iterable[Rows], request: Request) -> Iterator[Item]:
    try:
        for part in parts:
            yield from pieces_of([(None, part)], request)
    except BadFileError as error:
        raise UserError(f"Cannot read the table: {error}") from error
