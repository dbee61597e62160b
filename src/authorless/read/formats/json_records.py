"""JSON and JSON Lines: a list of records, a record on each line, or one record."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from authorless.read import names
from authorless.read.decoding import text_blocks
from authorless.read.files import File
from authorless.read.formats import courts, hathitrust
from authorless.read.formats.json_values import Values
from authorless.read.limits import NoTextError
from authorless.read.reader import Contents, Record, Request, Rows
from authorless.read.stretches import Stretch, stretches_of
from authorless.read.values import table_of

_RECORD_FIRST = re.compile(r"\s*\{")
# Without a comma, one object can follow another only at the outermost level, however they are laid out.
_TO_LAST_RECORD = re.compile(r'(?s:.*)\}[^\S\n]*+\n\s*+(?=\{\s*+")')


def read(file: File, request: Request) -> Contents:
    """The documents in a file of records, be they the user's own, HathiTrust's or a court's."""
    blocks = text_blocks(file, request.encoding)
    start = next(blocks, "")
    if _RECORD_FIRST.match(start):
        for stretch in stretches_of(chain([start], blocks), _last_record_end):
            yield partial(_parse, stretch, file, request)
    else:  # only parsing shows where the records of an array end
        yield from _documents(_records(Values(chain([start], blocks), file), request), file, request)


def _last_record_end(text: str) -> int:
    return found.end() if (found := _TO_LAST_RECORD.match(text)) else 0


def _parse(stretch: Stretch, file: File, request: Request) -> Iterator[Rows]:
    values = Values(iter([stretch.text]), file, stretch.lines_before)
    return _documents(_records(values, request, whole_file=stretch.is_all), file, request)


def _documents(lists: Iterator[list[Record]], file: File, request: Request) -> Iterator[Rows]:
    records = None
    for records in lists:
        if hathitrust.is_volume(records[0]):
            yield from map(hathitrust.volume, records)
        elif courts.is_opinion(records[0]) and request.text is None:
            yield Rows([courts.opinion(record, file) for record in records])
        else:
            _check_text(records, request)
            yield Rows(records)
    if records is None:
        raise NoTextError("it is empty.")


def _check_text(records: list[Record], request: Request) -> None:
    if not _has_text(tuple(records[0]), request.text):
        request.text_column(table_of(records).columns)


@lru_cache(maxsize=64)
def _has_text(fields: tuple[str, ...], text: str | None) -> bool:
    """The usual case, which spares a folder of small files a table for each."""
    return bool(names.find(fields, *([text] if text else names.TEXT)))


def records_of(file: File, request: Request) -> Iterator[list[Record]]:
    """A file's records, a few megabytes at a time."""
    return _records(Values(text_blocks(file, request.encoding), file), request)


def _records(lists: Values, request: Request, *, whole_file: bool = True) -> Iterator[list[Record]]:
    """A bare string or list of strings is a record's text."""
    for values in lists:
        if whole_file and lists.count == 1 and lists.ended and not lists.in_array:
            values = _unwrapped(values[0], request)
        if set(map(type, values)) - {dict}:
            values = [_record(value, request) for value in values]
        if values:
            yield values


def _record(value: Any, request: Request) -> Record:
    if isinstance(value, dict):
        return value
    if value is None or isinstance(value, str):
        return {request.text or "text": value}
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return {names.TOKENS: value}
    raise NoTextError(f"it holds {str(value)[:40]!r} where a record or a text should be.")


def _unwrapped(value: Any, request: Request) -> list[Any]:
    """The records in a file that is one object: those that it lists, its columns as pandas saves them, or itself."""
    if not isinstance(value, dict) or not value or hathitrust.is_volume(value) or courts.is_opinion(value):
        return [value]
    fields = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"] if type(row) is list]
    if _has_text(tuple(value), request.for_columns(list(value)).text):
        if len(fields) > 1 and all(type(field) is list and len(field) == len(fields[0]) for field in fields):
            return [dict(zip(value, row, strict=True)) for row in zip(*fields, strict=True)]
        if all(type(field) is dict and field.keys() == fields[0].keys() for field in fields):
            return [{name: column[row] for name, column in value.items()} for row in fields[0]]
        return [value]
    lists = [field for field in fields if type(field) is list and field and type(field[0]) is dict]
    if len(lists) == 1:
        return lists[0]
    if all(type(field) is dict and field.keys() & fields[0].keys() for field in fields) and len(fields) > 1:
        return [{"id": name} | field for name, field in value.items()]
    return [value]
