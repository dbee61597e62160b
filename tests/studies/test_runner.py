"""The runner, driven through the cheapest kind of study."""

import json
import os

import polars as pl
import pytest
from loopback import cluster, eventually
from polars.testing import assert_frame_equal
from support import planted, run

import authorless
from authorless.settings.study import Plan
from authorless.studies import outcome, runner
from authorless.studies.conduct import is_study, resume_study
from authorless.studies.folder import reopen
from authorless.studies.topics import Topics

SMALL = {"topics": [2, 4], "runs": 2, "sweeps": 15, "treatment": "loo-05", "pretokenized": True}


@pytest.fixture(autouse=True)
def no_figure_files(monkeypatch):
    monkeypatch.setattr(outcome, "FIGURE_FORMATS", ())


@pytest.fixture(scope="module")
def table():
    texts, sources = planted(sources=4, documents=12, length=40)
    return pl.DataFrame({"text": texts, "source": sources})


@pytest.fixture(scope="module")
def unbroken(table):
    return authorless.study("topics", table, threads=1, **SMALL).tables["runs"]


@pytest.fixture
def started(monkeypatch):
    """The runs that begin. Any beyond the number in `started.room` die."""

    class Started(list):
        room = None

    seen, original = Started(), Topics.run

    def counted(self, labels, train):
        if seen.room is not None and len(seen) >= seen.room:
            raise OSError("No space left on device")
        seen.append((labels["topics"], labels["seed"]))
        return original(self, labels, train)

    monkeypatch.setattr(Topics, "run", counted)
    return seen


def test_threads_do_not_change_the_result(table, unbroken):
    assert_frame_equal(authorless.study("topics", table, threads=3, **SMALL).tables["runs"], unbroken)


@pytest.fixture(scope="module")
def client():
    """Its scheduler gives up a worker's tasks at the first death, as Dask by default does at the fourth."""
    with cluster(2, allowed_failures=0) as client:
        yield client


def test_worker_processes_do_the_runs_and_give_the_same_result(table, unbroken, started, client):
    found = authorless.study("topics", table, scheduler=client.scheduler.address, **SMALL)
    assert_frame_equal(found.tables["runs"], unbroken)
    assert not started


def test_an_interrupted_study_frees_the_workers(table, client, monkeypatch):
    def training():
        keys = client.run(lambda dask_worker: list(dask_worker.active_threads.values()))
        return any(key.startswith("_execute") for held in keys.values() for key in held)

    def interrupt_once_training(client):
        if training():
            raise KeyboardInterrupt
        return client.nthreads()

    monkeypatch.setattr(runner.parallel, "wait_for_workers", interrupt_once_training)
    with pytest.raises(KeyboardInterrupt):
        authorless.study("topics", table, scheduler=client, **SMALL | {"sweeps": 10_000_000})
    assert eventually(lambda: not training())


def test_a_worker_killed_in_a_study_costs_time_and_not_the_result(table, unbroken, client, tmp_path):
    def die_once_in_the_last_run():
        work = Topics.run

        def run(self, labels, train):
            if (labels["topics"], labels["seed"]) == (4, 1) and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os._exit(1)
            return work(self, labels, train)

        Topics.run = run

    client.run(die_once_in_the_last_run)
    assert_frame_equal(authorless.study("topics", table, scheduler=client, **SMALL).tables["runs"], unbroken)
    assert len(client.nthreads()) == 1


def test_an_interrupted_study_resumes_without_its_input_and_keeps_finished_runs(table, unbroken, started, tmp_path):
    table.write_csv(source := tmp_path / "texts.csv")
    started.room = 2
    with pytest.raises(OSError, match="No space") as failure:
        authorless.study("topics", source, tmp_path / "out", threads=1, **SMALL)
    assert "authorless resume" in failure.value.__notes__[0]
    assert is_study(tmp_path / "out")
    source.unlink()
    started.clear()
    started.room = None
    assert_frame_equal(resume_study(tmp_path / "out").tables["runs"], unbroken)
    assert sorted(started) == [(4, 0), (4, 1)]


def test_an_old_study_stays_until_its_replacement_has_finished(table, started, tmp_path):
    authorless.study("topics", table, tmp_path, **SMALL)
    (tmp_path / "notes.csv").write_text("mine")
    before = (tmp_path / "runs.csv").read_bytes()
    with pytest.raises(authorless.UserError, match="--overwrite"):
        authorless.study("topics", table, tmp_path, **SMALL)
    started.room = 0
    with pytest.raises(OSError, match="No space"):
        authorless.study("topics", table, tmp_path, overwrite=True, **SMALL | {"topics": 3})
    assert (tmp_path / "runs.csv").read_bytes() == before
    started.room = None
    resume_study(tmp_path)
    assert pl.read_csv(tmp_path / "runs.csv")["topics"].to_list() == [3, 3]
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_a_folder_of_the_users_own_is_never_replaced(table, tmp_path):
    (tmp_path / "overview.csv").write_text("mine")
    with pytest.raises(authorless.UserError, match="never replaced"):
        authorless.study("topics", table, tmp_path, overwrite=True, **SMALL)


def test_a_damaged_run_is_named_and_trained_again_once_deleted(table, unbroken, tmp_path):
    authorless.study("topics", table, tmp_path, **SMALL)
    damaged = next((tmp_path / "study" / "runs").iterdir())
    damaged.write_bytes(damaged.read_bytes()[:200])
    with pytest.raises(authorless.UserError, match=damaged.name):
        resume_study(tmp_path)
    damaged.unlink()
    assert_frame_equal(resume_study(tmp_path).tables["runs"], unbroken)


def test_a_run_is_the_model_that_fit_gives_with_the_same_options(table, tmp_path):
    options = SMALL | {"topics": 3, "runs": 1, "seed": 7, "alpha_sum": 5}  # the papers' priors, in fit too
    authorless.study("authorless", table, tmp_path, **options)
    del options["runs"]
    stored = reopen(tmp_path)[1].state({"treatment": "loo-05", "topics": 3, "seed": 7})
    assert stored.sha256() == authorless.fit(table, **options).state.sha256()


def test_the_command_estimates_the_time_and_takes_grids_in_either_form(table, tmp_path):
    table.write_csv(tmp_path / "texts.csv")
    grid = "--topics", "2,4", "--topics", 3, "--treatment", "none", "--runs", 1, "--sweeps", 5, "--pretokenized"
    done = run("study", "topics", tmp_path / "texts.csv", "-o", tmp_path / "out", *grid)
    assert done.status == 0
    assert "Training 3 models" in done.err
    summary = json.loads((tmp_path / "out" / "summary.json").read_text("utf-8"))
    assert summary["topics"] == [2, 3, 4]
    assert summary["recommendation"] in done.out
    again = run("resume", tmp_path / "out")
    assert (again.status, again.out) == (0, done.out)
    assert "Training" not in again.err


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"kind": "novels"}, "no study 'novels'"),
        ({"runs": 0}, "--runs is 0"),
        ({"topics": "10,many"}, "--topics is 'many'"),
        ({"treatments": "none,cp"}, "no treatment 'cp'"),
        ({"tagger": "en_core_web_sm"}, "--tagger serves only"),
    ],
)
def test_a_mistaken_plan_is_refused(mistake, message):
    with pytest.raises(authorless.UserError, match=message):
        Plan.asked(**{"kind": "topics", "runs": 2, "full": False, "treatments": None, "topics": None} | mistake)
