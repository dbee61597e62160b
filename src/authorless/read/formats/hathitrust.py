"""HathiTrust Extracted Features, releases 0.2 to 2.0: counts of tagged words on each page of a volume."""

import re
from collections import Counter, defaultdict
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from authorless.read import limits
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import ID, ORIGIN, SOURCE, Record, Rows

# The tagger wrote brackets as -LRB- and so on, and cut "can't" into "ca" and "n't".
_NO_WORD = re.compile(r"(?i)-[lr][rsc]b-|(?:n['’]t|['’](?:s|d|m|ll|re|ve|t))\W*")
_STUMPS = {"ca": "MD", "wo": "MD", "sha": "MD", "ai": "VBP"}
_STUMPS |= {spelled(stump): tag for stump, tag in _STUMPS.items() for spelled in (str.title, str.upper)}
_UNKNOWN_YEAR = "9999"
_BLANK_PAGE: dict[Any, Any] = {None: {None: 0}}
_OTHER_ROLE = re.compile(r"[\s,](?:joint \w+|ed|editor|tr|translator|ill|illus|illustrator|engr|comp|printer)\b[.\s]*$")


def is_volume(record: Record) -> bool:
    """Whether a JSON record is a volume."""
    return isinstance(features := record.get("features"), dict) and "pages" in features


def volume(record: Record) -> Rows:
    """A volume as one document, with the counts in the body of each page."""
    try:
        about = record.get("metadata") or {}
        author = primary_author(about.get("contributor") or about.get("names") or [])
        row = {ID: str(record.get("htid") or record["id"]), SOURCE: author, ORIGIN: "the volumes' primary authors"}
        year = None if str(about.get("pubDate")) == _UNKNOWN_YEAR else about.get("pubDate")
        row |= {"title": about.get("title"), "author": author, "year": year}
        return Rows([row | {"language": about.get("language")}], _counts(record["features"]["pages"]))
    except BadFileError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError, pl.exceptions.PolarsError) as error:
        raise BadFileError(f"it is not laid out as Extracted Features are ({error!r}).") from error


def primary_author(contributors: Any) -> str | None:
    """The first name that is not marked as an editor's or the like, without dates and remarks.

    >>> primary_author(["Orr, John 1815-1887 engr. ", "Barclay, Florence L. (Florence Louisa) 1862-1921 "])
    'Barclay, Florence L.'
    >>> primary_author({"name": "Carter, Sarah Nelson."})
    'Carter, Sarah Nelson'
    """
    listed = contributors if isinstance(contributors, list) else [contributors]
    people = [str(person.get("name") or "" if isinstance(person, dict) else person)[:500] for person in listed]
    people = [re.sub(r"\(.*?\)|\[.*?\]", " ", name) for name in people]
    name = next((name for name in people if not _OTHER_ROLE.search(name)), "")
    name = re.sub(r"[\s,](?:(?:b|d|fl|ca)\. ?|active |approximately |-)*\d.*", "", name)
    name = " ".join(name.split()).replace(" ,", ",").rstrip(", ")
    return (name + "." if re.search(r"\b[A-Z]$", name) else re.sub(r"(?<=\w\w)\.$", "", name)) or None


def _counts(pages: list[Record]) -> pl.DataFrame:
    """The table of counts. It is made without a query, whose fixed cost would be most of a small volume's time."""
    pages = sorted(pages, key=lambda page: int(page["seq"])) or [{"seq": 1}]
    bodies = [page.get("body") or {} for page in pages]
    if any(bodies) and not any("tokenPosCount" in body or "tokens" in body for body in bodies):
        raise NoTextError("it is the 'advanced' half of a volume, which has no words. Give the 'basic' file.")
    by_page = _words_only([body.get("tokenPosCount") or body.get("tokens") or {} for body in bodies])
    by_word = list(chain.from_iterable(map(dict.values, by_page)))
    tags_of_word = np.fromiter(map(len, by_word), np.int64, len(by_word))
    count = pl.Series(list(chain.from_iterable(map(dict.values, by_word))), dtype=pl.UInt32).cast(pl.Int64)
    limits.check_document(4 * int(count.sum()))  # each token takes four bytes
    numbers = np.repeat(np.array([int(page["seq"]) for page in pages], np.int32), list(map(len, by_page)))
    words = np.fromiter(chain.from_iterable(by_page), object, len(by_word))
    columns = {
        "document": np.zeros(len(count), np.int32),
        "page": np.repeat(numbers, tags_of_word),
        "word": pl.Series(np.repeat(words, tags_of_word).tolist(), dtype=pl.String),
        "count": count,
        "tag": pl.Series(list(chain.from_iterable(by_word)), dtype=pl.String),
    }
    return pl.DataFrame(columns)


def _words_only(by_page: list[Record]) -> list[Record]:
    """Each page's counts by word and tag, without what the tagger made up. The pages are changed in place."""
    tokens = set(chain.from_iterable(by_page))
    odd = {token for token in tokens if not token.isalnum()}
    no_words, escaped = set(filter(_NO_WORD.fullmatch, odd)), {token for token in odd if "\\" in token}
    for page in by_page:
        for token in page.keys() & no_words:
            del page[token]
        for token in page.keys() & _STUMPS.keys():
            page[token].pop(_STUMPS[token], None)
    if escaped:
        by_page = [_unescaped(page) if page.keys() & escaped else page for page in by_page]
    return [page if any(page.values()) else _BLANK_PAGE for page in by_page]


def _unescaped(page: Record) -> Record:
    plain: Record = defaultdict(Counter)
    for token, tags in page.items():
        plain[token.replace(r"\/", "/").replace(r"\*", "*")].update(tags)
    return plain
