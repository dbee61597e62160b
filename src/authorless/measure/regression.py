"""Least squares with standard errors that hold for few and unequal clusters.

The variance is CR2, the bias-reduced cluster-robust estimator (Bell and McCaffrey 2002), with the generalised inverse
of Pustejovsky and Tipton (2018). Its degrees of freedom are Satterthwaite's, for errors that share a component within
each cluster (Imbens and Kolesár 2016). The rows may be many, so nothing of rows × rows or rows × outcomes is dense.

X is the design, S = (XᵀX)⁺, H = X S Xᵀ, M = I − H, and Z has a column of ones for each cluster.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, offsets_of

_NEGLIGIBLE = 1e-9
_ROUNDING = 1e-7  # of a share in 32 bits
_WHOLE = 1 - 1e-7  # the leverage of a direction that only one cluster has
_DENSE_CELLS = 1 << 22


@dataclass(frozen=True)
class Estimates:
    """Tables of contrasts by outcomes. A variance is NaN where a contrast rests on one cluster, or nothing varies."""

    value: Array
    variance: Array
    freedom: Array


@dataclass(frozen=True)
class _Weights:
    """What one contrast's variance takes from the design alone.

    The variance is Σ_g (a_gᵀ e_g)² for the residuals e. `by_cluster` is Aᵀ, with a_g in its row g. The other two
    describe Γ₁ = AᵀMA and Γ₂ = AᵀMZZᵀMA, which the estimator has from independent errors and from shared ones.
    """

    by_cluster: sparse.csr_array
    traces: Array  # tr Γ_i
    products: Array  # tr Γ_i Γ_j


class ClusteredRegression:
    """A design and its clusters, for any number of outcomes. Columns may be collinear.

    >>> groups = sparse.csr_array(np.repeat(np.eye(2), 3, axis=0))
    >>> shares = sparse.csr_array(np.array([[1.0, 2, 3, 5, 6, 7]]).T)
    >>> found = ClusteredRegression(groups, np.arange(6)).estimate(np.array([[-1, 1]]), shares)
    >>> [round(table.item(), 3) for table in (found.value, found.variance, found.freedom)]
    [4.0, 0.667, 4.0]
    """

    def __init__(self, design: sparse.csr_array, cluster: Array) -> None:
        self.design, self.cluster = design, np.unique(cluster, return_inverse=True)[1]
        self.sizes = np.bincount(self.cluster)
        self.gram = (design.T @ design).toarray()
        self.scale = np.sqrt(np.where(self.gram.diagonal() > 0, self.gram.diagonal(), 1))
        values, vectors = np.linalg.eigh(self.gram / np.outer(self.scale, self.scale))
        kept = values > _NEGLIGIBLE * values.max()
        self._aliases = vectors[:, ~kept]
        self._root = vectors[:, kept] / np.sqrt(values[kept]) / self.scale[:, None]
        self.inverse = self._root @ self._root.T
        self._sums = self._by_cluster(np.ones(len(cluster)))

    @property
    def rank(self) -> int:
        """The number of independent columns."""
        return self._root.shape[1]

    def estimable(self, contrasts: Array) -> Array:
        """Which contrasts the design can tell apart from its other columns."""
        scaled = contrasts / self.scale
        return np.linalg.norm(scaled @ self._aliases, axis=1) <= 1e-6 * np.linalg.norm(scaled, axis=1)

    def replicated(self, contrast: Array) -> bool:
        """Whether a contrast could still be estimated without any one cluster. If not, it has no variance."""
        (vectors, leverage), plain = self._leverage, self.design @ (self.inverse @ contrast)
        return bool(((vectors @ plain)[leverage > _WHOLE] ** 2).sum() <= _NEGLIGIBLE * (plain @ plain))

    def values(self, contrasts: Array, outcomes: sparse.csr_array) -> Array:
        """Each contrast of the coefficients, for each outcome; NaN where it is not estimable."""
        return np.where(self.estimable(contrasts)[:, None], contrasts @ self._coefficients(outcomes), np.nan)

    def estimate(self, contrasts: Array, outcomes: sparse.csr_array, correlation: Array | None = None) -> Estimates:
        """The values with their variances. `correlation`, within clusters, is estimated unless it is given."""
        value, coefficients = self.values(contrasts, outcomes), self._coefficients(outcomes)
        variance, freedom = np.full((2, *value.shape), np.nan)
        shared = self.correlation(outcomes) if correlation is None else correlation
        mix, parts = np.stack([1 - shared, shared]), list(self._parts(outcomes))
        for row in np.flatnonzero(self.estimable(contrasts)):
            if self.replicated(contrasts[row]):
                weights = self._weights(contrasts[row])
                for columns, part in parts:
                    scores = self._residual_sums(weights.by_cluster, part, coefficients[:, columns])
                    variance[row, columns] = (scores**2).sum(axis=0)
                freedom[row] = (weights.traces @ mix) ** 2 / (mix * (weights.products @ mix)).sum(axis=0)
        constant = variance <= _ROUNDING**2 * ((contrasts @ self.inverse) * contrasts).sum(axis=1)[:, None]
        return Estimates(value, np.where(constant, np.nan, variance), freedom)

    def correlation(self, outcomes: sparse.csr_array) -> Array:
        """Each outcome's correlation of errors within a cluster, by the method of moments, kept within [0, 1).

        With W = ZᵀMZ, E eᵀe = σ² tr M + τ² tr W, and E (Zᵀe)_g² = σ² W_gg + τ² (W²)_gg.
        """
        totals, sizes = self._sums @ self.design, self.sizes
        whole, scaled = (self.inverse @ _gram(totals, weights) for weights in (np.ones(len(sizes)), 1 / sizes))
        rest = sizes.sum() - whole.trace()
        squares = sizes.sum() - 2 * whole.trace() + (whole * scaled.T).sum()
        moments = np.array([[sizes.sum() - self.rank, rest], [len(sizes) - scaled.trace(), squares]])
        if np.linalg.det(moments) <= 1e-6 * moments[0, 0] * max(squares, 1):  # the two cannot be told apart
            return np.zeros(outcomes.shape[1])
        coefficients, observed = self._coefficients(outcomes), np.zeros((2, outcomes.shape[1]))
        observed[0] = outcomes.power(2).sum(axis=0) - (coefficients * (self.gram @ coefficients)).sum(axis=0)
        for columns, part in self._parts(outcomes):
            observed[1, columns] = (1 / sizes) @ self._residual_sums(self._sums, part, coefficients[:, columns]) ** 2
        own, shared = np.linalg.solve(moments, observed).clip(0)
        return (shared / np.maximum(own + shared, 1e-300)).clip(max=0.999)

    def _coefficients(self, outcomes: sparse.csr_array) -> Array:
        return self.inverse @ (self.design.T @ outcomes).toarray()

    def _parts(self, outcomes: sparse.csr_array) -> Iterator[tuple[slice, sparse.csr_array]]:
        step = max(_DENSE_CELLS // len(self.sizes), 1)
        return ((slice(n, n + step), outcomes[:, n : n + step]) for n in range(0, outcomes.shape[1], step))

    def _by_cluster(self, weights: Array) -> sparse.csr_array:
        return sparse.csr_array((weights, (self.cluster, np.arange(len(weights)))))

    def _residual_sums(self, weights: sparse.csr_array, outcomes: sparse.csr_array, coefficients: Array) -> Array:
        return (weights @ outcomes).toarray() - (weights @ self.design) @ coefficients

    @cached_property
    def _leverage(self) -> tuple[sparse.csr_array, Array]:
        """The eigenvectors, as rows, and the non-zero eigenvalues of every cluster's block of H."""
        order, starts = np.argsort(self.cluster, kind="stable"), offsets_of(self.sizes)[:-1]
        vectors, values = [], []
        for size in np.unique(self.sizes):
            alike = order[starts[self.sizes == size, None] + np.arange(size)]
            step = max(_DENSE_CELLS // (size * self.rank), 1)
            for rows in (alike[n : n + step] for n in range(0, len(alike), step)):
                blocks = (self.design[rows.ravel()] @ self._root).reshape(*rows.shape, -1)
                left, singular, _ = np.linalg.svd(blocks, full_matrices=False)
                block, direction = np.nonzero(singular**2 > 1e-14)
                entries = left[block, :, direction].ravel(), rows[block].ravel(), np.arange(len(block) + 1) * size
                vectors.append(sparse.csr_array(entries, shape=(len(block), len(order))))
                values.append(singular[block, direction] ** 2)
        return sparse.vstack(vectors, format="csr"), np.concatenate(values)

    def _weights(self, contrast: Array) -> _Weights:
        """a_g = (I − H_gg)^(−½) X_g S c."""
        (vectors, leverage), plain = self._leverage, self.design @ (self.inverse @ contrast)
        adjusted = plain + vectors.T @ (vectors @ plain * (np.where(leverage > _WHOLE, 1, 1 - leverage) ** -0.5 - 1))
        by_cluster, sums = self._by_cluster(adjusted), self._sums @ adjusted
        # Each Γ_i is a diagonal plus U C_i Uᵀ, so its traces need only tables of the design's width.
        totals, inverse, nothing = self._sums @ self.design, self.inverse, np.zeros_like(self.inverse)
        factor = sparse.hstack([by_cluster @ self.design, totals * sums[:, None]], format="csr")
        diagonals = np.stack([self._sums @ adjusted**2, sums**2])
        spread = inverse @ _gram(totals, np.ones(len(sums))) @ inverse
        cores = np.block([[-inverse, nothing], [nothing, nothing]]), np.block([[spread, -inverse], [-inverse, nothing]])
        whole = _gram(factor, np.ones(len(sums)))
        turned = [core @ whole for core in cores]
        crossed = np.array([[(core * _gram(factor, diagonal)).sum() for core in cores] for diagonal in diagonals])
        low_rank = np.array([[(one * other.T).sum() for other in turned] for one in turned])
        traces = diagonals.sum(axis=1) + np.array([table.trace() for table in turned])
        return _Weights(by_cluster, traces, diagonals @ diagonals.T + crossed + crossed.T + low_rank)


def _gram(table: sparse.csr_array, weights: Array) -> Array:
    """Tᵀ diag(weights) T, dense."""
    return (table.T @ (table * weights[:, None])).toarray()
