"""A state from another tool's tokens and topics, put on the pages of the corpus."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array, allocate, offsets_of
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.interop import matching
from authorless.interop.documents import Documents
from authorless.interop.foreign import Assignments
from authorless.runtime.errors import UserError, listing


def assigned_state(model: Assignments, documents: Documents) -> tuple[State, tuple[str, ...]]:
    """The model's own tokens in the corpus's order, with notes on what was left out."""
    kept, notes = np.ones(len(model.number), bool), model.notes
    if model.paths:
        # Mallet imports hidden files too, such as .DS_Store.
        paths = pl.Series(model.paths)
        kept = ~paths.str.contains(r"(^|[/\\])\.[^/\\]*$").to_numpy()
        notes += (f"The state's hidden files were left out: {listing(paths.filter(~kept))}.",) * (not kept.all())
        pages = matching.pages_by_path(paths.filter(kept).to_list(), documents)
    else:
        header = _starts_with_header(model, documents)
        kept[0] = not header
        notes += ("The state's first document is the table's header, and was left out.",) * header
        rows = np.flatnonzero(documents.sizes) if model.skips_empty else documents.page_of_row
        pages = matching.pages_by_number(model.number[kept] - header, rows)
        if (pages < 0).any():
            raise UserError(
                f"The model has words on line {model.number[pages.argmin()] + 1:,}, which is blank in the corpus. "
                "Give --corpus the very file that it was trained on."
            )
    lengths = np.zeros(len(documents.page_document), np.int64)
    lengths[pages] = model.lengths[kept]
    word, topic = model.word, model.topic
    if not kept.all() or (np.diff(pages) < 0).any():
        runs = offsets_of(model.lengths)[:-1][kept], offsets_of(lengths)[pages], model.lengths[kept]
        word, topic = (_moved(values, *runs) for values in (word, topic))
    corpus = documents.corpus(word, lengths, model.vocabulary)
    matching.require_words(corpus, documents)
    return State(corpus, topic, Priors(model.alpha, model.beta)), notes


def _starts_with_header(model: Assignments, documents: Documents) -> bool:
    columns = " ".join(documents.catalogue.columns).lower()
    first = model.vocabulary.gather(model.word[: model.lengths[0]])
    named = model.number[0] == 0 and len(model.number) > 1 and all(word.lower() in columns for word in first)
    return bool(documents.labels is None and named and model.number[-1] == len(documents.page_of_row))


def _moved(values: Array, starts: Array, targets: Array, lengths: Array) -> Array:
    moved = allocate(int(lengths.sum()), values.dtype)
    for start, target, length in zip(starts.tolist(), targets.tolist(), lengths.tolist(), strict=True):
        moved[target : target + length] = values[start : start + length]
    return moved
