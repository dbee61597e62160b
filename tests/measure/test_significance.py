import numpy as np
import polars as pl
import pytest
from scipy import stats

from authorless.measure.significance import differences, intervals

SCORES = {"none": [1.0, 2.0, 4.0, 3.0], "a": [1.5, 2.4, 4.7, 3.5], "b": [1.2, 1.7, 4.4, 3.0]}
RUNS = pl.DataFrame([{"arm": arm, "seed": n, "x": x} for arm, xs in SCORES.items() for n, x in enumerate(xs)])


def test_intervals_are_students():
    row = intervals(RUNS, ["arm"], ["x"]).row(1, named=True)
    assert (row["low"], row["high"]) == pytest.approx(tuple(stats.ttest_1samp(SCORES["a"], 0).confidence_interval()))


def test_differences_are_paired_by_seed_and_corrected_for_the_number_of_arms():
    table = differences(RUNS.sample(fraction=1, shuffle=True, seed=1), ["arm"], ["x"], {"arm": "none"}).sort("arm")
    expected = [stats.ttest_rel(SCORES[arm], SCORES["none"]).pvalue for arm in "ab"]
    assert table["p"].to_list() == pytest.approx(expected)
    assert table["p_holm"].to_list() == pytest.approx([2 * expected[0], expected[1]])
    assert table["significant"].to_list() == [True, False]


def test_more_topics_in_a_run_add_no_significance():
    many = pl.concat([RUNS] * 50)
    tests = [differences(table, ["arm"], ["x"], {"arm": "none"}) for table in (RUNS, many)]
    assert tests[1]["runs"].to_list() == [4, 4]
    assert tests[1]["p"].to_list() == pytest.approx(tests[0]["p"].to_list())


def test_one_run_has_no_interval_and_is_never_significant():
    table = differences(RUNS.filter(seed=0), ["arm"], ["x"], {"arm": "none"})
    assert table.select("low", "high", "p", "significant").rows() == [(None, None, None, False)] * 2


def test_arms_that_never_differ_are_not_significant():
    table = differences(RUNS.with_columns(x=np.zeros(12)), ["arm"], ["x"], {"arm": "none"})
    assert table["p"].to_list() == [1, 1]


def test_the_interval_of_a_share_ends_at_zero_and_one():
    table = pl.DataFrame({"arm": "a", "seed": [0, 1], "source_specific": [0.0, 0.3], "npmi": [0.0, 0.3]})
    share, score = intervals(table, ["arm"], ["source_specific", "npmi"]).select("low", "high").rows()
    assert share == (0, 1)
    assert score == pytest.approx((-1.756, 2.056), abs=0.001)
