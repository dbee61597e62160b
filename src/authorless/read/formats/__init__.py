"""One module for each format, and the table that chooses among them.

To add a format, write a module whose `read(file, request)` yields `Rows` and raises `BadFileError`, and list it here.
Where a large file can be cut without parsing it, yield `Unparsed` portions instead, and workers will share them.
"""

from collections.abc import Callable

from authorless.read.files import File
from authorless.read.formats import delimited, excel, html, json_records, parquet, plain, statistical, tei
from authorless.read.reader import Contents, Request

Reader = Callable[[File, Request], Contents]

_SUFFIXES: dict[Reader, tuple[str, ...]] = {
    plain.read: (".txt", ".text", ".md", ""),
    delimited.read: (".csv", ".tsv", ".tab"),
    excel.read: (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    parquet.read: (".parquet", ".pq", ".feather", ".arrow"),
    statistical.read: (".dta", ".sav", ".zsav"),
    json_records.read: (".json", ".jsonl", ".ndjson"),  # HathiTrust's and the courts' records too, by their fields
    html.read: (".html", ".htm", ".xhtml"),
    tei.read: (".xml", ".tei"),
}
READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes}


def reader_of(file: File) -> Reader:
    """The reader for a file's suffix; that of plain text for one that is unknown."""
    return READERS.get(file.suffix, plain.read)
