"""HathiTrust Extracted Features, releases 0.2 to 2.0: counts of tagged words on each page of a volume."""

import re
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from authorless.read import limits, names
from authorless.read.limits import BadFileError
from authorless.read.parts import ID, ORIGIN, SOURCE, Part, Record

# The tagger wrote brackets as -LRB- and so on, and cut "can't" into "ca" and "n't".
_NO_WORD = r"(?i)^(?:-[lr][rsc]b-|(?:n['’]t|['’](?:s|d|m|ll|re|ve|t))\W*)$"
_STUMPS = {"ca": "MD", "wo": "MD", "sha": "MD", "ai": "VBP"}
_OTHER_ROLE = re.compile(r"[\s,](?:joint \w+|ed|editor|tr|translator|ill|illus|illustrator|engr|comp|printer)\b[.\s]*$")


def is_volume(record: Record) -> bool:
    """Whether a JSON record is a volume."""
    return isinstance(features := record.get("features"), dict) and "pages" in features


def volume(record: Record) -> Part:
    """A volume as one document, with the counts in the body of each page."""
    try:
        about = record.get("metadata") or {}
        author = primary_author(about.get("contributor") or about.get("names") or [])
        row = {ID: str(record.get("htid") or record["id"]), SOURCE: author, ORIGIN: "the volumes' primary authors"}
        row |= {"title": about.get("title"), "author": author, "year": about.get("pubDate")}
        return Part([row | {"language": about.get("language")}], _counts(record["features"]["pages"]))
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
    bodies = [page.get("body") or {} for page in pages]
    if any(bodies) and not any("tokenPosCount" in body or "tokens" in body for body in bodies):
        raise names.NoTextError("it is the 'advanced' half of a volume, which has no words. Give the 'basic' file.")
    by_page = [body.get("tokenPosCount") or body.get("tokens") or {} for body in bodies] or [{}]
    numbers = pl.Series("page", [int(page["seq"]) for page in pages] or [1], pl.Int32)
    by_word = list(chain.from_iterable(map(dict.values, by_page)))
    word_of_row = np.repeat(np.arange(len(by_word)), np.fromiter(map(len, by_word), np.int64, len(by_word)))
    columns = {
        "page": np.repeat(numbers.to_numpy(), list(map(len, by_page)))[word_of_row],
        "word": pl.Series(list(chain.from_iterable(by_page)), dtype=pl.String).gather(word_of_row),
        "count": pl.Series(list(chain.from_iterable(map(dict.values, by_word))), dtype=pl.UInt32),
        "tag": pl.Series(list(chain.from_iterable(by_word)), dtype=pl.String),
    }
    limits.check_document(4 * sum(chain.from_iterable(map(dict.values, by_word))))  # each token takes four bytes
    word = pl.col("word")
    stump = pl.any_horizontal(
        word.is_in([start, start.title(), start.upper()]) & (pl.col("tag") == tag) for start, tag in _STUMPS.items()
    )
    counts = pl.DataFrame(columns).filter(~word.str.contains(_NO_WORD), ~stump, pl.col("count") > 0)
    counts = numbers.unique().sort().to_frame().join(counts, on="page", how="left", maintain_order="left_right")
    return counts.select(
        pl.lit(0, pl.Int32).alias("document"),
        "page",
        word.str.replace_many([r"\/", r"\*"], ["/", "*"]),
        pl.col("count").fill_null(0).cast(pl.Int64),
        "tag",
    )
