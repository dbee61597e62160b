"""The pages that show each topic best, in their original wording."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Fate
from authorless.data.fates import is_thinned
from authorless.data.state import State
from authorless.measure.prevalence import leading_rows
from authorless.measure.shares import Shares
from authorless.prepare.tracing import Passage, spans

LONGEST = 2400  # characters: a page of 300 words is shown whole
_CANDIDATES = 10  # pages looked at for each one shown
_MARKS = {Fate.KEPT: "topic", Fate.THINNED: "thinned", Fate.STOPPED: "stopped", Fate.DUPLICATE: "duplicate"}
MARKS = tuple(_MARKS.values())


def best_pages(state: State, page_shares: Shares, most: int) -> pl.DataFrame:
    """For each topic, the trained pages where its `share` is highest: `topic`, `row` and `share`.

    A page under half the median length counts for less, a copy is passed over, and other documents' pages go before a
    document's second.
    """
    corpus = state.corpus
    fullness = np.minimum(2 * corpus.lengths / np.median(corpus.lengths[corpus.lengths > 0]), 1)
    if (digest := corpus.prepared.digest) is not None:
        trained = np.flatnonzero(fullness)
        fullness[np.delete(trained, np.unique(digest[trained], return_index=True)[1])] = 0
    pages = leading_rows(page_shares, most * _CANDIDATES, fullness)
    has_topic = [k in state.topic[corpus.offsets[p] : corpus.offsets[p + 1]] for k, p, _ in pages.iter_rows()]
    return (
        pages.with_columns(document=corpus.page_document[pages["row"]])
        .filter(pl.Series(has_topic, dtype=pl.Boolean))
        .filter(pl.int_range(pl.len()).over("topic", "document").rank("ordinal").over("topic") <= most)
        .drop("document")
        .sort("topic", "share", descending=[False, True], maintain_order=True)
    )


def passages(state: State, pages: pl.DataFrame) -> pl.DataFrame:
    """Add to `best_pages` each page's `text`, whether that is `cut` from a longer one, and its `marks`.

    Marks are a flat list of triples: the first character of a token, its length, and an index in `MARKS`. They cover
    the topic's tokens and those that a treatment removed.
    """
    texts = spans(state.corpus, pages["row"])
    rows = [_marked(state, k, page, text) for k, page, text in zip(pages["topic"], pages["row"], texts, strict=True)]
    schema = pl.Schema({"text": pl.String(), "cut": pl.Boolean(), "marks": pl.List(pl.Int64)})
    return pages.hstack(pl.DataFrame(rows, schema, orient="row"))


def _marked(state: State, topic: int, page: int, passage: Passage) -> tuple[str, bool, list[int]]:
    corpus, (text, places) = state.corpus, passage
    if not len(places):
        return text[:LONGEST], len(text) > LONGEST, []
    fate = corpus.fate[corpus.prepared.offsets[page] : corpus.prepared.offsets[page + 1]]
    ours = np.zeros(len(fate), bool)
    ours[fate == Fate.KEPT] = state.topic[corpus.offsets[page] : corpus.offsets[page + 1]] == topic
    first, end = (0, len(text)) if len(text) <= LONGEST else _densest(places, ours)
    shown = (ours | (fate > Fate.SHORT)) & (places[:, 0] >= first) & (places[:, 1] <= end)
    kind = np.argmax(np.where(is_thinned(fate), Fate.THINNED, fate)[shown, None] == np.array(list(_MARKS)), axis=1)
    marks = np.column_stack([places[shown, 0] - first, places[shown, 1] - places[shown, 0], kind])
    return text[first:end], end - first < len(text), marks.ravel().tolist()


def _densest(places: Array, ours: Array) -> tuple[int, int]:
    """The run of whole tokens, of at most `LONGEST` characters, with most of a topic's."""
    ends = np.searchsorted(places[:, 1], places[:, 0] + LONGEST, side="right")
    before = np.concatenate([[0], np.cumsum(ours)])
    best = int(np.argmax(before[ends] - before[:-1]))
    return int(places[best, 0]), int(places[max(ends[best] - 1, 0), 1])
