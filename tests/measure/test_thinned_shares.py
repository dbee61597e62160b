import numpy as np
import polars as pl
import pytest
from support import planted, spelled

import authorless
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.thinned import with_thinned_tokens

THEME = spelled("theme", 0)


@pytest.fixture(scope="module")
def own_name():
    """Two thirds of what the first source writes on the first theme is its own name. Pages mix two themes."""
    appetite = [[3, 1, 1, 1, 1, 1]] + [[1] * 6] * 7
    texts, sources = planted(documents=60, name_share=0, appetite=appetite)
    truth = np.array([text.count(THEME) for text in texts]).reshape(8, -1).sum(axis=1) / (60 * 80)
    rng = np.random.default_rng(0)
    texts[:60] = [
        " ".join("Ruritania" if word.startswith(THEME) and rng.random() < 2 / 3 else word for word in text.split())
        for text in texts[:60]
    ]
    return texts, sources, truth


def theme_columns(model):
    return [f"topic_{k}" for k in model.topics.filter(pl.col("words").str.starts_with(THEME))["topic"]]


@pytest.mark.parametrize("treatment", ["guided", "loo-05", "af-1"])
def test_planted_shares_come_back_where_a_sources_words_are_mostly_its_name(own_name, treatment):
    texts, sources, truth = own_name
    model = authorless.fit(texts, sources=sources, topics=6, treatment=treatment, threads=1)
    assert model.removed.filter(word="ruritania")["stop_rate"][0] > 0.95
    found = model.sources.select(pl.sum_horizontal(theme_columns(model))).to_numpy()[:, 0]
    assert found == pytest.approx(truth, rel=0.1)
    inferred = model.infer(texts[:60]).select(pl.sum_horizontal(theme_columns(model))).mean().item()
    assert inferred == pytest.approx(truth[0], rel=0.1)
    first = model.source_words.sort("count").row(-1, named=True)
    assert (first["source"], first["word"], f"topic_{first['topic']}") == (
        sources[0],
        "ruritania",
        *theme_columns(model),
    )


def test_a_common_word_is_drawn_by_its_rate_in_each_topic_and_the_pages_topics():
    pages = [["peace"] * 3 + ["sea"] * 7 + ["peace"] + ["law"] * 9 + ["peace"] * 4000]
    corpus = Corpus.from_tokens(pages)
    thinned = corpus.drop(np.arange(4020) >= 20, Fate.COMMON)
    whole = with_thinned_tokens(State(thinned, np.repeat([0, 1], 10).astype(np.uint16), Priors(np.ones(2), 0.01)))
    assert whole.topic[:20].tolist() == [0] * 10 + [1] * 10
    # Rates of 3/10 and 1/10, and one more token spread over all 20.
    assert whole.topic[20:].mean() == pytest.approx(0.15 / (0.35 + 0.15), abs=0.02)


def test_a_topics_share_is_the_mean_of_its_documents_weighted_by_tokens(own_name):
    model = authorless.fit(own_name[0], sources=own_name[1], topics=3, sweeps=5, pilot_sweeps=0)
    shares = model.documents.select(pl.selectors.starts_with("topic_")).to_numpy()
    mean = np.average(shares, axis=0, weights=model.documents["tokens"].to_numpy())
    assert model.topics["share"].to_numpy() == pytest.approx(mean, abs=1e-6)
