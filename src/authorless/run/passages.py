"""Passages: the pages that show a topic best, or hold some words, spread over sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, look_up
from authorless.run.conditions import as_named, chosen_documents
from authorless.run.quotations import citations, quotations
from authorless.run.results import Results
from authorless.run.word_search import terms_of, uses

_LEAST_CREDIT = 1 / 3  # variety never puts a page before one with three times its share
_QUOTED_AT_ONCE = 2000


@dataclass(frozen=True)
class PassageQuery:
    """Which pages to find.

    Attributes:
        topic: ranks the pages by their share of it. Without one, they are ranked by their uses of the words, or else
            by the share of their own leading topic.
        containing: words that must all occur. Pages that have them in a row come first.
        where: conditions on the documents' columns, such as `year>=1900`.
        spread: whether a source's and a document's further pages count for less.
    """

    topic: int | None = None
    containing: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    spread: bool = True

    @property
    def terms(self) -> tuple[str, ...]:
        """The words and phrases of `containing`."""
        return tuple(terms_of(self.containing, "--containing"))


class PassageFinder:
    """Finds a model's passages. It remembers the last few searches, so that asking for more is quick."""

    def __init__(self, results: Results) -> None:
        self.results, self.corpus = results, results.corpus
        self.ranked, self._uses = lru_cache(8)(self._ranked), lru_cache(8)(self._count_uses)

    def count(self, query: PassageQuery) -> int:
        """How many passages a query finds."""
        return len(self.ranked(query))

    def find(self, query: PassageQuery, count: int, start: int = 0) -> pl.DataFrame:
        """Some of a query's passages, best first, from the rank `start` on. See `table` for the columns."""
        return self.table(self.ranked(query)[start : start + count], query.topic, query.terms)

    def find_each(self, queries: Sequence[PassageQuery], count: int) -> pl.DataFrame:
        """The first passages of several queries, which differ only in their topic."""
        pages = [self.ranked(query)[:count] for query in queries]
        topics = np.repeat([query.topic or 0 for query in queries], [len(rows) for rows in pages])
        return self.table(np.concatenate(pages), topics, queries[0].terms)

    def table(self, pages: Array, topic: int | Array | None = None, terms: Sequence[str] = ()) -> pl.DataFrame:
        """For some rows of the corpus's pages: `topic`, `row`, `id`, `source`, `page`, `share`, `citation`, and the
        columns of `quotations`. Without a topic, each page has its leading one.
        """
        corpus, shares = self.corpus, self.results.page_shares
        if topic is None:
            topic = shares.own[pages].argmax(axis=1) if len(pages) else 0
        topics, blank = np.broadcast_to(topic, pages.shape).astype(np.int64), pl.Series(~shares.known[pages])
        share = look_up(shares.own, pages, topics) + shares.prior[pages] * shares.alpha[topics]
        documents, numbers = corpus.documents[corpus.page_document[pages]], pl.Series(corpus.page_number[pages])
        parts = (slice(n, n + _QUOTED_AT_ONCE) for n in range(0, max(len(pages), 1), _QUOTED_AT_ONCE))
        quoted = pl.concat(quotations(self.results.whole, pages[part], topics[part], terms) for part in parts)
        table = {
            "topic": pl.Series(topics).set(blank, None),
            "row": pages,
            "id": documents["id"],
            "source": documents["source"],
            "page": numbers,
            "share": pl.Series(share.astype(np.float32)).set(blank, None),
            "citation": citations(documents, numbers),
        }
        return pl.DataFrame(table).hstack(quoted)

    def exported(self, found: pl.DataFrame) -> pl.DataFrame:
        """Passages as users get them, with topics' names and their own columns. One with a name of ours gets a `_`."""
        table = found.select("topic", "id", "source", "page", "share", "text", "citation")
        if labels := self.results.job.labels:
            table = table.insert_column(1, pl.Series("label", [labels.get(k) for k in table["topic"]], pl.String))
        for column in self.corpus.documents[self.corpus.page_document[found["row"]]].drop("id", "source"):
            name = column.name
            while name in table.columns:
                name += "_"
            table = table.hstack([column.alias(name)])
        return table

    def _ranked(self, query: PassageQuery) -> Array:
        """Every page that a query finds, as its row in the corpus, best first."""
        corpus = self.corpus
        wanted = chosen_documents(as_named(corpus.catalogue), query.where)[corpus.page_document]
        counts, in_a_row = self._uses(query.terms)
        if query.topic is not None:
            rows, score = self._pages_with(query.topic)
        elif query.terms:
            rows, score = np.arange(len(counts)), counts
        else:
            rows = np.flatnonzero(self.results.page_shares.known)
            score = self.results.page_shares.own.max(axis=1).toarray().ravel()[rows]
        found = wanted[rows] & (counts[rows] > 0)
        rows, score = rows[found], (score * self._weights[rows])[found]
        if query.spread:
            source, document = corpus.sources().of_page[rows], corpus.page_document[rows]
            within = score * _credit(score, document)
            both = within * _credit(within, np.where(source < 0, -1 - document, source))
            score = np.maximum(both, score * _LEAST_CREDIT)
        return rows[np.lexsort((-score, ~in_a_row[rows]))]

    def _pages_with(self, topic: int) -> tuple[Array, Array]:
        """The pages that have a token of a topic, and their shares of it."""
        shares = self.results.page_shares
        self.results.job.grouping.require(topic, "--topic")
        entries = slice(*self._by_topic.indptr[topic : topic + 2])
        rows, own = self._by_topic.indices[entries].astype(np.int64), self._by_topic.data[entries]
        return rows[own > 0], (own + shares.prior[rows] * shares.alpha[topic])[own > 0]

    @cached_property
    def _by_topic(self) -> sparse.csc_array:
        return self.results.page_shares.own.tocsc()

    @cached_property
    def _weights(self) -> Array:
        """How well each page can stand for a topic: 1, less if it is under half the median length, and 0 for a copy."""
        prepared = self.corpus.prepared
        fullness = np.minimum(2 * prepared.lengths / np.median(prepared.lengths[prepared.lengths > 0]), 1)
        if prepared.digest is not None:
            filled = np.flatnonzero(fullness)
            fullness[np.delete(filled, np.unique(prepared.digest[filled], return_index=True)[1])] = 0
        return fullness

    def _count_uses(self, terms: tuple[str, ...]) -> tuple[Array, Array]:
        """For each page, its uses of the rarest of some terms (1 if there are none), and whether they come in a row."""
        if not terms:
            return np.ones(self.corpus.page_count), np.ones(self.corpus.page_count, bool)
        found = uses(self.corpus, [[term] for term in (terms if len(terms) == 1 else (*terms, " ".join(terms)))])
        return found[:, : len(terms)].min(axis=1), found[:, -1] > 0


def _credit(score: Array, group: Array) -> Array:
    """1 / √r for the r-th best page of each group."""
    order = np.lexsort((-score, group))
    ranks, ordered = np.empty(len(score)), group[order]
    ranks[order] = 1 + np.arange(len(score)) - np.searchsorted(ordered, ordered)
    return ranks**-0.5
