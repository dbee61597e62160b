"""Each source has five names of its own, a fifth of its tokens, and all sources share six themes."""

from itertools import combinations

import polars as pl
import pytest
from scipy import stats
from support import planted

import authorless
from authorless.data.corpus import Corpus
from authorless.studies.authorless.advice import mildest
from authorless.studies.authorless.figures import CURVE_HEIGHT, LEAST_WIDTH, LETTER, LINE, label_places
from authorless.studies.authorless.word_rates import word_rates

QUICK = {"topics": 4, "runs": 1, "sweeps": 5, "pretokenized": True}


@pytest.fixture(scope="module")
def table():
    texts, sources = planted()
    return pl.DataFrame({"text": texts, "source": sources, "title": [f"{source}'s book" for source in sources]})


@pytest.fixture(scope="module")
def study(table):
    grid = {"treatment": "af-1,af-8,cp-001", "topics": 14, "runs": 3}
    return authorless.study("authorless", table, sweeps=100, pretokenized=True, **grid)


def test_the_treatment_that_removes_the_names_is_recommended(study):
    overview = study.tables["overview"].rows_by_key("treatment", named=True, unique=True)
    assert overview["none"]["source_specific"] > 0.4
    assert overview["af-1"]["tokens_removed"] == pytest.approx(0.2, abs=0.01)
    assert study.summary["recommended"] == {"treatment": "af-1", "topics": 14, "does_the_job": True}
    assert "Use --treatment af-1" in study.recommendation


def test_a_treatment_that_leaves_nothing_is_skipped_and_named(study):
    assert "af-8" not in study.tables["runs"]["treatment"]
    assert any(note.startswith("af-8 is left out") for note in study.notes)


def test_type_loss_counts_the_names(study):
    assert study.tables["loss"].filter(treatment="af-1")["types_removed"][0] == pytest.approx(40 / 190)


def test_only_names_are_marked_as_one_sources_words(study):
    words = study.tables["examples"].filter(treatment="none")["words"].str.split(" ").explode()
    assert words.filter(words.str.starts_with("name")).str.ends_with("*").all()
    themes = study.tables["topics"].filter(treatment="none", source_specific=False)["words"]
    assert not themes.str.contains(r"^theme\w+\*").any()


def test_topics_of_names_vanish_and_themes_stay(study):
    fates = study.tables["alignment"].filter(pl.col("fate") != "appears", treatment="af-1")
    names = pl.col("untreated_words").str.starts_with("name")
    assert (fates.filter(names)["fate"] == "vanishes").mean() > 0.9
    assert fates.filter(~names)["fate"].is_in(["persists", "splits"]).mean() > 0.9


def test_the_control_is_the_untreated_model_edited_with_the_same_tokens(study, table):
    options = {"treatment": "none", "topics": 14, "sweeps": 100, "burn_in": 50, "seed": 1, "pretokenized": True}
    edited = authorless.fit(table, **options).edit(treatment="af-1")
    control = study.tables["post_hoc_runs"].filter(treatment="af-1", seed=1, removed="after training")
    assert control["author_entropy"][0] == pytest.approx(edited.topics["author_entropy"].mean())


def test_significance_is_a_test_over_runs(study):
    scores = [study.tables["runs"].filter(treatment=name)["coherence"] for name in ("af-1", "none")]
    tested = study.tables["differences"].filter(treatment="af-1", measure="coherence")
    assert tested["p"][0] == pytest.approx(stats.ttest_rel(*scores).pvalue)


def test_two_seeds_are_said_to_be_too_few_to_find_a_change(table):
    found = authorless.study("authorless", table, treatment="af-1", topics=14, runs=2, sweeps=60, pretokenized=True)
    assert "With only 2 seeds, the study could not have found" in found.recommendation
    assert "no significant" not in found.recommendation
    assert any("could not have found" in note for note in found.notes)


def test_the_names_of_treatments_at_zero_cover_no_dot_and_no_other_name():
    names = ["af-5", "c-05", "cp-01", "cp-05", "loo-01", "loo-05", "guided-6", "guided"]
    removed = [0.2, 0.2, 0.2, 0.201, 0.202, 0.21, 0.22, 0.22]
    points = pl.DataFrame({"treatment": names, "method": "", "tokens_removed": removed, "mean": 0.0})
    places = label_places(points, 0.25, 0.5).select(
        x=pl.col("tokens_removed") * LEAST_WIDTH / 0.25,
        y=pl.col("mean") * CURVE_HEIGHT / 0.5,
        half=pl.col("treatment").str.len_chars() * LETTER / 2,
    )
    assert places["y"].min() >= 4  # above the dots
    for (x, y, half), (other_x, other_y, other_half) in combinations(places.rows(), 2):
        assert abs(x - other_x) >= half + other_half or abs(y - other_y) >= LINE


def test_a_topic_of_names_is_led_by_its_source_and_that_sources_works(study):
    rows = study.tables["top_sources"].filter(pl.col("words").str.starts_with("name"), treatment="none")
    assert len(rows) > 4
    for words, sources, works in rows.select("words", "top_sources", "top_works").iter_rows():
        owners = {f"Author {word[4:6]}" for word in words.split() if word.startswith("name")}
        assert sources.split(" (")[0] in owners
        assert works.split("'s book")[0] in owners


def test_every_figure_is_valid_and_every_file_is_written(study, tmp_path, monkeypatch):
    monkeypatch.setattr("authorless.studies.outcome.FIGURE_FORMATS", ("svg",))
    study.write(tmp_path)
    assert {"curve", "metrics_by_topics", "word_rates", "coherence", "loss", "stability"} <= study.figures.keys()
    assert "af-1" in (tmp_path / "figures" / "curve.svg").read_text("utf-8")
    assert {path.stem for path in tmp_path.glob("*.csv")} == study.tables.keys()
    assert "Use --treatment af-1" in study._repr_html_()


def test_cut_offs_are_quantiles_of_the_gamma_fitted_to_all_sources():
    corpus = Corpus.from_tokens([["ahab"] * 50 + ["sea"] * 50, ["sea"] * 100, ["sea"] * 100], ["a", "b", "c"])
    # Rates of 5,000, 0 and 0 have the mean 5000/3 and the variance 5000²/3: shape 1/3 and scale 5,000.
    cutoffs = word_rates(corpus).cutoffs.filter(word="ahab")
    assert cutoffs["rate"].to_list() == pytest.approx(stats.gamma(1 / 3, scale=5000).isf([0.1, 0.05, 0.01]))


@pytest.mark.parametrize(
    ("shares", "expected"),
    [([0.5, 0.05, 0.0], ("mild", True)), ([0.5, 0.2, 0.1], ("strong", False)), ([0.02, 0.0, 0.0], ("none", True))],
)
def test_the_mildest_treatment_that_meets_the_aim_wins(shares, expected):
    means = pl.DataFrame({"treatment": ["none", "mild", "strong"], "tokens_removed": [0.0, 0.1, 0.2], "flag": shares})
    choice = mildest(means.reverse(), ["flag"])
    assert (choice["treatment"], choice["does_the_job"]) == expected


def test_a_second_source_column_is_measured_too(table):
    decades = table.with_columns(decade=pl.int_range(pl.len()) % 3)
    found = authorless.study("authorless", decades, source=["source", "decade"], treatment="loo-05", **QUICK)
    assert found.tables["overview"]["source_specific_decade"].to_list() == [0, 0]


def test_no_treatment_and_one_run_still_give_a_report(table):
    found = authorless.study("authorless", table, treatment="none", **QUICK)
    assert "stability" not in found.figures
    assert any("--runs 5" in note for note in found.notes)


def test_a_corpus_without_sources_is_refused_with_its_columns(table):
    with pytest.raises(authorless.UserError, match=r"at least two.*'title'.*--source"):
        authorless.study("authorless", table.drop("source"), **QUICK)
