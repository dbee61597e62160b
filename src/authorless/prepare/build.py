"""Preparation from end to end."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from authorless.data.batch import Reading
from authorless.data.corpus import Corpus, Fate
from authorless.prepare.census import Census
from authorless.prepare.limits import WordLimits, adapted_min_tokens
from authorless.prepare.pages import Cutting
from authorless.prepare.phrases import find_phrases
from authorless.prepare.refusal import refusal
from authorless.prepare.spool import Spool
from authorless.prepare.words import as_words
from authorless.read import read_words
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings.prepare import NO_LIMITS, PAPER, PrepareSettings

_WORD_LIMITS = ("min_word_length", "max_doc_share", "min_docs")


def prepare(reading: Reading, settings: PrepareSettings) -> Corpus:
    """Cut documents into pages of tokens, and apply the limits.

    Pages too short to train on are empty in the result, and keep their tokens in its `prepared`. Its `preparation`
    has the limits as applied, under their options' names, and:

    - `dropped`: for each limit, the `types`, `tokens` and `pages` that it dropped, and `examples` of the words;
    - `words_read`, `tokens_found`, `types_found`: white-space words, and the words among them, before any limit;
    - `notes`: a sentence on each limit that adapted;
    - `phrases`, `common_words`, `rules`: what it takes to prepare new text in the same way.
    """
    corpus, problem = attempt(reading, settings)
    if problem:
        raise UserError(problem)
    return corpus


def attempt(reading: Reading, settings: PrepareSettings) -> tuple[Corpus, str | None]:
    """What `prepare` makes, however little is left, and the reason why it would refuse that, if any."""
    unset = NO_LIMITS if settings.pretokenized else {"page_words": PAPER["page_words"]}
    given, vocabulary = settings.given_limits(), _listed_words(settings)
    cutting = Cutting((unset | given)["page_words"], settings.pretokenized, settings.phrases, settings.passages)
    with Spool(cutting) as spool:
        spool.fill(reading, need_order=settings.phrases)
        catalogue = reading.catalogue()
        with progress.task("Counting words"):
            census = Census.of(spool)
            phrases = _join_phrases(spool, census, unset | given) if settings.phrases else []
            census = Census.of(spool) if phrases else census
            listed = None
            if vocabulary is not None and not spool.matrix:
                listed = census.words.is_in(vocabulary.implode()).to_numpy()
                unset = unset | {name: NO_LIMITS[name] for name in _WORD_LIMITS}
            limits = WordLimits.choose(census, unset | given, listed)
            # Words are numbered as they first appear, as in Mallet.
            order = np.flatnonzero(limits.kept)[np.argsort(census.first[limits.kept])]
            index = np.full(len(census.words), -1, np.int32)
            index[order] = np.arange(len(order))
            prepared = spool.corpus(index, census.words.gather(order), limits.tokens, catalogue)
    prepared = replace(prepared, capitals=(census.capitals[order] / census.tokens[order]).astype(np.float32))
    corpus = _without_short_pages(prepared, (unset | given).get("min_tokens"), _record(spool, limits, phrases))
    return corpus, refusal(corpus, limits, WordLimits.choose(census, unset, listed) if given else limits)


def _listed_words(settings: PrepareSettings) -> pl.Series | None:
    if (entries := settings.vocabulary) is None:
        return None
    if isinstance(entries, str | os.PathLike):
        entries = read_words(entries, by_line=settings.pretokenized)
    return pl.Series(as_words(map(str, entries), settings.pretokenized), dtype=pl.String)


def _join_phrases(spool: Spool, census: Census, fixed: Mapping[str, Any]) -> list[list[str]]:
    least_pages = max(PAPER["min_docs"], fixed.get("min_docs", 0))
    eligible = (census.pages >= least_pages) & (census.length >= (PAPER | dict(fixed))["min_word_length"])
    if not eligible.any():
        return []
    parts = ((part.offsets, part.word, part.follows, place.words) for place, part in spool.parts())
    pairs = find_phrases(parts, census.words, census.tokens, eligible, least_pages)
    if pairs:
        spool.join_phrases(pairs)
    return pairs


def _record(spool: Spool, limits: WordLimits, phrases: list[list[str]]) -> dict[str, Any]:
    census = limits.census
    return {
        "page_words": spool.cutting.page_words,
        **limits.values,
        "pretokenized": spool.cutting.pretokenized,
        "words_read": spool.chunks,
        "tokens_found": int(census.tokens.sum()),
        "types_found": int(np.count_nonzero(census.tokens)),
        "dropped": limits.losses(),
        "notes": limits.notes,
        "rules": sorted(rule.value for rule in spool.rules),
        "phrases": phrases,
        "common_words": census.words.gather(census.commonest(limits.dropped["max_doc_share"])).to_list(),
    }


def _without_short_pages(prepared: Corpus, least: int | None, record: dict[str, Any]) -> Corpus:
    """Empty the pages with fewer tokens, and complete the record."""
    if least is None:
        least = adapted_min_tokens(prepared)
        if least != PAPER["min_tokens"]:
            record["notes"].append(f"--min-tokens is {least}, not {PAPER['min_tokens']}, because many texts are short.")
    short = prepared.lengths < least
    corpus = replace(prepared, preparation=record).drop_pages(short, Fate.SHORT)
    record["min_tokens"] = least
    record["dropped"]["min_tokens"] = {
        "types": len(prepared.vocabulary) - len(corpus.vocabulary),
        "tokens": len(prepared.word) - len(corpus.word),
        "pages": int(short.sum()),
        "examples": [],
    }
    return corpus
