"""Running text with the place, topic and fate of its tokens, for `scripts/text.js`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.fates import Fate, is_kept
from authorless.prepare.tracing import spans
from authorless.run.job import Job

# What a token's tooltip says of its fate.
FATES = {
    Fate.STOPPED: "stopped",
    Fate.THINNED: "thinned, as its source over-uses it",
    Fate.COMMON: "thinned, as it is so common",
}


class MarkedText(NamedTuple):
    """`marks` has a row for each token that has a topic or was stopped: start, length, topic or −1, and fate."""

    text: str
    marks: Array


def marked_pages(job: Job, pages: Sequence[int]) -> list[MarkedText]:
    """Some rows of the corpus's pages. Thinned tokens have a topic like any other."""
    whole, prepared, marked = job.whole, job.corpus.prepared, []
    for page, (text, places) in zip(pages, spans(job.corpus, pages), strict=True):
        tokens = slice(*prepared.offsets[page : page + 2])
        fate, topic = job.corpus.fate[tokens], np.full(tokens.stop - tokens.start, -1)
        trained = whole.topic[slice(*whole.corpus.offsets[page : page + 2])]
        topic[is_kept(whole.corpus.fate[tokens])] = job.grouping.target[trained]
        if not len(places):
            fate, topic = fate[:0], topic[:0]
        marks = np.column_stack([places[:, 0], places[:, 1] - places[:, 0], topic, fate])
        marked.append(MarkedText(text, marks[(topic >= 0) | (fate == Fate.STOPPED)]))
    return marked


def marked_passages(job: Job, found: pl.DataFrame) -> pl.DataFrame:
    """What `PassageFinder` found, with the `marks` of each one's topic and of stopped words as a flat list."""
    last = job.corpus.page_count - 1
    needed = np.unique(np.clip(found["row"].to_numpy()[:, None] + [-1, 0, 1], 0, last)).tolist()
    pages, lists = dict(zip(needed, marked_pages(job, needed), strict=True)), []
    for row, topic, start, text in found.select("row", "topic", "start", "text").iter_rows():
        # A passage may begin on the page before its own, and end on the page after.
        origins = {row - 1: -len(pages[row - 1].text) if row else 0, row: 0, row + 1: len(pages[row].text)}
        near = [np.add(pages[page].marks, [origins[page] - start, 0, 0, 0]) for page in origins if page in pages]
        own = np.concatenate(near)
        inside = (own[:, 0] >= 0) & (own[:, 0] + own[:, 1] <= len(text))
        lists.append(own[inside & ((own[:, 2] == topic) | (own[:, 2] < 0))].ravel().tolist())
    marks = pl.Series("marks", lists, pl.List(pl.Int64))
    return found.select("topic", "page", "share", "citation", "text", document="id").with_columns(marks)
