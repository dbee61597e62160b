"""PDF files with a text layer, page by page."""

import re
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, takewhile
from typing import Any

from authorless.read import limits
from authorless.read.files import File
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import FIRST_PAGE, Contents, Listed, Request, document
from authorless.runtime import processes

_Form = tuple[str, int | None]

_PDFIUM = threading.Lock()  # it may be used by one thread at a time, even for different files
_EDGE = 5  # lines; the head and the foot of a page together have fewer
_NEAR_PAGES = 4  # how far away the same head is looked for: it changes with the chapter, and between left and right
_NUMBER = re.compile(r"\b(\d{1,5})\b")
_NO_LETTERS = re.compile(r"\W+")
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]+")
# Some fonts map Chinese characters to the radicals that look the same.
_RADICALS = re.compile("[\u2f00-\u2fd5]")


def read(file: File, request: Request) -> Contents:
    """The file as one document, with a form feed between its pages."""
    import pypdfium2

    try:
        with (
            _PDFIUM,
            processes.memory_limit(limits.PDF_MEMORY_BYTES + 2 * file.size),
            closing(pypdfium2.PdfDocument(file.seekable())) as pdf,
        ):
            if file.found and "svg2pdf" in pdf.get_metadata_value("Producer"):
                raise NoTextError("it is a figure, such as `authorless figure` draws.")
            printed = list(_printed_pages(pdf))
            pages = without_running_heads(printed)
            pictures = sum(_has_picture(pdf, number) for number, page in enumerate(pages) if not page.strip())
            first = _first_number(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise BadFileError("it is locked. Open it with its password, and save a copy without one.") from error
        raise BadFileError(f"it is damaged, or is not a PDF ({str(error).rstrip('.')}).") from error
    except OSError as error:
        raise BadFileError(f"it cannot be opened ({error}).") from error
    text = "\f".join(pages if pictures or any(map(str.strip, pages)) else printed)
    if not text.strip() or len(_UNMAPPED.sub("", text)) < 0.7 * len(text):
        why = "its text layer has codes that stand for no letters" if text.strip() else "it has no text layer"
        raise NoTextError(f"{why}{': it is a scan' * bool(pictures)}. Run OCR on it first, as with ocrmypdf.")
    if pictures:
        heading = "Pages that are scans or pictures, with no text layer, were left out of these PDFs"
        yield Listed(heading, f"{file.shown} ({pictures:,} of {len(pages):,})")
    yield document(file, _RADICALS.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text), {FIRST_PAGE: first})


def _printed_pages(pdf: Any) -> Iterator[str]:
    size = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            text = page.get_textpage().get_text_range()
        limits.check_document(size := size + len(text))
        # PDFium writes U+FFFE for a hyphen and the end of its line.
        yield text.replace("\r\n", "\n").replace("\ufffe", "-\n").replace("\f", " ")


def _has_picture(pdf: Any, number: int) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    with closing(pdf[number]) as page:
        return any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE]))


def _first_number(pdf: Any) -> int:
    """The first page's number, such that the pages have those that the file labels them with, if these run on."""
    labels = enumerate(map(pdf.get_page_label, range(len(pdf))))
    firsts = {int(label) - number for number, label in labels if label.isdecimal() and len(label) < 7}
    return firsts.pop() if len(firsts) == 1 else 1


def without_running_heads(pages: list[str]) -> list[str]:
    """Pages without the lines at their start and end that nearby pages have too, as they are or with the next number.

    >>> without_running_heads(["The Sea\\nCall me\\n- 7 -", "The Sea\\nIshmael.\\n- 8 -"])
    ['Call me', 'Ishmael.']
    """
    lines = [list(filter(str.strip, page.split("\n"))) for page in pages]
    edges = [{line: _forms(line, n) for line in page[:_EDGE] + page[-_EDGE:]} for n, page in enumerate(lines)]
    places: dict[_Form, set[int]] = defaultdict(set)
    for number, edge in enumerate(edges):
        for form in chain.from_iterable(edge.values()):
            places[form].add(number)

    def recurring(line: str, number: int) -> list[_Form]:
        near = range(number - _NEAR_PAGES, number + _NEAR_PAGES + 1)
        found = ((form, len(places[form].intersection(near))) for form in edges[number][line])
        return [form for form, count in found if count >= (3 if form[1] is None and len(pages) > 2 else 2)]

    heads: list[set[str]] = [set() for _ in pages]
    head_forms: Counter[_Form] = Counter()
    for number, page in enumerate(lines):
        for inwards in page[:_EDGE], page[::-1][:_EDGE]:
            found = list(takewhile(bool, (recurring(line, number) for line in inwards)))
            if len(found) < _EDGE:  # or else it is the text that repeats, as on a form
                heads[number].update(inwards[: len(found)])
                head_forms.update(chain.from_iterable(found))
    for number, edge in enumerate(edges):  # a caption or a text box may be stored beyond the head
        heads[number].update(line for line, forms in edge.items() if any(head_forms[form] > 2 for form in forms))
    return [
        "\n".join(line for at, line in enumerate(page) if line not in head or _EDGE <= at < len(page) - _EDGE)
        for page, head in zip(lines, heads, strict=True)
    ]


def _forms(line: str, page: int) -> list[_Form]:
    """A line's letters and digits; and again without each of its numbers, which is counted from the page instead."""
    if len(line) > 200:
        return []
    parts = [_NO_LETTERS.sub("", part) for part in _NUMBER.split(line.casefold())]
    counted = [("".join(parts[:at] + parts[at + 1 :]), int(parts[at]) - page) for at in range(1, len(parts), 2)]
    return [("".join(parts), None), *counted]
