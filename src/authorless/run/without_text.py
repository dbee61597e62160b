"""A job under `--no-passages`: without its running text, and with no value that has six words in a row."""

import json
import re
import zlib
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from authorless.data.arrays import positions
from authorless.data.corpus import Corpus
from authorless.run.job import Job

RUN_OF_WORDS = 6  # so many may be running text
LONGEST_NAME = 15  # words
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"  # each character counts as a word
_WORD = rf"[{_UNSPACED}]|[\p{{L}}--{_UNSPACED}][\p{{L}}\p{{M}}--{_UNSPACED}]*"
_QUOTED = re.compile(r"""(?<!\w)(['"]).*?\1(?!\w)""", re.DOTALL)


def without_text(job: Job) -> Job:
    """The job without running text, decided value by value.

    A value of six words or more is cut down to four and a number, so that it still tells groups apart. One that is
    too long for a name is blanked. Ids and sources are never blanked, and stay whole where they are just long names.
    """
    prepared, catalogue = job.corpus.prepared, job.corpus.catalogue
    documents = pl.DataFrame([_without_text(column, prepared).alias(column.name) for column in catalogue.documents])
    notes = tuple(_QUOTED.sub(_without_quotation, note) for note in catalogue.notes)
    if prepared.text is None and notes == catalogue.notes and documents.equals(catalogue.documents):
        return job
    catalogue = replace(catalogue, documents=documents, notes=notes)
    corpus = replace(prepared, catalogue=catalogue, text=None)
    if (lineage := job.corpus.lineage) is not None:
        corpus = replace(job.corpus, catalogue=catalogue, text=None, lineage=replace(lineage, prepared=corpus))
    rates = job.rates
    if rates is not None:
        rates = rates.with_columns(source=_abridged(rates["source"], _word_counts(rates["source"]) > LONGEST_NAME))
    without = replace(job, corpus=corpus, rates=rates, state=job.state and replace(job.state, corpus=corpus))
    if job.state is not None:
        without.derived.saved = job.derived.saved
    return without


def _word_counts(text: pl.Series) -> pl.Series:
    """By spaces or by letters, whichever gives more."""
    by_spaces, by_letters = (text.str.count_matches(pattern).fill_null(0) for pattern in (r"\S+", _WORD))
    return by_spaces.zip_with(by_spaces > by_letters, by_letters)


def _without_quotation(quoted: re.Match[str]) -> str:
    return "'…'" if _word_counts(pl.Series([quoted[0]]))[0] >= RUN_OF_WORDS else quoted[0]


def _without_text(column: pl.Series, corpus: Corpus) -> pl.Series:
    name, column = column.name, column.alias("value")  # Polars would take some names, such as ^a$, for patterns
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        spelled = pl.Series([json.dumps(value, ensure_ascii=False, default=str) for value in column.to_list()])
        return column.gather(pl.select(pl.when(_word_counts(spelled) < RUN_OF_WORDS).then(pl.row_index())).to_series())
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = column.cast(pl.String)
    words = _word_counts(text)
    long, too_long = words >= RUN_OF_WORDS, words > LONGEST_NAME
    if name in corpus.catalogue.source_columns:
        return _abridged(text, too_long)
    if name == "id":
        doubtful = (long & ~too_long).arg_true()
        return _abridged(text, too_long.scatter(doubtful, _quotes_its_document(text, doubtful, corpus)))
    return _abridged(text.set(too_long, None), long & ~too_long)


def _quotes_its_document(ids: pl.Series, rows: pl.Series, corpus: Corpus) -> list[bool]:
    """Whether two neighbours among an id's words, of those that preparation kept, are neighbours in its document."""
    written = ids.gather(rows).str.to_lowercase().str.extract_all(r"[\w']+")
    known = positions(written.explode(), corpus.vocabulary.str.to_lowercase().unique(maintain_order=True))
    lower = corpus.vocabulary.str.to_lowercase()
    spelling = positions(lower, lower.unique(maintain_order=True))
    starts = corpus.offsets[np.searchsorted(corpus.page_document, np.arange(len(ids) + 1))]
    quotes = []
    for row, words in zip(rows, np.split(known, written.list.len().cum_sum().to_numpy()[:-1]), strict=False):
        tokens = spelling[corpus.word[starts[row] : starts[row + 1]]]
        quotes.append(any(((tokens[:-1] == a) & (tokens[1:] == b)).any() for a, b in pairwise(words[words >= 0])))
    return quotes


def _abridged(text: pl.Series, chosen: pl.Series) -> pl.Series:
    """Some values as their first and last two words, and a number that the whole value decides."""
    values = text.filter(chosen).unique()
    short = [
        f"{' '.join(words[:2])}…{' '.join(words[2:][-2:])} #{zlib.crc32(value.encode())}"
        for value, words in zip(values, values.str.extract_all(_WORD).to_list(), strict=True)
    ]
    return text.replace(values, pl.Series(short, dtype=pl.String)).zip_with(chosen, text)
