"""What kind of thing each topic is: a theme, or one of the things that a reader can pass over."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array, look_up, positions, rows_of
from authorless.data.corpus import Shard
from authorless.data.state import State
from authorless.measure.dwindled import dwindled
from authorless.measure.telling import FIRST_WORDS, Telling
from authorless.measure.words import TopWords
from authorless.runtime import parallel

KINDS = "theme", "general", "source", "repeated", "small"
THEME = 0.14  # the least sum of a theme's cohesion and focus
LEAST_COHESION = 0.03  # below this, a topic's words do not go together outside one source
FIXED_SHARE, FIXED_TIMES = 0.7, 5


def kinds(
    state: State, whole: State, telling: Telling, specific: Array, patchwork: Array, taken_over: Array
) -> pl.Series:
    """Each topic's `kind`, given which are source-specific, a patchwork of one-source words, or copied text."""
    tests = {
        "small": dwindled(state) | (state.topic_tokens == 0),
        "repeated": taken_over | is_stock_phrase(state, whole, telling.words),
        "source": specific | (patchwork & (telling.cohesion < LEAST_COHESION)),
        "general": np.nan_to_num(telling.cohesion) + focus(state) < THEME,
    }
    return pl.Series("kind", np.select(list(tests.values()), list(tests), "theme"))


def focus(state: State) -> Array:
    """How far each topic gathers on pages of its own, where manner and filler are spread over all.

    This is the topic's share of the other tokens on the page of one of its tokens, less its share of the corpus. That
    is taken off again, up to 0.05, because a large topic gathers through its size alone.
    """
    counts, tokens = state.page_topic, np.maximum(state.topic_tokens, 1)
    others = (counts.data - 1) / np.maximum(state.corpus.lengths - 1, 1)[rows_of(counts)]
    share = tokens / tokens.sum()
    beside = np.bincount(counts.indices, counts.data * others, state.topic_count) / tokens
    return beside - share - np.minimum(share, 0.05)


def is_stock_phrase(state: State, whole: State, shown: TopWords) -> Array:
    """Which topics are little more than a line that recurs, such as a copyright notice.

    Three words are fixed if they follow one another in most of the uses that the topic has of each. Such words must
    hold over half the tokens of its first ten. `shown` are words of `state`, and `whole` has its thinned tokens back.
    """
    if not whole.corpus.ordered:
        return np.zeros(state.topic_count, bool)
    word = positions(state.corpus.vocabulary.gather(shown.word), whole.corpus.vocabulary)
    kept = (shown.rank < FIRST_WORDS) & (word >= 0)
    counts = look_up(whole.topic_word, shown.topic[kept], word[kept])
    first = TopWords(shown.topic[kept], shown.rank[kept], word[kept], counts, whole.topic_word.shape)
    is_first = np.isin(np.arange(first.shape[1]), first.word)

    def runs(shard: Shard) -> pl.DataFrame:
        words, topic = whole.corpus.word[shard.tokens], whole.topic[shard.tokens]
        marked = is_first[words]
        start = np.flatnonzero(marked[:-2] & marked[1:-1] & marked[2:])
        found = pl.DataFrame({name: first.find(topic[start + 1], words[start + n]) for n, name in enumerate("abc")})
        return found.filter(pl.min_horizontal("a", "b", "c") >= 0).group_by("a", "b", "c").len()

    table = pl.concat(parallel.each(runs, zip(whole.corpus.shards), local=True)).group_by("a", "b", "c").sum()
    three, times = table.select("a", "b", "c").to_numpy(), table["len"].to_numpy()
    distinct = (three != np.roll(three, 1, axis=1)).all(axis=1)
    fixed = three[distinct & (times >= np.maximum(FIXED_SHARE * counts[three].max(axis=1, initial=0), FIXED_TIMES))]
    in_phrase = counts * np.isin(np.arange(len(counts)), fixed)
    return np.bincount(first.topic, 2 * in_phrase - counts, state.topic_count) > 0
