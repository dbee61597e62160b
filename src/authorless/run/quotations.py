"""A page as a quotation: cut at sentences, with a topic's tokens marked, and with a citation."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from icu4py.breakers import SentenceBreaker

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.measure.intervals import TIMES
from authorless.prepare.tracing import Passage, spans
from authorless.run.word_search import places

TITLES = "title", "headline", "case_name", "name"
LONGEST = 2400  # characters: a page of 300 words is quoted whole
REACH = 400  # characters that a quotation may add at either end, to complete a sentence
MARKS = "topic", "thinned", "stopped", "duplicate"
_REMOVED = {Fate.THINNED: "thinned", Fate.STOPPED: "stopped", Fate.DUPLICATE: "duplicate"}
_SOFT_BREAK = re.compile(r"(?<![\r\n])(?:\r\n|\r|\n)(?![ \t]*[\r\n])")
_ABBREVIATION = re.compile(r"\b(?:[A-HJ-Z]|[DMS][rt]s?|Mme|Mlle|No|vs?)\. *$")  # which ICU takes for a sentence's end


def quotations(state: State, corpus: Corpus, pages: Array, topics: Array, terms: Sequence[str] = ()) -> pl.DataFrame:
    """For some pages, each with a topic: the `text`, whether that is `cut` from a longer page, and its `marks`.

    Marks are a flat list of triples: the first character of a token, its length, and an index in `MARKS`. They cover
    the tokens that `state` gives to the topic, and others that a treatment removed from `corpus`. Of a long page, the
    text is the part with most of the `terms`, or else of the topic.
    """
    document = np.append(corpus.page_document, -1)
    around = [[p for p in (page - 1, page, page + 1) if document[p] == document[page]] for page in pages.tolist()]
    needed = sorted({page for near in around for page in near})
    traced = dict(zip(needed, spans(corpus, needed), strict=True))
    hits, rows = places([traced[page].text for page in pages.tolist()], terms), []
    for page, topic, near, found in zip(pages.tolist(), topics.tolist(), around, hits, strict=True):
        text, marks, first = "", np.zeros((0, 3), np.int64), 0
        for other in near:
            first = len(text) if other == page else first
            shifted = _marks(state, corpus, other, topic, traced[other]) + np.array([len(text), 0, 0])
            text, marks = text + traced[other].text, np.vstack([marks, shifted])
        end, found = first + len(traced[page].text), first + found
        if cut := end - first > LONGEST:
            first, end = _densest(found if len(found) else marks[marks[:, 2] == 0, 0], first, end)
        start, stop = whole_sentences(text, first, end, found[(found >= first) & (found < end)])
        shown = marks[(marks[:, 0] >= start) & (marks[:, 0] + marks[:, 1] <= stop)] - np.array([start, 0, 0])
        rows.append((text[start:stop], cut, shown.ravel().tolist()))
    return pl.DataFrame(rows, {"text": pl.String(), "cut": pl.Boolean(), "marks": pl.List(pl.Int64)}, orient="row")


def _marks(state: State, corpus: Corpus, page: int, topic: int, passage: Passage) -> Array:
    if not len(passage.spans):
        return np.zeros((0, 3), np.int64)
    tokens = slice(*corpus.prepared.offsets[page : page + 2])
    kind = np.full(len(passage.spans), -1)
    for fate, name in _REMOVED.items():
        kind[corpus.fate[tokens] == fate] = MARKS.index(name)
    ours = state.topic[slice(*state.corpus.offsets[page : page + 2])] == topic
    kind[np.flatnonzero(state.corpus.fate[tokens] == Fate.KEPT)[ours]] = 0
    return np.column_stack([passage.spans[:, 0], np.diff(passage.spans).ravel(), kind])[kind >= 0]


def _densest(marked: Array, first: int, end: int) -> tuple[int, int]:
    """The `LONGEST` characters between two places that hold most of the marked ones."""
    marked = marked[(marked >= first) & (marked < end)]
    if len(marked):
        within = np.searchsorted(marked, marked + LONGEST) - np.arange(len(marked))
        first = min(int(marked[np.argmax(within)]), end - LONGEST)
    return first, first + LONGEST


def whole_sentences(text: str, first: int, end: int, required: Array) -> tuple[int, int]:
    """The start and end of the sentences that lie mostly between two places, or hold a required one.

    A sentence that would reach more than `REACH` characters further is cut between words instead.

    >>> text = "We sailed at dawn. Dr. Grey was sick. The wind fell at noon."
    >>> text[slice(*whole_sentences(text, 15, 42, np.array([])))]
    'Dr. Grey was sick.'
    """
    if not text[first:end].strip():
        return first, first
    origin = max(first - 2 * REACH, 0)
    flowing = _SOFT_BREAK.sub(lambda match: " " * len(match[0]), text[origin : end + 2 * REACH])
    ends = np.cumsum([len(sentence) for sentence in SentenceBreaker(flowing, "en@ss=standard")]).tolist()
    inner = [stop for stop in ends[:-1] if not _ABBREVIATION.search(flowing, max(stop - 12, 0), stop)]
    bounds = origin + np.array([0, *inner, len(flowing)])
    starts, stops = bounds[:-1], bounds[1:]
    inside = np.minimum(stops, end) - np.maximum(starts, first)
    taken = (2 * inside >= stops - starts) | (inside == inside.max()) | (inside >= REACH)
    taken[np.searchsorted(stops, required, side="right")] = True
    start, stop = int(starts[taken][0]), int(stops[taken][-1])
    if start < first - REACH:
        start = max(text.rfind(" ", first - REACH, first + 1), 0) or first
    if stop > end + REACH:
        stop = max(text.find(" ", end - 1, end + REACH), end)
    quoted = text[start:stop].replace("\ufeff", " ")
    return stop - len(quoted.lstrip()), start + len(quoted.rstrip())


def citations(documents: pl.DataFrame, numbers: pl.Series) -> pl.Series:
    """For some rows of the documents, each with a page's number: such as `Austen, Emma (1815), page 12`."""
    named = {column.name.lower(): column for column in documents if not column.dtype.is_nested()}
    title = next((named[name].cast(pl.String) for name in TITLES if name in named), documents["id"])
    time = next((named[name] for name in reversed(TIMES) if name in named), pl.Series([None] * len(documents)))
    when = (time.floor().cast(pl.Int64, strict=False) if time.dtype.is_float() else time).cast(pl.String)
    parts = pl.DataFrame({"title": title, "when": when, "page": numbers}).hstack(documents.select("id", "source"))
    name, dated = pl.coalesce(pl.col("title").replace("", None), "id"), " (" + pl.col("when").replace("", None) + ")"
    work = pl.concat_str(name, dated, ignore_nulls=True)
    whole = pl.concat_str("source", work, pl.format("page {}", "page"), separator=", ", ignore_nulls=True)
    return parts.select(citation=whole).to_series()
