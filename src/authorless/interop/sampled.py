"""A state for a model that has only θ and φ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from authorless import parallel, progress
from authorless.data.arrays import Array, allocate, positions, uniforms
from authorless.data.batch import Batch, Catalogue
from authorless.data.corpus import Corpus, Fate, Shard
from authorless.data.state import State
from authorless.errors import UserError, listing
from authorless.interop import matching
from authorless.interop.documents import Documents, joined
from authorless.interop.foreign import MOST_TOPICS, Distributions
from authorless.prepare import prepare_like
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
    words = joined(model.vocabulary)
    _require_weights(model.phi, "φ", "a row for each topic, and a column for each word of the vocabulary", len(words))
    if (topics := len(model.phi)) > MOST_TOPICS:
        raise UserError(f"φ has {topics:,} topics, but at most {MOST_TOPICS:,} can be audited.")
    if len(twice := words.filter(words.is_duplicated())):
        raise UserError(f"The vocabulary has {listing(twice.unique())} more than once. Give each column its own word.")
    found, _ = prepare_like(_PageReading(documents), replace(Corpus.from_tokens([]), vocabulary=words))
    if (used := np.count_nonzero(found.word_counts)) < len(words) / 2 and _mass(model.phi, found.word_counts > 0) < 0.5:
        raise UserError(
            f"The model's words are not in this corpus: only {used:,} of {len(words):,} occur, and not "
            f"{listing(words.filter(found.word_counts == 0), 5)}. Give --corpus the tokens that it was trained on."
        )
    theta = np.asarray(model.theta(found.page_word())) if callable(model.theta) else model.theta
    _require_weights(theta, "θ", "a row for each document, and a column for each of φ's topics", topics)
    pages = (
        np.arange(len(theta)) if callable(model.theta) else matching.pages_by_name(model.names, len(theta), documents)
    )
    row_of_page = np.full(found.page_count, -1)
    row_of_page[pages[pages >= 0]] = np.flatnonzero(pages >= 0)
    found = found.drop_pages((row_of_page < 0) | (theta.sum(axis=1) == 0)[row_of_page], Fate.SHORT)
    if not len(found.word):
        raise UserError("No document has both a word of the model and a topic in θ. Check --corpus and θ.")
    corpus = documents.corpus(found.word, found.lengths, found.vocabulary)
    phi = model.phi / np.maximum(model.phi.sum(axis=1, keepdims=True), 1e-30)
    phi = np.ascontiguousarray(phi[:, positions(corpus.vocabulary, words)].T, np.float32)
    topic = _draw(corpus, theta, row_of_page, phi, settings.train.seed)
    alpha = np.full(topics, settings.train.alpha_sum / topics) if model.alpha is None else model.alpha
    if alpha.shape != (topics,):
        raise UserError(f"α is given for {len(alpha):,} topics, but φ has {topics:,}. Give the files of one model.")
    notes = ["Each token's topic was drawn once from θ and φ, so the measures are estimates that vary with --seed."]
    if unknown := [name for name, prior in (("--alpha-sum", model.alpha), ("--beta", model.beta)) if prior is None]:
        notes.append(f"The model does not state all its priors, so they were taken from {' and '.join(unknown)}.")
    if used < len(words):
        notes.append(f"{len(words) - used:,} of the model's {len(words):,} words were not found in the corpus.")
    return State(corpus, topic, alpha, model.beta or settings.train.beta), tuple(notes)


def _mass(phi: Array, chosen: Array) -> float:
    return float(phi.sum(axis=0)[chosen].sum() / max(phi.sum(), 1e-30))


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
