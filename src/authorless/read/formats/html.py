"""Web pages."""

from authorless.read.decoding import joined, text_blocks
from authorless.read.files import File
from authorless.read.formats import markup
from authorless.read.reader import Contents, Request, document


def read(file: File, request: Request) -> Contents:
    """A page as one document, with its `title` and `author` as columns."""
    root = markup.parse_html(joined(text_blocks(file, request.encoding)))
    author = markup.words_at(root, "//meta[translate(@name, 'AUTHOR', 'author') = 'author']/@content")
    fields = {"title": markup.words_at(root, "//title"), "author": author}
    yield document(file, markup.html_text(root), fields)
