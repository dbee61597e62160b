"""Court opinions from CourtListener and the Caselaw Access Project."""

from typing import Any

from lxml import etree

from authorless.read.files import FILE_NAMES, File
from authorless.read.formats import markup
from authorless.read.limits import BadFileError
from authorless.read.reader import COURTS, ID, ORIGIN, SOURCE, TEXT, Record
from authorless.read.values import cell_text

# CourtListener's text fields, best first. The plain text has the line and page breaks of a PDF.
_HTML_FIELDS = ("html_with_citations", "html_columbia", "html_lawbox", "xml_harvard", "html_anon_2020", "html")
_PAGE_MARKS = "//*[@class[contains(., 'star-pagination') or contains(., 'page-label')]]"


def is_opinion(record: Record) -> bool:
    """Whether a JSON record is from either collection."""
    return "casebody" in record or ("plain_text" in record and any(field in record for field in _HTML_FIELDS))


def opinion(record: Record, file: File) -> Record:
    """A record as a document."""
    try:
        row = _case(record) if "casebody" in record else _courtlistener_opinion(record, file)
        return {name: cell_text(value) if isinstance(value, dict | list) else value for name, value in row.items()}
    except (AttributeError, KeyError, TypeError) as error:
        raise BadFileError(f"one of its records is not laid out as a court opinion is ({error!r}).") from error


def _courtlistener_opinion(record: Record, file: File) -> Record:
    """The record does not name its court, which must come from metadata or a subfolder."""
    html = next((record[field] for field in _HTML_FIELDS if (record.get(field) or "").strip()), None)
    number = record.get("id") or (record.get("resource_uri") or "").rstrip("/").rpartition("/")[2]
    placed = file.origin not in (FILE_NAMES, None)
    return {
        ID: number or file.name,
        TEXT: _html_text(html) if html else record.get("plain_text"),
        SOURCE: file.source if placed else None,
        ORIGIN: file.origin if placed else COURTS,
        "judge": record.get("author_str") or None,
        "type": record.get("type"),
    } | ({"cluster_id": record["cluster_id"]} if "cluster_id" in record else {})


def _case(record: Record) -> Record:
    """A case's opinions, together and without its head matter."""
    court, jurisdiction = record.get("court") or {}, record.get("jurisdiction") or {}
    return {
        ID: record.get("id"),
        TEXT: _case_text(record["casebody"] or {}),
        SOURCE: court.get("name"),
        ORIGIN: COURTS,
        "title": record.get("name_abbreviation") or record.get("name"),
        "court": court.get("name"),
        "jurisdiction": jurisdiction.get("name_long") or jurisdiction.get("name"),
        "date": record.get("decision_date"),
    }


def _case_text(casebody: Any) -> str:
    body = (casebody.get("data", casebody) if isinstance(casebody, dict) else casebody) or {}
    if isinstance(body, str):
        return _html_text(body)
    return "\n\n".join(opinion["text"] or "" for opinion in body.get("opinions", ()))


def _html_text(html: str) -> str:
    """The parser of HTML also serves for the XML of cases, which is not always well-formed."""
    root = markup.parse_html(html)
    for mark in root.xpath(_PAGE_MARKS):
        mark.tag = "page-number"
    etree.strip_elements(root, "page-number", with_tail=False)
    opinions = root.xpath("//opinion[not(ancestor::opinion)] | //article[contains(@class, 'opinion')]")
    return "\n\n".join(map(markup.html_text, opinions or [root]))
