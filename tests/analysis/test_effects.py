from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import run

import authorless
from authorless import UserError
from authorless.analysis.further_runs import existing_runs
from authorless.run.job import Job


def row(found, topic, **term):
    return found.table.filter(topic=topic, **term).row(0, named=True)


def test_a_planted_difference_is_found_and_is_that_of_the_true_shares(model, topic_of):
    found = row(authorless.effects(model, by="party", runs=3), topic_of(model, 0))
    means = dict(model.corpus.documents.group_by("party").agg(pl.mean("truth")).rows())
    assert (found["term"], found["reference"], found["recurs"], found["found_in"]) == ("right", "left", True, 3)
    assert found["estimate"] == pytest.approx(means["right"] - means["left"], rel=0.04)
    assert found["p_adjusted"] < 0.05
    assert 0 < found["count_low"] < found["count_estimate"] < found["estimate"]


def test_with_equal_clusters_the_interval_is_that_of_a_t_test_on_the_sources_means(model):
    found = authorless.effects(model, by="party", runs=1)
    means = found.documents.group_by("source", "party").agg(pl.mean("topic_2"))
    test = stats.ttest_ind(*(means.filter(party=party)["topic_2"] for party in ("right", "left")))
    assert [row(found, 2)[name] for name in ("low", "high", "p")] == pytest.approx(
        [*test.confidence_interval(), test.pvalue]
    )
    assert found.table["p_adjusted"].min() == pytest.approx(4 * found.table["p"].min())


def test_estimates_with_controls_equal_scikit_learns(model):
    from sklearn.linear_model import LinearRegression

    found = authorless.effects(model, by="year", control=["party", "truth"], runs=2)
    table = found.documents
    fitted = LinearRegression().fit(
        table.select("year", pl.col("party") == "left", "truth"), table.select("^topic_.*$")
    )
    assert found.table["estimate"].to_list() == pytest.approx(fitted.coef_[:, 0], abs=1e-9)


def test_a_date_gives_a_slope_per_year(model, topic_of):
    by_year, by_date = (row(authorless.effects(model, by=by, runs=1), topic_of(model, 1)) for by in ("year", "sent"))
    assert (by_date["term"], by_year["low"] > 0) == ("sent", True)
    assert by_date["estimate"] == pytest.approx(by_year["estimate"], rel=1e-3)


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({"by": "party", "reference": "Right"}, ["left"]),
        ({"by": "code"}, ["code"]),
        ({"by": "code", "as_groups": "code"}, ["10"]),
        ({"by": "code", "reference": 10}, ["9"]),
        ({"by": "speaker", "where": "source=speakeraa|speakerab"}, ["speakerab"]),
        ({"by": "year", "every": 20}, ["1920 to 1939"]),
        ({"by": "sent", "every": "decade", "reference": 1930}, ["1900 to 1909", "1910 to 1919", "1920 to 1929"]),
        ({"by": "sent", "split": "1918-11-11,1914"}, ["1914 until 1918-11-11", "from 1918-11-11"]),
        ({"by": ["year", "party"]}, ["right", "year in left", "year in right", "right × year"]),
        ({"by": ["party", "year"], "split": 1920}, ["right, before 1920", "right, from 1920"]),
    ],
)
def test_each_kind_of_question_has_its_terms_intervals_and_figures(model, options, terms):
    found = authorless.effects(model, runs=1, **options)
    assert found.table.filter(topic=0)["term"].to_list() == terms
    assert found.table["low"].null_count() == 0
    assert (
        found.shares.select((pl.col("low") <= pl.col("share")) & (pl.col("share") < pl.col("high"))).to_series().all()
    )
    assert all("concat" in found.figure(name).to_dict() for name in ("effects", "shares"))


def test_shares_and_slopes_within_groups_are_those_of_their_documents(model):
    periods = authorless.effects(model, by=["party", "year"], every=20, runs=1)
    right = periods.documents.filter(party="right")
    share = periods.shares.filter(topic=1, group="right", period="1920 to 1939")["share"].item()
    assert share == pytest.approx(right.filter(pl.col("year") >= 1920)["topic_1"].mean())
    slope = row(authorless.effects(model, by=["party", "year"], runs=1), 1, term="year in right")["estimate"]
    assert slope == pytest.approx(stats.linregress(right["year"], right["topic_1"]).slope)


def test_blanks_are_left_out_and_a_group_of_one_source_gets_no_interval(model):
    found = authorless.effects(model, by="wing", runs=1)
    lone, other = found.table.filter(topic=0).rows(named=True)
    assert (lone["term"], lone["low"], lone["p_adjusted"], other["reference"]) == ("lone", None, None, "wing 0")
    assert other["low"] < other["high"]
    assert "Left out: 12 documents with no value for 'wing'." in found.methods
    assert any("'lone'" in note and "single source" in note for note in found.notes)


def test_controls_that_repeat_each_other_change_nothing(model):
    once, twice = (authorless.effects(model, by="year", control=c, runs=1).table for c in ("party", ["party", "code"]))
    assert twice["high"].to_list() == pytest.approx(once["high"].to_list())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "partie"}, "Did you mean 'party'"),
        ({"by": "party", "control": "source"}, "cannot be told apart from --control 'source'"),
        ({"by": "party", "control": "party"}, "cannot be told apart"),
        ({"by": "party", "cluster": "party"}, "--cluster id"),
        ({"by": "id"}, "single document"),
        ({"by": "party", "where": "party=left"}, "only the value 'left'"),
        ({"by": "party", "where": "year>3000"}, "No document meets"),
        ({"by": ["party", "wing"]}, "--control"),
        ({"by": "party", "reference": "green"}, "'left', 'right'"),
        ({"by": "year", "every": "month"}, "only years"),
        ({"by": "year", "every": 0}, "positive number"),
        ({"by": "year", "split": "soon"}, "numbers or dates"),
        ({"by": "party", "every": 10}, "column of numbers or dates"),
        ({"by": "party", "runs": 0}, "--runs is 0"),
        ({"by": "party", "topic": 4}, "numbered from 0 to 3"),
        ({"by": "party", "output": "effects.xlsx"}, ".csv or .parquet"),
    ],
)
def test_a_question_without_an_answer_is_refused_before_any_training(model, monkeypatch, options, message):
    monkeypatch.setattr("authorless.analysis.further_runs.train", None)
    with pytest.raises(UserError, match=message):
        authorless.effects(model, **{"runs": 9, **options})


def test_without_sources_the_documents_are_taken_to_be_independent(make_speeches):
    table = make_speeches(sources=4)
    found = authorless.effects(authorless.fit(table.select("text", "year"), topics=4, sweeps=20), by="year", runs=1)
    assert found.documents["cluster"].n_unique() == len(table)
    assert "HC2" in found.methods


@pytest.mark.parametrize("treatment", ["loo-05", "cp-05"])
def test_sources_are_compared_rightly_although_their_favourite_theme_was_thinned(make_speeches, topic_of, treatment):
    table = make_speeches(sources=8, tastes=[[12, 1, 1, 1]] + [[0.3, 1, 1, 1]] * 7)
    thinned = authorless.fit(table, source="speaker", topics=4, treatment=treatment)
    assert thinned.summary["tokens_removed_as"]["thinned"] > 100
    found = authorless.effects(thinned, by="source", reference="speakerab", runs=1)
    means = dict(table.group_by("speaker").agg(pl.mean("truth")).rows())
    estimate = row(found, topic_of(thinned, 0), term="speakeraa")["estimate"]
    assert estimate == pytest.approx(means["speakeraa"] - means["speakerab"], rel=0.05)
    assert any("these very sources" in note for note in found.notes)


def test_comparing_sources_is_refused_if_one_lost_a_theme_of_its_own(make_speeches):
    table = make_speeches(sources=4, tastes=[[3, 1, 1, 1]] + [[0, 1, 1, 1]] * 3)
    thinned = authorless.fit(table, source="speaker", topics=4, treatment="loo-05", sweeps=20)
    with pytest.raises(UserError, match=r"took from 'speakeraa' words.*--treatment none.*'source!=speakeraa'"):
        authorless.effects(thinned, by="speaker", runs=1)
    assert len(authorless.effects(thinned, by="speaker", where="source!=speakeraa", runs=1).table) == 8


def test_keyword_topics_are_found_again_under_their_labels(make_speeches):
    keywords = {"first": ["themeaaaa", "themeaaab"]}
    guided = authorless.fit(
        make_speeches(), source="speaker", topics=4, keywords=keywords, treatment="none", sweeps=150
    )
    found = row(
        authorless.effects(guided, by="party", words=pl.DataFrame({"label": ["first"], "word": ["themeaa*"]}), runs=2),
        0,
    )
    assert (found["label"], found["recurs"], found["count_words"]) == ("first", True, "themeaa*")
    assert found["estimate"] == pytest.approx(found["count_estimate"], rel=0.1)


def with_topics(model, topic):
    state = replace(model.state, topic=topic.astype(np.uint16))
    return authorless.Model(Job(model.corpus, model.settings, model.removed, state))


def test_a_topic_that_does_not_recur_gets_no_interval(model):
    topic = np.where(model.corpus.word % 16 == 0, 0, np.maximum(model.state.topic, 1))  # 0 has scraps of every theme
    found = authorless.effects(with_topics(model, topic), by="party", runs=3)
    assert [row(found, 0)[name] for name in ("recurs", "found_in", "low", "p_adjusted")] == [False, 1, None, None]
    assert row(found, 3)["low"] is not None
    assert "These topics do not recur in most of the 3 runs, and get no interval: 0." in found.notes


def test_runs_that_disagree_widen_the_interval(model, topic_of):
    k = topic_of(model, 0)
    right = (model.corpus.documents["party"] == "right").to_numpy()[model.corpus.page_document]
    stolen = np.repeat(right, model.corpus.lengths) & (np.arange(len(model.state.topic)) % 4 == 0)
    biased = with_topics(model, np.where(stolen, k, model.state.topic))
    one, three = (row(authorless.effects(biased, by="party", runs=n), k) for n in (1, 3))
    true = row(authorless.effects(model, by="party", runs=1), k)["estimate"]
    assert one["low"] > true > three["low"]
    assert three["between_runs"] == pytest.approx((one["estimate"] - true) / 3**0.5, rel=0.05)


def test_merged_and_dropped_topics_are_followed_in_every_run(model):
    plain = authorless.effects(model, by="party", runs=2).table["estimate"]
    merged = authorless.effects(model.edit(merge=[(3, 1)]), by="party", runs=2)
    assert merged.table["topic", "recurs"].rows() == [(0, True), (2, True), (3, True)]
    assert row(merged, 3)["estimate"] == pytest.approx(plain[1] + plain[3])
    dropped = authorless.effects(model.edit(drop=[0]), by="party", runs=2)
    assert dropped.table["topic"].to_list() == [1, 2, 3]
    assert dropped.table["share"].sum() == pytest.approx(1)
    assert dropped.table["between_runs"].max() < 0.005


def test_the_users_own_words_are_counted_as_a_check(model, tmp_path):
    (tmp_path / "words.csv").write_text("topic,word\n2,themeaa*\n2,themeaaab\n2,unheard\n")
    found = authorless.effects(model, by="party", words=tmp_path / "words.csv", runs=1)
    means = dict(model.corpus.documents.group_by("party").agg(pl.mean("truth")).rows())
    assert row(found, 2)["count_estimate"] == pytest.approx(means["right"] - means["left"])
    assert len(row(found, 1)["count_words"].split()) == 10
    assert "These words of --words occur nowhere in the corpus: 'unheard'." in found.notes


def test_an_effect_that_the_words_do_not_show_is_pointed_out(model, topic_of):
    found = authorless.effects(model, by="party", topic=topic_of(model, 0), words="themeac*", runs=1)
    assert any("does not confirm" in note for note in found.notes)


def test_the_command_keeps_its_runs_until_the_model_changes(model, tmp_path, monkeypatch):
    folder, table = authorless.Model(model.job).save(tmp_path / "run"), tmp_path / "e.csv"
    arguments = "effects", folder, "--by", "party", "--control", "year", "--runs", 2, "-o", table
    assert run(*arguments, "--shares", tmp_path / "s.svg", "--shares", tmp_path / "s.csv").status == 0
    first = table.read_bytes()
    assert pl.read_csv(table).columns[:6] == ["topic", "term", "estimate", "low", "high", "p_adjusted"]
    assert "clustered by source (12 clusters)" in (tmp_path / "e-methods.txt").read_text("utf-8")
    assert "right" in (tmp_path / "s.svg").read_text("utf-8")
    assert "--overwrite" in run(*arguments).err
    with monkeypatch.context() as patch:
        patch.setattr("authorless.analysis.further_runs.train", None)
        assert run(*arguments, "--overwrite").status == 0
    assert table.read_bytes() == first
    assert existing_runs(authorless.load(folder)) == 2
    assert existing_runs(authorless.resume(folder, sweeps=160)) == 1
