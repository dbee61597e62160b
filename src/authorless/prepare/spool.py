"""Every token of the input, before any limit. The limits need a count of the whole, so the tokens wait on disk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import Self

import numpy as np
import polars as pl

from authorless import parallel, progress
from authorless.data.arrays import IN_MEMORY_BYTES, Array, allocate, offsets_of
from authorless.data.batch import Catalogue, Reading
from authorless.data.corpus import Corpus, Shard
from authorless.data.text import PageTexts
from authorless.errors import UserError
from authorless.prepare.pages import Cutting, Job, Pages, cut, jobs
from authorless.prepare.phrases import Phrases
from authorless.prepare.words import Rule


@dataclass(frozen=True)
class Part:
    """The tokens of consecutive pages. The arrays are as in `Pages`; `follows` and `tag` may be empty."""

    shard: Shard
    word: Array
    capital: Array
    follows: Array
    tag: Array

    def joined(self, phrases: Phrases) -> "Part":
        """With each phrase as one token."""
        word, kept = phrases.join(self.word, self.follows)
        shard = replace(self.shard, offsets=offsets_of(self.shard.count(kept)))
        return Part(shard, word[kept], self.capital[kept], self.follows[kept], self.tag)


class _Numbering:
    """Numbers strings as they come."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        # Polars forgets the categories that no column uses.
        self._column = pl.Series([], dtype=pl.Categorical(self._categories))

    def of(self, strings: pl.Series) -> Array:
        return strings.cast(self._column.dtype).to_physical().to_numpy()

    def strings(self) -> pl.Series:
        return self._categories.to_series().cast(pl.String)


class Spool:
    """Pages as they are cut. Use it in a `with` block.

    Attributes:
        rules: the rules by which words were made.
        chunks: how many white-space words were read.
        matrix: whether there was a matrix, whose columns `--vocabulary` names.
    """

    def __init__(self, cutting: Cutting) -> None:
        self.cutting = cutting
        self.rules: set[Rule] = set()
        self.chunks = self.page_count = 0
        self.ordered, self.matrix = True, False
        self.phrases: Phrases | None = None
        self._text = PageTexts.temporary() if cutting.passages else None
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._words, self._tags = _Numbering(), _Numbering()
        self._shards: list[Shard] = []
        self._documents, self._numbers = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        self._digests = [np.zeros(0, np.uint64)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def fill(self, reading: Reading, *, need_order: bool = False) -> None:
        """Cut all the documents of a reading."""
        with progress.task("Finding words"):
            for pages in parallel.each(cut, self._jobs(reading, need_order)):
                self._add(pages)

    def _jobs(self, reading: Reading, need_order: bool) -> Iterator[Job]:
        documents = 0
        for batch in reading:
            if batch.counts is not None and need_order:
                raise UserError(
                    "--phrases joins neighbouring words, but the input holds word counts, which have no word order. "
                    "Leave out --phrases, or give running text."
                )
            if len(batch.documents):
                yield from jobs(batch, documents, self.cutting)
            documents += len(batch.documents)

    def _add(self, pages: Pages) -> None:
        first, self.page_count = self.page_count, self.page_count + len(pages.document)
        self.rules.add(pages.rule)
        self.chunks += pages.chunks
        self.ordered &= pages.number is None
        self.matrix |= pages.number is not None and pages.tag is None
        if self._text and pages.text:
            self._text.add(first, pages.text)
        self._shards.append(Shard(slice(first, self.page_count), slice(None), pages.offsets))
        self._documents.append(pages.document)
        self._numbers.append(np.full(len(pages.document), -1, np.int32) if pages.number is None else pages.number)
        self._digests.append(pages.digest)
        np.save(self._file, self._words.of(pages.words)[pages.word])
        np.save(self._file, pages.capital)
        np.save(self._file, np.zeros(0, bool) if pages.follows is None else pages.follows)
        np.save(self._file, np.zeros(0, np.uint32) if pages.tags is None else self._tags.of(pages.tags)[pages.tag])

    def words(self) -> pl.Series:
        """The words that the tokens are numbers of, in no particular order."""
        return self._words.strings() if self.phrases is None else self.phrases.words

    def digests(self) -> Array:
        """A number for each page, which is the same for pages with the same words."""
        return np.concatenate(self._digests)

    def parts(self) -> Iterator[Part]:
        """All the tokens, with the phrases joined once there are any."""
        self._file.seek(0)
        for shard in self._shards:
            part = Part(shard, *(np.load(self._file) for _ in range(4)))
            yield part if self.phrases is None or not len(part.follows) else part.joined(self.phrases)

    def corpus(self, index: Array, vocabulary: pl.Series, size: int, catalogue: Catalogue) -> Corpus:
        """The `size` tokens whose word has an `index` in `vocabulary`; the others have −1."""
        tag_names, tag_index = _tag_table(self._tags.strings())
        word, tag = allocate(size, np.uint32), allocate(size if tag_names else 0, np.uint8)
        lengths, end = np.zeros(self.page_count, np.int64), 0
        for part, kept, found in parallel.each(_select, ((part, index) for part in self.parts()), local=True):
            lengths[part.shard.pages] = np.diff(np.searchsorted(kept, part.shard.offsets))
            start, end = end, end + len(kept)
            word[start:end] = found
            if len(part.tag):
                tag[start:end] = tag_index[part.tag[kept]]
        document, given = np.concatenate(self._documents), np.concatenate(self._numbers)
        counted = np.arange(1, len(document) + 1) - np.searchsorted(document, document)
        return Corpus(
            word,
            offsets_of(lengths),
            vocabulary.rename("word"),
            document,
            np.where(given < 0, counted, given).astype(np.int32),
            catalogue,
            ordered=self.ordered,
            text=self._text if self.ordered else None,
            tag=tag if tag_names else None,
            tag_names=tag_names,
            digest=self.digests(),
        )


def _select(part: Part, index: Array) -> tuple[Part, Array, Array]:
    word = index[part.word]
    kept = np.flatnonzero(word >= 0)
    return part, kept, word[kept]


def _tag_table(tags: pl.Series) -> tuple[tuple[str, ...], Array]:
    """The tags in order, and each one's place. The first is "", for untagged tokens and tags past a byte's range."""
    names = sorted({"", *tags})[:256] if len(tags) else []
    place = {name: number for number, name in enumerate(names)}
    return tuple(names), np.array([place.get(tag, 0) for tag in tags], np.uint8)
