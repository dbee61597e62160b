"""The treatments in their fixed order: de-duplication, the stop list, stemming, and last subsampling."""

from collections.abc import Sequence

import numpy as np

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus, Fate
from authorless.prepare.word_lists import word_list
from authorless.runtime.errors import UserError
from authorless.settings import TreatSettings
from authorless.treat.duplicates import dedupe
from authorless.treat.stem import check_stemmer, stem
from authorless.treat.stoplist import remove_stop_words, stop_mask

LEAST_SURVIVING = 0.1


def check_treatments(settings: TreatSettings) -> None:
    """Raise the error for a missing list or an unknown stemmer now, before any long work."""
    word_list(settings.stoplist)
    word_list(settings.keep, "--keep")
    check_stemmer(settings.stem)


def clean(corpus: Corpus, settings: TreatSettings, keywords: Sequence[str] = ()) -> Corpus:
    """Apply the treatments that come before subsampling. Unlike other words to keep, a keyword joins its stem."""
    corpus = dedupe(corpus, settings.dedupe)
    if settings.stoplist is not None:
        corpus = remove_stop_words(corpus, settings.stoplist, settings.keep)
    if settings.stem is None:
        return corpus
    return stem(corpus, settings.stem, stop_mask(corpus, settings.keep) & ~stop_mask(corpus, keywords))


def without_shortened_pages(corpus: Corpus, lengths: Array) -> Corpus:
    """Leave out the pages that subsampling took from their former `lengths` to under the least to train on."""
    least = corpus.preparation.min_tokens
    return corpus.drop_pages((corpus.lengths < least) & (lengths >= least), Fate.SHORT)


def losses(after: Corpus, lengths: Array, treatment: str) -> tuple[str, ...]:
    """Say so if subsampling took most of the text or of many sources, and stop if next to nothing is left.

    `lengths` are those that the pages had before.
    """
    left, had = len(after.word), int(lengths.sum())
    if left < LEAST_SURVIVING * had:
        raise UserError(
            f"The treatment {treatment} leaves only {left:,} of {had:,} tokens to train on, with "
            f"{len(after.sources()):,} sources. They share too few words for it, or are too few. "
            "Choose a milder treatment, another --source, or --treatment none."
        )
    sources = after.sources()
    halved = sources.sum(after.lengths) < sources.sum(lengths) / 2
    if left < had / 2:
        return (f"The treatment {treatment} left only {left / had:.0%} of the tokens to train on.",)
    if halved.any():
        names = ", ".join(sources.names.gather(np.flatnonzero(halved)[:5]))
        return (f"The treatment {treatment} took over half the tokens of {halved.sum():,} source(s), such as {names}.",)
    return ()
