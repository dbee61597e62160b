"""XML, read as the kind that its root names."""

from authorless.read.decoding import whole_text
from authorless.read.files import File
from authorless.read.formats import html, markup, ocr, tei
from authorless.read.formats.markup import Element
from authorless.read.formats.tei_header import CorpusHeader
from authorless.read.limits import NoTextError
from authorless.read.reader import Contents, Listed, Request, document

SUFFIXES = (".xml", ".tei", ".alto")

_SCANNED = {"alto": ocr.alto_pages, "PcGts": ocr.page_xml_pages}
_ONLY_DESCRIBE = (
    "mets mods modsCollection RDF dc schema stylesheet TEI teiCorpus teiHeader listPerson listOrg taxonomy".split()
)
_INLINE = frozenset("a b bold em emph hi i italic name q ref sc seg span strong sub term u".split())


def read(file: File, request: Request) -> Contents:
    """The documents in TEI, OCR or XHTML. XML of any other kind is one document, and is named in a note."""
    root = markup.parse_xml(whole_text(file, request.encoding))
    if works := [work for work in root.iter("TEI", "TEI.2") if work.find("text") is not None]:
        yield from _works(root, works, file)
    elif root.tag in _SCANNED:
        yield ocr.document_of(file, _SCANNED[root.tag](root))
    elif root.tag == "html":
        yield html.page(root, file)
    elif root.tag not in _ONLY_DESCRIBE and (text := markup.running_text(root, _INLINE, ["teiHeader"])):
        yield document(file, text)
        heading = f"XML of an unknown kind (<{root.tag}>) is not TEI, so all the text of each file is one document"
        yield Listed(heading, file.shown)
    else:
        raise NoTextError(f"it is XML (<{root.tag}>) that describes texts, or holds none.")


def _works(root: Element, works: list[Element], file: File) -> Contents:
    outer = file.context if isinstance(file.context, CorpusHeader) else CorpusHeader()
    headers: dict[Element, CorpusHeader] = {}
    for corpus in root.iter("teiCorpus"):
        headers[corpus] = headers.get(corpus.getparent(), outer).with_header_of(corpus)
    for number, work in enumerate(works, 1):
        if work.find("text//include") is not None:
            yield Listed("What these texts include from other files was not read with them", file.shown)
        yield tei.documents(work, file, headers.get(work.getparent(), outer), number if len(works) > 1 else None)
