"""TEI, and other XML as plain running text."""

from lxml import etree

from authorless.read.decoding import joined, text_blocks
from authorless.read.files import FILE_NAMES, File
from authorless.read.formats import markup
from authorless.read.reader import ID, ORIGIN, SOURCE, Contents, Request, document

_INLINE = frozenset(
    "abbr add am c choice corr damage emph ex expan foreign g hi mentioned name orgName orig persName placeName q "
    "ref reg rs said seg sic soCalled subst supplied term title unclear".split()
)
# What is not the work itself: notes, running heads, deletions, variant readings and editors' descriptions.
_UNREAD = "teiHeader front back note fw del rdg figDesc desc speaker".split()
_REPLACED = ".//choice[corr or reg or expan]/*[self::sic or self::orig or self::abbr]"


def read(file: File, request: Request) -> Contents:
    """Each TEI document in the file, with the `title`, `author` and `date` of its header."""
    root = markup.parse_xml(joined(text_blocks(file, request.encoding)))
    works = [work for work in root.iter("TEI", "TEI.2") if work.find("text") is not None]
    if not works:
        text = markup.html_text(root) if root.tag == "html" else markup.running_text(root, _INLINE, ["teiHeader"])
        yield document(file, text)
        if not file.found:
            yield f"{file.shown!r} is not TEI, so all of its text was read as one document."
    for number, work in enumerate(works, 1):
        fields = _described(work)
        if file.origin in (FILE_NAMES, None) and fields["author"]:
            fields |= {SOURCE: fields["author"], ORIGIN: "the authors in the TEI headers"}
        if len(works) > 1:
            fields[ID] = f"{file.name}/{number}"
        yield document(file, _text(work.find("text")), fields)


def _described(work: markup.Element) -> dict[str, str | None]:
    first_edition, any_edition = "teiHeader//bibl[@type='firstEdition']/date", "teiHeader//sourceDesc//date"
    dates = (
        path + part for path in ("teiHeader//creation/date", first_edition, any_edition) for part in ("/@when", "")
    )
    author = work.find("teiHeader//titleStmt/author")
    if author is not None:
        etree.strip_elements(author, "idno", "note", "affiliation", "email", with_tail=False)
    return {
        "title": markup.words_at(work, "teiHeader//titleStmt/title"),
        "author": None if author is None else " ".join(" ".join(author.itertext()).split()).replace(" ,", ",") or None,
        "date": next(filter(None, (markup.words_at(work, path) for path in dates)), None),
    }


def _text(text: markup.Element) -> str:
    for element in text.xpath(_REPLACED):
        element.tag = "del"
    for element in text.xpath(".//*[@break='no']"):
        _close_up(element)
    return markup.running_text(text, _INLINE, _UNREAD)


def _close_up(line_break: markup.Element) -> None:
    """Join the halves of a word that a line or page break falls in."""
    line_break.tag, line_break.tail = "del", (line_break.tail or "").lstrip()
    if (before := line_break.getprevious()) is not None:
        before.tail = (before.tail or "").rstrip().rstrip("-¬")
    else:
        line_break.getparent().text = (line_break.getparent().text or "").rstrip().rstrip("-¬")
