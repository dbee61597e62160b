"""Settings for cutting text into pages and tokens."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from authorless.runtime.errors import UserError
from authorless.settings.options import StageSettings, option

# The limits of Thompson and Mimno (2018), which suit pages of books.
PAPER: dict[str, Any] = {
    "page_words": 300,
    "min_word_length": 3,
    "max_doc_share": 0.25,
    "min_docs": 5,
    "min_tokens": 20,
}
NO_LIMITS: dict[str, Any] = dict.fromkeys(PAPER, 0) | {"max_doc_share": 1.0}
LIST_SEPARATOR = " + "


def _limit(help: str, default: str, most: float = 2**31) -> Any:
    return option(None, f"{help} Default: {default}.", least=0, most=most)


def one_list(given: Any, name: str) -> Any:
    """The value of `--stoplist` or `--keep` in a form that can be used twice and stored.

    Several files or names become one string, and any other collection a sorted list of words.

    >>> from pathlib import Path
    >>> one_list([Path("german"), Path("mine.txt")], "stoplist"), one_list({"sea", "german"}, "stoplist")
    ('german + mine.txt', ['german', 'sea'])
    """
    if isinstance(given, str) or not isinstance(given, Iterable):
        return given
    if hasattr(given, "columns"):
        raise UserError(f"{name}= is a whole table. Give the column that holds the words.")
    entries = list(given)
    if any(isinstance(entry, os.PathLike) or _is_list_file(str(entry)) for entry in entries):
        return LIST_SEPARATOR.join(map(str, entries))
    return sorted(map(str, entries))


def _is_list_file(entry: str) -> bool:
    return entry.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")) and os.path.isfile(entry)  # noqa: PTH113


@dataclass(frozen=True, kw_only=True)
class PrepareSettings(StageSettings):
    """Preparation"""

    preset: Literal["default", "paper"] = option(
        "default",
        "paper: the first paper's words and limits, with no stop list, thinning or adapting.",
    )
    language: tuple[str, ...] = option(
        (), "Language whose function words go, such as de; may be repeated. Default: found.", metavar="CODE"
    )
    page_words: int | None = _limit("Words in a page; 0 keeps documents whole.", "300")
    min_word_length: int | None = _limit(
        "Drop words with fewer characters; an acronym counts as three.", "3 in English, 2 in most other languages"
    )
    max_doc_share: float | None = _limit("Drop words on more than this share of pages.", "1, which drops none", most=1)
    min_docs: int | None = _limit("Drop words on fewer pages.", "5, or less in a small corpus")
    min_tokens: int | None = _limit("Do not train on pages with fewer tokens.", "20, or less for short texts")
    pretokenized: bool = option(False, "Split on white space only; no lower-casing, paging or limits unless given.")
    phrases: bool = option(False, "Join collocations, such as new_york.")
    vocabulary: Any = option(
        None, "Keep only the words in this file; in Python, also a matrix's columns.", metavar="FILE"
    )
    passages: bool = option(True, "Keep the running text, to show passages in the report.")

    def given_limits(self) -> dict[str, Any]:
        """The limits that the user set, by name."""
        return {name: getattr(self, name) for name in PAPER if getattr(self, name) is not None}
