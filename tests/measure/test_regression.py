from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

from authorless.measure.regression import ClusteredRegression

TABLE = pl.read_csv(Path(__file__).parents[1] / "data" / "clustered_shares.csv")
SOURCE = TABLE["source"].rank("dense").to_numpy() - 1
PARTY, YEAR = (TABLE["party"] == "b").to_numpy(), TABLE["year"].to_numpy() - 1900
PLAIN, FIXED = np.column_stack([PARTY, YEAR, YEAR**0]), np.column_stack([YEAR, np.eye(8)[SOURCE], YEAR**0])
SHARE = sparse.csr_array(TABLE.select("share").to_numpy())


def regression(design, cluster=SOURCE):
    return ClusteredRegression(sparse.csr_array(design.astype(float)), cluster)


@pytest.mark.parametrize(
    ("design", "cluster", "column", "expected"),
    [  # from clubSandwich 0.5.8, by validation/club_sandwich.R
        (PLAIN, SOURCE, 0, (4.138436670e-06, 3.453338236e-02, 3.061313158)),
        (PLAIN, SOURCE, 1, (0.001940167639, 0.001774172066, 5.496937478)),
        (FIXED, SOURCE, 0, (0.000579099306, 0.000671695520, 4.151188430)),
        (PLAIN, np.arange(len(TABLE)), 0, (4.138436670e-06, 1.867962406e-02, 35.66878296)),
    ],
)
def test_estimates_errors_and_degrees_of_freedom_equal_club_sandwichs(design, cluster, column, expected):
    found = regression(design, cluster).estimate(np.eye(design.shape[1])[[column]], SHARE, correlation=np.zeros(1))
    assert (found.value.item(), found.variance.item() ** 0.5, found.freedom.item()) == pytest.approx(expected, rel=1e-7)


def test_degrees_of_freedom_under_correlation_are_those_of_the_dense_formula():
    inverse, members = np.linalg.inv(PLAIN.T @ PLAIN), np.eye(8)[SOURCE]
    residual, weights = np.eye(len(PLAIN)) - PLAIN @ inverse @ PLAIN.T, PLAIN @ inverse[0]
    values, vectors = np.linalg.eigh(residual * (members @ members.T))
    spread = residual @ (members * (vectors @ (vectors.T @ weights / values**0.5))[:, None])
    roots = np.linalg.eigvalsh(spread.T @ (0.4 * np.eye(len(PLAIN)) + 0.6 * members @ members.T) @ spread)
    found = regression(PLAIN).estimate(np.eye(3)[:1], SHARE, correlation=np.array([0.6]))
    assert found.freedom.item() == pytest.approx(roots.sum() ** 2 / (roots**2).sum())


def test_a_contrast_that_is_confounded_or_rests_on_one_cluster_has_no_variance():
    confounded = regression(np.column_stack([PARTY, FIXED])).estimate(np.eye(11)[:2], SHARE)
    assert np.isnan(confounded.value).ravel().tolist() == [True, False]
    lonely = regression(np.column_stack([SOURCE == 6, PLAIN])).estimate(np.eye(4)[[0, 2]], SHARE)
    assert np.isfinite(lonely.value).all()
    assert np.isnan(lonely.variance).ravel().tolist() == [True, False]


@pytest.mark.parametrize("sources", [8, 30, 200])
@pytest.mark.parametrize("length", [20, 2000])
def test_intervals_cover_a_true_zero_95_times_in_100_with_unequal_sources(sources, length):
    rng, trials = np.random.default_rng(sources), 2000
    cluster = np.repeat(np.arange(sources), np.ceil(rng.lognormal(1.8, 0.7, sources)).astype(int))
    taste = rng.beta(4, 16, (sources, trials))[cluster]
    shares = sparse.csr_array(rng.binomial(length, rng.beta(10 * taste, 10 * (1 - taste))) / length)
    year = rng.normal(size=sources)[cluster] + rng.normal(0, 0.5, len(cluster))
    found = regression(np.column_stack([cluster % 2, year, year**0]), cluster).estimate(np.eye(3)[:2], shares)
    covered = abs(found.value) < stats.t.ppf(0.975, found.freedom) * found.variance**0.5
    assert covered.mean(axis=1) == pytest.approx(0.95, abs=0.03)


def test_the_correlation_within_clusters_is_recovered():
    rng, cluster = np.random.default_rng(0), np.repeat(np.arange(300), np.arange(300) % 9 + 1)
    outcomes = 0.7**0.5 * rng.normal(size=(len(cluster), 50)) + 0.3**0.5 * rng.normal(size=(300, 50))[cluster]
    found = regression(np.eye(2)[cluster % 2], cluster).correlation(sparse.csr_array(outcomes))
    assert found.mean() == pytest.approx(0.3, abs=0.015)


def test_the_unit_of_a_column_changes_nothing_and_a_constant_has_no_variance():
    plain, huge = (regression(PLAIN * [1, unit, 1]).estimate(np.eye(3)[1:2], SHARE) for unit in (1, 1e13))
    assert huge.variance * 1e26 == pytest.approx(plain.variance)
    assert np.isnan(
        regression(PLAIN).estimate(np.eye(3), sparse.csr_array(np.full((len(PLAIN), 1), 0.3))).variance
    ).all()
