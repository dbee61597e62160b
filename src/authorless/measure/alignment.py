"""Which topics of one model are those of another? Nearest topics, stability (the paper's Eq. 7), and fates.

Divergence is Jensen-Shannon, in bits, between unsmoothed word distributions: 0 for equal topics, 1 with no word shared.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, positions, rows_of
from authorless.data.state import State
from authorless.runtime import parallel

CLOSE, FAR = 0.5, 0.7  # the paper's bounds for a close match and a large divergence
FATES = "persists", "splits", "changes", "vanishes"


@dataclass(frozen=True, eq=False)
class TopicWords:
    """P(w | k), as a sparse table of topics by the words of a vocabulary that several models share."""

    probability: sparse.csr_array

    @classmethod
    def of(cls, state: State, vocabulary: pl.Series) -> Self:
        """A model's topics, with words matched by name. The vocabulary must have all of the model's."""
        counts = state.topic_word
        columns = positions(state.corpus.vocabulary, vocabulary)[counts.indices]
        shares = counts.data / state.topic_tokens[rows_of(counts)]
        return cls(sparse.csr_array((shares, columns, counts.indptr), shape=(state.topic_count, len(vocabulary))))

    @cached_property
    def by_topic(self) -> tuple[Array, Array, Array]:
        """The table, as the kernel takes it."""
        return _plain(self.probability)

    @cached_property
    def roots_by_word(self) -> tuple[Array, Array, Array]:
        """√P(w | k), with a row for each word."""
        return _plain(self.probability.T.tocsr().sqrt())


def _plain(table: sparse.csr_array) -> tuple[Array, Array, Array]:
    # Unsigned indices spare the kernel its checks for negative ones.
    return table.indptr.astype(np.uint32), table.indices.astype(np.uint32), table.data


def on_one_vocabulary(states: Sequence[State]) -> list[TopicWords]:
    """The topics of some models, over all the words that any of them has."""
    vocabulary = pl.concat(state.corpus.vocabulary for state in states).unique(maintain_order=True)
    return list(parallel.each(TopicWords.of, ((state, vocabulary) for state in states), local=True))


@dataclass(frozen=True)
class Nearest:
    """For each topic, the nearest of another model (−1 if none shares a word) and their divergence (NaN if empty)."""

    topic: Array
    divergence: Array


def nearest(mine: TopicWords, theirs: TopicWords) -> Nearest:
    """The exact nearest of their topics to each of mine."""
    from authorless.measure.alignment_kernels import find_nearest

    (topics, words), others = mine.probability.shape, theirs.probability.shape[0]
    found, best = np.full(topics, -1), np.zeros(topics)
    find_nearest(mine.by_topic, theirs.by_topic, theirs.roots_by_word, np.zeros(words), np.zeros(others), found, best)
    return Nearest(found, np.where(np.diff(mine.probability.indptr) > 0, (1 - best).clip(0), np.nan))


def all_nearest(models: Sequence[TopicWords]) -> dict[tuple[int, int], Nearest]:
    """`nearest` for each ordered pair of models, by their places in the list."""
    pairs = list(permutations(range(len(models)), 2))
    found = parallel.each(nearest, ((models[i], models[j]) for i, j in pairs), local=True)
    return dict(zip(pairs, found, strict=True))


def stability(models: Sequence[TopicWords], matches: dict[tuple[int, int], Nearest] | None = None) -> list[Array]:
    """For each model's topics, 1 − the mean divergence from the nearest topic of each other model (Eq. 7).

    It is NaN for an empty topic, and where there is no other model. `matches` is `all_nearest`, if that is at hand.
    """
    if len(models) == 1:
        return [np.full(models[0].probability.shape[0], np.nan)]
    matches, places = matches or all_nearest(models), range(len(models))
    return [1 - np.mean([matches[i, j].divergence for j in places if j != i], axis=0) for i in places]


def fates(forward: Nearest, backward: Nearest) -> pl.DataFrame:
    """What becomes of each of a model's topics in another: `topic`, `fate`, `nearest`, `divergence` and `heirs`.

    A topic's heirs are those of the other model that have it as their nearest, within `FAR`. It *splits* if it has two
    or more. Otherwise it *persists* within `CLOSE`, *vanishes* beyond `FAR`, and *changes* in between. The topics that
    *appear* are those that vanish in the other direction. Empty topics are left out.
    """
    claims = _listed(backward).filter(pl.col("divergence") <= FAR).sort("divergence", "topic")
    heirs = claims.group_by("nearest").agg(heirs="topic").rename({"nearest": "topic"})
    table = _listed(forward).join(heirs, on="topic", how="left", maintain_order="left")
    splits = (table["heirs"].list.len() > 1).fill_null(False)
    cases = [case.to_numpy() for case in (splits, table["divergence"] < CLOSE, table["divergence"] <= FAR)]
    fate = pl.Series("fate", np.select(cases, ["splits", "persists", "changes"], "vanishes").tolist(), pl.String)
    return table.insert_column(1, fate).with_columns(pl.col("heirs").fill_null([]))


def _listed(found: Nearest) -> pl.DataFrame:
    table = pl.DataFrame({"topic": range(len(found.topic)), "nearest": found.topic, "divergence": found.divergence})
    return table.filter(pl.col("divergence").is_not_nan()).with_columns(pl.col("nearest").replace(-1, None))
