"""A state for a model that has only θ and φ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from authorless.data.arrays import Array, allocate, positions, uniforms
from authorless.data.batch import Batch, Catalogue
from authorless.data.corpus import Corpus, Fate, Shard
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.interop import matching
from authorless.interop.documents import Documents, joined
from authorless.interop.foreign import MOST_TOPICS, Distributions
from authorless.prepare import prepare_like
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError, listing
from authorless.settings import Settings


@dataclass(frozen=True)
class _PageReading:
    """The pages, each read as a document."""

    documents: Documents

    def __iter__(self) -> Iterator[Batch]:
        for pages, texts in self.documents.chunks():
            yield Batch(self._table()[pages.start : pages.stop], text=pl.Series(texts, dtype=pl.String))

    def _table(self) -> pl.DataFrame:
        return pl.DataFrame({"id": self.documents.names}).with_columns(source=pl.lit(None, pl.String))

    def catalogue(self) -> Catalogue:
        return Catalogue(self._table())


def _require_weights(table: Array, name: str, layout: str, columns: int) -> None:
    if table.ndim != 2 or table.shape[1] != columns:
        raise UserError(f"{name} has the shape {table.shape}, but it must have {layout} ({columns:,}).")
    if not table.size or not np.isfinite(table.sum()) or table.min() < 0:
        raise UserError(f"{name} must hold probabilities or counts, but some are negative or missing. Give no logs.")


def sampled_state(model: Distributions, documents: Documents, settings: Settings) -> tuple[State, tuple[str, ...]]:
    """Find the model's words in the documents, and draw a topic for each from φ_kw θ_dk (the paper's section 4)."""
    words, train = joined(model.vocabulary), settings.train
    _require_topics(model, words)
    found = _tokens(model.phi, words, documents)
    theta, row_of_page = _theta(model, found, documents)
    placed = found.drop_pages((row_of_page < 0) | (theta.sum(axis=1) == 0)[row_of_page], Fate.SHORT)
    if not len(placed.word):
        raise UserError("No document has both a word of the model and a topic in θ. Check --corpus and θ.")
    corpus = documents.corpus(placed.word, placed.lengths, placed.vocabulary)
    phi = model.phi / np.maximum(model.phi.sum(axis=1, keepdims=True), 1e-30)
    phi = np.ascontiguousarray(phi[:, positions(corpus.vocabulary, words)].T, np.float32)
    notes = ["Each token's topic was drawn once from θ and φ, so the measures are estimates that vary with --seed."]
    if unknown := [name for name, prior in (("--alpha-sum", model.alpha), ("--beta", model.beta)) if prior is None]:
        notes.append(f"The model does not state all its priors, so they were taken from {' and '.join(unknown)}.")
    if absent := len(words) - len(corpus.vocabulary):
        notes.append(
            f"{absent:,} of the model's {len(words):,} words were not found in the corpus. They are "
            f"{max(0.0, 1 - float(phi.sum(dtype=float)) / phi.shape[1]):.1%} of the average topic."
        )
    if _shuffled(corpus, theta, row_of_page, phi):
        notes.append(
            "The documents fit their own rows of θ no better than other rows. Either the corpus is not in the "
            "model's order, and these measures are wrong, or the model has learned nothing."
        )
    alpha = np.full(phi.shape[1], train.mallet_priors.alpha_sum / phi.shape[1]) if model.alpha is None else model.alpha
    topic = _draw(corpus, theta, row_of_page, phi, train.seed)
    return State(corpus, topic, Priors(alpha, model.beta or train.mallet_priors.beta)), tuple(notes)


def _require_topics(model: Distributions, words: pl.Series) -> None:
    _require_weights(model.phi, "φ", "a row for each topic, and a column for each word of the vocabulary", len(words))
    if (topics := len(model.phi)) > MOST_TOPICS:
        raise UserError(f"φ has {topics:,} topics, but at most {MOST_TOPICS:,} can be audited.")
    if model.alpha is not None and len(model.alpha) != topics:
        raise UserError(f"α is given for {len(model.alpha):,} topics, but φ has {topics:,}. Give one model's files.")
    if len(twice := words.filter(words.is_duplicated())):
        raise UserError(f"The vocabulary has {listing(twice.unique())} more than once. Give each column its own word.")


def _tokens(phi: Array, words: pl.Series, documents: Documents) -> Corpus:
    """The documents' tokens that are words of the model, which must stand for at least half of φ."""
    found, _ = prepare_like(_PageReading(documents), replace(Corpus.from_tokens([]), vocabulary=words))
    present, weight = found.word_counts > 0, phi.sum(axis=0)
    if present.mean() < 0.5 and weight[present].sum() < weight.sum() / 2:
        raise UserError(
            f"The model's words are not in this corpus: only {present.sum():,} of {len(words):,} occur, and not "
            f"{listing(words.filter(~present), 5)}. Give --corpus the tokens that it was trained on."
        )
    return found


def _theta(model: Distributions, found: Corpus, documents: Documents) -> tuple[Array, Array]:
    """θ, and each page's row in it, or −1."""
    theta = np.asarray(model.theta(found.page_word())) if callable(model.theta) else model.theta
    _require_weights(theta, "θ", "a row for each document, and a column for each of φ's topics", len(model.phi))
    if callable(model.theta):
        return theta, np.arange(found.page_count)
    pages, row_of_page = matching.pages_by_name(model.names, len(theta), documents), np.full(found.page_count, -1)
    row_of_page[pages[pages >= 0]] = np.flatnonzero(pages >= 0)
    return theta, row_of_page


def _shuffled(corpus: Corpus, theta: Array, row_of_page: Array, phi: Array) -> bool:
    """Whether a quarter of some pages find their words more probable under the row of θ before or after their own."""
    filled = np.flatnonzero(corpus.lengths)
    beaten = []
    for place in range(1, len(filled) - 1, max(1, len(filled) // 300)):
        page, rows = filled[place], theta[row_of_page[filled[place - 1 : place + 2]]].astype(float)
        words = corpus.word[corpus.offsets[page] : corpus.offsets[page + 1]][:300]
        before, own, after = np.log(phi[words] @ (rows / rows.sum(axis=1, keepdims=True)).T + 1e-30).sum(axis=0)
        beaten.append(max(before, after) > own + 1)
    return len(beaten) >= 10 and bool(np.mean(beaten) > 0.25)


def _draw(corpus: Corpus, theta: Array, row_of_page: Array, phi: Array, seed: int) -> Array:
    from authorless.interop.kernels import draw_topics

    topic = allocate(len(corpus.word), np.uint16)

    def draw(shard: Shard) -> int:
        word, rows = corpus.word[shard.tokens], np.ascontiguousarray(theta[row_of_page[shard.pages]], np.float32)
        draw_topics(
            word, shard.offsets, rows, phi, uniforms(seed, 0, shard.tokens.start, len(word)), topic[shard.tokens]
        )
        return len(word)

    with progress.task("Drawing each token's topic", len(topic)) as advance:
        for done in parallel.each(draw, zip(corpus.shards), local=True):
            advance(done)
    return topic
