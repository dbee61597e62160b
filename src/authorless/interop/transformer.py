"""Subsampling as a step of a scikit-learn `Pipeline`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.corpus import Corpus, Lineage
from authorless.interop.corpus_files import document_texts
from authorless.interop.treated import TreatedCorpus
from authorless.prepare import prepare_like
from authorless.read import read
from authorless.read.objects import is_frame, is_matrix, values_of
from authorless.runtime import parallel
from authorless.runtime.errors import UserError, import_extra
from authorless.settings import Settings, TreatSettings
from authorless.treat.subsample import drop_at_rates, rate_table

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn", "Subsampler")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted


class Subsampler(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Thin each source's over-used words, as `authorless.subsample` does. Every row stays, even if it is emptied.

    Texts, or a frame of them, become strings of tokens separated by spaces. A matrix of counts keeps its shape.
    Sources come as `sources=` or as a frame's column, never as `y`, which belongs to the pipeline's last step.

    Args:
        treatment, topics, seed: as in `authorless.subsample`.
        options: any other of its options, such as `{"stoplist": "english"}`.

    Attributes:
        removed_: `source`, `word`, `count`, `stop_rate` and `removed`. A matrix's words are its column numbers.

    >>> counts = np.array([[9, 4, 0], [0, 5, 7]])
    >>> Subsampler("af-1").fit_transform(counts, sources=["Ann", "Bo"]).tolist()
    [[0, 4, 0], [0, 5, 0]]
    """

    __metadata_request__fit: ClassVar = {"sources": True}
    __metadata_request__transform: ClassVar = {"sources": True}

    def __init__(
        self,
        treatment: str = TreatSettings().treatment,
        *,
        topics: int = Settings().train.topics,
        seed: int = Settings().train.seed,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.treatment, self.topics, self.seed, self.options = treatment, topics, seed, options

    def fit(self, X: Any, y: Any = None, sources: Any = None) -> Self:
        """Learn the vocabulary, and each source's stop rates."""
        self._learn(X, sources)
        return self

    def fit_transform(self, X: Any, y: Any = None, sources: Any = None) -> Any:
        """Learn, and return the tokens that `authorless.fit` would train on."""
        return _like(X, self._learn(X, sources))

    def transform(self, X: Any, sources: Any = None) -> Any:
        """Prepare new rows as the first were. Only those of a known source are thinned, at its learned rates."""
        check_is_fitted(self)
        if getattr(self, "n_features_in_", None) != (X.shape[1] if is_matrix(X) else None):
            learned = f"a matrix of {self.n_features_in_:,} columns" if hasattr(self, "n_features_in_") else "texts"
            raise UserError(f"This Subsampler was fitted on {learned}, so it can transform only the same.")
        settings = self._settings(X, sources)
        with parallel.using(settings.compute):
            given = settings.prepare
            reading = read(_input(X), settings.read, vocabulary=given.vocabulary, pretokenized=given.pretokenized)
            found, _ = prepare_like(reading, self._words)
            stopped = found.stop(self._words.renamed < 0)
            corpus = found.derive(stopped.fate, self._words.renamed, self._words.vocabulary)
            for column in corpus.catalogue.source_columns:
                corpus = drop_at_rates(corpus, column, rate_table(self.removed_, corpus, column), self.seed)
            return _like(X, corpus)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """A matrix's columns stay as they are."""
        check_is_fitted(self)
        if input_features is None and hasattr(self, "n_features_in_"):
            input_features = [f"x{column}" for column in range(self.n_features_in_)]
        return None if input_features is None else np.asarray(input_features, object)

    def _settings(self, X: Any, sources: Any) -> Settings:
        options = {**(self.options or {}), "treatment": self.treatment, "topics": self.topics, "seed": self.seed}
        if is_matrix(X):
            options |= {"pretokenized": True, "vocabulary": [str(column) for column in range(X.shape[1])]}
        return Settings().changed(**options, sources=sources)

    def _learn(self, X: Any, sources: Any) -> Corpus:
        settings = self._settings(X, sources)
        if sources is None and settings.treat.treatment != "none" and not is_frame(X):
            raise UserError(
                "A Subsampler needs the source of each row. Give sources= to `fit`; in a pipeline, put the step's "
                "name first, as in pipeline.fit(texts, subsampler__sources=authors)."
            )
        with parallel.using(settings.compute):
            treated = TreatedCorpus.of(_input(X), settings)
        if is_matrix(X):
            self.n_features_in_ = X.shape[1]
        elif hasattr(self, "n_features_in_"):
            del self.n_features_in_
        self.removed_, self._words = treated.removed, _without_tokens(treated.corpus)
        return treated.corpus


def _input(X: Any) -> Any:
    if isinstance(X, str):
        raise UserError("A Subsampler takes a list of texts, not one string. Put it in a list.")
    if is_matrix(X) or is_frame(X):
        return sparse.csr_array(X) if is_matrix(X) else X
    # As a column, a text is never taken for a file's name, and an empty one keeps its row.
    rows = [row if isinstance(row, str | None) else " ".join(row) for row in values_of(X)]
    return pl.DataFrame({"id": [str(n) for n in range(len(rows))], "text": rows}, {"id": pl.String, "text": pl.String})


def _without_tokens(corpus: Corpus) -> Corpus:
    """Only the words and rules of a corpus, so that a pickled pipeline does not hold the training text."""
    empty = Corpus.from_tokens([])
    prepared = replace(empty, vocabulary=corpus.prepared.vocabulary, preparation=corpus.preparation)
    lineage = Lineage(prepared, np.zeros(0, np.uint8), corpus.renamed)
    return replace(prepared, vocabulary=corpus.vocabulary, lineage=lineage)


def _like(X: Any, corpus: Corpus) -> Any:
    """A corpus's documents, in the form that the input had."""
    if not is_matrix(X):
        return document_texts(corpus)
    counts = corpus.page_word().tocoo()
    place = corpus.page_document[counts.row], corpus.vocabulary.cast(pl.Int32).to_numpy()[counts.col]
    table = sparse.csr_array((counts.data.astype(X.dtype), place), shape=X.shape)
    return type(X)(table) if sparse.issparse(X) else table.toarray()
