"""Settings for cutting text into pages and tokens."""

from dataclasses import dataclass
from typing import Any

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


def _limit(name: str, help: str, *, adapts: bool = False, most: float = 2**31) -> Any:
    default = f"{PAPER[name]}, or adapted to short or few texts" if adapts else PAPER[name]
    return option(None, f"{help} Default: {default}.", least=0, most=most)


@dataclass(frozen=True, kw_only=True)
class PrepareSettings(StageSettings):
    """Preparation"""

    page_words: int | None = _limit("page_words", "Words in a page; 0 keeps documents whole.")
    min_word_length: int | None = _limit("min_word_length", "Drop words with fewer characters.")
    max_doc_share: float | None = _limit(
        "max_doc_share", "Drop words on more than this share of pages.", adapts=True, most=1
    )
    min_docs: int | None = _limit("min_docs", "Drop words on fewer pages.", adapts=True)
    min_tokens: int | None = _limit("min_tokens", "Do not train on pages with fewer tokens.", adapts=True)
    pretokenized: bool = option(False, "Split on white space only; no lower-casing, paging or limits unless given.")
    phrases: bool = option(False, "Join collocations, such as new_york.")
    vocabulary: Any = option(
        None, "Keep only the words in this file; in Python, also a matrix's columns.", metavar="FILE"
    )
    passages: bool = option(True, "Keep the running text, to show passages in the report.")

    def given_limits(self) -> dict[str, Any]:
        """The limits that the user set, by name."""
        return {name: getattr(self, name) for name in PAPER if getattr(self, name) is not None}
