from dataclasses import replace

import numpy as np
import pytest
from support import planted_corpus

from authorless.data.corpus import Fate
from authorless.data.state import History
from authorless.measure.convergence import trend
from authorless.runtime import parallel
from authorless.settings import ComputeSettings, TrainSettings
from authorless.train import is_finished, loop, train
from authorless.train.schedule import WARM_SWEEPS, Schedule

CORPUS = planted_corpus(documents=4, length=40)
DEFAULT = TrainSettings(topics=8, grid=2)


@pytest.fixture(scope="module")
def settled():
    return train(CORPUS, DEFAULT)


def test_by_default_training_stops_once_the_fit_is_level(settled):
    assert settled.history.stop == "settled"
    assert WARM_SWEEPS < settled.sweeps < 600
    assert settled.history.updates == (settled.sweeps - WARM_SWEEPS) // 5
    assert trend(settled, DEFAULT) == "level"


def test_it_stops_at_the_same_model_after_an_interruption_on_other_threads(settled):
    with parallel.using(ComputeSettings(threads=3)):
        part = train(CORPUS, replace(DEFAULT, sweeps=settled.sweeps - 13))
        assert (part.history.stop, is_finished(part, DEFAULT)) == ("asked", False)
        whole = train(CORPUS, DEFAULT, start=part)
    assert (whole.sha256(), whole.history) == (settled.sha256(), settled.history)


def test_a_number_of_sweeps_goes_on_past_that_point_as_an_unbroken_run(settled):
    longer = replace(DEFAULT, sweeps=settled.sweeps + 25)
    resumed, unbroken = train(CORPUS, longer, start=settled), train(CORPUS, longer)
    assert (resumed.sha256(), resumed.history) == (unbroken.sha256(), unbroken.history)
    assert (resumed.sweeps, resumed.history.stop) == (longer.sweeps, "asked")


def test_an_edited_model_stays_finished(settled):
    assert is_finished(settled.follow(CORPUS.drop(CORPUS.word == 0, Fate.THINNED)), DEFAULT)


def test_a_model_that_never_settles_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(loop, "MOST_SWEEPS", 30)
    assert train(CORPUS, DEFAULT).history.stop == "limit"


def test_a_model_goes_on_from_its_pilot_without_warming_up_again():
    pilot = train(CORPUS, replace(DEFAULT, sweeps=130))
    state = train(CORPUS, replace(DEFAULT, sweeps=20), start=replace(pilot, history=pilot.history.after_pilot()))
    assert (state.sweeps, state.history.updates) == (20, 6)
    assert state.sha256() == train(CORPUS, replace(DEFAULT, sweeps=150)).sha256()


@pytest.mark.parametrize(
    ("given", "first", "updates"),
    [({"beta": 0.2}, (5, 0.2), 2), ({"burn_in": 0}, (5, 0.01), 4), ({"optimize_interval": 0}, (5, 0.01), 0)],
)
def test_any_option_for_the_priors_selects_mallets_schedule(given, first, updates):
    settings = replace(DEFAULT, **given)
    start = train(CORPUS, replace(settings, sweeps=0))
    assert (start.priors.alpha_sum, start.priors.beta) == first
    assert train(CORPUS, replace(settings, sweeps=85)).history.updates == updates
    assert Schedule.of(settings).updates_by(85) == updates


@pytest.mark.parametrize(
    ("slope", "noise", "history", "expected"),
    [
        (0.001, 0, {}, "rising"),
        (-0.001, 0, {}, "falling"),
        (0.00001, 0, {}, "level"),
        (0.0003, 0.05, {}, "level"),
        (0, 0, {"changed_at": 260}, None),
    ],
)
def test_the_trend_tells_rising_and_falling_from_noise(slope, noise, history, expected):
    trace = tuple((n, -9 + slope * n + noise * np.cos(np.pi * n / 10)) for n in range(10, 301, 10))
    schedule = Schedule.of(DEFAULT)
    assert schedule.trend(History(300, trace, **history), 10**6) == expected
    assert schedule.trend(History(160, trace[:16]), 10**6) is None
