"""Names and notes for topics, as users give them: in a dictionary, or in a table that a colleague may have sent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from authorless.data.state import State
from authorless.read import read_table
from authorless.run.edits import Name, Note
from authorless.run.results import Results
from authorless.runtime.errors import UserError, listing

ERASE = "-"
_HEADERLESS = ["column_1", "column_2"]
_LEAST_FIT = 0.7  # of the best topic's; further sweeps and edits leave a topic's own words well above it


def naming_steps(
    results: Results, labels: Any = None, notes: Mapping[int, str | None] | None = None
) -> list[Name | Note]:
    """The steps that give a model some names and notes, without those that would change nothing.

    In a dictionary, a blank takes a name away. In a table a blank says nothing, and `ERASE` takes it away.
    """
    job, notes = results.job, _by_topic(results, (notes or {}).items())
    if labels is None or isinstance(labels, Mapping):
        names = _by_topic(results, (labels or {}).items())
    else:
        table = _label_table(labels)
        names, sent = (_said(results, table, column) for column in ("label", "note"))
        _require_same_topics(results, table, names.keys() | sent.keys())
        notes = {topic: _joined(job.annotations.get(topic, ""), note) for topic, note in sent.items()} | notes
    return [
        *(Name(topic, text) for topic, text in names.items() if text != job.labels.get(topic, "")),
        *(Note(topic, text) for topic, text in notes.items() if text != job.annotations.get(topic, "")),
    ]


def _label_table(given: Any) -> pl.DataFrame:
    table = read_table(given, expected=("topic", "label"))
    table = table.rename({"column_1": "topic", "column_2": "label"}) if table.columns == _HEADERLESS else table
    if not {"topic", "label"} <= set(table.columns):
        raise UserError(
            f"--labels needs the columns 'topic' and 'label', but the table has {listing(table.columns)}. "
            "Name topics in the report, and download the names to get such a file."
        )
    return table


def _said(results: Results, table: pl.DataFrame, column: str) -> dict[int, str]:
    rows = table.select("topic", column).drop_nulls(column).rows() if column in table.columns else []
    return {topic: "" if text == ERASE else text for topic, text in _by_topic(results, rows).items()}


def _joined(ours: str, theirs: str) -> str:
    """Two notes on one topic are both kept, unless one has the other in it."""
    return theirs if not theirs or ours in theirs else ours if theirs in ours else f"{ours}\n{theirs}"


def _by_topic(results: Results, rows: Any) -> dict[int, str]:
    texts: dict[int, str] = {}
    for number, given in rows:
        topic, text = _topic(number, results.settings.train.topic_count), "" if given is None else str(given).strip()
        if texts.setdefault(topic, text) != text:
            raise UserError(f"--labels names topic {topic} both {texts[topic]!r} and {text!r}. Keep one.")
    return texts


def _topic(number: Any, topics: int) -> int:
    written = "" if number is None else str(number)
    digits = written.strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) < topics):
        raise UserError(
            f"--labels names the topic {written!r}, but this run's topics are numbered from 0 to {topics - 1}. "
            "Check that the labels were made for this run."
        )
    return int(digits)


def _require_same_topics(results: Results, table: pl.DataFrame, named: set[int]) -> None:
    """Refuse a table whose `words` show that its numbers stand for other topics than this run's."""
    if "words" not in table.columns:
        return
    for number, listed in table.select("topic", "words").drop_nulls().rows():
        if (topic := _topic(number, results.settings.train.topic_count)) not in named:
            continue
        words = pl.Series(listed.replace(",", " ").split(), dtype=pl.String)
        own = results.shown_words.filter(topic=topic)["word"]
        shown = words.is_in(own.implode()).sum() > len(words) / 2
        if not (shown or _fits(results.state, topic, words) or _fits(results.job.trained, topic, words)):
            raise UserError(
                f"These labels were made for another run: their topic {topic} is {listing(words, 5)}, but this run's "
                f"is {listing(own, 5) or 'empty'}. `authorless compare` shows which topics of two runs match."
            )


def _fits(state: State, topic: int, words: pl.Series) -> bool:
    """Whether a topic suits some words nearly as well as any does, by Σ_w √(n_kw / n_k)."""
    index = state.corpus.index_of(words)
    counts = state.topic_word[:, np.unique(index[index >= 0])].toarray()
    fit = np.sqrt(counts / np.maximum(state.topic_tokens, 1)[:, None]).sum(axis=1)
    was_read = words.is_in(state.corpus.prepared.vocabulary.implode()).sum() > len(words) / 2
    return bool(was_read and fit[topic] >= _LEAST_FIT * fit.max())
