"""Preparing new text as an earlier corpus was."""

from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions
from authorless.data.batch import Reading
from authorless.data.corpus import Corpus
from authorless.prepare.languages import UNKNOWN, function_words
from authorless.prepare.pages import Cutting
from authorless.prepare.parts import count_chosen
from authorless.prepare.spelling import words_of
from authorless.prepare.spool import Spool
from authorless.prepare.words import among, lengths
from authorless.settings.prepare import PAPER


def prepare_like(reading: Reading, corpus: Corpus, *, passages: bool = False) -> tuple[Corpus, Array]:
    """New documents with the pages, words and phrases of `corpus`, and the count of unknown words on each page.

    The result has the vocabulary of `corpus.prepared`, and no limit is applied again. Function words, and words
    dropped as too short or too common, do not count as unknown. A corpus that came from elsewhere has no record of its
    preparation: documents then stay whole, and a chunk that is in its vocabulary is taken whole.
    """
    record, vocabulary = corpus.preparation, corpus.prepared.vocabulary
    known = None if any(rule.splits for rule in record.rules) else vocabulary
    with Spool(Cutting(record.page_words, record.text_rule, bool(record.phrases), passages, known)) as spool:
        spool.fill(reading)
        forms = spool.words()
        whole = pl.Series(among(forms, () if known is None else known))
        spool.respell(forms.zip_with(whole, words_of(forms, record)), record)
        if record.phrases:
            spool.join_phrases(record.phrases)
        words = spool.words()
        index = positions(words, vocabulary)
        short = lengths(words) < (
            record.min_word_length if record.recorded or record.pretokenized else PAPER["min_word_length"]
        )
        listed = (function_words(code).sure for code in record.function_words.keys() - {UNKNOWN})
        strange = (index < 0) & ~short.to_numpy() & ~among(words, chain(record.common_words, *listed))
        masks, counts = np.stack([strange, index >= 0]), np.zeros((2, spool.page_count), np.int64)
        for place, counted in spool.each(count_chosen, lambda place: (masks[:, place.words],)):
            counts[:, place.pages] = counted
        unknown, size = counts[0], int(counts[1].sum())
        new = spool.corpus(index, vocabulary, size, reading.catalogue())
    return replace(new, preparation=record.changed(rules=tuple(sorted(spool.rules)))), unknown
