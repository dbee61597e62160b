"""Topic shares of pages, documents and sources.

Thinning decides what the topics are. It must not flatten the answer to "who writes most about this?", so these
shares count the thinned tokens too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, offsets_of, total
from authorless.data.corpus import Corpus
from authorless.data.fates import Fate, is_thinned
from authorless.data.state import State

CHUNK_CELLS = 1 << 21


@dataclass(frozen=True)
class Shares:
    """A table of topic shares that is never held dense: row i is `own[i] + prior[i] * alpha`.

    A row with a `prior` of 0 had no token to go by, and is blank. A topic whose α is 0 was merged or dropped.

    Attributes:
        left: if topics were dropped, the part of each row's tokens that the others hold.
    """

    own: sparse.csr_array
    prior: Array
    alpha: Array
    left: Array | None = None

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
        rows, left = np.flatnonzero(self.known & (group >= 0) & (weights > 0)), None
        if self.left is not None:
            whole, weights = np.bincount(group[rows], weights[rows], groups), weights * self.left
            left = np.bincount(group[rows], weights[rows], groups) / np.where(whole > 0, whole, 1)
        share = weights[rows] / np.bincount(group[rows], weights[rows], groups)[group[rows]]
        step = self.chunk_rows

        def part(start: int) -> sparse.csr_array:
            """Summed in 64 bits, a few rows at a time, and kept in 32."""
            some = rows[start : start + step]
            places = group[some].astype(np.int32), np.arange(len(some), dtype=np.int32)
            mean = sparse.csr_array((share[start : start + step], places), shape=(groups, len(some)))
            return (mean @ self.own[some]).astype(np.float32)

        own = total(map(part, range(0, max(len(rows), 1), step)))
        return Shares(own, np.bincount(group[rows], share * self.prior[rows], groups), self.alpha, left)

    def regrouped(self, target: Array) -> "Shares":
        """The shares once each topic k counts as `target[k]`. Those with −1 go, and the rest add up to 1 again."""
        kept, size = np.flatnonzero(target >= 0), len(target)
        if np.array_equal(target, np.arange(size)):
            return self
        moves = sparse.csr_array((np.ones(len(kept), np.float32), (kept, target[kept])), shape=(size, size))
        own, alpha = (self.own @ moves).sorted_indices(), self.alpha @ moves
        if len(kept) == size:
            return replace(self, own=own, alpha=alpha)
        left = own.sum(axis=1, dtype=np.float64) + self.prior * alpha.sum()
        scale = self.known / np.where(self.known, left, 1)
        return Shares(sparse.diags_array(scale.astype(np.float32), format="csr") @ own, self.prior * scale, alpha, left)

    def dense(self, rows: slice | Array = slice(None)) -> Array:
        """Some rows as an ordinary array, with NaN in blank ones."""
        prior = self.prior[rows]
        return self.own[rows].toarray() + np.where(prior > 0, prior, np.nan)[:, None] * self.alpha

    def beside(self, table: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """A table with the same rows, with the columns `topic_0`, `topic_1`, … added, in chunks of bounded size."""
        topics, step = np.flatnonzero(self.alpha), self.chunk_rows
        for start in range(0, max(len(self), 1), step):
            values = np.asfortranarray(self.dense(slice(start, start + step)), np.float32)
            yield table[start : start + step].hstack(
                pl.DataFrame({f"topic_{k}": values[:, k] for k in topics}, nan_to_null=True)
            )


def status(trained: Array, shares: Shares) -> pl.Series:
    """`trained` for rows with trained tokens, `inferred` for others that have shares, and else `empty`."""
    return pl.Series("status", ["empty", "inferred", "trained"]).gather(np.where(trained > 0, 2, shares.known))


def untrained_tokens(corpus: Corpus) -> Iterator[tuple[slice, Array, Array]]:
    """Shard by shard: the pages, and the words and offsets of the tokens that count on those without a topic yet."""
    prepared = corpus.prepared
    # A document that was dropped as a copy is still about something; a repeated passage within one is not.
    untrained = (corpus.by_document(corpus.lengths) == 0)[corpus.page_document]
    for shard in prepared.shards:
        fate = corpus.fate[shard.tokens]
        chosen = is_thinned(fate) | (fate == np.uint8(Fate.SHORT))
        chosen |= (fate == np.uint8(Fate.DUPLICATE)) & shard.spread(untrained)
        word, page = corpus.renamed[prepared.word[shard.tokens][chosen]], shard.page_of_token()[chosen]
        lengths = np.bincount(page[word >= 0], minlength=len(shard.offsets) - 1)
        yield shard.pages, word[word >= 0].astype(np.uint32), offsets_of(lengths)


def page_shares(whole: State, seed: int = 0) -> Shares:
    """Each page's shares, from a state that has its thinned tokens back. Those of untrained pages are inferred."""
    parts = []
    for pages, word, offsets in untrained_tokens(whole.corpus):
        counts = whole.page_topic[pages]
        if len(word):
            from authorless.train.inference.sampling import infer_counts

            counts = counts + infer_counts(whole, word, offsets, seed=seed)
        shares = Shares.from_counts(counts, whole.priors.alpha)
        parts.append(replace(shares, own=shares.own.astype(np.float32)))
    own = sparse.vstack([part.own for part in parts], format="csr")
    return Shares(own, np.concatenate([part.prior for part in parts]), whole.priors.alpha)
