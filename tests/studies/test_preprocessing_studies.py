from importlib import metadata

import numpy as np
import polars as pl
import pytest
from support import planted

import authorless
from authorless import UserError
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.variation import variation_of_information
from authorless.studies import duplication, stemming, stopwords
from authorless.studies.before_after import compared
from authorless.studies.duplication_trials import COPIES, FOREIGN, NATIVE, Trial
from authorless.studies.stemming_stability import pseudo_values

QUICK = {"runs": 3, "topics": 6, "sweeps": 30}


@pytest.fixture(scope="module")
def texts():
    """Planted themes, with half of their words in the plural, and a function word after each."""
    rng, fillers = np.random.default_rng(0), "the of a and to in by she was it not very or at on".split()
    plain, _ = planted(sources=1, documents=130, length=40, name_share=0)
    return [" ".join(f"{w}x{'s' * rng.integers(2)} {rng.choice(fillers)}" for w in text.split()) for text in plain]


def test_the_stop_words_under_study_escape_the_usual_limits_and_every_timing_ends_with_the_same_tokens(texts):
    study = authorless.study("stopwords", texts, **QUICK)
    lists = dict(study.tables["lists"].select("list", "words").rows())
    assert set(lists["whole list"].split()) == set("the of a and to in by she was it not very or at on".split())
    assert set(lists["function-words"].split()) == set("the of a and to in by or at on".split())
    assert study.tables["timing"]["before"].to_list() == ["nothing", "top-12", "function-words", "whole list"]
    # Their unigram likelihoods agree only if they were trained and tested on the same tokens.
    whole = study.tables["runs"].filter(stoplist="whole list")
    assert np.ptp((whole["likelihood"] - whole["normalised_likelihood"]).to_numpy()) < 1e-12
    shown = study.tables["top_words"]["mean"]
    assert shown[0] > shown[-1] == 0


def test_a_corpus_in_another_language_gets_its_commonest_words_as_the_list():
    study = authorless.study("stopwords", planted(sources=2, documents=10)[0], **QUICK | {"runs": 1})
    assert study.tables["lists"]["list"].to_list() == ["top-12", "whole list"]
    assert "no recommendation" in study.recommendation


def test_stemming_raises_raw_likelihood_by_what_the_normalised_one_takes_off(texts):
    study = authorless.study("stemming", texts, stem="s-stemmer", max_doc_share=1, stoplist="english", **QUICK)
    plain, stemmed = study.tables["stemmers"].rows(named=True)
    assert (plain["stemmer"], stemmed["stemmer"], stemmed["words"]) == ("none", "s-stemmer", 150)
    # Singular and plural are equally likely, so merging them saves one bit.
    raw, normalised = (stemmed[name] - plain[name] for name in ("likelihood", "normalised_likelihood"))
    assert raw - normalised == pytest.approx(np.log(2), abs=0.05)
    matrix = study.tables["variation"].select("none", "s-stemmer").to_numpy()
    assert matrix[0, 1] == matrix[1, 0] > 0
    assert len(study.tables["influence_probability"]) == len(study.tables["influence_entropy"]) == 100


def test_a_stemmer_that_is_not_installed_is_skipped_and_named(monkeypatch):
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: version("absent" if name == "simplemma" else name))
    study = authorless.study("stemming", planted(sources=2, documents=10)[0], **QUICK | {"runs": 2, "sweeps": 2})
    assert study.tables["stemmers"]["stemmer"].to_list() == ["none", "s-stemmer", "porter2", "truncate-5"]
    assert any("not installed: lemma" in note for note in study.notes)


def test_jackknife_values_average_to_the_mean_over_pairs_and_single_out_the_odd_run():
    corpus = Corpus.from_tokens([list("abcd")])
    same, odd = (State(corpus, np.array(t, np.uint16), Priors(np.ones(2), 0.01)) for t in ([0, 0, 1, 1], [0, 1, 0, 1]))
    # Three of the six pairs differ, by d. A value is 4 × d / 2 − 3 × the mean without that run.
    apart = variation_of_information(same, odd)
    assert pseudo_values([same, same, same, odd]) == pytest.approx([0, 0, 0, 2 * apart])


def test_a_page_repeated_many_times_takes_a_topic_and_loses_entropy(texts, monkeypatch):
    monkeypatch.setitem(duplication.TIMES, False, (256,))
    monkeypatch.setitem(duplication.SHARES, False, (0.001, 0.1))
    study = authorless.study("duplication", [*texts, *texts[:13]], **QUICK | {"runs": 2})
    cases = dict(study.tables["cases"].select("case", "topics_taken_over").rows())
    shares, templates = ["10% × 2", "10% × 4", "10% × 8"], ["foreign template on 10%", "native template on 10%"]
    assert list(cases) == [*shares, "one page × 256", *templates]
    assert cases["one page × 256"] >= 1
    assert cases["foreign template on 10%"] >= 1
    fitted = study.tables["differences"].filter(case="one page × 256", measure="repeated_perplexity")
    assert fitted["mean"].item() < 0
    assert study.summary["repeated_share"] == pytest.approx(13 / 143, abs=0.01)


def pages(corpus):
    return ["".join(corpus.vocabulary.gather(page)) for page in np.split(corpus.word, corpus.offsets[1:-1])]


def test_copies_count_the_original():
    trial = Trial.planted(Corpus.from_tokens(["ab", "cde", "fg"]), COPIES, chosen=2, copies=3)
    assert pages(trial.corpus) == ["ab", "cde", "fg", "ab", "cde", "ab", "cde"]
    assert (trial.added.sum(), trial.repeated.sum()) == (10, 15)


@pytest.mark.parametrize(("kind", "start"), [(FOREIGN, "loremipsum"), (NATIVE, "xyxy")])
def test_a_template_of_100_tokens_starts_the_chosen_pages_and_comes_out_again(kind, start):
    trial = Trial.planted(Corpus.from_tokens(["ab", "cde", "xy" * 60]), kind, chosen=2, copies=1)
    assert trial.corpus.lengths.tolist() == [102, 103, 120]
    assert [page.startswith(start) for page in pages(trial.corpus)[:2]] == [True, True]
    state = State(trial.corpus, np.zeros(325, np.uint16), Priors(np.ones(1), 0.01))
    assert pages(trial.cleaned(state).corpus) == ["ab", "cde", "xy" * 60]


def changes(column, reference, measure="npmi", **means):
    """The verdicts on arms that have these means, with a little noise."""
    noise = np.random.default_rng(0)
    rows = [
        {"topics": 5, column: arm.replace("_", " "), "seed": seed, measure: mean + noise.normal(0, 0.001)}
        for arm, mean in means.items()
        for seed in range(5)
    ]
    return compared(pl.DataFrame(rows), ["topics", column], [measure], {column: reference})


def test_a_verdict_tells_noise_from_slight_and_from_large_differences():
    verdicts = changes("arm", "base", base=-1, same=-1, near=-0.98, far=-1.2)["verdict"]
    assert verdicts.to_list() == ["no clear difference", "slightly higher", "lower"]


@pytest.mark.parametrize(
    ("nothing", "dozen", "advice"),
    [(0.99, 1, "can wait until after"), (0.8, 0.99, "twelve commonest"), (0.8, 0.9, "whole stop list")],
)
def test_the_advice_on_stop_words_follows_the_numbers(nothing, dozen, advice):
    losses = changes("before", "whole list", **{"nothing": nothing, "top-12": dozen, "whole_list": 1})
    assert advice in stopwords.recommend(losses)


@pytest.mark.parametrize(
    ("gain", "variation", "advice"),
    [(1.2, 1, "Stem before training with porter"), (1, 1, "without stemming"), (1.2, 1.3, "without stemming")],
)
def test_the_advice_on_stemming_follows_the_numbers(gain, variation, advice):
    timing = changes("stemmer", "none", none=1, porter=gain)
    against_none = changes("stemmer", "none", "normalised_likelihood", none=1, porter=1)
    stability = changes("stemmer", "none", "variation", none=1, porter=variation)
    assert advice in stemming.recommend(timing, against_none, stability)


@pytest.mark.parametrize(("own", "advice"), [(0.01, "no need"), (0.1, "may take a few topics"), (0.6, "Remove the")])
def test_the_advice_on_duplicates_follows_the_numbers(own, advice):
    rows = [("few", 0.05, 1.0, "no clear difference"), ("many", 0.5, 9.0, "higher")]
    overview = pl.DataFrame(rows, ["case", "added_share", "topics_taken_over", "verdict"], orient="row")
    assert advice in duplication.recommend(overview, own)


@pytest.mark.parametrize(
    ("kind", "count", "options", "message"),
    [
        ("stemming", 20, {"treatment": "cp-05"}, "does not subsample"),
        ("stopwords", 20, {"stoplist": "top-9999"}, "too little text"),
        ("duplication", 6, {}, "distinct pages"),
        ("stemming", 1, {"pretokenized": True}, "held-out split"),
    ],
)
def test_what_cannot_be_studied_is_refused_before_training(texts, kind, count, options, message):
    with pytest.raises(UserError, match=message):
        authorless.study(kind, texts[:count], **QUICK | options)


def test_a_study_has_the_papers_preparation_unless_the_texts_are_too_short_for_it():
    texts = planted(sources=1, documents=100, length=8)[0]
    study = authorless.study("stemming", texts, stem="truncate-5", **QUICK | {"runs": 1, "sweeps": 2})
    assert study.summary["settings"]["preset"] == "paper"
    assert study.summary["settings"]["min_tokens"] < 8
