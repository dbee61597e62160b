"""The pages that OCR and handwriting recognition write: ALTO, PAGE XML and hOCR."""

import re
from collections.abc import Iterator

from lxml import etree

from authorless.read.cleaning import UNSPACED
from authorless.read.files import File
from authorless.read.formats.markup import Element, html_text
from authorless.read.formats.pdf import without_running_heads
from authorless.read.reader import FIRST_PAGE, Rows, document

_NOT_THE_TEXT = {"page-number", "header", "footer", "catch-word", "signature-mark"}  # PAGE's types of region
_HOCR_PAGES = etree.XPath("//div[@class = 'ocr_page']")
_HOCR_LINES = etree.XPath(
    ".//*[@class != 'ocrx_word'][@class = 'ocr_line' or @class = 'ocrx_line' or span[1]/@class = 'ocrx_word']"
    "[not(ancestor-or-self::*[@class = 'ocr_pageno' or @class = 'ocr_footer'])]"
)
_BLANKS = re.compile("[\0- \ufffe\uffff]+")
_SPACE_IN_WORD = re.compile(f"(?<={UNSPACED}) (?={UNSPACED})")
# Transcriptions of old print write ligatures and letters with an e above as the Medieval Unicode Font Initiative does.
_PRIVATE_LETTERS = str.maketrans(
    {"\uf502": "ch", "\ueec4": "ck", "\ueec5": "ct", "\uf4f9": "ll", "\ueedc": "tz", "\ueada": "ſt", "\ueba2": "ſi"}
    | {"\ueba6": "ſſ", "\ueba7": "ſſi", "\ue42c": "a\u0364", "\ue644": "o\u0364", "\ue72b": "u\u0364"}
)


def document_of(file: File, pages: list[str]) -> Rows:
    """A file's pages as one document. If there are several, they keep their numbers."""
    text = _SPACE_IN_WORD.sub("", "\f".join(without_running_heads(pages))).translate(_PRIVATE_LETTERS)
    return document(file, text, {**(file.context or {}), FIRST_PAGE: 1 if len(pages) > 1 else None})


def alto_pages(root: Element) -> list[str]:
    """The text of each page, without its top and bottom margins."""
    etree.strip_elements(root, "TopMargin", "BottomMargin")
    order = _ranks(root.xpath("ReadingOrder//ElementRef/@REF"))
    pages = (
        sorted(page.iter("TextBlock"), key=lambda b: order.get(b.get("ID"), len(order))) for page in root.iter("Page")
    )
    return ["\n".join(_alto_line(line) for block in page for line in block.iter("TextLine")) for page in pages]


def _alto_line(line: Element) -> str:
    """A divided word is given whole at both of its halves, or else ends in a `HYP`."""
    words, whole = [], None
    for word in line.iter("String"):
        half, whole = word.get("SUBS_TYPE"), word.get("SUBS_CONTENT")
        if not (whole and half == "HypPart2"):
            words.append(whole if whole and half == "HypPart1" else word.get("CONTENT", ""))
    text = " ".join(words)
    return text.rstrip("-") + "-" if line.find("HYP") is not None and not whole else text


def page_xml_pages(root: Element) -> list[str]:
    """The regions in their reading order, without page numbers, running heads and catchwords."""
    order = _ranks([region for group in root.iter("ReadingOrder") for region in _in_order(group)])

    def rank(region: Element) -> int:
        ranked = (order[name] for e in (region, *region.iterancestors()) if (name := e.get("id")) in order)
        return next(ranked, len(order))

    regions = sorted(root.xpath("//*[self::TextRegion[TextLine or not(TextRegion)] or self::TableCell]"), key=rank)
    return ["\n".join(_transcribed(region) for region in regions if _kind(region) not in _NOT_THE_TEXT)]


def _ranks(names: list[str]) -> dict[str, int]:
    return {name: rank for rank, name in enumerate(names)}


def _in_order(group: Element) -> Iterator[str]:
    members = [group]
    while members:
        member = members.pop()
        yield from filter(None, [member.get("regionRef")])
        members += sorted(member, key=_index)[::-1]


def _index(element: Element) -> str:
    return element.get("index", "").zfill(9)


def _kind(region: Element) -> str | None:
    """Transkribus and eScriptorium keep the type in the attribute `custom`."""
    custom = re.search(r"structure \{type:([\w-]+)", region.get("custom", ""))
    return custom[1] if custom else region.get("type")


def _transcribed(element: Element) -> str:
    """A region, its lines and their words may each hold the same text. The lines' is the one that gets corrected."""
    lines = "\n".join(
        _reading(line) or " ".join(map(_reading, line.iter("Word"))) for line in element.findall("TextLine")
    )
    return lines.strip() or _reading(element)


def _reading(element: Element) -> str:
    best = min(element.findall("TextEquiv"), key=_index, default=None)
    return "" if best is None else best.findtext("Unicode") or best.findtext("PlainText") or ""


def hocr_pages(root: Element) -> list[str]:
    """The text of each page; none if the HTML is not hOCR."""
    return [_hocr_text(page) for page in _HOCR_PAGES(root)]


def _hocr_text(page: Element) -> str:
    for word in page.xpath(".//span[*][@class = 'ocrx_word']"):  # its letters may be elements, each on a line
        word.text = _BLANKS.sub("", "".join(word.itertext()))
        del word[:]
    lines = [" ".join(" ".join(line.itertext()).split()) for line in _HOCR_LINES(page)]
    return "\n".join(lines) or html_text(page)
