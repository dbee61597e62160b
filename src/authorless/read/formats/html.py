"""Web pages, and the pages of OCR that are written as such."""

from authorless.read.decoding import whole_text
from authorless.read.files import File
from authorless.read.formats import markup, ocr
from authorless.read.reader import Contents, Request, Rows, document


def read(file: File, request: Request) -> Contents:
    """A page as one document."""
    yield page(markup.parse_html(whole_text(file, request.encoding)), file)


def page(root: markup.Element, file: File) -> Rows:
    """The main text, with the page's `title` and `author` as columns."""
    if scanned := ocr.hocr_pages(root):
        return ocr.document_of(file, scanned)
    author = markup.words_at(root, "//meta[translate(@name, 'AUTHOR', 'author') = 'author']/@content")
    columns = {"title": markup.words_at(root, "//title"), "author": author}
    return document(file, markup.main_text(root), columns)
