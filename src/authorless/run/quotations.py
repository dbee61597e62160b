"""A page as a quotation: cut at sentences, and with a citation."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from icu4py.breakers import SentenceBreaker

from authorless.data.arrays import Array
from authorless.data.corpus import Fate
from authorless.data.state import State
from authorless.measure.intervals import TIMES
from authorless.prepare.tracing import spans
from authorless.run.word_search import places

TITLES = "title", "headline", "case_name", "name"
LONGEST = 2400  # characters: a page of 300 words is quoted whole
REACH = 400  # characters that a quotation may add at either end, to complete a sentence
_SOFT_BREAK = re.compile(r"(?<![\r\n])(?:\r\n|\r|\n)(?![ \t]*[\r\n])")
_ABBREVIATION = re.compile(r"\b(?:[A-HJ-Z]|[DMS][rt]s?|Mme|Mlle|No|vs?)\. *$")  # which ICU takes for a sentence's end


def quotations(state: State, pages: Array, topics: Array, terms: Sequence[str] = ()) -> pl.DataFrame:
    """For some pages, each with a topic: the `text`, its `start`, and whether it is `cut` from a longer page.

    `start` counts characters from the page's first, and is negative if the first sentence began on the page before.
    Of a long page, the text is the part with most of the `terms`, or else of the topic's tokens.
    """
    corpus = state.corpus
    document = np.append(corpus.page_document, -1)
    around = [[p for p in (page - 1, page, page + 1) if document[p] == document[page]] for page in pages.tolist()]
    needed = sorted({page for near in around for page in near})
    stored = corpus.prepared.text
    texts = dict(zip(needed, [""] * len(needed) if stored is None else stored.of(needed), strict=True))
    hits, rows = places([texts[page] for page in pages.tolist()], terms), []
    long = [page for page in pages.tolist() if len(texts[page]) > LONGEST]
    traced = dict(zip(long, spans(corpus, long), strict=True))
    for page, topic, near, found in zip(pages.tolist(), topics.tolist(), around, hits, strict=True):
        first, end = 0, len(texts[page])
        if cut := end > LONGEST:
            first, end = _densest(found if len(found) else _topic_places(state, page, topic, traced[page].spans), end)
        text, shift = "".join(texts[other] for other in near), len(texts[near[0]]) * (near[0] < page)
        start, stop = whole_sentences(text, shift + first, shift + end, shift + found[(found >= first) & (found < end)])
        rows.append((text[start:stop], start - shift, cut))
    return pl.DataFrame(rows, {"text": pl.String(), "start": pl.Int64(), "cut": pl.Boolean()}, orient="row")


def _topic_places(state: State, page: int, topic: int, token_spans: Array) -> Array:
    corpus = state.corpus
    if not len(token_spans):
        return np.zeros(0, np.int64)
    kept = corpus.fate[slice(*corpus.prepared.offsets[page : page + 2])] == Fate.KEPT
    return token_spans[kept, 0][state.topic[slice(*corpus.offsets[page : page + 2])] == topic]


def _densest(marked: Array, length: int) -> tuple[int, int]:
    """The `LONGEST` characters of a text that hold most of the marked places."""
    within = np.searchsorted(marked, marked + LONGEST) - np.arange(len(marked))
    first = min(int(marked[np.argmax(within)]), length - LONGEST) if len(marked) else 0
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
    name = pl.coalesce(pl.col("title").replace("", None), "id")

    def new(column: str) -> pl.Expr:
        """A column's value, unless the title has it already."""
        return pl.when(~name.str.contains(r"\b" + pl.col(column).str.escape_regex() + r"\b")).then(column)

    work = pl.concat_str(name, " (" + new("when") + ")", ignore_nulls=True)
    whole = pl.concat_str(new("source"), work, pl.format("page {}", "page"), separator=", ", ignore_nulls=True)
    return parts.select(citation=whole).to_series()
