"""The topics of documents that a model was not trained on, in tables like those of its own documents."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, offsets_of
from authorless.measure.shares import Shares, status
from authorless.prepare import prepare_like
from authorless.read import read
from authorless.run.results import Results
from authorless.runtime.errors import UserError, listing
from authorless.settings import Settings
from authorless.train.inference.sampling import infer_counts, infer_topics

ROWS = "documents", "pages", "tokens"


def check_rows(rows: str) -> None:
    """Refuse an unknown kind of table."""
    if rows not in ROWS:
        raise UserError(f"--rows is {rows!r}, which is not a kind of row. Give one of {listing(ROWS)}.")


class NewDocuments:
    """Documents that were read and prepared as a model's own were. Their topics are inferred when first asked for.

    The tokens that count are those that would count in `documents.csv`: stop words stay out, and nothing is thinned.

    Args:
        asked: the settings for reading these inputs.
    """

    def __init__(self, model: Results, inputs: Any, asked: Settings) -> None:
        trained, pretokenized = model.settings, model.corpus.preparation.pretokenized
        reading = read(
            inputs, asked.read, vocabulary=asked.prepare.vocabulary, pretokenized=pretokenized, like=trained.read
        )
        self.corpus, self.unknown = prepare_like(reading, model.job.corpus)
        self.model, self.state, self.seed = model, model.job.whole, trained.train.seed
        self.grouping = model.job.grouping  # topics are inferred as trained, and then merged and dropped

    def table(self, rows: str = "documents") -> pl.DataFrame:
        """A row for each document or page, as in a run's tables but with `unknown_words`; or for each token."""
        return pl.concat(self.chunks(rows))

    def chunks(self, rows: str = "documents") -> Iterator[pl.DataFrame]:
        """`table`, a few rows at a time."""
        check_rows(rows)
        corpus = self.corpus
        if rows == "tokens":
            return self._token_chunks()
        if rows == "pages":
            table = corpus.documents[corpus.page_document].insert_column(1, pl.Series("page", corpus.page_number))
            return _described(table, corpus.lengths, self.unknown, self.page_shares)
        shares = self.page_shares.pooled(corpus.page_document, len(corpus.documents), corpus.lengths)
        return _described(
            corpus.documents, corpus.by_document(corpus.lengths), corpus.by_document(self.unknown), shares
        )

    @cached_property
    def page_shares(self) -> Shares:
        """Each page's topic shares."""
        counts = [infer_counts(self.state, word, offsets, seed=self.seed) for _, word, offsets in self._counted()]
        return Shares.from_counts(sparse.vstack(counts, format="csr"), self.state.priors.alpha).regrouped(
            self.grouping.target
        )

    @cached_property
    def summary(self) -> dict[str, int]:
        """How many `documents` there are, `empty` ones, `tokens` and `unknown_words`."""
        corpus = self.corpus
        counted = np.concatenate([np.diff(offsets) for _, _, offsets in self._counted()])
        return {
            "documents": len(corpus.documents),
            "empty": int((corpus.by_document(counted) == 0).sum()),
            "tokens": len(corpus.word),
            "unknown_words": int(self.unknown.sum()),
        }

    def largest_topics(self, count: int, words: int) -> pl.DataFrame:
        """The `topic`, `share` and top `words` of the topics that these documents, taken together, have most of."""
        together = self.page_shares.pooled(np.zeros(self.corpus.page_count, np.int32), 1, self.corpus.lengths)
        shares = pl.DataFrame({"topic": range(self.state.topic_count), "share": together.dense()[0]}).drop_nans()
        listed = self.model.shown_words.group_by("topic").agg(words=pl.col("word").head(words).str.join(" "))
        return shares.join(listed, on="topic").sort("share", "topic", descending=[True, False]).head(count)

    def _token_chunks(self) -> Iterator[pl.DataFrame]:
        for pages, word, offsets in self._counted():
            page = np.repeat(np.arange(pages.start, pages.stop), np.diff(offsets))
            yield pl.DataFrame(
                {
                    "id": self.corpus.documents["id"].gather(self.corpus.page_document[page]),
                    "page": self.corpus.page_number[page],
                    "word": self.state.corpus.vocabulary.gather(word),
                    "topic": self.grouping.target[infer_topics(self.state, word, offsets, seed=self.seed)],
                }
            ).filter(pl.col("topic") >= 0)

    def _counted(self) -> Iterator[tuple[slice, Array, Array]]:
        """Shard by shard: the pages, and the words and offsets of their tokens that the model has topics for."""
        for shard in self.corpus.shards:
            word = self.state.corpus.renamed[self.corpus.word[shard.tokens]]
            yield shard.pages, word[word >= 0].astype(np.uint32), offsets_of(shard.count(word >= 0))


def _described(table: pl.DataFrame, tokens: Array, unknown: Array, shares: Shares) -> Iterator[pl.DataFrame]:
    counts = [pl.Series("tokens", tokens), pl.Series("unknown_words", unknown)]
    return shares.beside(table.hstack([*counts, status(np.zeros(len(table)), shares)]))
