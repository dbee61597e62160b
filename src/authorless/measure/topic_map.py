"""Which topics are alike, and a map on which those lie close together."""

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from authorless.data.arrays import Array, positions, rows_of, with_entries
from authorless.data.state import State

MAPPED_TOPICS = 400
_STEPS = 60


def _roots(state: State, topics: Array) -> sparse.csr_array:
    counts = state.topic_word[topics]
    return with_entries(counts, np.sqrt(counts.data / state.topic_tokens[topics][rows_of(counts)]))


def likeness(state: State, topics: Array, other: State, other_topics: Array) -> Array:
    """Σ_w √(P(w | j) P(w | k)), for some topics of two models: 1 for the same words, 0 for none in common."""
    index = positions(state.corpus.vocabulary, other.corpus.vocabulary)
    shared = np.flatnonzero(index >= 0)
    return (_roots(state, topics)[:, shared] @ _roots(other, other_topics)[:, index[shared]].T).toarray()


def layout(alike: Array) -> Array:
    """Points in the unit square, by stress majorisation from a start by classical scaling.

    Nearly all topics are about equally far apart, so the distance aimed at is the root of the rank that two topics
    have among each other's neighbours. Near pairs weigh most.
    """
    count = len(alike)
    if count < 3:
        return np.column_stack([(np.arange(count) + 0.5) / count, np.full(count, 0.5)])
    ranks = np.argsort(np.argsort(-alike, kind="stable"), kind="stable")
    aim = np.sqrt(np.maximum((ranks + ranks.T) / 2, 1)) * (1 - np.eye(count))
    squares = aim**2 - (aim**2).mean(axis=0)
    values, vectors = np.linalg.eigh(-(squares - squares.mean(axis=1, keepdims=True)) / 2)
    axes = vectors[:, [-1, -2]] * np.sqrt(np.abs(values[[-1, -2]]))
    # A solver may return either sign, and like topics may start on one spot.
    points = axes * np.where(axes[0] < 0, -1, 1) + np.random.default_rng(0).normal(0, 0.01, axes.shape)
    weight = np.divide(1, aim**2, out=np.zeros_like(aim), where=aim > 0)
    solve = np.linalg.inv(np.diag(weight.sum(axis=1)) - weight + 1)
    for _ in range(_STEPS):
        x, y = points.T
        pull = weight * aim / np.sqrt((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2 + 1e-12)
        points = solve @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)


def topic_map(state: State, neighbours: int = 4) -> pl.DataFrame:
    """The largest topics, largest first: `topic`, `x`, `y`, and a list of those `nearest` to it in their words."""
    topics = np.argsort(-state.topic_tokens, kind="stable")[: min(np.count_nonzero(state.topic_tokens), MAPPED_TOPICS)]
    alike = likeness(state, topics, state, topics)
    with threadpool_limits(1):  # on tables this small, threads only wait for each other
        x, y = layout(alike).T
    np.fill_diagonal(alike, 0)
    nearest = [[int(topics[j]) for j in np.argsort(-row)[:neighbours] if row[j] > 0] for row in alike]
    return pl.DataFrame({"topic": topics, "x": x, "y": y, "nearest": pl.Series(nearest, dtype=pl.List(pl.Int64))})
