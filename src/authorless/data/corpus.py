"""A corpus: a table with a row for each token, as flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data import fates
from authorless.data.arrays import Array, counts_in_runs, joined, offsets_of, positions, run_of_entry, tally, total
from authorless.data.batch import Catalogue
from authorless.data.fates import Fate
from authorless.data.preparation import Preparation
from authorless.data.text import PageTexts
from authorless.runtime import parallel

SHARD_TOKENS = 1 << 20


@dataclass(frozen=True)
class Shard:
    """Consecutive whole pages, of about `SHARD_TOKENS` tokens. Passes over the tokens go shard by shard."""

    pages: slice
    tokens: slice
    offsets: Array  # of its pages, counted from its first token

    @classmethod
    def of(cls, offsets: Array, first: int, end: int) -> "Shard":
        """The pages from `first` up to `end`, among those that start at `offsets`."""
        own = offsets[first : end + 1]
        return cls(slice(first, end), slice(int(own[0]), int(own[-1])), own - own[0])

    @property
    def lengths(self) -> Array:
        """The number of tokens on each page."""
        return np.diff(self.offsets)

    def spread(self, by_page: Array) -> Array:
        """Give each of the shard's tokens its page's entry in an array over all pages."""
        return np.repeat(by_page[self.pages], self.lengths)

    def page_of_token(self) -> Array:
        """Each token's page, counted from the shard's first."""
        return run_of_entry(self.offsets)

    def count(self, chosen: Array) -> Array:
        """How many of each page's tokens a mask over the shard chooses."""
        return counts_in_runs(chosen, self.offsets)


def shards_of(offsets: Array) -> list[Shard]:
    """Cut the pages that start at some offsets, or any other runs of tokens, into at least one shard."""
    count = len(offsets) - 1
    inner = np.unique(np.searchsorted(offsets, np.arange(SHARD_TOKENS, offsets[-1], SHARD_TOKENS)))
    return [Shard.of(offsets, first, end) for first, end in pairwise([0, *inner[inner < count].tolist(), count])]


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
        preparation: the limits as applied, what each dropped, and what it takes to prepare new text.
        text: the pages' original wording, if it was kept.
        tag: uint8, each token's index in `tag_names`. Only the prepared corpus has it.
        digest: uint64, for each page: a hash of its words before any limit, in any order.
        capitals: float32, for each prepared word: the share of its tokens written with a capital.
        left_out: `word`, its tokens `removed`, and the step as `reason`, for the words that preparation dropped.
        lineage: None for the prepared corpus itself.
    """

    word: Array
    offsets: Array
    vocabulary: pl.Series
    page_document: Array
    page_number: Array
    catalogue: Catalogue
    ordered: bool = True
    preparation: Preparation = field(default_factory=Preparation)
    text: PageTexts | None = None
    tag: Array | None = None
    tag_names: tuple[str, ...] = ()
    digest: Array | None = None
    capitals: Array | None = None
    left_out: pl.DataFrame | None = None
    lineage: Lineage | None = None

    @classmethod
    def from_tokens(cls, pages: Sequence[Sequence[str]], sources: Sequence[str | None] | None = None) -> "Corpus":
        """A corpus of exactly these tokens, with a document for each page.

        >>> Corpus.from_tokens([["sea", "ship", "sea"], ["ship"]]).word_counts.tolist()
        [2, 2]
        """
        index: dict[str, int] = {}
        word = np.array([index.setdefault(token, len(index)) for page in pages for token in page], np.uint32)
        columns = {
            "id": [str(n) for n in range(len(pages))],
            "source": [None] * len(pages) if sources is None else sources,
        }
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
        calls = ((self.word[shard.tokens], None, len(self.vocabulary)) for shard in self.shards)
        return reduce(np.add, parallel.each(np.bincount, calls))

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
        return shards_of(self.offsets)

    def shard(self, first: int, end: int) -> Shard:
        """The pages from `first` up to `end`."""
        return Shard.of(self.offsets, first, end)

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
        calls = ((sources.of_page[s.pages], s.lengths, self.word[s.tokens], shape) for s in self.shards)
        return total(parallel.each(_tally_by_source, calls))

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

    def count_fate(self, *met: Fate) -> Array:
        """How many of each page's prepared tokens met one of some fates."""
        chosen = np.isin(np.arange(len(Fate)), met)
        return np.concatenate([shard.count(chosen[self.fate[shard.tokens]]) for shard in self.prepared.shards])

    def index_of(self, words: pl.Series) -> Array:
        """The index in this vocabulary of some words of `prepared`, or −1."""
        return np.append(self.renamed, -1)[positions(words, self.prepared.vocabulary)]

    def beside_prepared(self) -> Iterator[tuple[Shard, Shard]]:
        """Each shard of `prepared`, with the same pages of this corpus."""
        return ((whole, self.shard(whole.pages.start, whole.pages.stop)) for whole in self.prepared.shards)

    def drop(self, dropped: Array, reason: Fate) -> "Corpus":
        """Drop the tokens that a mask chooses."""
        calls = ((self.fate[whole.tokens], dropped[own.tokens], reason) for whole, own in self.beside_prepared())
        return self.with_fates(parallel.each(fates.drop_tokens, calls))

    def drop_pages(self, dropped: Array, reason: Fate) -> "Corpus":
        """Empty the pages that a mask chooses."""
        if not self.lengths[dropped].any():
            return self
        calls = ((self.fate[s.tokens], dropped[s.pages], self.lengths[s.pages], reason) for s in self.prepared.shards)
        return self.with_fates(parallel.each(fates.drop_pages, calls))

    def stop(self, stopped: Array) -> "Corpus":
        """Remove the words that a mask over `prepared.vocabulary` chooses, from short and thinned pages too."""
        calls = ((self.fate[s.tokens], self.prepared.word[s.tokens], stopped) for s in self.prepared.shards)
        return self.with_fates(parallel.each(fates.stop_words, calls), np.where(stopped, -1, self.renamed))

    def with_fates(self, parts: Iterable[Array], renamed: Array | None = None) -> "Corpus":
        """This corpus with new fates, which come in a part for each shard of `prepared`."""
        fate = joined(parts, len(self.fate), np.uint8)
        return self.prepared.derive(fate, self.renamed if renamed is None else renamed, self.vocabulary)

    def rename(self, names: Sequence[str] | pl.Series) -> "Corpus":
        """Give each word of the vocabulary a new name. Words that get the same name become one."""
        named = pl.Series("word", names, pl.String)
        vocabulary = named.unique(maintain_order=True)
        index = positions(named, vocabulary)
        return self.prepared.derive(self.fate, np.append(index, -1)[self.renamed], vocabulary)

    def derive(self, fate: Array, renamed: Array, vocabulary: pl.Series) -> "Corpus":
        """The corpus of this prepared one's kept tokens, without the words that no token is left of."""
        lengths, present = np.zeros(self.page_count, np.int64), np.zeros(len(self.vocabulary), bool)
        surveys = ((fate[s.tokens], self.word[s.tokens], s.offsets, len(present)) for s in self.shards)
        for shard, (kept, seen) in zip(self.shards, parallel.each(fates.survey, surveys), strict=True):
            lengths[shard.pages] = kept
            present |= seen
        used = np.unique(renamed[present])
        compact = np.full(len(vocabulary) + 1, -1, np.int32)
        compact[used] = np.arange(len(used))
        renamed, offsets = compact[renamed], offsets_of(lengths)
        calls = ((fate[shard.tokens], self.word[shard.tokens], renamed) for shard in self.shards)
        word = joined(parallel.each(fates.kept_words, calls), int(offsets[-1]), np.uint32)
        lineage = Lineage(self, fate, renamed)
        return replace(self, word=word, offsets=offsets, vocabulary=vocabulary.gather(used), tag=None, lineage=lineage)


def _tally_by_source(source: Array, lengths: Array, word: Array, shape: tuple[int, int]) -> sparse.csr_array:
    return tally(np.repeat(source, lengths), word, shape)
