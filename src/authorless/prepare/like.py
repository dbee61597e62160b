"""Preparing new text as an earlier corpus was."""

from dataclasses import replace

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions
from authorless.data.batch import Reading
from authorless.data.corpus import Corpus
from authorless.prepare.pages import Cutting
from authorless.prepare.phrases import Phrases
from authorless.prepare.spool import Spool
from authorless.prepare.words import Rule, lengths
from authorless.settings.prepare import PAPER


def prepare_like(reading: Reading, corpus: Corpus, *, passages: bool = False) -> tuple[Corpus, Array]:
    """New documents with the pages, words and phrases of `corpus`, and the count of unknown words on each page.

    The result has the vocabulary of `corpus.prepared`, and no limit is applied again. Words that preparation drops
    as too short or too common do not count as unknown. A corpus that came from elsewhere has no record of its
    preparation: documents then stay whole, and a chunk that is in its vocabulary is taken as it stands.
    """
    record, vocabulary = corpus.preparation, corpus.prepared.vocabulary
    pretokenized, pairs = record.get("pretokenized", False), record.get("phrases", [])
    known = None if Rule.TEXT in record.get("rules", []) else vocabulary
    with Spool(Cutting(record.get("page_words", 0), pretokenized, bool(pairs), passages, known)) as spool:
        spool.fill(reading)
        if pairs:
            spool.phrases = Phrases(pairs, spool.words())
        words = spool.words()
        index = positions(words, vocabulary)
        short = lengths(words) < record.get("min_word_length", 0 if pretokenized else PAPER["min_word_length"])
        common = words.is_in(pl.Series(record.get("common_words", []), dtype=pl.String).implode())
        strange = (index < 0) & ~(short | common).to_numpy()
        unknown, size = np.zeros(spool.page_count, np.int64), 0
        for part in spool.parts():
            unknown[part.shard.pages] = part.shard.count(strange[part.word])
            size += int(np.count_nonzero(index[part.word] >= 0))
        new = spool.corpus(index, vocabulary, size, reading.catalogue())
    return replace(new, preparation={**record, "rules": sorted(rule.value for rule in spool.rules)}), unknown
