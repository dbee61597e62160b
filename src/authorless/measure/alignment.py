"""Which topics of one model are those of another? Nearest topics, stability (the paper's Eq. 7), recurrence and fates.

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
from scipy.special import entr

from authorless.data.arrays import Array, positions, rows_of, with_entries
from authorless.data.state import State
from authorless.runtime import parallel

CLOSE, FAR = 0.5, 0.7  # the paper's bounds for a close match and a large divergence
FATES = "persists", "splits", "changes", "vanishes"


@dataclass(frozen=True, eq=False)
class TopicWords:
    """P(w | k), as a sparse table of topics by the words of a vocabulary that several models share."""

    probability: sparse.csr_array
    tokens: Array

    @classmethod
    def from_counts(cls, counts: sparse.csr_array) -> Self:
        """The topics of a table of counts."""
        tokens = counts.sum(axis=1)
        return cls(with_entries(counts, counts.data / tokens[rows_of(counts)]), tokens)

    @classmethod
    def of(cls, state: State, vocabulary: pl.Series) -> Self:
        """A model's topics, with words matched by name. The vocabulary must have all of the model's."""
        counts, shape = state.topic_word, (state.topic_count, len(vocabulary))
        columns = positions(state.corpus.vocabulary, vocabulary)[counts.indices]
        return cls.from_counts(sparse.csr_array((counts.data, columns, counts.indptr), shape=shape))

    def counts(self, topic: int) -> Array:
        """A topic's tokens of each word."""
        entries, counts = slice(*self.probability.indptr[topic : topic + 2]), np.zeros(self.probability.shape[1], int)
        counts[self.probability.indices[entries]] = np.rint(self.probability.data[entries] * self.tokens[topic])
        return counts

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


def counterparts(theirs: TopicWords, mine: TopicWords, backward: Nearest | None = None) -> Array:
    """For each of their topics, the one of mine that recurs in it, or −1. `backward` is `nearest(theirs, mine)`.

    A topic of mine is compared with those of theirs that have it as their nearest: the closest, and with it any others
    that bring it closer, as when a theme has split. It recurs if the divergence is within `FAR` and, once the part due
    to chance is taken off, under `CLOSE`. Without that step a small topic would seldom recur: two samples of one theme
    differ in their rare words.
    """
    backward, found = backward or nearest(theirs, mine), np.full(len(theirs.tokens), -1)
    order = np.argsort(backward.divergence, kind="stable")
    for topic in np.unique(backward.topic[backward.topic >= 0]):
        first, *others = order[backward.topic[order] == topic]
        own, members, pooled, least = mine.counts(topic), [first], theirs.counts(first), backward.divergence[first]
        for other in others:
            if (divergence := _divergence(own, more := pooled + theirs.counts(other))) < least:
                members, pooled, least = [*members, other], more, divergence
        chance = _chance_divergence(own, pooled)
        if least <= FAR and least - chance < CLOSE * (1 - chance):
            found[members] = topic
    return found


def _divergence(first: Array, second: Array) -> float:
    used = np.flatnonzero(first + second)
    p, q = (counts[used] / max(counts.sum(), 1) for counts in (first, second))
    return float((entr((p + q) / 2) - (entr(p) + entr(q)) / 2).sum() / np.log(2))


def _chance_divergence(first: Array, second: Array) -> float:
    """The divergence of two topics of these sizes whose tokens are dealt at random from both."""
    both = (first + second)[first + second > 0]
    dealt = np.random.default_rng(0).binomial(both, min(first.sum(), second.sum()) / both.sum())
    return _divergence(dealt, both - dealt)


def recurs(found_in: Array, runs: int) -> Array:
    """Whether topics that are found in so many of some runs, their own included, are in most, and in more than one."""
    return found_in > max(runs / 2, 1)


def recurring(models: Sequence[TopicWords], matches: dict[tuple[int, int], Nearest]) -> list[Array]:
    """For each of some independent runs, whether each of its topics recurs. `matches` is `all_nearest`."""
    counts = [np.ones(len(model.tokens), int) for model in models]
    for (theirs, mine), backward in matches.items():
        counts[mine] += np.isin(np.arange(len(counts[mine])), counterparts(models[theirs], models[mine], backward))
    return [recurs(found_in, len(models)) for found_in in counts]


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
