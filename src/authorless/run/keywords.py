"""The user's keywords, from the table that lists them to the words of a corpus."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from authorless.prepare import as_words
from authorless.prepare.word_lists import word_list
from authorless.read import read_table
from authorless.run.job import Job
from authorless.runtime.errors import UserError, listing
from authorless.settings import Settings, TreatSettings

LABEL_COLUMNS = "label", "topic"
WORD_COLUMNS = "word", "words", "keyword", "keywords"
_SHAPE = "Give a table with the columns label and word, and a row for each keyword."


def with_keywords(settings: Settings) -> Settings:
    """The settings with their keywords read into a mapping from labels to words, and added to the words to keep."""
    if settings.train.keywords is None:
        return settings
    keywords: dict[str, list[str]] = {}
    for label, cell in _rows(settings.train.keywords):
        words = [word.strip() for word in re.split(r"[,;\n]", "" if cell is None else str(cell)) if word.strip()]
        if name := "" if label is None else str(label).strip():
            keywords.setdefault(name, []).extend(words)
        elif words:
            raise UserError(f"The keyword {words[0]!r} has no label. Repeat the label in each of its rows.")
    if not keywords:
        raise UserError(f"--keywords lists no words. {_SHAPE}")
    if settings.train.topics is not None and len(keywords) > settings.train.topics:
        raise UserError(
            f"--keywords has {len(keywords)} labels, but --topics is {settings.train.topic_count}. Each label takes a "
            "topic, and the rest of the text needs some too. Ask for more topics."
        )
    settings = settings.changed(keywords=keywords)
    return replace(settings, treat=sparing_keywords(settings.treat, settings))


def all_keywords(settings: Settings) -> list[str]:
    """The words of all labels, of settings that `with_keywords` has read."""
    return [word for words in (settings.train.keywords or {}).values() for word in words]


def sparing_keywords(treatments: TreatSettings, settings: Settings) -> TreatSettings:
    """Some treatments, with a run's keywords among the words that they keep."""
    if not (words := all_keywords(settings)):
        return treatments
    return replace(treatments, keep=sorted({*word_list(treatments.keep, "--keep").words, *words}))


def with_known_keywords(job: Job) -> Job:
    """A prepared job with its keywords spelled as its corpus does, their topics named, and a note on unknown ones."""
    if job.settings.train.keywords is None:
        return job
    prepared, known, unknown = job.corpus.prepared, {}, []
    vocabulary = set(prepared.vocabulary)
    for label, words in job.settings.train.keywords.items():
        spelled = [
            word if word in vocabulary else own
            for word, own in zip(words, as_words(words, prepared.preparation), strict=True)
        ]
        known[label] = [word for word in dict.fromkeys(spelled) if word in vocabulary]
        absent = [word for word, own in zip(words, spelled, strict=True) if own not in vocabulary]
        if not known[label]:
            fault = f"none of its keywords is in the corpus: {listing(absent, 20)}" if absent else "it has no keyword"
            raise UserError(
                f"There can be no topic {label!r}, as {fault}.{_hint(absent)} Add a word, or drop the label."
            )
        unknown += absent
    unknown = list(dict.fromkeys(unknown))
    notes = [f"Keywords that are not in the corpus ({len(unknown):,}): {listing(unknown, 100)}.{_hint(unknown)}"]
    settings = job.settings.changed(keywords=known)
    return replace(job, settings=settings, labels=dict(enumerate(known)), notes=(*job.notes, *notes * bool(unknown)))


def _rows(given: Any) -> Iterable[tuple[Any, Any]]:
    """Each label with a cell of its words."""
    if isinstance(given, Mapping):
        cells = {
            label: [of] if isinstance(of, str) or not isinstance(of, Iterable) else of for label, of in given.items()
        }
        return [(label, cell) for label, of in cells.items() for cell in (None, *of)]
    table = read_table(given, (*LABEL_COLUMNS, *WORD_COLUMNS))
    label, word = ([name for name in names if name in table.columns] for names in (LABEL_COLUMNS, WORD_COLUMNS))
    if not label or not word:
        raise UserError(f"--keywords has the columns {listing(table.columns)}. {_SHAPE}")
    return table.select(label[0], word[0]).iter_rows()


def _hint(absent: list[str]) -> str:
    patterns = " Patterns are not expanded: list each form, or use --stem." * any("*" in word for word in absent)
    phrases = " Words with a space between them count only if --phrases joins them."
    return patterns + phrases * any(" " in word for word in absent)
