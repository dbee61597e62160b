"""The limits on words and pages, and how those that the user did not set adapt to short or few texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.prepare.census import Census
from authorless.settings.prepare import PAPER

DOZEN = 12
SMALL_CORPUS_TOKENS, SMALL_CORPUS_PAGES = 200_000, 1000
EXAMPLES = 12


@dataclass
class WordLimits:
    """The limits on words as applied, in turn: a word counts against the first that drops it.

    Attributes:
        kept: a mask over the census's words.
        dropped: a mask for each limit, by the name of its option.
    """

    census: Census
    kept: Array
    values: dict[str, Any] = field(default_factory=dict)
    dropped: dict[str, Array] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def choose(cls, census: Census, fixed: Mapping[str, Any], listed: Array | None = None) -> "WordLimits":
        """Apply the `fixed` limits as they are, and adapt the others. `listed` marks the words of `--vocabulary`."""
        limits = cls(census, census.tokens > 0)
        if listed is not None:
            limits._apply("vocabulary", ~listed)
        length = limits.values["min_word_length"] = fixed.get("min_word_length", PAPER["min_word_length"])
        limits._apply("min_word_length", census.length < length)
        if (share := fixed.get("max_doc_share")) is not None:
            common = census.pages / max(1, census.page_count) > share
        else:
            share, common = limits._adapted_share()
        limits.values["max_doc_share"] = share
        limits._apply("max_doc_share", common)
        least = limits.values["min_docs"] = fixed["min_docs"] if "min_docs" in fixed else limits._adapted_min_docs()
        limits._apply("min_docs", census.pages < least)
        return limits

    @property
    def tokens(self) -> int:
        """How many tokens the limits keep."""
        return int(self.census.tokens[self.kept].sum())

    def losses(self) -> dict[str, dict[str, Any]]:
        """What each limit dropped, as JSON values."""
        return {
            name: {
                "types": int(dropped.sum()),
                "tokens": int(self.census.tokens[dropped].sum()),
                "pages": 0,
                "examples": self.census.words.gather(self.census.commonest(dropped, EXAMPLES)).to_list(),
            }
            for name, dropped in self.dropped.items()
        }

    def _apply(self, name: str, dropped: Array) -> None:
        self.dropped[name] = self.kept & dropped
        self.kept = self.kept & ~dropped

    def _adapted_share(self) -> tuple[float, Array]:
        """The paper's share, raised while it drops too much, then lowered until a dozen words go."""
        census, paper = self.census, PAPER["max_doc_share"]
        shares = np.where(self.kept, census.original_pages / max(1, census.original_count), 0)
        if copies := census.page_count - census.original_count:
            self.notes.append(f"{copies:,} pages are copies of others, and do not count towards --max-doc-share.")
        share = next(share for share in (paper, 0.5, 0.75, 0.9, 1.0) if not self._too_much(shares > share))
        common, least = shares > share, min(DOZEN, int(self.kept.sum()) // 4)
        if common.sum() < least:
            common[census.commonest(self.kept, least)] = True
            share = float(shares[~common].max())
            self.notes.append(
                f"--max-doc-share {paper} would drop {np.sum(shares > paper):,} of the {self.kept.sum():,} words, so "
                f"the {least} commonest were dropped instead. --stoplist removes more."
            )
        elif share != paper:
            self.notes.append(
                f"--max-doc-share is {share}, not {paper}, which would drop most of so small a vocabulary."
            )
        return share, common

    def _too_much(self, common: Array) -> bool:
        tokens = self.census.tokens
        # In whole books or judgments, most tokens are of words that most documents use; enough is left all the same.
        page_sized = tokens.sum() <= 2 * PAPER["page_words"] * self.census.page_count
        return common.sum() > self.kept.sum() / 4 or (page_sized and tokens[common].sum() > self.tokens * 2 / 3)

    def _adapted_min_docs(self) -> int:
        """The paper's number, lowered in a small corpus until it takes at most a quarter of the tokens left.

        A word on one page says nothing of which pages belong together, so 2 may take up to half.
        """
        tokens, pages = self.census.tokens[self.kept], self.census.pages[self.kept]
        least, total = PAPER["min_docs"], tokens.sum()
        small = total < SMALL_CORPUS_TOKENS or self.census.page_count < SMALL_CORPUS_PAGES
        while small and tokens[pages < least].sum() > total / (2 if least == 2 else 4):
            least -= 1
        if least != PAPER["min_docs"]:
            self.notes.append(f"--min-docs is {least}, not {PAPER['min_docs']}, because the corpus is small.")
        return least


def adapted_min_tokens(corpus: Corpus) -> int:
    """The paper's number or, if that is less, half the lower quartile of the pages' lengths.

    Half, because subsampling shortens pages further. The quartile is also taken over each document's longest page,
    so that a few long books do not crowd out many short texts.
    """
    longest = np.zeros(len(corpus.documents), np.int64)
    np.maximum.at(longest, corpus.page_document, corpus.lengths)
    quartiles = [np.quantile(lengths[lengths > 0], 0.25) for lengths in (corpus.lengths, longest) if lengths.any()]
    return int(np.clip(min(quartiles, default=np.inf) / 2, 1, PAPER["min_tokens"]))
