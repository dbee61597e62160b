"""The priors of a model, and the distributions φ and θ that they give to its counts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array
from authorless.runtime.errors import UserError

LEAST_ALPHA = 1e-10  # that of a topic which takes no tokens
MOST_PRIOR = 1e12  # far above any real one, and far below what overflows the kernels' sums


@dataclass(frozen=True, eq=False)
class Priors:
    """The Dirichlet priors: α_k on a page's topics, and β + s_kw on a topic's words.

    Attributes:
        alpha: α_k for each topic; their number is the number of topics.
        beta: β, the same for each word.
        keywords: s_kw, the whole pseudo-counts that hold topics to their keywords, as a sparse table with a row for
            each topic and a column for each word. None if no topic has keywords.

    >>> Priors(np.array([1.0, 3.0]), 0.5).theta(sparse.csr_array([[3, 1]])).tolist()
    [[0.5, 0.5]]
    """

    alpha: Array
    beta: float
    keywords: sparse.csr_array | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", np.asarray(self.alpha, np.float64))
        object.__setattr__(self, "beta", float(self.beta))
        values = np.append(self.alpha, self.beta)
        if self.alpha.ndim != 1 or not len(self.alpha) or not ((values > 0) & (values < MOST_PRIOR)).all():
            raise UserError("The priors are invalid: β and each topic's α must be positive numbers.")
        if self.keywords is not None and (self.keywords.shape[0] != len(self.alpha) or (self.keywords.data < 0).any()):
            raise UserError("The priors are invalid: the keywords need a row of positive counts for each topic.")

    @property
    def topic_count(self) -> int:
        """K."""
        return len(self.alpha)

    @property
    def alpha_sum(self) -> float:
        """Σα."""
        return float(self.alpha.sum())

    def with_keywords(self, topic_word: sparse.csr_array) -> sparse.csr_array:
        """n_kw + s_kw."""
        return topic_word if self.keywords is None else topic_word + self.keywords

    def sparse_phi(self, topic_word: sparse.csr_array, unseen: int = 0) -> tuple[sparse.csr_array, Array]:
        """`phi` as `own[k, w] + floor[k]`, where `own` is sparse. `unseen` more words without counts add to V."""
        counts = self.with_keywords(topic_word)
        scale = 1 / (counts.sum(axis=1) + (counts.shape[1] + unseen) * self.beta)
        return sparse.diags_array(scale, format="csr") @ counts, self.beta * scale

    def phi(self, topic_word: sparse.csr_array) -> Array:
        """φ_kw = (n_kw + s_kw + β) / (n_k + s_k + Vβ), as a dense table."""
        own, floor = self.sparse_phi(topic_word)
        return own.toarray() + floor[:, None]

    def theta(self, page_topic: sparse.csr_array) -> Array:
        """θ_dk = (n_dk + α_k) / (n_d + Σα), as a dense table."""
        return (page_topic.toarray() + self.alpha) / (page_topic.sum(axis=1)[:, None] + self.alpha_sum)

    def merged(self, target: Array) -> "Priors":
        """The priors once each topic k has become `target[k]`, or none if that is −1. Topics keep their numbers."""
        topic = np.flatnonzero(target >= 0)
        into = sparse.csr_array((np.ones(len(topic), np.int64), (target[topic], topic)), shape=(len(target),) * 2)
        keywords = None if self.keywords is None else into @ self.keywords
        return replace(self, alpha=np.maximum(into @ self.alpha, LEAST_ALPHA), keywords=keywords)
