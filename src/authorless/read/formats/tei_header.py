"""What a TEI header says of a work's authors, speakers and date."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from authorless.read.formats import markup
from authorless.read.formats.markup import Element

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_AUTHORS, _ANY_AUTHOR = "teiHeader/fileDesc/titleStmt/author", "teiHeader//titleStmt/author"
# Where the work's own date may stand, best first.
_OWN_DATES = (
    "teiHeader//creation//*[self::date or self::origDate]",
    "teiHeader//settingDesc//date | teiHeader//correspAction[@type = 'sent']/date",
    "(standOff//event | teiHeader//sourceDesc//date)[@type = 'print' or @type = 'premiere' or @type = 'written']",
    "teiHeader//date[@type = 'firstPublication'] | teiHeader//bibl[@type = 'firstEdition']/date",
    "teiHeader//sourceDesc//origDate",
)
_SOURCE_DATES = "teiHeader//sourceDesc//date[not(ancestor::listPerson or ancestor::note or ancestor::author)]"
# The signs that the source is a later edition, or a digital copy, whose year is not the work's.
_LATER_EDITION = (
    "teiHeader//sourceDesc[.//bibl[@type = 'digitalSource' or @type = 'originalSource' or @type = 'printSource']"
    " or (.//editor[not(@role = 'translator')] and ../titleStmt/author)]"
)


class Membership(NamedTuple):
    """A speaker's time in a party. The dates are ISO's, or empty."""

    party: str
    start: str
    end: str


@dataclass(frozen=True)
class CorpusHeader:
    """What headers say that holds for every text below them.

    Attributes:
        names, memberships: of each person, by id.
    """

    authors: tuple[str, ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    memberships: Mapping[str, list[Membership]] = field(default_factory=dict)

    def with_header_of(self, element: Element) -> "CorpusHeader":
        """Add the header of a `teiCorpus` or `TEI` below those so far."""
        authors = tuple(name for author in element.findall(_AUTHORS) for name in _names(author))
        authors = authors or _names(element.find(_ANY_AUTHOR))
        if not (people := element.findall("teiHeader//person")):
            return CorpusHeader(authors or self.authors, self.names, self.memberships)
        names = {person.get(XML_ID, ""): next(iter(_names(person, "persName")), "") for person in people}
        namesakes = Counter(names.values())
        names = {key: f"{name} ({key})" if namesakes[name] > 1 else name for key, name in names.items() if name}
        parties = {
            f"#{org.get(XML_ID)}": markup.words_at(org, "orgName[@full = 'abb' or @full = 'init']")
            or markup.words_at(org, "orgName")
            or org.get(XML_ID)
            for kind in ("politicalParty", "parliamentaryGroup")
            for org in element.findall(f"teiHeader//org[@role='{kind}']")
        }
        memberships = {
            person.get(XML_ID, ""): [
                Membership(parties[tie.get("ref")], tie.get("from", "")[:10], tie.get("to", "")[:10])
                for tie in person.iter("affiliation")
                if tie.get("ref") in parties
            ]
            for person in people
        }
        return CorpusHeader(authors or self.authors, {**self.names, **names}, {**memberships, **self.memberships})

    def speaker(self, who: str, day: str | None) -> tuple[str | None, str | None]:
        """The name of the person whom `who` points to, or else the pointer; and their party on that day."""
        key, day = who.strip().partition(" ")[0].rpartition("#")[2], (day or "")[:10]
        held = [
            (start, party)
            for party, start, end in self.memberships.get(key, ())
            if start[: len(day)] <= day and day[: len(end)] <= end
        ]
        latest = max(held, key=lambda membership: membership[0], default=(None, None))
        return self.names.get(key) or key or None, latest[1]


def _names(holder: Element | None, path: str = "persName | name | self::*[not(persName or name)]") -> tuple[str, ...]:
    """The people in an element. A later name with a type or a language is the same person's other name."""
    if holder is None:
        return ()
    etree.strip_elements(holder, "idno", "note", "email", *["affiliation"] * (holder.tag == "author"), with_tail=False)
    found = holder.xpath(path)
    people = found[:1] + [name for name in found[1:] if not name.xpath("@type | @xml:lang")]
    return tuple(filter(None, map(_name, people)))


def _name(element: Element) -> str:
    parts = [element]
    if len(element) and not "".join(element.xpath("text()")).strip():  # only parts, which are put in the usual order
        parts = sorted(element, key=lambda part: {"roleName": 0, "forename": 1, "nameLink": 2}.get(part.tag, 3))
    return " ".join(" ".join(piece for part in parts for piece in part.itertext()).split()).replace(" ,", ",")


def date(work: Element) -> str | None:
    """When the work was written, spoken or first published; or else when its source was, unless that is later."""
    for path in _OWN_DATES:
        if found := list(filter(_when, work.xpath(path))):
            public = [element for element in found if element.get("type") in ("print", "premiere")]
            return min(map(_when, public)) if public else _when(found[0])
    return None if work.xpath(_LATER_EDITION) else next(filter(None, map(_when, work.xpath(_SOURCE_DATES))), None)


def _when(element: Element) -> str:
    given = (element.get(name) for name in ("when", "when-iso", "from", "notBefore", "notAfter"))
    return next(filter(None, given), None) or markup.words_at(element, "self::*[not(self::event)]") or ""
