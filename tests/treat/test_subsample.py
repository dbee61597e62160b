import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from support import mallet_state, planted_corpus

from authorless.data import corpus as corpus_module
from authorless.data.corpus import Corpus, Fate
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings
from authorless.settings.treatment_names import Treatment
from authorless.treat.rates import Usage, private, stop_rates
from authorless.treat.subsample import subsample


def thinned(corpus, name, seed=0, **more):
    return subsample(corpus, Treatment.named(name), seed, **more)


def rates_by_pair(corpus, name):
    return {
        (source, word): rate for source, word, rate in thinned(corpus, name).rates["source", "word", "stop_rate"].rows()
    }


def test_stop_rates_equal_those_of_the_papers_script(mallet_files):
    rows = [line.split("\t") for line in (mallet_files / "reference-stop-rates-0.2.tsv").read_text().splitlines()]
    expected = {(source, word): float(rate) for source, word, rate in rows}
    assert rates_by_pair(mallet_state().corpus, "cp-2") == pytest.approx(expected, abs=1e-12)


def test_the_papers_treatment_does_nothing_with_four_sources_but_ours_does():
    corpus = mallet_state().corpus
    assert rates_by_pair(corpus, "cp-05") == {}
    assert rates_by_pair(corpus, "loo-05")["ashby", "quillon"] == pytest.approx(1 - 2 / 64)


@pytest.mark.parametrize(("sources", "rate"), [(6, 0.103), (10, 0.420), (50, 0.954)])
def test_a_one_author_word_has_the_known_rate(sources, rate):
    pages = [["sea"] * 10 + ["ahab"] * (source == 0) for source in range(sources)]
    corpus = Corpus.from_tokens(pages, [f"s{source}" for source in range(sources)])
    assert rates_by_pair(corpus, "cp-05")["s0", "ahab"] == pytest.approx(rate, abs=5e-4)


def test_contextual_removal_takes_every_token_that_subsampling_might():
    corpus = mallet_state().corpus
    rates = thinned(corpus, "c-2").rates
    assert set(rates["source", "word"].rows()) == set(rates_by_pair(corpus, "cp-2"))
    assert (rates["removed"] == rates["count"]).all()


def test_author_frequency_removes_words_of_few_sources():
    corpus = Corpus.from_tokens([["all", "two", "one"], ["all", "two"], ["all"]], ["a", "b", "c"])
    assert thinned(corpus, "af-1").corpus.vocabulary.to_list() == ["all", "two"]
    assert thinned(corpus, "af-2").corpus.vocabulary.to_list() == ["all"]


@given(st.integers(2, 6), st.integers(0, 10**6), st.sampled_from([0.01, 0.05, 0.3]))
def test_leave_one_out_follows_its_definition(sources, seed, t):
    rng = np.random.default_rng(seed)
    counts = rng.geometric(0.03, (sources, 8)) * (rng.random((sources, 8)) < 0.7)
    counts[:, 0] += 1
    frequency, expected = counts / counts.sum(1, keepdims=True), []
    for source, word in zip(*np.nonzero(counts), strict=True):
        others, size = np.delete(frequency[:, word], source), counts[source].sum()
        mean = others.mean()
        variance = (others.var(ddof=1) if len(others) > 1 else 0) + mean / size
        quantile = stats.gamma.ppf(1 - t, mean**2 / variance, scale=variance / mean) if mean else 0
        expected.append(max(0, 1 - (max(quantile, mean) + 2 / size) / frequency[source, word]))
    assert stop_rates(Usage(sparse.csr_array(counts)), "loo", t) == pytest.approx(expected, abs=1e-7)


def test_tokens_are_dropped_at_their_rates_and_counted():
    corpus = planted_corpus(documents=60)
    result = thinned(corpus, "cp-05")
    rates = result.rates
    assert (
        rates["removed"].sum()
        == len(corpus.word) - len(result.corpus.word)
        == np.sum(result.corpus.fate == Fate.THINNED)
    )
    expected = rates["count"] * rates["stop_rate"]
    assert abs(rates["removed"].sum() - expected.sum()) < 4 * np.sqrt((expected * (1 - rates["stop_rate"])).sum())


def test_the_draw_depends_on_the_seed_but_not_on_shards_or_threads(monkeypatch):
    first = thinned(planted_corpus(), "loo-05").corpus.fate
    assert not np.array_equal(thinned(planted_corpus(), "loo-05", seed=1).corpus.fate, first)
    monkeypatch.setattr(corpus_module, "SHARD_TOKENS", 777)
    with parallel.using(ComputeSettings(threads=3)):
        assert np.array_equal(thinned(planted_corpus(), "loo-05").corpus.fate, first)


def test_kept_words_are_spared():
    corpus = mallet_state().corpus
    result = thinned(corpus, "loo-05", protected=(corpus.vocabulary == "quillon").to_numpy())
    assert "quillon" not in result.rates["word"]
    assert "marrowby" in result.rates["word"]


def test_documents_without_a_source_are_left_alone_and_are_no_source():
    pages = [["sea"] * 20 + ["ahab"] * 20, ["sea"] * 40, ["emma"] * 40]
    result = thinned(Corpus.from_tokens(pages, ["a", "b", None]), "loo-05")
    assert result.corpus.lengths[2] == 40
    assert set(result.rates["source"]) == {"a", "b"}


def test_a_source_without_tokens_changes_nothing():
    pages, sources = [["sea"] * 20 + ["ahab"] * 20, ["sea"] * 40], ["a", "b"]
    with_empty = Corpus.from_tokens([*pages, []], [*sources, "c"])
    assert rates_by_pair(with_empty, "loo-05") == rates_by_pair(Corpus.from_tokens(pages, sources), "loo-05")


def test_one_source_is_refused():
    with pytest.raises(UserError, match="only one source, 'a'"):
        thinned(Corpus.from_tokens([["sea"], ["ship"]], ["a", "a"]), "loo-05")


def test_a_hundred_thousand_one_post_sources_need_no_dense_table_and_keep_their_text():
    sources, length, words = 100_000, 10, 200_000
    base = Corpus.from_tokens([[]] * sources, [f"s{n}" for n in range(sources)])
    word = np.random.default_rng(0).zipf(1.2, sources * length) % words
    corpus = Corpus(
        word.astype(np.uint32),
        np.arange(sources + 1) * length,
        pl.Series("word", np.arange(words)).cast(pl.String),
        base.page_document,
        base.page_number,
        base.catalogue,
    )
    assert len(thinned(corpus, "loo-05").corpus.word) > 0.95 * len(word)


def test_a_word_is_private_only_if_too_few_others_use_it():
    counts = np.full((12, 3), 1000)
    counts[:, 1] = [500, 400] + [1] * 10  # a name in two sources' books
    counts[:, 2] = [500, 100, 100, 100] + [0] * 8  # a theme
    table = sparse.csr_array(counts)
    rows, columns = table.nonzero()
    found = private(Usage(table))
    assert set(zip(rows[found], columns[found], strict=True)) == {(0, 1), (1, 1)}


@pytest.mark.parametrize(("name", "level"), [("cp-1", 0.1), ("cp-005", 0.005), ("cp-0.05", 0.05), ("af-5", 5)])
def test_digits_are_decimals(name, level):
    assert Treatment.named(name).level == level


@pytest.mark.parametrize("name", ["cp", "cp-0", "cp-1.5", "af-0.5", "lda", ""])
def test_other_names_are_refused(name):
    with pytest.raises(UserError, match="There is no treatment"):
        Treatment.named(name)
