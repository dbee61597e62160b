"""What the page says about words, edits and training, from the facts and tables that fill it."""

from dataclasses import replace

import polars as pl
import pytest

import authorless
from authorless.reports.contents import Contents
from authorless.reports.prose import training_advice
from authorless.reports.word_tables import WordAccounts


@pytest.fixture(scope="module")
def speeches():
    """Bush says iraq 60 times and iraqs 5, in a party of his own. All say `the` and `war`; one says `quixotic`."""
    rows = [
        (f"the war war peace trade tariff budget treaty{' iraq iraq iraq' * (who == 'Bush')}", who, who == "Bush")
        for who in ("Adams", "Bush", "Carter", "Grant", "Hayes")
        for _ in range(20)
    ]
    table = pl.DataFrame(rows, ["text", "source", "party"], orient="row").with_columns(pl.col("party").cast(str))
    row = pl.int_range(pl.len())
    extra = pl.when(row.is_between(20, 24)).then(pl.lit(" iraqs")).when(row == 0).then(pl.lit(" quixotic"))
    table = table.with_columns(pl.concat_str("text", extra, ignore_nulls=True))
    options = {"topics": 2, "sweeps": 2, "treatment": "loo-05", "language": "en", "min_docs": 2, "min_tokens": 1}
    return authorless.fit(table, source=("source", "party"), thin_common=0, **options)


def account(model, word):
    return WordAccounts(model).tables(pl.Series([word]))


@pytest.mark.parametrize(("word", "count", "why"), [("the", 100, "function word"), ("quixotic", 1, "fewer than 2")])
def test_a_word_that_preparation_left_out_has_its_count_and_the_reason(speeches, word, count, why):
    tables = account(speeches, word)
    assert tables["words"]["count", "trained"].row(0) == (count, 0)
    assert why in tables["word_losses"]["why"].item()


def test_every_token_of_the_input_is_accounted_for_once(speeches):
    assert WordAccounts(speeches).words["count"].sum() == 100 * 8 + 60 + 5 + 1
    assert sum(step["tokens"] for step in Contents.of(speeches).facts["ledger"]) == 100 * 8 + 60 + 5 + 1


def test_a_stem_has_the_loss_of_all_its_forms_in_each_source_column(speeches):
    tables = account(speeches.edit(stem="english"), "iraq")
    assert tables["word_forms"]["form", "count"].rows() == [("iraq", 60), ("iraqs", 5)]
    left = sum(speeches.corpus.word_counts[speeches.corpus.vocabulary.str.starts_with("iraq").to_numpy()])
    assert tables["word_sources"]["source", "count"].rows() == [("Bush", 65), ("true", 65)]
    assert tables["word_sources"]["removed"].sum() == tables["word_losses"]["count"].sum() == 65 - left > 30


def test_stopped_words_are_listed_and_gone_from_repeated_text(model):
    [before] = Contents.of(model).facts["repeats"]
    first, *rest = before["opening"].split()
    facts = Contents.of(model.edit(stoplist=[first])).facts
    assert (facts["stopped"], facts["repeats"][0]["opening"].split()) == ([first], rest)


def test_dedupe_is_advised_only_while_it_would_remove_something(model):
    assert "--dedupe exact" in Contents.of(model).facts["repeats_advice"]
    advice = Contents.of(model.edit(dedupe="exact")).facts["repeats_advice"]
    assert "--dedupe" not in advice
    assert "removed 440 tokens" in advice


@pytest.mark.parametrize(("slope", "said"), [(-0.01, "was falling"), (0.01, "still climbing"), (0, "levelled off")])
def test_the_advice_on_training_follows_the_likelihood(model, slope, said):
    trace = tuple((sweep, -7 + slope * sweep) for sweep in range(10, 1001, 10))
    state = replace(model.state, history=replace(model.state.history, sweeps=1000, trace=trace))
    assert said in training_advice(authorless.Model(replace(model.job, state=state)))
