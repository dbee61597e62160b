"""The topic model and subsampling as scikit-learn estimators."""

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import numpy as np
import polars as pl
from scipy import sparse

from authorless import pipeline
from authorless.data.arrays import Array, positions
from authorless.data.corpus import Corpus, Lineage
from authorless.interop.corpus_files import document_texts
from authorless.interop.treated import TreatedCorpus
from authorless.model import Model
from authorless.prepare import prepare_like
from authorless.read import read, words_of_columns
from authorless.read.objects import is_frame, values_of
from authorless.runtime import parallel
from authorless.runtime.errors import UserError, import_extra
from authorless.settings import OF_ROWS, STAGES, Settings, TreatSettings, parameters, refuse_unknown
from authorless.settings.signatures import TopicModelOptions
from authorless.treat.subsample import drop_at_rates, rate_table

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn", "A scikit-learn estimator")

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data


class _OnDocuments(TransformerMixin, BaseEstimator):
    """An estimator whose rows are documents: texts, lists of tokens, a frame with a text column, or counts of words."""

    __metadata_request__fit: ClassVar = {"sources": True}
    __metadata_request__transform: ClassVar = {"sources": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        return tags

    def _documents(self, X: Any, *, fitting: bool) -> Any:
        """The rows as `read` takes them. Counts are checked as scikit-learn checks any matrix."""
        if fitting:
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
        else:
            check_is_fitted(self)
        if _holds_counts(X) if fitting else self._on_counts:
            counts = validate_data(self, X, accept_sparse="csr", reset=fitting)
            check_non_negative(counts, type(self).__name__)
            return counts
        if _holds_counts(X):
            raise UserError(f"This {type(self).__name__} was fitted on texts, so it cannot transform counts.")
        if is_frame(X):
            return X
        # As a column, a text is never taken for a file's name, and an empty one keeps its row.
        rows = [" ".join(row) if _is_sequence(row) else row if isinstance(row, str) else None for row in values_of(X)]
        return pl.DataFrame({"id": map(str, range(len(rows))), "text": rows}, {"id": pl.String, "text": pl.String})

    @property
    def _on_counts(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _settings(self, options: Mapping[str, Any], sources: Any) -> Settings:
        """Counts are taken as they stand. Their words are the `vocabulary`, a frame's names, or column numbers."""
        settings = Settings().changed(**options, sources=sources)
        if not self._on_counts:
            return settings
        if (words := settings.prepare.vocabulary) is None:
            words = [str(name) for name in getattr(self, "feature_names_in_", range(self.n_features_in_))]
        return settings.changed(pretokenized=True, vocabulary=words_of_columns(words))


def _is_sequence(row: Any) -> bool:
    return hasattr(row, "__len__") and not isinstance(row, str)


def _holds_counts(X: Any) -> bool:
    """Whether the input has cells, and no text in any."""
    if isinstance(X, str):
        raise UserError("An estimator takes a list of texts, not one string. Put it in a list.")
    if sparse.issparse(X) or getattr(getattr(X, "dtype", None), "kind", "O") not in "OUST":
        return True
    if isinstance(X, pl.DataFrame):
        return all(kind.is_numeric() for kind in X.dtypes)
    if is_frame(X):
        return hasattr(X, "iloc") and all(kind.kind in "biuf" for kind in X.dtypes)
    rows = X if hasattr(X, "__iter__") else np.asarray(X)
    if iter(rows) is rows:  # a stream can be read only once, and so can only be of texts
        return False
    cells = (cell for row in rows for cell in (row if _is_sequence(row) else [row]))
    first = next((cell for cell in cells if cell is not None and cell == cell), "")
    return not isinstance(first, str)


class TopicModel(_OnDocuments):
    """`authorless.fit` as an estimator, which transforms documents into their topic shares.

    It takes the options of `authorless.fit`. Sources come as `sources=` or as a frame's column, never as `y`, which
    belongs to the pipeline's last step.

    Attributes:
        components_: n_kw + β, for each topic and each word of `vocabulary_`. A row, divided by its sum, is φ.
        vocabulary_: the model's words. For counts, these are the input's columns, in their order.
        model_: the `Model`, with its tables and `save`. It holds the training tokens, and their text only if asked.

    >>> texts = ["ship sea sail", "court judge appeal"] * 20
    >>> TopicModel(topics=2, sweeps=20).fit(texts).transform(["sea sail"]).shape
    (1, 2)
    """

    def __init__(self, **options: Unpack[TopicModelOptions]) -> None:
        refuse_unknown(options, list(_OPTIONS))
        self.__dict__.update({name: option.default for name, option in _OPTIONS.items()} | options)

    def fit(self, X: Any, y: Any = None, sources: Any = None) -> Self:
        """Prepare, treat and train."""
        documents = self._documents(X, fitting=True)
        settings = self._settings(self.get_params(deep=False), sources)
        with parallel.using(settings.compute):
            self.model_ = Model(pipeline.trained(pipeline.cleaned(pipeline.prepared(documents, settings))))
        state, known = self.model_.state, self.model_.corpus.vocabulary
        words = pl.Series(settings.prepare.vocabulary, dtype=pl.String) if self._on_counts else known
        weights = state.phi() * (state.topic_tokens + len(known) * state.priors.beta)[:, None]
        # A column of which no token was trained on has no weight.
        self.components_ = np.pad(weights, ((0, 0), (0, 1)))[:, positions(words, known)]
        self.vocabulary_ = words.to_numpy()
        return self

    def fit_transform(self, X: Any, y: Any = None, sources: Any = None) -> Any:
        """Fit, and infer the same documents' shares as any new one's are, so that a later step sees both alike."""
        X = list(X) if hasattr(X, "__next__") else X
        return self.fit(X, sources=sources).transform(X, sources)

    def transform(self, X: Any, sources: Any = None) -> Any:
        """Each document's topic shares. One with no word to go by gets the prior's, α / Σα."""
        documents = self._documents(X, fitting=False)
        given = {name: getattr(self, name) for name in ("threads", "scheduler", "progress")}
        if self._on_counts:
            given["vocabulary"] = self.vocabulary_.tolist()
        table = self.model_.infer(documents, sources=sources, **given)
        shares, alpha = table.select(self.get_feature_names_out().tolist()).to_numpy(), self.model_.state.priors.alpha
        return np.where(np.isnan(shares), alpha / alpha.sum(), shares)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """`topic_0`, `topic_1`, …"""
        check_is_fitted(self)
        if self._on_counts:
            OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # refuses names other than those fitted on
        return np.array([f"topic_{k}" for k in range(len(self.components_))], object)


# scikit-learn reads an estimator's parameters from its signature. Texts live in temporary files, and so cannot be
# pickled with a pipeline.
_OPTIONS = {option.name: option for option in parameters(*STAGES) if option.name not in OF_ROWS}
_OPTIONS["passages"] = _OPTIONS["passages"].replace(default=False)
vars(TopicModel.__init__)["__signature__"] = inspect.Signature(
    [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *_OPTIONS.values()]
)


class Subsampler(_OnDocuments):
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

    def __init__(
        self,
        treatment: str = TreatSettings().treatment,
        *,
        topics: int | None = Settings().train.topics,
        seed: int = Settings().train.seed,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.treatment, self.topics, self.seed, self.options = treatment, topics, seed, options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any = None, sources: Any = None) -> Self:
        """Learn the vocabulary, and each source's stop rates."""
        self._learn(self._documents(X, fitting=True), y, sources)
        return self

    def fit_transform(self, X: Any, y: Any = None, sources: Any = None) -> Any:
        """Learn, and return the tokens that `authorless.fit` would train on."""
        documents = self._documents(X, fitting=True)
        return self._like(documents, self._learn(documents, y, sources))

    def transform(self, X: Any, sources: Any = None) -> Any:
        """Prepare new rows as the first were. Only those of a known source are thinned, at its learned rates."""
        documents = self._documents(X, fitting=False)
        settings = self._own_settings(sources)
        with parallel.using(settings.compute):
            given = settings.prepare
            reading = read(documents, settings.read, vocabulary=given.vocabulary, pretokenized=given.pretokenized)
            found, _ = prepare_like(reading, self._words)
            stopped = found.stop(self._words.renamed < 0)
            corpus = found.derive(stopped.fate, self._words.renamed, self._words.vocabulary)
            for column in corpus.catalogue.source_columns:
                corpus = drop_at_rates(corpus, column, rate_table(self.removed_, corpus, column), self.seed)
            return self._like(documents, corpus)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """A matrix's columns stay as they are. Texts are the one column `text`."""
        check_is_fitted(self)
        if self._on_counts:
            return OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array(["text"], object)

    def _own_settings(self, sources: Any) -> Settings:
        own = {"treatment": self.treatment, "topics": self.topics, "seed": self.seed}
        return self._settings({**(self.options or {}), **own}, sources)

    def _learn(self, documents: Any, y: Any, sources: Any) -> Corpus:
        settings = self._own_settings(sources)
        with parallel.using(settings.compute):
            treated = TreatedCorpus.of(documents, settings)
        if settings.treat.treatment != "none" and not len(treated.corpus.sources()):
            if y is not None and any(isinstance(label, str) for label in np.asarray(y).ravel()):
                raise UserError(f"y is never taken for the sources. {_GIVE_SOURCES}")
            warnings.warn(f"No source's words were thinned, as no row has a source. {_GIVE_SOURCES}", stacklevel=2)
        if not self._on_counts and not hasattr(self, "_sklearn_output_config"):
            # A vectorizer would take a frame's column name for the only text, so a global choice of frames is not ours.
            self.set_output(transform="default")
        self.removed_, self._words = treated.removed, _without_tokens(treated.corpus)
        return treated.corpus

    def _like(self, documents: Any, corpus: Corpus) -> Any:
        """A corpus's documents, in the form that the input had."""
        if not self._on_counts:
            return document_texts(corpus)
        counts, words = corpus.page_word().tocoo(), pl.Series(self._own_settings(None).prepare.vocabulary)
        place = corpus.page_document[counts.row], positions(corpus.vocabulary, words)[counts.col]
        table = sparse.csr_array((counts.data.astype(documents.dtype), place), shape=documents.shape)
        return type(documents)(table) if sparse.issparse(documents) else table.toarray()


_GIVE_SOURCES = (
    "Give sources= to `fit`; in a pipeline, put the step's name first, as in "
    "pipeline.fit(texts, subsampler__sources=authors)."
)


def _without_tokens(corpus: Corpus) -> Corpus:
    """Only the words and rules of a corpus, so that a pickled pipeline does not hold the training text."""
    empty = Corpus.from_tokens([])
    prepared = replace(empty, vocabulary=corpus.prepared.vocabulary, preparation=corpus.preparation)
    lineage = Lineage(prepared, np.zeros(0, np.uint8), corpus.renamed)
    return replace(prepared, vocabulary=corpus.vocabulary, lineage=lineage)
