"""JSON and JSON Lines: a list of records, a record on each line, or one record."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from authorless.read import limits, names
from authorless.read.decoding import text_blocks
from authorless.read.files import File
from authorless.read.formats import courts, hathitrust
from authorless.read.limits import BadFileError
from authorless.read.parts import Part, Parts, Record, table_of
from authorless.read.request import Request

_DECODER = json.JSONDecoder(strict=False)  # a bare tab or line break inside a string harms nothing
_LIST_OF_RECORDS = re.compile(r"\[\s*\{")
_BETWEEN = re.compile(r"(?:[\s,]++|(?://|#|```)[^\r\n]*+)*+")


def read(file: File, request: Request) -> Parts:
    """The documents in a file of records, be they the user's own, HathiTrust's or a court's."""
    checked = False
    for records in records_of(file, request):
        if hathitrust.is_volume(records[0]):
            yield from map(hathitrust.volume, records)
        elif courts.is_opinion(records[0]) and request.text is None:
            yield Part([courts.opinion(record, file) for record in records])
        else:
            if not checked:
                _check_text(records, request)
            yield Part(records)
        checked = True
    if not checked:
        raise names.NoTextError("it is empty.")


def _check_text(records: list[Record], request: Request) -> None:
    if not _has_text(tuple(records[0]), request.text):
        request.text_column(table_of(records).columns)


@lru_cache(maxsize=64)
def _has_text(fields: tuple[str, ...], text: str | None) -> bool:
    """The usual case, which spares a folder of small files a table for each."""
    return bool(names.find(fields, *([text] if text else names.TEXT)))


def records_of(file: File, request: Request) -> Iterator[list[Record]]:
    """A file's records, a few megabytes at a time. A bare string or list of strings is a record's text."""
    lists = _Values(text_blocks(file, request.encoding), lines=file.suffix != ".json")
    for values in lists:
        if lists.count == 1 and lists.ended and not lists.in_array:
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
    raise names.NoTextError(f"it holds {str(value)[:40]!r} where a record or a text should be.")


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


class _Values:
    """The values in a stream of JSON text, with those of an outer array one by one, in a list for each block."""

    def __init__(self, blocks: Iterator[str], *, lines: bool) -> None:
        self.blocks, self.lines = blocks, lines
        self.text, self.position, self.lines_before = "", 0, 0
        self.count, self.ended, self.in_array, self.array_open = 0, False, False, False

    def __iter__(self) -> Iterator[list[Any]]:
        values: list[Any] = []
        while not self.ended:
            self._refill()
            # Values are held back until there are more, so that the last of them come with `ended` set.
            if more := self._parse():
                if values:
                    yield values
                values = more
        if self.array_open:
            raise BadFileError("it ends before its list is closed, so it was probably cut short.")
        if values:
            yield values

    def _refill(self) -> None:
        """Keep what is unparsed and at least double it, so that a long record is not parsed over and over."""
        self.lines_before += self.text.count("\n", 0, self.position)
        held = [self.text[self.position :]]
        limits.check_document(len(held[0]))
        wanted = max(len(held[0]), limits.BATCH_BYTES // 2)
        while wanted > 0 and not self.ended:
            held.append(next(self.blocks, ""))
            wanted -= len(held[-1])
            self.ended = not held[-1]
        self.text, self.position = "".join(held), 0

    def _parse(self) -> list[Any]:
        text, values = self.text, []
        while (start := _BETWEEN.match(text, self.position).end()) < len(text):  # type: ignore[union-attr]
            if text[start] in "[]" and self._is_outer_bracket(start):
                self.position = start + 1
                continue
            try:
                value, self.position = _DECODER.raw_decode(text, start)
            except json.JSONDecodeError as error:
                if not self.ended and (error.msg.startswith("Unterminated") or error.pos > len(text) - 16):
                    break
                line = self.lines_before + error.lineno
                raise BadFileError(f"it is not valid JSON at line {line:,}: {error.msg}.") from error
            except (RecursionError, ValueError) as error:
                raise BadFileError("it is nested too deeply, or holds a number of thousands of digits.") from error
            values.append(value)
        self.count += len(values)
        return values

    def _is_outer_bracket(self, start: int) -> bool:
        if self.text[start] == "]":
            closes, self.array_open = self.array_open, False
            return closes
        if self.array_open:
            return False
        if self.lines and not _LIST_OF_RECORDS.match(self.text, start):
            return False  # a line that is a list of tokens
        self.in_array = self.array_open = True
        return True
