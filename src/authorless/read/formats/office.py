"""The files of word processors, and e-books: DOCX, ODT, RTF and EPUB.

All but RTF are zip archives of XML, which lxml reads directly. The usual libraries for them leave out footnotes, text
boxes or tracked insertions.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from urllib.parse import unquote

from lxml import etree

from authorless.read import limits
from authorless.read.files import DAMAGE, File
from authorless.read.formats import markup
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Request, Rows, by_author, document

# `Fallback` repeats a text box for older programs.
_DOCX_UNREAD = [f"{{*}}{tag}" for tag in "del moveFrom Fallback oMath rt".split()]
_DOCX_SIGNS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-", "txbxContent": "\n"}
_ODT_INLINE = frozenset(
    "span a meta ruby ruby-base soft-page-break bookmark bookmark-start bookmark-end change change-start change-end "
    "reference-mark-start reference-mark-end annotation-end".split()
)
_ODT_UNREAD = "tracked-changes annotation note-citation ruby-text title desc binary-data number".split()
# What striprtf is to read, and to leave out, that it otherwise would not.
_RTF_CHANGES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[0-9a-f]{64,}", "00"),  # pictures, which it would walk through digit by digit
        (r"(\\super(?:\\[a-z]+-?\d*){0,20}\s{1,3})(?=\d)", r"\1 "),
        (r"\\(?<!\\\\)(?=f\d)", "\n\\\\"),  # it would search a long line of fonts over and over
        (r"\{\\field(?![a-z]) ?", "{"),  # it would add a link's address, and lose the text between two links
        (r"\\(?<!\\\\)(?:deleted|v)(?![a-z0-9])", r"\\annotation"),
        (r"\\(?<!\\\\)(?:\*\\)?(?:footnote|shp|shpinst|shptxt|cell|nestcell)(?![a-z])", r"\\par"),
    )
]


class _Package:
    """The parts of a zip archive, read within one allowance."""

    def __init__(self, archive: zipfile.ZipFile, packed: int) -> None:
        self.archive, self.packed, self.unpacked = archive, packed, 0
        self.names = set(archive.namelist())

    def read(self, name: str) -> bytes:
        part = self.archive.getinfo(name)
        self.unpacked += part.file_size + 512
        limits.check_expansion(self.unpacked, self.packed, limits.FREE_MARKUP_BYTES)
        limits.check_document(self.unpacked)
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # only these unpack within a bound
            raise zipfile.BadZipFile("its compression is not one that the format allows")
        with self.archive.open(part) as stream:
            return stream.read(part.file_size + 1)

    def xml(self, name: str) -> markup.Element:
        return markup.parse_bytes(self.read(name))


@contextmanager
def _opened(file: File) -> Iterator[_Package]:
    content, kind = file.seekable(), file.suffix[1:].upper()
    try:
        with zipfile.ZipFile(BytesIO(content) if isinstance(content, bytes) else content) as archive:
            yield _Package(archive, file.size)
    except (*DAMAGE, KeyError, RuntimeError, ValueError) as error:
        if file.start().startswith(b"\xd0\xcf\x11\xe0"):  # the container of both
            raise BadFileError("it is locked, or in Word's old format. Save it as .docx, with no password.") from error
        raise BadFileError(f"it is damaged, or is not in the format {kind} ({error}).") from error


def _with_text(file: File, text: str, columns: dict[str, str | None] | None = None) -> Rows:
    if not text.strip():
        raise NoTextError("it has no text. If it holds scanned pages, run OCR on them first.")
    return document(file, text.strip(), columns)


def docx(file: File, request: Request) -> Contents:
    """The text with its tracked changes accepted, and then its notes. Headers, footers and comments are left out."""
    with _opened(file) as package:
        targets = {
            link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in package.xml("_rels/.rels")
        }
        notes = [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in package.names]
        text = "".join(_docx_text(package.xml(name)) for name in (targets["officeDocument"].lstrip("/"), *notes))
    yield _with_text(file, text)


def _docx_text(root: markup.Element) -> str:
    for hidden in root.iter("{*}vanish"):
        run = next(hidden.iterancestors("{*}r", "{*}pPr"), root)
        if run.tag.endswith("}r") and not {"0", "false", "off"}.intersection(hidden.values()):
            run.tag = "del"
    for raised in root.iter("{*}vertAlign"):
        if "superscript" in raised.values() and (mark := raised.find("../../{*}t")) is not None:
            mark.text = _as_note_mark(mark.text)
    for box in root.iter("{*}txbxContent"):
        etree.SubElement(box, "br")
    etree.strip_elements(root, *_DOCX_UNREAD)
    elements = root.iter("{*}t", *(f"{{*}}{tag}" for tag in _DOCX_SIGNS))
    return "".join(_DOCX_SIGNS.get(element.tag.rpartition("}")[2]) or element.text or "" for element in elements)


def _as_note_mark(raised: str | None) -> str:
    """A raised number is a footnote's that was typed by hand, and no part of the word before it."""
    return re.sub(r"^(?=\d)", " ", raised or "")


def odt(file: File, request: Request) -> Contents:
    """As for DOCX."""
    with _opened(file) as package:
        if "META-INF/manifest.xml" in package.names and b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise BadFileError("it is locked. Open it with its password, and save a copy without one.")
        root = markup.parse_xml(package.read("content.xml").decode())
    etree.strip_elements(root, *_ODT_UNREAD, with_tail=False)
    styles = {_setting(style, "name"): style.find("text-properties") for style in root.iter("style")}
    for span in list(root.iter("span")):
        style = styles.get(_setting(span, "style-name"))
        if style is not None and _setting(style, "display") == "none":
            span.clear(keep_tail=True)
        elif style is not None and _setting(style, "text-position").startswith("super"):
            span.text = _as_note_mark(span.text)
    root.extend(list(root.iter("note-body")))
    for space in root.iter("s", "tab"):
        space.tag, space.text = "span", " "
    yield _with_text(file, markup.running_text(root, _ODT_INLINE, ["automatic-styles", "scripts"]))


def _setting(element: markup.Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def rtf(file: File, request: Request) -> Contents:
    """As for DOCX, but that each note stands where it is called."""
    from striprtf.striprtf import remove_pict_groups, rtf_to_text

    source = file.whole().removeprefix(b"\xef\xbb\xbf").strip(b"\0\x1a \t\r\n").decode("latin-1")
    if not source.startswith("{\\rtf") or not source.endswith("}"):
        raise BadFileError("it breaks off before its end, or is not in the format RTF.")
    try:
        source = remove_pict_groups(source)
        for pattern, replacement in _RTF_CHANGES:
            source = pattern.sub(replacement, source)
        source = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):x}", source)  # so that its code page applies
        text = rtf_to_text(source, errors="replace").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    except (LookupError, OverflowError, TypeError, ValueError) as error:
        raise BadFileError(f"its RTF cannot be parsed ({error}). Save it as .docx.") from error
    yield _with_text(file, text)


def epub(file: File, request: Request) -> Contents:
    """The chapters in their reading order, without the table of contents, and with the `title` and `author`."""
    with _opened(file) as package:
        path = markup.words_at(package.xml("META-INF/container.xml"), "//@full-path") or ""
        book = markup.parse_xml(package.read(path).decode())
        items = {item.get("id"): item for item in book.iter("item")}
        spine = [items[entry.get("idref")] for entry in book.iter("itemref")]
        links = [item.get("href", "") for item in spine if "nav" not in item.get("properties", "").split()]
        chapters = [posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link))) for link in links]
        if "META-INF/encryption.xml" in package.names:  # which may be there for the fonts alone
            locked = map(unquote, package.xml("META-INF/encryption.xml").xpath("//@URI"))
            if set(chapters).intersection(locked):
                raise BadFileError("it is locked by its seller (DRM). Give a copy that is not.")
        text = "\n".join(_chapter(package.read(name)) for name in dict.fromkeys(chapters))
    author = markup.words_at(book, "//creator")
    yield _with_text(file, text, {"title": markup.words_at(book, "//title"), **by_author(file, author, "the books")})


def _chapter(content: bytes) -> str:
    text = content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    # To the parser of HTML, which forgives more than that of XML, these would stay open and swallow the chapter.
    root = markup.parse_html(re.sub(r"<(?:title|script|style|iframe)\b[^<>]*/>", "", text))
    for note in root.iter("aside"):  # a book has its footnotes there
        note.tag = "div"
    return markup.main_text(root)
