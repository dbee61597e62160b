"""The text of a TEI edition, as its reader sees it, or its speeches."""

import re

from lxml import etree

from authorless.read.files import File
from authorless.read.formats import markup, tei_header
from authorless.read.formats.markup import Element
from authorless.read.reader import ID, ORIGIN, SOURCE, TEXT, Record, Rows, by_author, document

_INLINE = frozenset(
    "abbr add addSpan am anchor app c choice corr damage date delSpan emph ex expan foreign g handShift hi lem m "
    "mentioned mod name num orgName orig persName placeName ptr q rdgGrp ref reg restore rs said seg sic soCalled "
    "subst supplied term title unclear".split()
)
# What is not the work itself: notes, running heads, deletions, variant readings and editors' descriptions.
_UNREAD = "teiHeader front back note fw del rdg wit witDetail figDesc desc speaker binaryObject index include".split()
# Unicode keeps these characters for a program's own use. They mark where a word goes on, and where letters are lost.
_GOES_ON, _LOST = "\ufdd0", "\ufdd1"
_BREAK_IN_WORD = re.compile(rf"(?:(?<![\s¬⸗-])|[¬⸗-])\s*+{_GOES_ON}[\s{_GOES_ON}]*")
_DAMAGED_WORD = re.compile(rf"(?<![\w{_LOST}])\w*+{_LOST}[\w{_LOST}]*")
_WHOLE_WORDS = re.compile("word|line|page|span|para|chunk|foreign|editorial|inaudible|sampling")


def documents(work: Element, file: File, corpus: tei_header.CorpusHeader, number: int | None) -> Rows:
    """A `TEI` element as one document or, if most of it is utterances with speakers, as one for each of those."""
    text, corpus = work.find("text"), corpus.with_header_of(work)
    authors, date = corpus.authors, tei_header.date(work)
    columns = {"title": markup.words_at(work, "teiHeader//titleStmt/title")}
    columns |= by_author(file, authors[0] if authors else None, "the TEI headers") | {"date": date}
    columns["author"] = "; ".join(authors) or None
    if number is not None:
        columns[ID] = f"{file.name}/{number}"
    _edit(text, work)
    speeches = text.xpath(".//u[not(ancestor::u)]") if text.find(".//u[@who]") is not None else []
    if 2 * sum(len(speech.xpath("string()")) for speech in speeches) <= text.xpath("string-length(normalize-space())"):
        return document(file, _text(text), columns)
    records: list[Record] = []
    for turn, speech in enumerate(speeches, 1):
        name, party = corpus.speaker(speech.get("who", ""), date)
        records.append(
            {ID: speech.get(tei_header.XML_ID) or f"{columns.get(ID, file.name)}/{turn}", TEXT: _text(speech)}
            | {SOURCE: name, ORIGIN: "the speakers", "speaker": name, "party": party, "date": date}
            | {"role": speech.get("ana", "").partition(" ")[0].lstrip("#") or None, "title": columns["title"]}
        )
    return Rows(records)


def _edit(text: Element, work: Element) -> None:
    """Choose among readings, and mark the places where markup divides a word."""
    for holder in text.iter("choice", "app", "rdgGrp", "subst"):  # white space there is only indentation
        holder.text = (holder.text or "").strip() and holder.text
        for child in holder:
            child.tail = (child.tail or "").strip() and child.tail
    for choice in text.iter("choice"):
        for other in sorted(choice, key=lambda child: child.tag not in ("corr", "reg", "expan", "ex"))[1:]:
            other.tag = "del"
    for variants in text.xpath(".//app[not(lem or rdgGrp/lem)][.//rdg]"):
        variants.find(".//rdg").tag = "lem"
    for name in text.iter("persName", "placeName", "orgName", "name"):
        if not name.tail and name.getnext() is not None and name.getnext().tag == name.tag:
            name.tail = " "
    letters = {f"#{sign.get(tei_header.XML_ID)}": sign.findtext("mapping") for sign in work.iter("char", "glyph")}
    for element in text.xpath(".//*[self::g or self::gap or @break = 'no']"):
        if element.tag == "gap":
            whole = _WHOLE_WORDS.search(" ".join(element.values()))
            element.text = " […] " if whole else _LOST
            del element[:]
        elif element.tag != "g" or "EOL" in element.get("ref", ""):
            element.text = _GOES_ON
        else:
            element.text = element.text or letters.get(element.get("ref"))
        element.tag = "g"
    etree.strip_elements(text, *_UNREAD, with_tail=False)


def _text(element: Element) -> str:
    """A word with lost letters is left out, since what remains of it would pass for other words."""
    text = markup.running_text(element, _INLINE, ())
    text = _BREAK_IN_WORD.sub("", text).replace(_GOES_ON, "") if _GOES_ON in text else text
    return _DAMAGED_WORD.sub("[…]", text) if _LOST in text else text
