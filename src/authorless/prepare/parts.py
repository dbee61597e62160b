"""A part of the input's tokens, and the passes of preparation over one. They run on any thread or machine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, counts_in_runs, offsets_of, run_of_entry, tally
from authorless.prepare.grammar import Grammar
from authorless.prepare.phrases import Phrases

NOWHERE = 1 << 62  # the first place of a word without tokens


class PageTokens(NamedTuple):
    """The tokens of consecutive pages, before any limit. Words and tags are numbered within the part.

    Attributes:
        word: each token's written form, until the spool is respelled; then its word.
        capital: whether each token is written with a capital first letter; empty until then.
        follows: whether only white space parts each token from the one before it on its page; empty without phrases.
        tag: empty if the input has no tags.
    """

    offsets: Array
    word: Array
    capital: Array
    follows: Array
    tag: Array


def sampled_forms(part: PageTokens, chosen: Array, forms: Array, width: int) -> sparse.csr_array:
    """Counts on some pages of each of `width` forms, among which the part's own have the numbers `forms`."""
    lengths = np.diff(part.offsets)
    chosen = chosen & (lengths > 0)
    word = forms[part.word[np.repeat(chosen, lengths)]]
    return tally(run_of_entry(offsets_of(lengths[chosen])), word, (int(chosen.sum()), width))


def respell(part: PageTokens, word_of: Array, capital: Array, grammar: Grammar) -> tuple[PageTokens, Array]:
    """The part with each form as its word and without its grammar, and how many tokens each word lost by that."""
    word = word_of[part.word]
    removed = grammar.tokens(word, part.offsets)
    kept = np.flatnonzero(~removed)
    follows = part.follows[kept] & ~removed[kept - 1] if len(part.follows) else part.follows
    tag = part.tag[kept] if len(part.tag) else part.tag
    left = PageTokens(np.searchsorted(kept, part.offsets), word[kept], capital[part.word[kept]], follows, tag)
    return left, np.bincount(word[removed], minlength=len(grammar.contested))


def count_words(part: PageTokens, width: int) -> tuple[Array, Array]:
    """For each of `width` words: its tokens, capitals and pages, as rows; and its first place."""
    table = tally(run_of_entry(part.offsets), part.word, (len(part.offsets) - 1, width))
    first = np.full(width, NOWHERE)
    np.minimum.at(first, part.word, np.arange(len(part.word)))
    counted = part.word, part.word[part.capital], table.indices
    return np.stack([np.bincount(words, minlength=width) for words in counted]), first


def count_chosen(part: PageTokens, masks: Array) -> Array:
    """For each of some masks over the words, how many of each page's tokens it chooses."""
    return np.stack([counts_in_runs(chosen[part.word], part.offsets) for chosen in masks])


def join_phrases(part: PageTokens, words: pl.Series, pairs: Sequence[Sequence[str]]) -> tuple[PageTokens, pl.Series]:
    """The part with each pair as one token, and its words then."""
    if not len(part.follows):
        return part, words
    phrases = Phrases(pairs, words)
    word, kept = phrases.join(part.word, part.follows)
    offsets = offsets_of(counts_in_runs(kept, part.offsets))
    return PageTokens(offsets, word[kept], part.capital[kept], np.zeros(0, bool), part.tag), phrases.words


def select_words(part: PageTokens, index: Array, tag_index: Array) -> tuple[Array, Array, Array]:
    """Renumber words and tags, and leave out the words with an `index` of −1: the pages' lengths, words and tags."""
    word = index[part.word]
    kept = np.flatnonzero(word >= 0)
    tag = tag_index[part.tag[kept]] if len(part.tag) else np.zeros(0, np.uint8)
    return np.diff(np.searchsorted(kept, part.offsets)), word[kept], tag
