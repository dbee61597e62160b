"""After a stop at any step, a run is finished as if it had not been stopped."""

import errno
import itertools
import os
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import planted, run, spelled

import authorless
from authorless import UserError, pipeline
from authorless.run import checkpoints

GUIDED = {"treatment": "guided", "pilot_sweeps": 10, "baseline": True}


def identity(model):
    state = model.state
    own = state.sha256(), state.alpha.tolist(), state.beta, state.trace, model.removed.rows(), model.notes
    return own, model.baseline and identity(model.baseline)


@pytest.fixture
def checkpoint_every_sweep(monkeypatch):
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "MOST_SHARE", float("inf"))


@pytest.fixture
def without_tables(monkeypatch):
    monkeypatch.setattr("authorless.model.write_views", lambda _, folder: (folder / "summary.json").write_text("{}"))


def as_kills_leave_it(folder, work):
    """Copies of a folder, from just before and after each change to a manifest while some work runs."""
    copies = []

    def copy():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(shutil, "copystat", lambda *_, **__: None)
            copies.append(shutil.copytree(folder, folder.with_name(f"killed-{len(copies)}")))

    def watched(change):
        def call(*paths, **options):
            if decisive := "authorless.json" in str(paths[-1]) or "authorless-next.json" in str(paths[-1]):
                copy()
            change(*paths, **options)
            if decisive and change.__name__ != "replace":
                copy()

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink"):
            patch.setattr(os, name, watched(getattr(os, name)))
        work()
    return copies


@pytest.mark.usefixtures("checkpoint_every_sweep", "without_tables")
def test_a_kill_at_any_step_loses_nothing(tmp_path, tiny, files_in):
    corpus, folder = tiny.write(tmp_path / "corpus.csv"), tmp_path / "run"
    expected = identity(tiny.fit(None, corpus, **GUIDED))
    killed = as_kills_leave_it(folder, lambda: tiny.fit(folder, corpus, **GUIDED))
    early = [copy for copy in killed if not list(copy.glob("model/authorless*.json"))]
    assert len(early) == 2
    assert len(killed) > 20
    for copy in early:
        with pytest.raises(UserError, match=r"Nothing has been saved|not a run folder"):
            authorless.resume(copy)
        assert identity(tiny.fit(copy, corpus, **GUIDED)) == expected
    corpus.unlink()
    for copy in killed:
        assert identity(authorless.resume(copy)) == expected
        assert files_in(copy) == files_in(folder)


@pytest.mark.usefixtures("without_tables")
@pytest.mark.parametrize(("had_baseline", "baseline"), [(True, True), (True, False), (False, True)])
def test_a_kill_in_an_overwrite_leaves_the_old_run_or_the_new(tmp_path, tiny, files_in, had_baseline, baseline):
    folder = tmp_path / "run"
    old, new = identity(tiny.fit(folder, seed=1, baseline=had_baseline)), identity(tiny.fit(baseline=baseline))
    old_files, outcomes = files_in(folder), []
    for copy in as_kills_leave_it(folder, lambda: tiny.fit(folder, baseline=baseline, overwrite=True)):
        trained = '"sweeps": 6,\n  "trace"' in "".join(p.read_text() for p in copy.glob("model/*-next.json"))
        if not trained and len(set(outcomes)) < 2 and (copy / "summary.json").exists():
            assert identity(authorless.load(copy)) == old
        found = identity(authorless.resume(copy))
        assert (found, files_in(copy)) in [(old, old_files), (new, files_in(folder))]
        outcomes.append(found == new)
    assert outcomes == sorted(outcomes)
    assert outcomes.count(False) == 1 + baseline


@pytest.mark.usefixtures("checkpoint_every_sweep")
@pytest.mark.parametrize("room", [5, 32, 40, 56, 78])
def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(tmp_path, tiny, files_in, room):
    corpus, folder, writes = tiny.write(tmp_path / "corpus.csv"), tmp_path / "run", itertools.count()
    command = "fit", corpus, "--baseline", "--topics", 4, "--sweeps", 6, "--treatment", "loo-05", "--max-doc-share", 1

    def fsync(_):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        failed = run(*command, "-o", folder, "-q")
    assert failed.status == 1
    assert f"no room in '{folder}" in failed.err
    assert folder.exists() == (f"authorless resume {folder}" in failed.err) == (room > 20)
    assert (run("resume", folder, "-q") if folder.exists() else run(*command, "-o", folder, "-q")).status == 0
    run(*command, "-o", tmp_path / "unbroken", "-q")
    assert files_in(folder) == files_in(tmp_path / "unbroken")
    for name in ("topics.csv", "documents.csv", "removed.csv", "baseline/topics.csv"):
        assert (folder / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()


def interrupt(*_, **__):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "step", ["authorless.run.guided.train", "authorless.pipeline.train", "authorless.model.write_tables"]
)
def test_no_list_or_input_is_read_again(tmp_path, tiny, step):
    stop, keep = tmp_path / "stop.txt", tmp_path / "keep.txt"
    stop.write_text("themeaaab")
    keep.write_text("nameaaaa\nnameabaa")
    corpus = tiny.write(tmp_path / "corpus.csv")
    options = GUIDED | {"stoplist": stop, "keep": keep, "stem": "truncate-8", "dedupe": "near"}
    expected = tiny.fit(None, corpus, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(step, interrupt)
        with pytest.raises(KeyboardInterrupt) as stopped:
            tiny.fit(tmp_path / "my run", corpus, **options)
    assert f"authorless resume '{tmp_path / 'my run'}'" in stopped.value.__notes__[0]
    corpus.write_text("author,text\nAnn,something else")
    stop.unlink()
    keep.unlink()
    resumed = authorless.resume(tmp_path / "my run")
    assert identity(resumed) == identity(expected)
    assert resumed.documents.equals(expected.documents)


def mannered_twice():
    """Authors with an appetite for one theme each, in two eras that have words of their own."""
    texts, authors = planted(4, documents=40, themes=8, name_share=0, appetite=np.ones((4, 8)) + 8 * np.eye(4, 8))
    eras = [spelled("era", n % 2) for n in range(len(texts))]
    texts = [f"{text}{f' {eras[n]}' * 12}{f' {eras[n % 5 // 4]}' * 4}" for n, text in enumerate(texts)]
    table = pl.DataFrame({"text": texts, "author": authors, "era": eras})
    options = {"topics": 8, "sweeps": 3, "pilot_sweeps": 60, "max_doc_share": 1, "treatment": "guided-2"}
    return {"inputs": table, "source": ["author", "era"], **options}


@pytest.mark.usefixtures("without_tables")
@pytest.mark.parametrize("stop", [12, 45])
def test_an_interrupted_pilot_is_stored_and_goes_on_from_its_last_sweep(tmp_path, monkeypatch, stop):
    offered = []

    def offer(checkpoint, current):
        if checkpoint.stage == "pilot" and checkpoint.save:
            offered.append(current().sweeps)
            if offered[-1] == stop and offered.count(stop) == 1:
                checkpoint.reach(current())
                raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints.Checkpoints, "offer", offer)
    expected = authorless.fit(**mannered_twice())
    assert set(expected.removed["source_column"]) == {"source", "era"}
    with pytest.raises(KeyboardInterrupt):
        authorless.fit(**mannered_twice(), output=tmp_path)
    before = len(offered)
    assert identity(authorless.resume(tmp_path)) == identity(expected)
    assert offered[before] == stop
    assert not list(tmp_path.glob("model/pilot*"))


def test_an_unfinished_run_is_not_loaded_and_says_how_to_finish_it(tmp_path, tiny, monkeypatch):
    monkeypatch.setattr(pipeline, "train", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tiny.fit(tmp_path)
    with pytest.raises(UserError, match=r"has not finished\. Finish it with: authorless resume"):
        authorless.load(tmp_path)


@pytest.mark.usefixtures("without_tables")
def test_more_sweeps_give_the_longer_run_and_keep_the_shorter_until_then(tmp_path, tiny):
    folder = tmp_path / "run"
    short, long = identity(tiny.fit(folder, **GUIDED)), identity(tiny.fit(sweeps=21, **GUIDED))
    killed = as_kills_leave_it(folder, lambda: authorless.resume(folder, sweeps=21))
    assert identity(authorless.load(folder)) == long
    assert identity(authorless.load(killed[4])) == short
    assert [identity(authorless.resume(copy)) for copy in killed] == [short] * 2 + [long] * (len(killed) - 2)


def test_fewer_sweeps_than_were_made_are_refused(tmp_path, tiny):
    before = identity(tiny.fit(tmp_path))
    refused = run("resume", tmp_path, "--sweeps", 3)
    assert (refused.status, "has made 6 already" in refused.err, "saved" in refused.err) == (2, True, False)
    assert identity(authorless.load(tmp_path)) == before


def test_checkpoints_take_under_a_fiftieth_of_the_time_however_slow_the_disk(tiny, monkeypatch):
    job, clock, saved = replace(tiny.fit(sweeps=0).job, state=None), [0.0], []
    job, real_train = replace(job, settings=job.settings.changed(sweeps=1000)), pipeline.train

    def slow_train(*arguments, checkpoint, **options):
        def after_ten_seconds(state):
            clock[0] += 10
            checkpoint(state)

        return real_train(*arguments, checkpoint=after_ten_seconds, **options)

    def slow_save(job):
        clock[0] += 8
        saved.append(job.state.sweeps)

    monkeypatch.setattr(pipeline, "train", slow_train)
    monkeypatch.setattr(checkpoints, "time", type("Clock", (), {"perf_counter": lambda: clock[0]}))
    pipeline.trained(job, slow_save)
    assert (saved[0], saved[-1]) == (0, 1000)
    assert 0.005 < 8 * len(saved) / clock[0] < 0.02


def test_a_study_is_resumed_by_the_same_command(tmp_path, tiny, monkeypatch):
    from authorless.studies import conduct

    corpus, folder = tiny.write(tmp_path / "corpus.csv"), tmp_path / "study"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conduct, "run_missing", interrupt)
        options = "--runs", 1, "--sweeps", 2, "--topics", 3, "--stem", "truncate-8", "--max-doc-share", 1
        stopped = run("study", "stemming", corpus, "-o", folder, *options)
    assert (stopped.status, f"authorless resume {folder}" in stopped.err) == (130, True)
    assert "holds a study" in run("resume", folder, "--sweeps", 9).err
    corpus.unlink()
    monkeypatch.setattr("authorless.studies.outcome.Study.write", lambda *_: None)
    resumed = run("resume", folder)
    assert (resumed.status, "truncate-8" in resumed.out) == (0, True)
