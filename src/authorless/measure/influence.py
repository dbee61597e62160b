"""Which words a stemmer helps and which it harms, by the two measures of Schofield and Mimno (2016).

Score each run with `word_probability` or `stem_entropy`, then set the two kinds of run apart with `word_influence`.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.special import entr

from authorless.data.arrays import rows_of
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.heldout import HeldOut, held_out
from authorless.treat.stem import unstemmed


def word_probability(state: State, test: Corpus, scored: HeldOut | None = None) -> pl.DataFrame:
    """Each unstemmed `word`'s `score`: ln(D / df_w) × the sum of its test tokens' log probabilities, in nats.

    D and df_w count the training pages; a word on none of them is left out. `test` is the other half of the corpus
    that the model was trained on, and `scored` its `held_out(state, test)`, if that is at hand. There is no unigram
    correction, so a rare form gains merely from joining a common stem.
    """
    scored = scored or held_out(state, test)
    trained, tested = unstemmed(state.corpus), unstemmed(test)
    pages = np.bincount(trained.page_word().indices, minlength=len(trained.vocabulary))
    weights = pl.DataFrame({"word": trained.vocabulary, "idf": np.log(np.count_nonzero(trained.lengths) / pages)})
    sums = sum(
        np.bincount(tested.word[shard.tokens], scored.token_log_probability[shard.tokens], len(tested.vocabulary))
        for shard in tested.shards
    )
    words = pl.DataFrame({"word": tested.vocabulary, "sum": sums}).join(weights, on="word", maintain_order="left")
    return words.select("word", score=pl.col("idf") * pl.col("sum"))


def stem_entropy(state: State) -> pl.DataFrame:
    """Each stem's `word`, `forms` and `score`: −Σ_k r_k log₂ r_k, in bits, where r_k is its share of tokens in topic k.

    Only stems with two or more forms are listed. For a model trained without stemming, stem it after training.
    """
    corpus, counts = state.corpus, state.topic_word.T.tocsr()
    stem = rows_of(counts)
    entropy = np.bincount(stem, entr(counts.data / corpus.word_counts[stem]), counts.shape[0]) / np.log(2)
    forms = pl.DataFrame({"stem": corpus.renamed, "forms": corpus.prepared.vocabulary})
    forms = forms.filter(unstemmed(corpus).renamed >= 0).group_by("stem").agg(pl.col("forms").sort()).sort("stem")
    table = pl.DataFrame({"word": corpus.vocabulary, "forms": forms["forms"], "score": entropy})
    return table.filter(pl.col("forms").list.len() > 1).with_columns(pl.col("forms").list.join(" "))


def form_agreement(state: State) -> tuple[float, float]:
    """How often a word has the same main topic as the commonest form of its stem, and how often it would by chance.

    Both are shares of the tokens of the other forms; NaN if there are none. Stem the model after training, to learn
    whether it put the forms together by itself.
    """
    forms = state.follow(unstemmed(state.corpus))
    words, main = forms.corpus, forms.topic_word.argmax(axis=0)
    stem = state.corpus.renamed[words.renamed >= 0]
    by_count = np.argsort(-words.word_counts, kind="stable")
    head = by_count[np.unique(stem[by_count], return_index=True)[1]][stem]
    weight = words.word_counts * (head != np.arange(len(head)))
    if not weight.any():
        return np.nan, np.nan
    own, heads = (np.bincount(topic, weight, state.topic_count) / weight.sum() for topic in (main, main[head]))
    return float(np.average(main == main[head], weights=weight)), float(own @ heads)


def word_influence(stemmed: Iterable[pl.DataFrame], unstemmed: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Each word's mean score over `stemmed` and over `unstemmed` runs, and their difference, `influence`.

    The highest come first. Stemming is favoured where it raises the probability, or lowers the entropy.
    """
    means = [
        pl.concat(runs).group_by(pl.exclude("score")).agg(pl.col("score").mean().alias(name))
        for name, runs in (("stemmed", stemmed), ("unstemmed", unstemmed))
    ]
    both = means[0].join(means[1].select("word", "unstemmed"), on="word")
    both = both.with_columns(influence=pl.col("stemmed") - pl.col("unstemmed"))
    return both.sort("influence", "word", descending=[True, False])
