"""Corpora with planted repetition, and what a model makes of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of, positions, uniforms
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.measure.heldout import held_out
from authorless.measure.specificity import page_entropy
from authorless.measure.takeover import TAKEN_OVER_SHARE
from authorless.measure.words import TOP_WORDS, TopWords

COPIES, ONE_PAGE, FOREIGN, NATIVE = "copies", "one page", "foreign template", "native template"
TEMPLATE_TOKENS = 100
PAGE_STREAM = 721
# The printers' filler, from Cicero's De finibus.
LOREM_IPSUM = """
    lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et dolore magna
    aliqua ut enim ad minim veniam quis nostrud exercitation ullamco laboris nisi ut aliquip ex ea commodo consequat
    duis aute irure dolor in reprehenderit in voluptate velit esse cillum dolore eu fugiat nulla pariatur excepteur
    sint occaecat cupidatat non proident sunt in culpa qui officia deserunt mollit anim id est laborum sed ut
    perspiciatis unde omnis iste natus error sit voluptatem accusantium doloremque laudantium totam rem aperiam eaque
    ipsa quae ab illo inventore veritatis et quasi architecto beatae vitae dicta sunt explicabo
""".split()


def some_pages(corpus: Corpus, most: int, seed: int) -> Array:
    """Up to `most` of the pages that have tokens, in a seeded random order."""
    pages = np.flatnonzero(corpus.lengths)
    return pages[np.argsort(uniforms(seed, PAGE_STREAM, 0, len(pages)))[:most]]


def of_pages(corpus: Corpus, pages: Array) -> Corpus:
    """A new corpus of some pages, which may repeat. Each is a document."""
    lengths = corpus.lengths[pages]
    places = np.repeat(corpus.offsets[pages] - offsets_of(lengths)[:-1], lengths) + np.arange(lengths.sum())
    return _corpus(corpus.word[places], lengths, corpus.vocabulary, corpus.ordered)


def _corpus(word: Array, lengths: Array, vocabulary: pl.Series, ordered: bool) -> Corpus:
    used, word = np.unique(word, return_inverse=True)
    page = np.arange(len(lengths), dtype=np.int32)
    catalogue = Catalogue(pl.select(id=pl.Series(page).cast(str), source=pl.lit(None, pl.String)))
    return Corpus(
        word.astype(np.uint32), offsets_of(lengths), vocabulary.gather(used), page, page * 0 + 1, catalogue, ordered
    )


@dataclass(frozen=True)
class Trial:
    """A corpus whose first `chosen` pages are repeated, or start with a template.

    Attributes:
        pages: the number of original pages; any after them are copies.
        added: for each token, whether it was planted.
        repeated: for each token, whether it is part of the repeated text, first copy included.
    """

    corpus: Corpus
    pages: int
    chosen: int
    added: Array
    repeated: Array

    @classmethod
    def planted(cls, base: Corpus, experiment: str, chosen: int, copies: int) -> "Trial":
        """Make the first pages appear `copies` times in all, or put one of the two templates before each."""
        count = base.page_count
        if experiment in (COPIES, ONE_PAGE):
            corpus = of_pages(base, np.append(np.arange(count), np.tile(np.arange(chosen), copies - 1)))
            added = np.arange(len(corpus.word)) >= len(base.word)
            return cls(corpus, count, chosen, added, added | (np.arange(len(added)) < base.offsets[chosen]))
        # The native template is an excerpt from the last pages, which are never chosen.
        template = pl.Series(LOREM_IPSUM) if experiment == FOREIGN else base.vocabulary[base.word[-TEMPLATE_TOKENS:]]
        vocabulary = pl.concat([base.vocabulary, template]).unique(maintain_order=True)
        starts = np.repeat(base.offsets[:chosen], len(template))
        word = np.insert(base.word, starts, np.tile(positions(template, vocabulary), chosen))
        added = np.insert(np.zeros(len(base.word), bool), starts, True)
        lengths = base.lengths + len(template) * (np.arange(count) < chosen)
        return cls(_corpus(word, lengths, vocabulary, base.ordered), count, chosen, added, added)

    def cleaned(self, state: State) -> State:
        """A model of this corpus, without the planted tokens."""
        return state.follow(self.corpus.drop(self.added, Fate.DUPLICATE))

    def takeover(self, state: State) -> dict[str, Any]:
        """How far the repeated text has topics of its own, in a model of this corpus.

        `sequestered` is the share of its tokens in taken-over topics, and `key_overlap` the share of all top-word
        slots that its 20 commonest words fill.
        """
        counts = np.bincount(state.topic[self.repeated], minlength=state.topic_count)
        taken = counts > TAKEN_OVER_SHARE * state.topic_tokens
        words = np.bincount(self.corpus.word[self.repeated])
        commonest = np.argsort(-words, kind="stable")[: min(TOP_WORDS, np.count_nonzero(words))]
        return {
            "added_share": self.added.mean(),
            "topics_taken_over": float(taken.sum()),
            "sequestered": counts[taken].sum() / counts.sum(),
            "key_overlap": np.isin(TopWords.of(state).word, commonest).sum() / (state.topic_count * TOP_WORDS),
        }


def page_scores(state: State, pages: int, seed: int) -> pl.DataFrame:
    """The entropy, log likelihood and length of a model's own first pages."""
    scored = held_out(state, of_pages(state.corpus, np.arange(pages)), seed=seed)
    columns = {"log_likelihood": scored.page_log_likelihood, "tokens": scored.page_tokens}
    return pl.DataFrame({"entropy": page_entropy(state)[:pages], **columns})


def by_group(scores: pl.DataFrame, chosen: int) -> dict[str, Any]:
    """The mean entropy and the perplexity of the first pages, which are the repeated ones, and of the singular rest."""
    found = {}
    for name, group in (("repeated", scores[:chosen]), ("singular", scores[chosen:])):
        found[f"{name}_entropy"] = group["entropy"].mean()
        found[f"{name}_perplexity"] = np.exp(-group["log_likelihood"].to_numpy().sum() / group["tokens"].sum())
    return found
