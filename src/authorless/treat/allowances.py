"""How many of its tokens of a word a source may keep under `guided`. Arrays run over the entries of a `Usage`."""

import numpy as np

from authorless.data.arrays import Array, positions
from authorless.data.corpus import Corpus
from authorless.treat.rates import FREE_TOKENS, Usage, private, stop_rates

NAME_THRESHOLD = 0.05
MANY_PRIVATE = 0.01  # of all tokens
LEAST_KEPT = 0.1


def spellings(corpus: Corpus, usage: Usage) -> tuple[Array, Array]:
    """Which entries are names, mostly written with a capital; and which are ordinary words that others use too.

    In text or scripts without capitals, no word is known to be either.
    """
    prepared, words = corpus.prepared, corpus.vocabulary
    if prepared.capitals is None or not prepared.capitals.any():
        return np.zeros(len(usage.word), bool), np.zeros(len(usage.word), bool)
    name = prepared.capitals[positions(words, prepared.vocabulary)] > 0.5
    cased = (words != words.str.to_uppercase()).to_numpy()
    return name[usage.word], (cased & ~name & (usage.users > 1))[usage.word]


class Allowances:
    """The tokens that each source may keep of each word.

    Attributes:
        expected: the source's count if it used the word at the other sources' pooled rate.
        free: tokens on top of that. A source larger than all others together gets more, since a word that they
            lack may just be too rare for them to show.
        least: what is never taken: a tenth of an ordinary word, so that the whale stays in the sea.
    """

    def __init__(self, corpus: Corpus, usage: Usage) -> None:
        self.usage, self.count = usage, usage.counts.data
        scale = usage.size / (self.count.sum() - usage.size)
        self.expected = (usage.counts.sum(axis=0)[usage.word] - self.count) * scale
        self.free = FREE_TOKENS * np.maximum(scale, 1)
        self.name, self.ordinary = spellings(corpus, usage)
        self.least = LEAST_KEPT * self.count * self.ordinary

    def at(self, ratio: float) -> Array:
        """The allowance at some multiple of the other sources' rate."""
        return np.clip(ratio * self.expected + self.free, self.least, self.count)

    def first(self) -> Array:
        """Before any pilot: private words, unless they are ordinary ones, at the others' rate.

        Where those are many, so are the names that a few sources share, and these are thinned as by `loo-05`. Where
        they are few, names are mostly subjects, such as Iraq, and stay.
        """
        allowed = np.where(private(self.usage) & ~self.ordinary, self.at(1), self.count)
        if allowed.sum() > (1 - MANY_PRIVATE) * self.count.sum():
            return allowed
        as_name = np.maximum(self.count * (1 - stop_rates(self.usage, "loo", NAME_THRESHOLD)), self.at(1))
        return np.where(self.name, np.minimum(allowed, as_name), allowed)

    def rates(self, allowed: Array) -> Array:
        """The stop rates that leave this many tokens."""
        return 1 - allowed / self.count
