"""Part-of-speech tags for a corpus that came without them, from a spaCy pipeline."""

from dataclasses import replace
from typing import Any

import numpy as np

from authorless.data.arrays import allocate
from authorless.data.corpus import Corpus
from authorless.prepare.tracing import spans
from authorless.runtime import progress
from authorless.runtime.errors import UserError, import_extra

# Tagging is thousands of times slower than a sweep, and a sample gives shares well enough.
SAMPLE_PAGES, PAGE_CHARACTERS = 1000, 3000
NOT_NEEDED = "parser", "ner", "lemmatizer", "senter"


def load_tagger(name: str) -> Any:
    """An installed spaCy pipeline, or one in a folder."""
    spacy = import_extra("spacy", "tagger", "--tagger")
    try:
        return spacy.load(name, exclude=NOT_NEEDED)
    except OSError as error:
        raise UserError(
            f"--tagger is {name!r}, which is neither an installed spaCy pipeline nor a folder that holds one. "
            "Install one for your language; for English: python -m spacy download en_core_web_sm"
        ) from error


def tagged(corpus: Corpus, tagger: Any, seed: int = 0) -> Corpus:
    """The corpus with universal part-of-speech tags on a random sample of its pages."""
    prepared = corpus.prepared
    if prepared.text is None:
        raise UserError(
            "--tagger needs the running text, which this input lacks or --no-passages left out. Go without --tagger."
        )
    pages = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(corpus.lengths))[:SAMPLE_PAGES])
    passages = spans(prepared, pages)
    numbers, tag = {"": 0}, allocate(len(prepared.word), np.uint8)
    analysed = tagger.pipe((passage.text[:PAGE_CHARACTERS] for passage in passages), batch_size=16)
    with progress.task("Tagging parts of speech", len(pages)) as advance:
        for page, passage, words in zip(pages, passages, analysed, strict=True):
            starts = passage.spans[passage.spans[:, 1] <= PAGE_CHARACTERS, 0]
            tags = np.array([numbers.setdefault(word.pos_, len(numbers)) for word in words], np.uint8)
            holder = np.searchsorted([word.idx for word in words], starts, side="right") - 1
            tag[prepared.offsets[page] :][: len(starts)] = tags[holder]
            advance(1)
    if not tag.any():
        raise UserError("The pipeline that --tagger names gave no part of speech. Choose one that has a tagger.")
    return replace(prepared, tag=tag, tag_names=tuple(numbers)).derive(corpus.fate, corpus.renamed, corpus.vocabulary)
