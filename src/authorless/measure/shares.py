"""Topic shares of pages, documents and sources.

Thinning decides what the topics are. It must not flatten the answer to "who writes most about this?", so these
shares count the thinned tokens of shared words again, under the fixed topics. A source's private words stay out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, look_up, offsets_of, total
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.treat.subsample import rate_table

CHUNK_CELLS = 1 << 21


@dataclass(frozen=True)
class Shares:
    """A table of topic shares that is never held dense: row i is `own[i] + prior[i] * alpha`.

    A row with a `prior` of 0 had no token to go by, and is blank.
    """

    own: sparse.csr_array
    prior: Array
    alpha: Array

    @classmethod
    def from_counts(cls, counts: sparse.csr_array, alpha: Array) -> "Shares":
        """θ_dk = (n_dk + α_k) / (n_d + Σα)."""
        lengths = counts.sum(axis=1, dtype=np.float64)
        scale = (lengths > 0) / (lengths + alpha.sum())
        return cls(sparse.diags_array(scale, format="csr") @ counts, scale, alpha)

    def __len__(self) -> int:
        return len(self.prior)

    @property
    def known(self) -> Array:
        """Which rows are not blank."""
        return self.prior > 0

    @property
    def chunk_rows(self) -> int:
        """How many rows may be dense at a time."""
        return CHUNK_CELLS // len(self.alpha)

    def pooled(self, group: Array, groups: int, weights: Array) -> "Shares":
        """The weighted mean of the rows in each group. Blank rows, and those of group −1, are left out."""
        rows = np.flatnonzero(self.known & (group >= 0) & (weights > 0))
        share = weights[rows] / np.bincount(group[rows], weights[rows], groups)[group[rows]]
        step = self.chunk_rows

        def part(start: int) -> sparse.csr_array:
            """Summed in 64 bits, a few rows at a time, and kept in 32."""
            some = rows[start : start + step]
            places = group[some].astype(np.int32), np.arange(len(some), dtype=np.int32)
            mean = sparse.csr_array((share[start : start + step], places), shape=(groups, len(some)))
            return (mean @ self.own[some]).astype(np.float32)

        own = total(map(part, range(0, max(len(rows), 1), step)))
        return Shares(own, np.bincount(group[rows], share * self.prior[rows], groups), self.alpha)

    def dense(self, rows: slice | Array = slice(None)) -> Array:
        """Some rows as an ordinary array, with NaN in blank ones."""
        prior = self.prior[rows]
        return self.own[rows].toarray() + np.where(prior > 0, prior, np.nan)[:, None] * self.alpha

    def beside(self, table: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """A table with the same rows, with the columns `topic_0`, `topic_1`, … added, in chunks of bounded size."""
        names, step = [f"topic_{k}" for k in range(len(self.alpha))], self.chunk_rows
        for start in range(0, max(len(self), 1), step):
            values = np.asfortranarray(self.dense(slice(start, start + step)), np.float32)
            yield table[start : start + step].hstack(
                pl.DataFrame(dict(zip(names, values.T, strict=True)), nan_to_null=True)
            )


def status(trained: Array, shares: Shares) -> pl.Series:
    """`trained` for rows with trained tokens, `inferred` for others that have shares, and else `empty`."""
    return pl.Series("status", ["empty", "inferred", "trained"]).gather(np.where(trained > 0, 2, shares.known))


def _survives(page: Array, word: Array, rate: Array) -> Array:
    """Apply stop rates without chance, so that a page fares alike in any batch: of n tokens, n (1 − rate) stay."""
    at_risk, survives = np.flatnonzero(rate), np.ones(len(rate), bool)
    pairs = pl.DataFrame({"page": page[at_risk], "word": word[at_risk]})
    earlier, keep = pairs.select(pl.int_range(pl.len()).over("page", "word")).to_series().to_numpy(), 1 - rate[at_risk]
    survives[at_risk] = np.floor((earlier + 1) * keep + 0.5) > np.floor(earlier * keep + 0.5)
    return survives


def untrained_tokens(corpus: Corpus, rates: pl.DataFrame) -> Iterator[tuple[slice, Array, Array]]:
    """Shard by shard: the pages, and the words and offsets of their tokens that count but were not trained on."""
    prepared = corpus.prepared
    private = [
        (corpus.sources(column).of_page, rate_table(rates.filter("private"), corpus, column))
        for column in corpus.catalogue.source_columns
    ]
    # A document that was dropped as a copy is still about something; a repeated passage within one is not.
    untrained = (corpus.by_document(corpus.lengths) == 0)[corpus.page_document]
    for shard in prepared.shards:
        fate = corpus.fate[shard.tokens]
        chosen = (fate == Fate.THINNED) | (fate == Fate.SHORT) | ((fate == Fate.DUPLICATE) & shard.spread(untrained))
        word, page = corpus.renamed[prepared.word[shard.tokens][chosen]], shard.page_of_token()[chosen]
        counted, thinned = word >= 0, fate[chosen] == Fate.THINNED
        for source_of_page, table in private:
            rate = look_up(table, source_of_page[shard.pages][page], word)
            counted &= np.where(thinned, rate == 0, _survives(page, word, rate * ~thinned))
        lengths = np.bincount(page[counted], minlength=len(shard.offsets) - 1)
        yield shard.pages, word[counted].astype(np.uint32), offsets_of(lengths)


def page_shares(state: State, rates: pl.DataFrame, seed: int = 0) -> Shares:
    """Each page's shares: of its trained tokens, its thinned shared words, and all of a page too short to train on."""
    parts = []
    for pages, word, offsets in untrained_tokens(state.corpus, rates):
        counts = state.page_topic[pages]
        if len(word):
            from authorless.train.inference.sampling import infer_counts

            counts = counts + infer_counts(state, word, offsets, seed=seed, given=counts)
        shares = Shares.from_counts(counts, state.alpha)
        parts.append(replace(shares, own=shares.own.astype(np.float32)))
    own = sparse.vstack([part.own for part in parts], format="csr")
    return Shares(own, np.concatenate([part.prior for part in parts]), state.alpha)
