"""How much topics vary between the runs of the stemming study: variation of information, in nats."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.variation import variation_of_information
from authorless.studies.stored_runs import StoredRuns


def _states(runs: StoredRuns, trained: Corpus, **wanted: object) -> list[State]:
    # Stemming moves no token, so the runs can share one corpus, and only their topics are held.
    return [replace(runs.state(labels), corpus=trained) for labels in runs.where(**wanted)]


def pseudo_values(states: list[State]) -> Array:
    """A value for each run: n × the mean VI of all pairs − (n − 1) × that of the pairs without it.

    Pairs that share a run are not independent, but these jackknife values can be tested as if they were, and they
    have the same mean. Two runs give one value.
    """
    count = len(states)
    pairs = np.zeros((count, count))
    for i, j in combinations(range(count), 2):
        pairs[i, j] = pairs[j, i] = variation_of_information(states[i], states[j])
    return pairs[0, 1:] if count == 2 else (2 * pairs.sum(axis=1) - pairs.sum() / (count - 1)) / (count - 2)


def within_stemmers(runs: StoredRuns, trained: Corpus) -> pl.DataFrame:
    """The `pseudo_values` of each arm's runs, as `variation`."""
    return pl.DataFrame(
        {**arm, "seed": seed, "variation": value}
        for arm in runs.arms
        for seed, value in zip(runs.seeds, pseudo_values(_states(runs, trained, **arm)), strict=False)
    )


def between_stemmers(runs: StoredRuns, trained: Corpus, within: pl.DataFrame) -> pl.DataFrame:
    """A matrix of stemmers for each number of topics, with `within` on its diagonal.

    Runs with one seed start from the same topics, so each seed's runs are set against the next seed's.
    """
    seeds, parts = list(runs.seeds), []
    for (topics,), own in within.group_by("topics", maintain_order=True):
        diagonal = own.group_by("stemmer", maintain_order=True).agg(pl.mean("variation"))
        names = diagonal["stemmer"].to_list()
        matrix = np.diag(diagonal["variation"])
        following = _states(runs, trained, topics=topics, seed=seeds[-1])
        for seed in seeds:
            current, following = following, _states(runs, trained, topics=topics, seed=seed)
            for i, j in combinations(range(len(names)), 2):
                matrix[[i, j], [j, i]] += variation_of_information(current[i], following[j]) / len(seeds)
        parts.append(pl.DataFrame({"topics": topics, "stemmer": names, **dict(zip(names, matrix, strict=True))}))
    return pl.concat(parts)
