"""Corpora of any size, drawn from LDA's own model with Zipf's law and with words that belong to one source.

usage: python -m benchmarks.generated FOLDER [TOKENS]
"""

import sys
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from authorless.data.arrays import Array, allocate, offsets_of
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus

FUNCTION_WORDS = "the and of to a in was he that it his with for had you her not as she at but on".split()
SYLLABLES = [first + second for first in "bdfghjklmnprstvz" for second in "aeiou"]
NAMES_OF_A_SOURCE, NAME_SHARE = 20, 0.06
PAGES_OF_A_BOOK = 270


@dataclass(frozen=True)
class Size:
    """By default, the size of the science fiction corpus of Thompson and Mimno (2018)."""

    tokens: int = 50_000_000
    documents: int = 327_000
    types: int = 132_000
    sources: int = 245
    topics: int = 250

    def scaled(self, tokens: int) -> Self:
        """The same shape at another size. The vocabulary follows Heaps's law."""
        ratio = tokens / self.tokens
        documents, types = max(8, round(self.documents * ratio)), max(1000, round(self.types * ratio**0.5))
        sources = max(4, min(round(self.sources * ratio**0.5), types // (4 * NAMES_OF_A_SOURCE)))
        return replace(self, tokens=tokens, documents=documents, types=types, sources=sources)


PAPER = Size()
POSTS = Size(tokens=2_400_000, documents=200_000, types=30_000, sources=500, topics=100)


def _spelled(number: int) -> str:
    """A word that grows with its rank, as real ones do."""
    quotient, remainder = divmod(number, len(SYLLABLES))
    return (_spelled(quotient) if quotient else "") + SYLLABLES[remainder]


def generate(size: Size = PAPER, seed: int = 0) -> Corpus:
    """A corpus with a page for each document. It has exactly the tokens asked for, and nearly all the types."""
    rng = np.random.default_rng(seed)
    shared = size.types - size.sources * NAMES_OF_A_SOURCE
    # Common words belong to many topics and rare ones to few, as in real text after pruning.
    zipf = 1 / (np.arange(shared) + 60.0) ** 1.15
    spread = np.maximum(0.4 * (zipf / zipf[0]) ** 0.5, 3 / size.topics)
    running = np.empty((size.topics, shared))
    for row in running:
        np.cumsum(zipf * rng.gamma(spread) / spread, out=row)
        row /= row[-1]
    tastes = rng.dirichlet(50 * rng.dirichlet(np.full(size.topics, 3.0)), size.sources) + 1e-4
    output = 1 + rng.multinomial(size.documents - size.sources, _mix(rng, size.sources, 1))
    source = np.repeat(np.arange(size.sources), output)
    lengths = 2 + rng.multinomial(size.tokens - 2 * size.documents, _mix(rng, size.documents, 12))
    offsets, word = offsets_of(lengths), allocate(size.tokens, np.uint32)
    for first, end in pairwise([*range(0, size.documents, 8192), size.documents]):
        page = np.repeat(np.arange(first, end), lengths[first:end])
        drawn = _words(rng, running, tastes[source[first:end]], lengths[first:end])
        name = shared + source[page] * NAMES_OF_A_SOURCE + (NAMES_OF_A_SOURCE * rng.random(len(page)) ** 3).astype(int)
        drawn = np.where(rng.random(len(page)) < NAME_SHARE, name, drawn)
        word[offsets[first] : offsets[end]] = drawn[np.argsort(page + rng.random(len(page)))]
    words = pl.Series("word", [_spelled(number + len(SYLLABLES)) for number in range(size.types)])
    table = pl.DataFrame({"id": np.arange(size.documents), "source": source})
    documents = table.select(id=pl.format("d{}", "id"), source=pl.format("author{}", "source"))
    pages = np.arange(size.documents, dtype=np.int32)
    corpus = Corpus(word, offsets, words, pages, np.ones_like(pages), Catalogue(documents))
    return replace(corpus.rename(words), lineage=None)


def _mix(rng: np.random.Generator, parts: int, evenness: float) -> Array:
    return rng.dirichlet(np.full(parts, float(evenness)))


def _words(rng: np.random.Generator, running: Array, tastes: Array, lengths: Array) -> Array:
    """The tokens of some pages, each of which mixes a handful of its source's favourite topics."""
    theta = rng.gamma(np.minimum(lengths[:, None] / 40, 4) * tastes) + 1e-300
    counts = rng.multinomial(lengths, theta / theta.sum(axis=1, keepdims=True))
    topic = np.repeat(np.tile(np.arange(len(running), dtype=np.uint16), len(lengths)), counts.ravel())
    drawn = [np.searchsorted(row, rng.random(count)) for row, count in zip(running, counts.sum(axis=0), strict=True)]
    word = np.empty(len(topic), np.int64)
    word[np.argsort(topic, kind="stable")] = np.concatenate(drawn)
    return word


def write_texts(corpus: Corpus, folder: Path) -> None:
    """Write books, in a subfolder for each source. With a function word after each token, a page has 300 words."""
    rng, sources = np.random.default_rng(0), corpus.sources()
    fillers = pl.Series([f" {word} " for word in FUNCTION_WORDS] + [". The ", ", and ", ".\nIt "])
    bounds = np.flatnonzero(np.diff(sources.of_page, prepend=-1, append=-1))
    for start, stop in pairwise(bounds):
        shelf = folder / sources.names[int(sources.of_page[start])]
        shelf.mkdir(parents=True, exist_ok=True)
        for first in range(start, stop, PAGES_OF_A_BOOK):
            word = corpus.word[corpus.offsets[first] : corpus.offsets[min(first + PAGES_OF_A_BOOK, stop)]]
            text = corpus.vocabulary.gather(word) + fillers.gather(rng.integers(len(fillers), size=len(word)))
            (shelf / f"book{first}.txt").write_text(text.str.join().item(), "utf-8")


if __name__ == "__main__":
    write_texts(generate(PAPER.scaled(int(float(sys.argv[2]))) if sys.argv[2:] else PAPER), Path(sys.argv[1]))
