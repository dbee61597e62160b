"""One module for each format, and the table that chooses among them.

To add a format, write a module whose `read(file, request)` yields `Rows` and raises `BadFileError`, and list it here.
Where a large file can be cut without parsing it, yield `Unparsed` chunks instead, and workers will share them.
"""

from collections.abc import Callable

from authorless.read.files import File
from authorless.read.formats import (
    captions,
    delimited,
    excel,
    html,
    json_records,
    mail,
    office,
    parquet,
    pdf,
    plain,
    statistical,
    xml,
)
from authorless.read.reader import Contents, Request

Reader = Callable[[File, Request], Contents]


def _without_suffix(file: File, request: Request) -> Contents:
    """Mail programs keep their messages and mailboxes in such files."""
    return (mail.read if mail.is_mail(file.start()) else plain.read)(file, request)


_SUFFIXES: dict[Reader, tuple[str, ...]] = {
    plain.read: (".txt", ".text", ".md"),
    _without_suffix: ("",),
    delimited.read: (".csv", ".tsv", ".tab"),
    excel.read: (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    parquet.read: (".parquet", ".pq", ".feather", ".arrow"),
    statistical.read: (".dta", ".sav", ".zsav"),
    json_records.read: (".json", ".jsonl", ".ndjson"),  # HathiTrust's and the courts' records too, by their fields
    html.read: (".html", ".htm", ".xhtml", ".hocr"),
    xml.read: xml.SUFFIXES,
    pdf.read: (".pdf",),
    office.docx: (".docx",),
    office.odt: (".odt",),
    office.rtf: (".rtf",),
    office.epub: (".epub",),
    captions.read: (".srt", ".vtt"),
    mail.read: (".eml", ".mbox", ".mbx"),
}
READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes}

# The formats that threads cannot share, and about how many times longer than plain text a stored byte of each takes.
EFFORT = (
    dict.fromkeys(("", ".html", ".htm", ".xhtml", ".hocr", *xml.SUFFIXES), 2)
    | dict.fromkeys((".docx", ".odt", ".epub", ".eml", ".mbox", ".mbx"), 8)
    | dict.fromkeys((".pdf", ".rtf", ".srt", ".vtt"), 32)
)
READ_WHOLE = (".pdf", ".docx", ".odt", ".rtf", ".epub", ".srt", ".vtt", ".eml")  # however large, they give no chunks
ISOLATED = ".pdf"  # its library is in C++, and sets no limit to what a file may unpack to


def reader_of(file: File) -> Reader:
    """The reader for a file's suffix; that of plain text for one that is unknown."""
    return READERS.get(file.suffix, plain.read)
