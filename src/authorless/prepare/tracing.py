"""Tracing tokens to their places in the text. Places are not stored: the pages asked for are cut again."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions
from authorless.data.corpus import Corpus
from authorless.data.preparation import Rule
from authorless.prepare.chunks import chunks_of, encode
from authorless.prepare.grammar import Grammar
from authorless.prepare.phrases import Phrases
from authorless.prepare.spelling import words_of
from authorless.prepare.tokens import Lexicon


class Passage(NamedTuple):
    """A page's wording. `text[start:end]` is a token as it was written, for each row (start, end) of `spans`."""

    text: str
    spans: Array


def spans(corpus: Corpus, pages: Iterable[int]) -> list[Passage]:
    """For each page, its text and the place of each of its tokens in `corpus.prepared`, in order.

    A page has no spans if its text was not kept, or no longer gives its tokens, as under another version of ICU.
    """
    prepared, pages = corpus.prepared, list(pages)
    texts = [""] * len(pages) if prepared.text is None else prepared.text.of(pages)
    passages = [Passage(text, np.zeros((0, 2), np.int64)) for text in texts]
    for rule in prepared.preparation.rules if any(texts) else []:
        for n, (word, places) in enumerate(_traced(texts, rule, prepared)):
            if np.array_equal(word, prepared.word[prepared.offsets[pages[n]] : prepared.offsets[pages[n] + 1]]):
                passages[n] = Passage(texts[n], places)
    return passages


def _traced(texts: Sequence[str], rule: Rule, prepared: Corpus) -> Iterator[tuple[Array, Array]]:
    """Each text's tokens in the corpus's vocabulary, and their places."""
    chunks = chunks_of(pl.Series(texts, dtype=pl.String), rule)
    lexicon = Lexicon.of(chunks.distinct, rule)
    entry, firsts = lexicon.expand(chunks.code)
    offsets = firsts[chunks.offsets]
    origin = np.repeat(chunks.start, np.diff(firsts)) - np.repeat(chunks.text_start[:-1], np.diff(offsets))
    places = np.column_stack(lexicon.places())[entry] + origin[:, None]
    word_of, words = encode(words_of(lexicon.forms, prepared.preparation))
    word = word_of[lexicon.form[entry]]
    content, kept = ~Grammar.of(words, prepared.preparation).tokens(word, offsets), np.ones(len(entry), bool)
    if pairs := prepared.preparation.phrases:
        phrases = Phrases(pairs, words)
        word, kept = phrases.join(word, lexicon.follows(entry, firsts, offsets) & content & np.roll(content, 1))
        words, seconds = phrases.words, np.flatnonzero(~kept)
        places[seconds - 1, 1] = places[seconds, 1]
    word = positions(words, prepared.vocabulary)[word]
    chosen = np.flatnonzero(content & kept & (word >= 0))
    for first, end in pairwise(np.searchsorted(chosen, offsets)):
        yield word[chosen[first:end]], places[chosen[first:end]]
