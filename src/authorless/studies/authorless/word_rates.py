"""A word's rate in each source, against its fitted gamma and cut-offs (the paper's Figure 2)."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import gammaincc

from authorless.data.arrays import rows_of
from authorless.data.corpus import Corpus
from authorless.measure.word_rates import PER
from authorless.treat.rates import Usage, gamma_quantile, private, stop_rates

THRESHOLDS = 0.1, 0.05, 0.01
WORDS_OF_EACH_KIND, CURVE_POINTS = 2, 80


@dataclass(frozen=True)
class RatesAgainstGamma:
    """Rates per `PER` tokens, for the private and the shared words that one source over-uses most.

    Attributes:
        sources: `word`, `source`, `rate` and `tail`, the share of sources with at least that rate, where it is not 0.
        gamma: `word`, `rate` and `tail`, along the fitted distribution.
        cutoffs: `word`, `threshold` and `rate`.
    """

    sources: pl.DataFrame
    gamma: pl.DataFrame
    cutoffs: pl.DataFrame


def word_rates(corpus: Corpus) -> RatesAgainstGamma | None:
    """None if no source over-uses any word."""
    usage, names = Usage(corpus.source_word()), corpus.sources().names
    entries = pl.DataFrame(
        {
            "word": usage.word,
            "source": names.gather(rows_of(usage.counts)),
            "rate": usage.frequency * PER,
            "excess": usage.counts.data * stop_rates(usage, "loo", 0.05),
            "private": private(usage),
        }
    )
    ranked = entries.filter(pl.col("excess") > 0).sort("private", "excess", descending=True, maintain_order=True)
    chosen = ranked.unique("word", keep="first", maintain_order=True).group_by("private", maintain_order=True)
    sources, gamma, cutoffs = [], [], []
    for word in chosen.head(WORDS_OF_EACH_KIND)["word"]:
        name, mean, variance = corpus.vocabulary[word], usage.mean[word] * PER, usage.variance[word] * PER**2
        used = entries.filter(word=word).sort("rate", descending=True, maintain_order=True)
        tail = pl.col("rate").rank("max", descending=True) / usage.sources
        sources.append(used.select(pl.lit(name).alias("word"), "source", "rate", tail=tail))
        limits = np.array([gamma_quantile(mean, variance, t) for t in THRESHOLDS])
        cutoffs.append(pl.DataFrame({"word": name, "threshold": THRESHOLDS, "rate": limits}))
        along = np.linspace(0, 1, CURVE_POINTS)[1:] ** 2 * max(used["rate"][0], limits.max())
        tails = gammaincc(mean**2 / variance, along * mean / variance)
        gamma.append(pl.DataFrame({"word": name, "rate": along, "tail": tails}))
    return RatesAgainstGamma(pl.concat(sources), pl.concat(gamma), pl.concat(cutoffs)) if sources else None
