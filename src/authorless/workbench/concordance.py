"""Every use of a word or phrase in the running text: how often by any column, and each in its context."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of
from authorless.data.corpus import Corpus
from authorless.measure.word_rates import PER
from authorless.reports import groups
from authorless.run.conditions import as_named, chosen_documents
from authorless.run.quotations import citations
from authorless.workbench.text_index import TextIndex, phrases_of, term_places

_LINES_AT_ONCE = 2000
_SPACE = re.compile(r"\s+")
_SCHEMA = pl.Schema(
    {"at": pl.Int64(), "length": pl.Int64(), "before": pl.String(), "match": pl.String(), "after": pl.String()}
)


def _shortened(text: str, length: int) -> str:
    """The beginning of a text, cut between words where it has any."""
    return text if len(text) <= length else text[:length].rpartition(" ")[0] or text[:length]


class Concordance:
    """The uses of a query's phrases in the documents that meet some conditions, in the order of the corpus.

    Attributes:
        words, uses: for each document, its terms and its uses of the query. Both are 0 if it fails a condition.
    """

    def __init__(self, index: TextIndex, corpus: Corpus, query: str, where: Sequence[str] = ()) -> None:
        self._index, self._corpus = index, corpus
        wanted = chosen_documents(as_named(corpus.catalogue), where)
        bounds = index.starts[np.searchsorted(corpus.page_document, np.arange(len(wanted) + 1))]
        self.words = np.diff(bounds) * wanted
        starts, lengths = [], []
        for phrase in sorted(phrases_of(query), key=len, reverse=True):
            found = index.phrase(phrase)
            if len(phrase) > 1 or not wanted.all():
                counts = np.diff(np.searchsorted(found, bounds))
                found = found[np.repeat(wanted, counts) & (found + len(phrase) <= np.repeat(bounds[1:], counts))]
            starts.append(found)
            lengths.append(np.broadcast_to(len(phrase), len(found)))
        self._starts, self._lengths = starts[0], lengths[0]
        if len(starts) > 1:  # of phrases that begin at one place, the longest counts
            self._starts, first = np.unique(np.concatenate(starts), return_index=True)
            self._lengths = np.concatenate(lengths)[first]
        self.uses = np.diff(np.searchsorted(self._starts, bounds))

    def __len__(self) -> int:
        return len(self._starts)

    def _rates(self, table: pl.DataFrame, group: Array) -> pl.DataFrame:
        count, words = (np.bincount(group + 1, each, len(table) + 1)[1:] for each in (self.uses, self.words))
        return table.with_columns(count=count.astype(np.int64), rate=PER * count / np.maximum(words, 1)).filter(
            words > 0
        )

    def ranking(self, column: pl.Series) -> pl.DataFrame:
        """The `count` and `rate` for each `value` of a column that has a use, the highest rate first."""
        table = self._rates(*groups.each_value(column, self.words)).filter(pl.col("count") > 0)
        return table.sort("rate", descending=True, maintain_order=True)

    def rates(self, column: pl.Series) -> pl.DataFrame:
        """The same for every interval of a column of numbers or dates; for another column, its `ranking`."""
        found = groups.along_axis(column)
        return groups.with_gaps(self._rates(*found)) if found else self.ranking(column)

    def lines(self, count: int, context: int) -> Iterator[pl.DataFrame]:
        """The first uses, some at a time, each with up to `context` characters `before` and `after` its `match`.

        A use is `at` a character of its `page`, and has a `length`, a `citation`, and its document's `row`.
        """
        count = min(count, len(self))
        for first in range(0, max(count, 1), _LINES_AT_ONCE):
            yield self._lines(slice(first, min(first + _LINES_AT_ONCE, count)), context)

    def _lines(self, some: slice, context: int) -> pl.DataFrame:
        corpus, starts, rows = self._corpus, self._index.starts, []
        pages = np.searchsorted(starts, self._starts[some], side="right") - 1
        # A line reaches into the pages on either side, if they are of its document.
        document = np.append(corpus.page_document, -1)
        around = [[p for p in (page - 1, page, page + 1) if document[p] == document[page]] for page in pages.tolist()]
        needed = sorted({page for near in around for page in near})
        assert corpus.prepared.text is not None
        texts = dict(zip(needed, corpus.prepared.text.of(needed), strict=True))
        places = dict(zip(needed, term_places(list(texts.values())), strict=False))
        for page, near, position, length in zip(pages, around, self._starts[some], self._lengths[some], strict=True):
            origins = offsets_of(np.array([len(texts[p]) for p in near]))
            terms = np.concatenate([places[p] + origin for p, origin in zip(near, origins, strict=False)])
            matched = terms[position - starts[near[0]] :][:length]
            start, end, text = int(matched[0, 0]), int(matched[-1, 1]), "".join(texts[p] for p in near)
            reach = 3 * context  # white space shrinks
            parts = text[max(start - reach, 0) : start], text[start:end], text[end : end + reach]
            before, match, after = (_SPACE.sub(" ", part) for part in parts)
            cut = _shortened(before[::-1], context)[::-1], match, _shortened(after, context)
            rows.append((start - origins[near.index(page)], end - start, *cut))
        documents, numbers = corpus.page_document[pages], pl.Series("page", corpus.page_number[pages])
        table = pl.DataFrame(rows, _SCHEMA, orient="row")
        return table.with_columns(numbers, citations(corpus.documents[documents], numbers), row=documents)
