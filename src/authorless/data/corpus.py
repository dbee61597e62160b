"""A corpus: a table with a row for each token, as flat arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from authorless import parallel
from authorless.data.arrays import Array, allocate, offsets_of, positions, tally, total
from authorless.data.batch import Catalogue
from authorless.data.text import PageTexts

SHARD_TOKENS = 1 << 20


class Fate(IntEnum):
    """What became of a prepared token."""

    KEPT = 0
    SHORT = 1  # on a page too short to train on
    DUPLICATE = 2
    STOPPED = 3
    THINNED = 4


@dataclass(frozen=True)
class Shard:
    """Consecutive whole pages, of about `SHARD_TOKENS` tokens. Passes over the tokens go shard by shard."""

    pages: slice
    tokens: slice
    offsets: Array  # of its pages, counted from its first token

    def spread(self, by_page: Array) -> Array:
        """Give each of the shard's tokens its page's entry in an array over all pages."""
        return np.repeat(by_page[self.pages], np.diff(self.offsets))

    def page_of_token(self) -> Array:
        """Each token's page, counted from the shard's first."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))

    def count(self, chosen: Array) -> Array:
        """How many of each page's tokens a mask over the shard chooses."""
        return np.diff(np.searchsorted(np.flatnonzero(chosen), self.offsets))


@dataclass(frozen=True)
class Sources:
    """One source column: its names in code-point order, and each document's and page's index (−1 if unknown)."""

    names: pl.Series
    of_document: Array
    of_page: Array

    def __len__(self) -> int:
        return len(self.names)

    def sum(self, of_page: Array) -> Array:
        """Each source's sum of a count over its pages."""
        return np.bincount(self.of_page + 1, of_page, len(self) + 1)[1:].astype(np.int64)


@dataclass(frozen=True)
class Lineage:
    """How a treated corpus derives from the prepared one."""

    prepared: "Corpus"
    fate: Array  # uint8, for each prepared token
    renamed: Array  # int32, for each prepared word: its index in the treated vocabulary, or −1


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Tokens in pages, pages in documents.

    A treatment drops tokens or renames words. It never drops a page or a document, so their numbers are the same in
    every corpus that derives from one preparation; a page that is not trained on is simply empty.

    Attributes:
        word: uint32, each token's index in `vocabulary`.
        offsets: int64; page p holds the tokens from `offsets[p]` up to `offsets[p + 1]`.
        vocabulary: the words. In a treated corpus, each has a token.
        page_document: int32, each page's row in `documents`, never falling. Every document has a page.
        page_number: int32, each page's number in its document: from 1, or as the input gave it.
        catalogue: the documents and their metadata.
        ordered: whether the order of a page's tokens is that of the text.
        preparation: JSON values: the limits as applied, what each dropped, and what it takes to prepare new text.
        text: the pages' original wording, if it was kept.
        tag: uint8, each token's index in `tag_names`. Only the prepared corpus has it.
        digest: uint64, for each page: a hash of its words before any limit, in any order.
        capitals: float32, for each prepared word: the share of its tokens written with a capital.
        lineage: None for the prepared corpus itself.
    """

    word: Array
    offsets: Array
    vocabulary: pl.Series
    page_document: Array
    page_number: Array
    catalogue: Catalogue
    ordered: bool = True
    preparation: Mapping[str, Any] = field(default_factory=dict)
    text: PageTexts | None = None
    tag: Array | None = None
    tag_names: tuple[str, ...] = ()
    digest: Array | None = None
    capitals: Array | None = None
    lineage: Lineage | None = None

    @classmethod
    def from_tokens(cls, pages: Sequence[Sequence[str]], sources: Sequence[str | None] | None = None) -> "Corpus":
        """A corpus of exactly these tokens, with a document for each page.

        >>> Corpus.from_tokens([["sea", "ship", "sea"], ["ship"]]).word_counts.tolist()
        [2, 2]
        """
        index: dict[str, int] = {}
        word = np.array([index.setdefault(token, len(index)) for page in pages for token in page], np.uint32)
        columns = {"id": [str(n) for n in range(len(pages))], "source": list(sources or [None] * len(pages))}
        return cls(
            word,
            offsets_of(np.array([len(page) for page in pages])),
            pl.Series("word", list(index), pl.String),
            np.arange(len(pages), dtype=np.int32),
            np.ones(len(pages), np.int32),
            Catalogue(pl.DataFrame(columns, schema={"id": pl.String, "source": pl.String})),
        )

    def __repr__(self) -> str:
        sizes = f"{len(self.documents):,} documents, {self.page_count:,} pages, {len(self.word):,} tokens"
        return f"<Corpus: {sizes}, {len(self.vocabulary):,} words>"

    @property
    def documents(self) -> pl.DataFrame:
        """A row for each input document: `id`, `source` and the user's other columns."""
        return self.catalogue.documents

    @property
    def page_count(self) -> int:
        """The number of pages, empty ones included."""
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Array:
        """The number of tokens on each page."""
        return np.diff(self.offsets)

    @cached_property
    def word_counts(self) -> Array:
        """The number of tokens of each word."""
        parts = (np.bincount(self.word[shard.tokens], minlength=len(self.vocabulary)) for shard in self.shards)
        return reduce(np.add, parts)

    @cached_property
    def first_seen(self) -> Array:
        """The position of each word's first token. Mallet numbers words in this order."""
        first = np.full(len(self.vocabulary), len(self.word), np.int64)
        for shard in self.shards:
            np.minimum.at(first, self.word[shard.tokens], np.arange(shard.tokens.start, shard.tokens.stop))
        return first

    @cached_property
    def shards(self) -> list[Shard]:
        """The pages, cut into at least one shard."""
        inner = np.unique(np.searchsorted(self.offsets, np.arange(SHARD_TOKENS, len(self.word), SHARD_TOKENS)))
        edges = [0, *inner[inner < self.page_count].tolist(), self.page_count]
        return [self.shard(first, end) for first, end in pairwise(edges)]

    def shard(self, first: int, end: int) -> Shard:
        """The pages from `first` up to `end`."""
        offsets = self.offsets[first : end + 1]
        return Shard(slice(first, end), slice(int(offsets[0]), int(offsets[-1])), offsets - offsets[0])

    def sources(self, column: str = "source") -> Sources:
        """The sources that a column of `documents` names."""
        if column not in self._sources:
            values = self.documents[column].cast(pl.String)
            index = (values.rank("dense").cast(pl.Int32) - 1).fill_null(-1).to_numpy()
            self._sources[column] = Sources(values.drop_nulls().unique().sort(), index, index[self.page_document])
        return self._sources[column]

    @cached_property
    def _sources(self) -> dict[str, Sources]:
        return {}

    def source_word(self, column: str = "source") -> sparse.csr_array:
        """Counts of each word by each source, as a sparse table."""
        sources = self.sources(column)
        shape = len(sources), len(self.vocabulary)
        calls = ((shard.spread(sources.of_page), self.word[shard.tokens], shape) for shard in self.shards)
        return total(parallel.each(tally, calls))

    def by_document(self, of_page: Array) -> Array:
        """Each document's sum of a count over its pages."""
        return np.bincount(self.page_document, of_page, len(self.documents)).astype(np.int64)

    def page_word(self) -> sparse.csr_array:
        """Counts of each word on each page, as a sparse table."""
        return self.by_page(self.word, len(self.vocabulary))

    def by_page(self, of_token: Array, width: int) -> sparse.csr_array:
        """Counts, for each page, of the values below `width` that an array gives its tokens."""
        calls = ((s.page_of_token(), of_token[s.tokens], (len(s.offsets) - 1, width)) for s in self.shards)
        return sparse.vstack([part.astype(np.int32) for part in parallel.each(tally, calls, local=True)], format="csr")

    @property
    def prepared(self) -> "Corpus":
        """The corpus before any token was dropped, short pages included."""
        return self.lineage.prepared if self.lineage else self

    @property
    def fate(self) -> Array:
        """The `Fate` of each token of `prepared`. The kept ones, in order, are this corpus's tokens."""
        return self.lineage.fate if self.lineage else np.broadcast_to(np.uint8(Fate.KEPT), self.word.shape)

    @property
    def renamed(self) -> Array:
        """For each word of `prepared`, its index in this vocabulary, or −1."""
        return self.lineage.renamed if self.lineage else np.arange(len(self.vocabulary), dtype=np.int32)

    def count_fate(self, *fates: Fate) -> Array:
        """How many of each page's prepared tokens met one of some fates."""
        chosen = np.isin(np.arange(len(Fate)), fates)
        return np.concatenate([shard.count(chosen[self.fate[shard.tokens]]) for shard in self.prepared.shards])

    def index_of(self, words: pl.Series) -> Array:
        """The index in this vocabulary of some words of `prepared`, or −1."""
        return np.append(self.renamed, -1)[positions(words, self.prepared.vocabulary)]

    def beside_prepared(self) -> Iterator[tuple[Shard, Shard]]:
        """Each shard of `prepared`, with the same pages of this corpus."""
        return ((whole, self.shard(whole.pages.start, whole.pages.stop)) for whole in self.prepared.shards)

    def drop(self, dropped: Array | Callable[[Shard], Array], reason: Fate) -> "Corpus":
        """Drop the tokens that a mask chooses: one over all tokens, or one made for each shard in turn."""
        fate = allocate(len(self.prepared.word), np.uint8)
        for whole, shard in self.beside_prepared():
            chosen = dropped(shard) if callable(dropped) else dropped[shard.tokens]
            part = fate[whole.tokens]
            part[:] = self.fate[whole.tokens]
            part[part == Fate.KEPT] = chosen * np.uint8(reason)
        return self.prepared.derive(fate, self.renamed, self.vocabulary)

    def drop_pages(self, dropped: Array, reason: Fate) -> "Corpus":
        """Empty the pages that a mask chooses."""
        return self.drop(lambda shard: shard.spread(dropped), reason) if self.lengths[dropped].any() else self

    def stop(self, stopped: Array) -> "Corpus":
        """Remove the words that a mask over `prepared.vocabulary` chooses, from short and thinned pages too."""
        fate = allocate(len(self.prepared.word), np.uint8)
        for shard in self.prepared.shards:
            before = self.fate[shard.tokens]
            chosen = stopped[self.prepared.word[shard.tokens]] & (before != Fate.DUPLICATE)
            fate[shard.tokens] = np.where(chosen, np.uint8(Fate.STOPPED), before)
        return self.prepared.derive(fate, np.where(stopped, -1, self.renamed), self.vocabulary)

    def rename(self, names: Sequence[str] | pl.Series) -> "Corpus":
        """Give each word of the vocabulary a new name. Words that get the same name become one."""
        named = pl.Series("word", names, pl.String)
        vocabulary = named.unique(maintain_order=True)
        index = positions(named, vocabulary)
        return self.prepared.derive(self.fate, np.append(index, -1)[self.renamed], vocabulary)

    def derive(self, fate: Array, renamed: Array, vocabulary: pl.Series) -> "Corpus":
        """The corpus of this prepared one's kept tokens, without the words that no token is left of."""
        lengths = np.zeros(self.page_count, np.int64)
        present = np.zeros(len(self.vocabulary), bool)
        for shard in self.shards:
            kept = fate[shard.tokens] == Fate.KEPT
            lengths[shard.pages] = shard.count(kept)
            present[self.word[shard.tokens][kept]] = True
        used = np.unique(renamed[present])
        compact = np.full(len(vocabulary) + 1, -1, np.int32)
        compact[used] = np.arange(len(used))
        renamed, offsets = compact[renamed], offsets_of(lengths)
        word = allocate(int(offsets[-1]), np.uint32)
        for shard in self.shards:
            survivors = self.word[shard.tokens][fate[shard.tokens] == Fate.KEPT]
            word[offsets[shard.pages.start] : offsets[shard.pages.stop]] = renamed[survivors]
        lineage = Lineage(self, fate, renamed)
        return replace(self, word=word, offsets=offsets, vocabulary=vocabulary.gather(used), tag=None, lineage=lineage)
