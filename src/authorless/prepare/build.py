"""Preparation from end to end."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from authorless.data.batch import Catalogue, Reading
from authorless.data.corpus import Corpus, Fate
from authorless.data.preparation import Loss, Preparation
from authorless.prepare.census import Census
from authorless.prepare.conventions import WrittenForms, with_function_words, with_spelling
from authorless.prepare.grammar import FEW_WORDS
from authorless.prepare.languages import language_codes
from authorless.prepare.limits import EXAMPLES, WORD_LIMITS, WordLimits, adapted_min_tokens, suitable_paper_limits
from authorless.prepare.pages import Cutting
from authorless.prepare.phrases import find_phrases
from authorless.prepare.refusal import refusal
from authorless.prepare.spelling import as_words, words_of
from authorless.prepare.spool import Spool
from authorless.prepare.word_lists import word_list
from authorless.prepare.words import among
from authorless.read import read_words
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import PrepareSettings, TreatSettings
from authorless.settings.prepare import NO_LIMITS, PAPER

# In these, words of two letters that are not grammar are mostly abbreviations, misprints or endings.
_NO_SHORT_WORDS = "en", "ja"


def prepare(
    reading: Reading, settings: PrepareSettings, treatments: TreatSettings | None = None, *, adapt: bool = False
) -> Corpus:
    """Cut documents into pages of tokens, remove the function words, and apply the limits.

    Of the `treatments`, `keep` spares words here too, and `stoplist="none"` leaves the function words in. Pages too
    short to train on are empty in the result, and keep their tokens in its `prepared`. With `adapt`, the paper's
    limits give way where the corpus is too small or its texts too short for them.
    """
    corpus, problem = attempt(reading, settings, treatments, adapt=adapt)
    if problem:
        raise UserError(problem)
    return corpus


def attempt(
    reading: Reading, settings: PrepareSettings, treatments: TreatSettings | None = None, *, adapt: bool = False
) -> tuple[Corpus, str | None]:
    """What `prepare` makes, however little is left, and the reason why it would refuse that, if any."""
    treatments = treatments or TreatSettings()
    kept, vocabulary = word_list(treatments.keep, "--keep").words, _vocabulary(settings)
    record, with_list = _begun(settings), not word_list(treatments.stoplist).none
    with Spool(Cutting(record.page_words, record.text_rule, settings.phrases, settings.passages)) as spool:
        spool.fill(reading, need_order=settings.phrases)
        catalogue = reading.catalogue()
        vocabulary = None if spool.matrix else vocabulary  # a matrix's vocabulary only names its columns
        with progress.task("Counting words"):
            written = spool.written()
            record = _with_conventions(record, written, kept, with_list and vocabulary is None)
            words = words_of(written.forms, record)
            grammar = spool.respell(words, record)
            census = Census.of(spool, acronyms := written.acronyms(words) if record.folded else ())
            usual = _usual_limits(record, written, vocabulary is not None)
            preset = {} if record.preset != "paper" else suitable_paper_limits(census) if adapt else PAPER
            fixed = usual | preset | settings.given_limits()
            if settings.phrases and (pairs := _phrases(spool, census, fixed, int(written.tokens.sum()))):
                spool.join_phrases(pairs)
                record, census = record.changed(phrases=pairs), Census.of(spool, acronyms)
            spared = among(census.words, as_words(kept, record))
            listed = None if vocabulary is None else among(census.words, as_words(vocabulary, record))
            limits = WordLimits.choose(census, fixed, spared, listed)
            prepared = _limited(spool, limits, catalogue)
    left_out = pl.concat([grammar.with_columns(reason=pl.lit("function_words")), limits.left_out()])
    record = _completed(record, spool, limits, grammar)
    prepared = replace(prepared, preparation=record, left_out=left_out.sort("word", "reason"))
    corpus = _without_short_pages(prepared, fixed.get("min_tokens"))
    return corpus, refusal(corpus, limits, WordLimits.choose(census, usual, spared, listed))


def _with_conventions(record: Preparation, written: WrittenForms, kept: Sequence[str], with_list: bool) -> Preparation:
    """The record with the languages, spellings and function words. Ready tokens lose those only of a named language."""
    if record.folded:
        record = with_spelling(written, record)
    if with_list and record.preset != "paper" and (record.folded or record.languages):
        record = with_function_words(written, record, kept)
    return record


def _begun(settings: PrepareSettings) -> Preparation:
    """What is known of the record before any text is read."""
    usual = NO_LIMITS if settings.pretokenized and settings.preset != "paper" else PAPER
    return Preparation(
        preset=settings.preset,
        pretokenized=settings.pretokenized,
        folded=not settings.pretokenized and settings.preset != "paper",
        page_words=(usual | settings.given_limits())["page_words"],
        languages=language_codes(settings.language),
    )


def _vocabulary(settings: PrepareSettings) -> Sequence[str] | None:
    if isinstance(entries := settings.vocabulary, str | os.PathLike):
        return read_words(entries, by_line=settings.pretokenized)
    # Anything else that names a matrix's columns, such as a vectorizer, is the reader's to make sense of.
    return [str(entry) for entry in entries] if isinstance(entries, Iterable) else None


def _usual_limits(record: Preparation, written: WrittenForms, listed: bool) -> dict[str, Any]:
    """The limits that hold unless the user or the preset sets them. Those left out adapt to the corpus."""
    if record.pretokenized:
        return NO_LIMITS
    if listed:
        return {name: NO_LIMITS[name] for name in WORD_LIMITS}
    # Short words can stay where a list takes out the grammar among them. Without capitals, no acronym can be told.
    main = record.languages[0] if record.languages else None
    caseless = main != "ja" and len(written.forms) >= FEW_WORDS and not written.forms.str.contains(r"\p{Lu}").any()
    short = bool(record.function_words or not main) and (caseless or main not in (None, *_NO_SHORT_WORDS))
    return {"min_word_length": 2 if short else PAPER["min_word_length"], "max_doc_share": 1.0}


def _phrases(spool: Spool, census: Census, fixed: Mapping[str, Any], size: int) -> tuple[tuple[str, str], ...]:
    least_pages = max(PAPER["min_docs"], fixed.get("min_docs", 0))
    eligible = (census.pages >= least_pages) & (census.length >= fixed["min_word_length"])
    if not eligible.any():
        return ()
    parts = ((part.offsets, part.word, part.follows, place.words) for place, part in spool.parts())
    return find_phrases(parts, census.words, census.tokens, eligible, least_pages, size)


def _limited(spool: Spool, limits: WordLimits, catalogue: Catalogue) -> Corpus:
    """The tokens that the limits keep. Words are numbered as they first appear, as in Mallet."""
    census = limits.census
    order = np.flatnonzero(limits.kept)[np.argsort(census.first[limits.kept])]
    index = np.full(len(census.words), -1, np.int32)
    index[order] = np.arange(len(order))
    corpus = spool.corpus(index, census.words.gather(order), limits.tokens, catalogue)
    return replace(corpus, capitals=(census.capitals[order] / census.tokens[order]).astype(np.float32))


def _completed(record: Preparation, spool: Spool, limits: WordLimits, grammar: pl.DataFrame) -> Preparation:
    """The record with the limits as applied, and what they and the function words took."""
    census, removed = limits.census, int(grammar["removed"].sum())
    examples = tuple(grammar.sort("removed", "word", descending=[True, False])["word"].head(EXAMPLES))
    first = {"function_words": Loss(len(grammar), removed, examples=examples)} if record.function_words else {}
    return record.changed(
        **limits.values,
        rules=tuple(sorted(spool.rules)),
        words_read=spool.chunks,
        tokens_found=int(census.tokens.sum()) + removed,
        types_found=int(np.count_nonzero((census.tokens > 0) | among(census.words, grammar["word"]))),
        dropped=first | limits.losses(),
        notes=(*record.notes, *limits.notes),
        common_words=tuple(census.words.gather(census.commonest(limits.dropped["max_doc_share"]))),
    )


def _without_short_pages(prepared: Corpus, least: int | None) -> Corpus:
    """Empty the pages with fewer tokens, and record that."""
    record, notes = prepared.preparation, list[str]()
    if least is None and (least := adapted_min_tokens(prepared)) != PAPER["min_tokens"]:
        notes.append(f"--min-tokens is {least}, not {PAPER['min_tokens']}, because many texts are short.")
    short = prepared.lengths < least
    corpus = prepared.drop_pages(short, Fate.SHORT)
    loss = Loss(
        len(prepared.vocabulary) - len(corpus.vocabulary), len(prepared.word) - len(corpus.word), int(short.sum())
    )
    record = record.changed(
        min_tokens=least, dropped=record.dropped | {"min_tokens": loss}, notes=(*record.notes, *notes)
    )
    prepared = replace(prepared, preparation=record)
    lineage = corpus.lineage and replace(corpus.lineage, prepared=prepared)
    return replace(corpus, preparation=record, lineage=lineage)
