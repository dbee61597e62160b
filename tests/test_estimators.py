import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from support import planted

import authorless

sklearn = pytest.importorskip("sklearn")
from sklearn.base import clone  # noqa: E402
from sklearn.decomposition import LatentDirichletAllocation  # noqa: E402
from sklearn.feature_extraction.text import CountVectorizer  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402
from sklearn.model_selection import GridSearchCV  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.utils import estimator_checks  # noqa: E402

from authorless import Subsampler, TopicModel  # noqa: E402

TEXTS, SOURCES = planted(documents=10)
OPTIONS = {"pretokenized": True}


def test_texts_come_out_as_subsample_writes_them_and_every_row_stays():
    expected = (
        authorless.subsample(TEXTS, sources=SOURCES, treatment="loo-05", seed=2, **OPTIONS).pages["text"].to_list()
    )
    step = Subsampler("loo-05", seed=2, options=OPTIONS)
    assert step.fit_transform([*TEXTS, ""], sources=[*SOURCES, "Mute"]) == [*expected, ""]
    assert step.fit_transform(pd.Series([*TEXTS, None]), sources=[*SOURCES, "Mute"]) == [*expected, ""]
    assert step.fit_transform(pl.DataFrame({"text": TEXTS, "author": SOURCES})) == expected


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.csr_array])
def test_a_matrix_keeps_its_kind_and_shape(kind):
    counts = kind(np.array([[9, 4, 0, 0], [0, 0, 0, 0], [0, 5, 0, 7]]))
    step = Subsampler("af-1")
    thinned = step.fit_transform(counts, sources=["Ann", "Ann", "Bo"])
    assert type(thinned) is type(counts)
    assert sparse.csr_array(thinned).toarray().tolist() == [[0, 4, 0, 0], [0, 0, 0, 0], [0, 5, 0, 0]]
    with pytest.raises(ValueError, match="expecting 4 features"):
        step.transform(counts[:, :2])


def test_new_rows_are_thinned_only_if_their_source_is_known():
    texts, sources = ["ship " + "jim " * 400 + "sea " * 1000, "jim " + "sea " * 1000], ["Conrad", "Melville"]
    step = Subsampler("c-05", options=OPTIONS | {"stoplist": ["ship"]})
    step.set_params(treatment="loo-05").fit(texts, sources=sources)
    new = ["jim " * 1000 + "ship whale"] * 3
    conrad, melville, unknown = (len(text.split()) for text in step.transform(new, sources=[*sources, "Verne"]))
    rate = step.removed_.filter(source="Conrad", word="jim")["stop_rate"].item()
    assert conrad == pytest.approx(1000 * (1 - rate), abs=15)
    assert conrad < 100
    assert melville == unknown == len(step.transform(new)[0].split()) == 1000


@pytest.mark.parametrize("first", [True, False])
def test_it_works_before_or_after_a_vectorizer_and_survives_cloning_and_pickling(first):
    steps = [Subsampler("af-1", options=OPTIONS), CountVectorizer()][:: 1 if first else -1]
    pipeline = clone(make_pipeline(*steps, LatentDirichletAllocation(3, max_iter=2, random_state=0)))
    assert pipeline.get_params()["subsampler__treatment"] == "af-1"
    pipeline.fit(TEXTS, subsampler__sources=SOURCES)
    words, weights = pipeline[:-1].get_feature_names_out(), pipeline[-1].components_.sum(axis=0)
    assert not [word for word, weight in zip(words, weights, strict=True) if word.startswith("name") and weight > 1.01]
    assert pickle.loads(pickle.dumps(pipeline)).transform(TEXTS[:2]).tolist() == pipeline.transform(TEXTS[:2]).tolist()


def test_metadata_routing_brings_the_sources():
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(Subsampler("af-1", options=OPTIONS), CountVectorizer()).fit(TEXTS, sources=SOURCES)
    assert len(pipeline[-1].vocabulary_) == 6 * 25


def test_class_labels_are_never_taken_for_sources():
    with pytest.raises(authorless.UserError, match="subsampler__sources"):
        Subsampler().fit(TEXTS, SOURCES)


def test_rows_without_sources_keep_their_words_and_a_warning_says_so():
    with pytest.warns(UserWarning, match="no row has a source"):
        assert Subsampler().fit_transform([[9, 4, 0], [0, 5, 7]]).tolist() == [[9, 4, 0], [0, 5, 7]]


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_frame_of_counts_keeps_its_names_through_a_pipeline(output):
    counts = pd.DataFrame({"ahab": [9, 0], "sea": [4, 5], "jim": [0, 7]}, index=[208, 349])
    pipeline = make_pipeline(Subsampler("af-1"), LatentDirichletAllocation(2)).set_output(transform=output)
    pipeline.fit(counts, subsampler__sources=["Melville", "Conrad"])
    assert sorted(pipeline[0].removed_["word"]) == ["ahab", "jim"]
    thinned = pipeline[0].transform(counts, sources=["Melville", "Conrad"])
    assert np.asarray(thinned).tolist() == [[0, 4, 0], [0, 5, 0]]
    assert output == "default" or list(thinned.columns) == ["ahab", "sea", "jim"]


def test_texts_reach_a_vectorizer_as_texts_though_frames_are_the_global_choice():
    with sklearn.config_context(transform_output="pandas"):
        pipeline = make_pipeline(Subsampler("af-1", options=OPTIONS), CountVectorizer())
        assert pipeline.fit_transform(TEXTS, subsampler__sources=SOURCES).shape == (len(TEXTS), 6 * 25)


def test_a_topic_model_is_the_model_of_fit_with_the_same_options():
    options = {"topics": 6, "sweeps": 30, "treatment": "loo-05", "seed": 3}
    fitted = pickle.loads(pickle.dumps(TopicModel(**options).fit(TEXTS, sources=SOURCES)))
    model = authorless.fit(TEXTS, sources=SOURCES, **options)
    assert fitted.vocabulary_.tolist() == model.corpus.vocabulary.to_list()
    assert fitted.components_ == pytest.approx(model.state.topic_word.toarray() + model.state.beta)
    shares = fitted.set_output(transform="pandas").transform(pd.DataFrame({"text": [TEXTS[0], None]}, [208, 349]))
    assert shares.loc[208].tolist() == pytest.approx(model.infer(TEXTS[:1]).select(list(shares.columns)).row(0))
    assert shares.loc[349].tolist() == pytest.approx(model.state.alpha / model.state.alpha.sum())


def test_the_components_of_counts_have_the_inputs_columns():
    counts = np.array([[0, 0, 9, 0], [7, 0, 0, 7]] * 10)
    weights = TopicModel(topics=2, sweeps=50).fit(counts).components_
    assert weights.sum(axis=0) == pytest.approx([70, 0, 90, 70], abs=1)


def test_a_search_over_the_number_of_topics_finds_that_one_is_too_few():
    texts, labels = ["ship sea sail mast", "court judge appeal writ"] * 10, [0, 1] * 10
    pipeline = make_pipeline(TopicModel(sweeps=30), LogisticRegression())
    search = GridSearchCV(pipeline, {"topicmodel__topics": [1, 2]}, cv=2).fit(texts, labels)
    assert (search.best_params_, search.best_score_) == ({"topicmodel__topics": 2}, 1)


def test_weights_and_unknown_options_are_refused():
    with pytest.raises(authorless.UserError, match="tf-idf"):
        TopicModel().fit([[0.5, 1.2], [0.1, 0]])
    with pytest.raises(authorless.UserError, match="Did you mean 'topics'"):
        TopicModel(topcs=3)


class OnCounts:
    """scikit-learn's checks draw real numbers. They become counts once the estimator has validated them."""

    def _documents(self, X, *, fitting):
        counts = super()._documents(X, fitting=fitting)
        return counts.ceil() if sparse.issparse(counts) else np.ceil(counts)


class TopicModelOnCounts(OnCounts, TopicModel):
    pass


class SubsamplerOnCounts(OnCounts, Subsampler):
    pass


ESTIMATORS = [TopicModelOnCounts(topics=3, sweeps=5, threads=1), SubsamplerOnCounts(options={"threads": 1})]


@pytest.mark.filterwarnings("ignore")
@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_estimator_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=["TopicModel", "Subsampler"])
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
def test_scikit_learns_checks_of_frames_and_names_pass(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)
