"""Comparing by the very column that was subsampled.

A thinned token gets a topic again, so shares stay right while a topic for its word is left. A theme that one source
has nearly to itself is thinned away, and its tokens go to other topics: in simulations, differences were then too small
by up to two thirds of those tokens' share. Names are no theme, and do no harm.
"""

import numpy as np
import polars as pl

from authorless.analysis.variables import Variables
from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.fates import Fate, is_kept
from authorless.measure.intervals import TIMES
from authorless.run.conditions import source_name
from authorless.runtime.errors import UserError, listing

NEARLY_GONE = 0.8  # the share of a word's tokens that subsampling took
TOLERATED = 0.03  # the share of a source's tokens that may be of such words


def require_comparable(corpus: Corpus, variables: Variables) -> None:
    """Refuse to compare sources if subsampling took a theme from one of them."""
    rows, groups, axis = variables.rows, variables.groups, variables.axis
    for column in corpus.catalogue.source_columns:
        name, sources = source_name(corpus.catalogue) if column == "source" else column, corpus.sources(column)
        source = sources.of_document[rows].astype(np.int64) + 1
        as_groups = groups and len(np.unique(groups.index * (len(sources) + 1) + source)) == len(groups.names)
        if not (as_groups or (axis and axis.is_time and name.lower() in (*TIMES, "decade", "century"))):
            continue
        lost, all_tokens = (
            np.bincount(source, corpus.by_document(counts)[rows], len(sources) + 1)[1:]
            for counts in (_nearly_gone(corpus), corpus.prepared.lengths)
        )
        if (shares := lost / np.maximum(all_tokens, 1)).max(initial=0) > TOLERATED:
            names = sources.names.filter(pl.Series(shares > TOLERATED))
            others = f" Or leave these out, as with --where {f'{column}!={names[0]}'!r}."
            raise UserError(
                f"This compares by {name!r}, by which the run was subsampled. That took from {listing(names)} words "
                f"that hardly any other source uses, up to {shares.max():.0%} of its tokens. Their topics are missing, "
                "so the differences would be wrong. Fit again with --treatment none, or with another --source."
                + others
                * (len(np.unique(source)) - len(names) > 1)
            )


def _nearly_gone(corpus: Corpus) -> Array:
    """For each page, its thinned tokens of words that subsampling has nearly removed, other than names."""
    prepared, size = corpus.prepared, len(corpus.prepared.vocabulary)
    thinned, kept = np.zeros((2, size))
    for shard in prepared.shards:
        word, fate = prepared.word[shard.tokens], corpus.fate[shard.tokens]
        thinned += np.bincount(word[fate == Fate.THINNED], minlength=size)
        kept += np.bincount(word[is_kept(fate)], minlength=size)
    gone = thinned > NEARLY_GONE * (thinned + kept)
    if prepared.capitals is not None and "de" not in prepared.preparation.languages:  # German nouns all have capitals
        gone &= prepared.capitals <= 0.5
    return np.concatenate(
        [s.count(gone[prepared.word[s.tokens]] & (corpus.fate[s.tokens] == Fate.THINNED)) for s in prepared.shards]
    )
