"""The limits on words and pages, and how those that the user did not set adapt to short or few texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.preparation import Loss
from authorless.prepare.census import Census
from authorless.settings.prepare import PAPER

WORD_LIMITS = "min_word_length", "max_doc_share", "min_docs"
SMALL_CORPUS_TOKENS, SMALL_CORPUS_PAGES = 200_000, 1000
EXAMPLES = 12


@dataclass
class WordLimits:
    """The limits on words as applied, in turn: a word counts against the first that drops it.

    Attributes:
        kept: a mask over the census's words.
        spared: a mask of those that `--keep` protects.
        dropped: a mask for each limit, by the name of its option.
    """

    census: Census
    kept: Array
    spared: Array
    values: dict[str, Any] = field(default_factory=dict)
    dropped: dict[str, Array] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def choose(cls, census: Census, fixed: Mapping[str, Any], spared: Array, listed: Array | None) -> "WordLimits":
        """Apply the `fixed` limits to all but the `spared` words; `min_docs` adapts if it is not among them.

        `listed` marks the words of `--vocabulary`.
        """
        limits = cls(census, census.tokens > 0, spared, {name: fixed[name] for name in WORD_LIMITS if name in fixed})
        if listed is not None:
            limits._apply("vocabulary", ~listed)
        limits._apply("min_word_length", census.length < fixed["min_word_length"])
        limits._apply("max_doc_share", census.pages / max(1, census.page_count) > fixed["max_doc_share"])
        if "min_docs" not in fixed:
            limits.values["min_docs"] = limits._adapted_min_docs()
        limits._apply("min_docs", census.pages < limits.values["min_docs"])
        return limits

    @property
    def tokens(self) -> int:
        """How many tokens the limits keep."""
        return int(self.census.tokens[self.kept].sum())

    def losses(self) -> dict[str, Loss]:
        """What each limit dropped."""
        census = self.census
        return {
            name: Loss(
                types=int(dropped.sum()),
                tokens=int(census.tokens[dropped].sum()),
                examples=tuple(census.words.gather(census.commonest(dropped, EXAMPLES))),
            )
            for name, dropped in self.dropped.items()
        }

    def left_out(self) -> pl.DataFrame:
        """Each `word` that was dropped, its tokens as `removed`, and the limit's name as `reason`."""
        counts = pl.DataFrame({"word": self.census.words, "removed": self.census.tokens})
        return pl.concat(counts.filter(mask).with_columns(reason=pl.lit(name)) for name, mask in self.dropped.items())

    def _apply(self, name: str, dropped: Array) -> None:
        self.dropped[name] = self.kept & dropped & ~self.spared
        self.kept = self.kept & ~self.dropped[name]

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


def suitable_paper_limits(census: Census) -> dict[str, Any]:
    """The paper's limits on short and common words; the second only if it spares three quarters of the vocabulary."""
    common = census.pages > PAPER["max_doc_share"] * census.page_count
    names = ["min_word_length", *["max_doc_share"] * bool(common.sum() <= np.count_nonzero(census.tokens) / 4)]
    return {name: PAPER[name] for name in names}


def adapted_min_tokens(corpus: Corpus) -> int:
    """The paper's number or, if that is less, half the lower quartile of the pages' lengths.

    Half, because subsampling shortens pages further. The quartile is also taken over each document's longest page,
    so that a few long books do not crowd out many short texts.
    """
    longest = np.zeros(len(corpus.documents), np.int64)
    np.maximum.at(longest, corpus.page_document, corpus.lengths)
    quartiles = [np.quantile(lengths[lengths > 0], 0.25) for lengths in (corpus.lengths, longest) if lengths.any()]
    return int(np.clip(min(quartiles, default=np.inf) / 2, 1, PAPER["min_tokens"]))
