"""Every token of the input, before any limit. The limits need a count of the whole, so the tokens wait on disk."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, Self

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import IN_MEMORY_BYTES, Array, allocate, offsets_of
from authorless.data.batch import Catalogue, Reading
from authorless.data.corpus import Corpus
from authorless.data.preparation import Preparation, Rule
from authorless.data.text import PageTexts
from authorless.prepare.conventions import WrittenForms
from authorless.prepare.grammar import Grammar
from authorless.prepare.pages import UNNUMBERED, Call, CutPages, Cutting, calls_of, cut
from authorless.prepare.parts import PageTokens, join_phrases, respell, sampled_forms, select_words
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError

SAMPLE_TOKENS, SAMPLE_PAGES = 1_000_000, (200, 30_000)
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples fall evenly, whatever pattern the pages come in


class Place(NamedTuple):
    """Where a part stands in the whole: its pages, and the spool's numbers for its own words and tags."""

    pages: slice
    words: Array
    tags: Array


class _Numbering:
    """Numbers strings as they come."""

    def __init__(self) -> None:
        # Polars forgets the categories that no column uses, and is slow to list them.
        self._column = pl.Series([], dtype=pl.Categorical(pl.Categories.random()))
        self._strings = pl.Series([], dtype=pl.String)

    def of(self, strings: pl.Series) -> Array:
        numbers = strings.cast(self._column.dtype).to_physical().to_numpy()
        new = np.flatnonzero(numbers >= len(self._strings))
        self._strings.append(strings.gather(new[np.unique(numbers[new], return_index=True)[1]]))
        return numbers

    def strings(self) -> pl.Series:
        self._strings = self._strings.rechunk()
        return self._strings.clone()


class Spool:
    """Pages as they are cut. Use it in a `with` block: `fill` it with written forms, and `respell` those as words.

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
        self._text = PageTexts.temporary() if cutting.passages else None
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._words, self._tags = _Numbering(), _Numbering()
        self._pages: list[slice] = []
        self._documents, self._numbers = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        self._digests = [np.zeros(0, np.uint64)]
        self._counts = np.zeros((2, 0), np.int64)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def fill(self, reading: Reading, *, need_order: bool = False) -> None:
        """Cut all the documents of a reading."""
        with progress.task("Finding words"):
            for pages in parallel.each(cut, self._calls(reading, need_order)):
                self._add(pages)

    def _calls(self, reading: Reading, need_order: bool) -> Iterator[Call]:
        documents = 0
        for batch in reading:
            if batch.counts is not None and need_order:
                raise UserError(
                    "--phrases joins neighbouring words, but the input holds word counts, which have no word order. "
                    "Leave out --phrases, or give running text."
                )
            if len(batch.documents):
                yield from calls_of(batch, documents, self.cutting)
            documents += len(batch.documents)

    def _add(self, pages: CutPages) -> None:
        first, self.page_count = self.page_count, self.page_count + len(pages.document)
        self.rules.add(pages.rule)
        self.chunks += pages.chunks
        self.ordered &= pages.ordered
        self.matrix |= not pages.ordered and pages.tags is None
        if self._text and pages.text:
            self._text.add(first, pages.text)
        self._pages.append(slice(first, self.page_count))
        self._documents.append(pages.document)
        self._numbers.append(
            np.full(len(pages.document), UNNUMBERED, np.int32) if pages.number is None else pages.number
        )
        self._digests.append(pages.digest)
        tags = np.zeros(0, np.uint32) if pages.tags is None else self._tags.of(pages.tags)
        forms = self._words.of(pages.forms)
        _write(self._file, pages.part, forms, tags)
        if len(forms) and forms.max() >= self._counts.shape[1]:
            self._counts = np.pad(self._counts, ((0, 0), (0, int(forms.max()) + 1)))
        self._counts[:, forms] += pages.counts

    def written(self) -> WrittenForms:
        """The forms with their counts, and a sample of pages that does not depend on how the input was divided."""
        forms = self.words()
        tokens, alone = self._counts[:, : len(forms)]
        wanted = np.clip(self.page_count * SAMPLE_TOKENS / max(1, tokens.sum()), *SAMPLE_PAGES)
        chosen = np.arange(self.page_count) * _GOLDEN_RATIO % 1 * self.page_count < wanted
        parts = self.each(sampled_forms, lambda place: (chosen[place.pages], place.words, len(forms)))
        sample = [sparse.csr_array((0, len(forms)), dtype=np.int64), *(counts for _, counts in parts)]
        return WrittenForms(forms, tokens, alone, sparse.vstack(sample, format="csr"))

    def respell(self, words: pl.Series, preparation: Preparation) -> pl.DataFrame:
        """Turn each form into its entry in `words`, and remove function words. Returns those: `word`, `removed`."""
        capital = self.words().str.contains(r"^(?:\p{Ll}+')?[\p{Lu}\p{Lt}]").to_numpy()
        self._words, respelled = _Numbering(), SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        number, distinct = self._words.of(words), self.words()
        grammar, removed = Grammar.of(distinct, preparation), np.zeros(len(distinct), np.int64)
        own_words: deque[Array] = deque()

        def arguments(place: Place) -> tuple[Array, Array, Grammar]:
            own, word_of = np.unique(number[place.words], return_inverse=True)
            own_words.append(own)
            return word_of.astype(np.uint32), capital[place.words], grammar.of_words(own)

        for place, (part, lost) in self.each(respell, arguments):
            removed[own := own_words.popleft()] += lost
            _write(respelled, part, own, place.tags)
        self._file.close()
        self._file = respelled
        return pl.DataFrame({"word": distinct, "removed": removed}).filter(pl.col("removed") > 0)

    def join_phrases(self, pairs: Sequence[Sequence[str]]) -> None:
        """Make each pair one token."""
        words, joined = self.words(), SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        for place, (part, named) in self.each(join_phrases, lambda place: (words.gather(place.words), pairs)):
            _write(joined, part, self._words.of(named), place.tags)
        self._file.close()
        self._file = joined

    def words(self) -> pl.Series:
        """The words that the spool has numbered, in no particular order."""
        return self._words.strings()

    def digests(self) -> Array:
        """A number for each page, which is the same for pages with the same words."""
        return np.concatenate(self._digests)

    def parts(self) -> Iterator[tuple[Place, PageTokens]]:
        """All the tokens."""
        self._file.seek(0)
        for pages in self._pages:
            words, tags, *arrays = (np.load(self._file) for _ in range(2 + len(PageTokens._fields)))
            yield Place(pages, words, tags), PageTokens(*arrays)

    def each(
        self, function: Callable[..., Any], arguments: Callable[[Place], tuple[Any, ...]]
    ) -> Iterator[tuple[Place, Any]]:
        """Yield each part's place with `function(part, *arguments(place))`, computed side by side."""
        places: deque[Place] = deque()

        def calls() -> Iterator[tuple[Any, ...]]:
            for place, part in self.parts():
                places.append(place)
                yield part, *arguments(place)

        for result in parallel.each(function, calls()):
            yield places.popleft(), result

    def corpus(self, index: Array, vocabulary: pl.Series, size: int, catalogue: Catalogue) -> Corpus:
        """The `size` tokens whose word has an `index` in `vocabulary`; the others have −1."""
        tag_names, tag_index = _tag_table(self._tags.strings())
        word, tag = allocate(size, np.uint32), allocate(size if tag_names else 0, np.uint8)
        lengths, end = np.zeros(self.page_count, np.int64), 0
        selected = self.each(select_words, lambda place: (index[place.words], tag_index[place.tags]))
        for place, (kept, words, tags) in selected:
            start, end = end, end + len(words)
            lengths[place.pages], word[start:end], tag[start : start + len(tags)] = kept, words, tags
        document, given = np.concatenate(self._documents), np.concatenate(self._numbers)
        counted = np.arange(1, len(document) + 1) - np.searchsorted(document, document)
        return Corpus(
            word,
            offsets_of(lengths),
            vocabulary.rename("word"),
            document,
            np.where(given == UNNUMBERED, counted, given).astype(np.int32),
            catalogue,
            ordered=self.ordered,
            text=self._text if self.ordered else None,
            tag=tag if tag_names else None,
            tag_names=tag_names,
            digest=self.digests(),
        )


def _write(file: IO[bytes], part: PageTokens, words: Array, tags: Array) -> None:
    for array in words, tags, *part:
        np.save(file, array)


def _tag_table(tags: pl.Series) -> tuple[tuple[str, ...], Array]:
    """The tags in order, and each one's place. The first is "", for untagged tokens and tags past a byte's range."""
    names = sorted({"", *tags})[:256] if len(tags) else []
    place = {name: number for number, name in enumerate(names)}
    return tuple(names), np.array([place.get(tag, 0) for tag in tags], np.uint8)
