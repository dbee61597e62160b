"""JSON and JSON Lines: a list of records, a record on each line, or one record."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from authorless.read import limits, names
from authorless.read.decoding import Chunk, chunks_of, text_blocks
from authorless.read.files import File
from authorless.read.formats import courts, hathitrust
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import ID, ORIGIN, SOURCE, Contents, Record, Request, Rows
from authorless.read.values import cell_text, column_of, table_of

_DECODER = json.JSONDecoder(strict=False)  # a bare tab or line break inside a string harms nothing
_BETWEEN = re.compile(r"(?:[\s,]++|(?://|#|```)[^\r\n]*+)*+")
# Without a comma, one object can follow another only at the outermost level, however they are laid out.
_TO_LAST_RECORD = re.compile(r'(?s:.*)\}[^\S\n]*+\n\s*+(?=\{\s*+")')
_NGRAMS = ("unigramCount", "bigramCount", "trigramCount")  # in the records of JSTOR's Constellate


def read(file: File, request: Request) -> Contents:
    """The documents in a file of records, be they the user's own, HathiTrust's, JSTOR's or a court's."""
    blocks = text_blocks(file, request.encoding)
    start = next(blocks, "")
    if re.match(r"\s*\{", start):
        chunks = chunks_of(chain([start], blocks), lambda text: m.end() if (m := _TO_LAST_RECORD.match(text)) else 0)
        yield from (partial(_parse, chunk, file, request) for chunk in chunks)
    else:  # only parsing shows where the records of an array end
        yield from _documents(_records(chain([start], blocks), file, request), file, request)


def _parse(chunk: Chunk, file: File, request: Request) -> Iterator[Rows]:
    return _documents(_records([chunk.text], file, request, chunk.lines_before, chunk.is_all), file, request)


def _documents(lists: Iterator[list[Record]], file: File, request: Request) -> Iterator[Rows]:
    records = None
    for records in lists:
        if request.expected is not None:
            yield Rows(table_of(records))
        elif hathitrust.is_volume(records[0]):
            yield from map(hathitrust.volume, records)
        elif courts.is_opinion(records[0]) and request.text is None:
            yield Rows([courts.opinion(record, file) for record in records])
        elif any(_NGRAMS[0] in record for record in records):
            yield _articles(records, request)
        else:
            if not _has_text(tuple(records[0]), request.text):
                request.text_column(table_of(records).columns)
            yield Rows(records)
    if records is None:
        raise NoTextError("it is empty.")


@lru_cache(maxsize=64)
def _has_text(fields: tuple[str, ...], text: str | None) -> bool:
    """The usual case, which spares a folder of small files a table for each."""
    return bool(names.find(fields, *([text] if text else names.TEXT)))


def _articles(records: list[Record], request: Request) -> Rows:
    """Constellate's records, as counts of words with the first `creator` as the source, unless `--text` is given."""
    rows = [{k: v for k, v in r.items() if k not in _NGRAMS and (k != "fullText" or request.text)} for r in records]
    if request.text:
        return Rows(rows)
    for row in rows:
        first = creator[0] if isinstance(creator := row.get("creator") or None, list) else creator
        row |= {ID: row.pop("id", None), SOURCE: first and cell_text(first), ORIGIN: "the articles' first authors"}
    by_word = [record.get(_NGRAMS[0]) or {None: 0} for record in records]
    try:
        count = pl.Series(list(chain.from_iterable(map(dict.values, by_word))), dtype=pl.UInt32).cast(pl.Int64)
    except (TypeError, ValueError, OverflowError) as error:
        raise BadFileError(f"its {_NGRAMS[0]} does not hold a count for each word.") from error
    limits.check_document(4 * int(count.sum()))  # each token takes four bytes
    document = np.repeat(np.arange(len(records), dtype=np.int32), list(map(len, by_word)))
    word = column_of(list(chain.from_iterable(by_word))).cast(pl.String)
    counts = pl.DataFrame({"document": document, "page": np.ones_like(document), "word": word, "count": count})
    return Rows(rows, counts.with_columns(pl.col("count").fill_null(0)))


def _records(
    blocks: Iterable[str], file: File, request: Request, line: int = 0, is_all: bool = True
) -> Iterator[list[Record]]:
    """A text's records, a few megabytes at a time. A bare string or list of strings is a record's text."""
    for values, alone in _values(iter(blocks), file, line):
        values = _unwrapped(values[0], request) if alone and is_all else values
        if values:
            yield [value if type(value) is dict else _record(value, request) for value in values]


def _values(blocks: Iterator[str], file: File, line: int) -> Iterator[tuple[list[Any], bool]]:
    """The values in each block, with those of an outer array one by one, and whether the text is just one value."""
    text, at, ended, in_array, values, count = "", 0, False, False, list[Any](), 0
    while not ended:
        line += text.count("\n", 0, at)
        held, text = [text[at:]], ""
        wanted = max(limits.doubled(len(held[0])) - len(held[0]), limits.BATCH_BYTES // 2)
        while wanted > 0 and not ended:
            held.append(next(blocks, ""))
            wanted, ended = wanted - len(held[-1]), not held[-1]
        text, at, held = "".join(held), 0, []
        while (start := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            # In JSON Lines, a list is a document's tokens unless it holds records.
            opens = text[start] == "[" and (file.suffix == ".json" or re.match(r"\s*\{", text[start + 1 : start + 99]))
            if text[start] == "]" if in_array else opens:
                in_array, at, count = not in_array, start + 1, count + 1
                continue
            try:
                value, at = _DECODER.raw_decode(text, start)
            except json.JSONDecodeError as error:
                if not ended and (error.msg.startswith("Unterminated") or error.pos > len(text) - 16):
                    break
                raise BadFileError(f"it is not valid JSON at line {line + error.lineno:,}: {error.msg}.") from error
            except (RecursionError, ValueError) as error:
                raise BadFileError("it is nested too deeply, or holds a number of thousands of digits.") from error
            values.append(value)
            count += 1
        if ended and in_array:
            raise BadFileError("it ends before its list is closed, so it was probably cut short.")
        if ended or count > 1:
            yield values, count == 1
            values = []


def _record(value: Any, request: Request) -> Record:
    if value is None or isinstance(value, str):
        return {request.text or "text": value}
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return {names.TOKENS: value}
    raise NoTextError(f"it holds {str(value)[:40]!r} where a record or a text should be.")


def _unwrapped(value: Any, request: Request) -> list[Any]:
    """The records in a file that is one object: those that it lists, its columns as pandas saves them, or itself."""
    if not isinstance(value, dict) or not value or hathitrust.is_volume(value) or courts.is_opinion(value):
        return [value]
    if _NGRAMS[0] in value:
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
