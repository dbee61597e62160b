"""The running text of HTML and XML, parsed so that nothing outside the file is ever loaded."""

import re
from collections.abc import Collection
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from authorless.read.cleaning import INLINE_HTML
from authorless.read.limits import BadFileError

Element: TypeAlias = etree._Element

_HTML_INLINE = frozenset(INLINE_HTML)
# Not `head`: where a page leaves out `body`, libxml2 puts the elements that are new in HTML5 there.
_HTML_UNREAD = "title script style noscript template nav svg iframe select button rt rp".split()
# One test of each element. libxml2 joins the results of several paths in quadratic time.
_FURNITURE = etree.XPath(
    """.//*[self::aside or self::dialog or (self::footer and not(ancestor::blockquote))
    or (self::header and not(ancestor::article or ancestor::main or ancestor::section))
    or (@* and (
        @hidden != 'until-found' or @aria-hidden = 'true' or @class = 'pagenum'
        or @style[contains(translate(., ' ', ''), 'display:none')
            or contains(translate(., ' ', ''), 'visibility:hidden')]
        or @role[contains(' banner navigation search complementary contentinfo dialog doc-pagebreak ',
            concat(' ', ., ' '))]
    ))]"""
)


class _Nothing(etree.Resolver):
    """Answers each request for another file with nothing, since libxml2 would read a local DTD."""

    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_string("", context)


def parse_html(text: str) -> Element:
    """A page, however badly it is formed."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, no_network=True)
    text = re.sub(r"(?i)</(?:html|body)>", "", text)  # browsers show what follows, and libxml2 would drop it
    root = etree.fromstring(text.encode(errors="replace") or b" ", parser)
    if fatal := parser.error_log.filter_from_fatals():
        _refuse_depth(fatal[0].message)
        raise BadFileError(f"only a part of its HTML can be parsed ({fatal[0].message.partition(',')[0].strip()}).")
    return etree.Element("html") if root is None else root


def parse_xml(text: str) -> Element:
    """A document, with the namespaces taken off its tags."""
    # Older TEI takes such entities as &eacute; from a DTD, which we do not load.
    text = re.sub(r"&(?!amp;|lt;|gt;|quot;|apos;)(\w+;)", _as_numbers, text.lstrip())
    text = re.sub(r'xmlns="[^"<>]*"', "", text, count=1)  # which spares the renaming of most tags
    root = parse_bytes(text.encode(errors="replace"), "utf-8")
    for element in root.iter(etree.Element):
        if "}" in (tag := element.tag) or ":" in tag:
            element.tag = tag.rpartition("}")[2].rpartition(":")[2]
    return root


def parse_bytes(content: bytes, encoding: str | None = None) -> Element:
    """XML as it stands, by default in the encoding that it declares."""
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        huge_tree=True,
    )
    parser.resolvers.add(_Nothing())
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        _refuse_depth(error.msg)
        never = " Entities from other files are never loaded." * ("ntity" in error.msg)
        raise BadFileError(f"it is not well-formed XML ({error.msg}).{never}") from error


def _refuse_depth(complaint: str) -> None:
    if complaint.startswith("Excessive depth"):
        raise BadFileError("its elements are nested more than 2,048 deep. Close those left open, or save it as text.")


def _as_numbers(entity: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def running_text(root: Element, inline: Collection[str], unread: Collection[str]) -> str:
    """An element's text without the `unread` elements. Any element that is not `inline` ends a line, and so a word."""
    etree.strip_elements(root, *unread, with_tail=False)
    pieces: list[str | None] = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag not in inline:
            pieces.append("\n")
        pieces.append(element.text if event == "start" else None if element is root else element.tail)
    return re.sub(r"\n\s+", "\n", "".join(filter(None, pieces))).strip()


def html_text(root: Element) -> str:
    """What a reader of the page would read."""
    for raised in root.iter("sup"):  # letters end a word, as in Mr and 19th; a number or a link marks a footnote
        if not (raised.text or "").strip(". ").isalpha() or raised.getparent().tag == "a":
            raised.tag = "mark-of-note"
    return running_text(root, _HTML_INLINE, _HTML_UNREAD)


def main_text(root: Element) -> str:
    """A page's text without what the site puts around it, and without what is hidden."""
    etree.strip_elements(root, *_HTML_UNREAD, with_tail=False)
    if furniture := _FURNITURE(root):
        # A header that was never closed holds the page itself, and so does a frame that a script would reveal.
        holders, most = {above for main in root.iter("main") for above in main.iterancestors()}, 0.9 * _length(root)
        for element in furniture:
            if element not in holders and _length(element) <= most:
                element.tag = "template"
    return html_text(root)


def _length(element: Element) -> float:
    return element.xpath("string-length(normalize-space())")


def words_at(root: Element, path: str) -> str | None:
    """The text of the first element at an XPath, on one line."""
    return " ".join(str(root.xpath(f"string({path})")).split()) or None
