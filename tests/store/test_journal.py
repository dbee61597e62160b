"""Steps are saved at once, can be undone, and never touch the trained model."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import authorless
from authorless import UserError
from authorless.run.edits import Drop, Merge, Name, Note, Stop
from authorless.store.run_folder import holding
from authorless.workbench.live_run import LiveRun


@pytest.fixture(scope="module")
def original(tmp_path_factory, tiny):
    tiny.fit(folder := tmp_path_factory.mktemp("original"))
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def stored(folder):
    return {path.name: path.read_bytes() for path in (folder / "model").iterdir() if path.is_file()}


def test_steps_show_in_a_loaded_model_as_the_same_edit_would(folder):
    before, trained, live = stored(folder), authorless.load(folder), LiveRun(folder)
    for step in Name(1, "Sea"), Note(1, "calm"), Merge((0, 1)), Stop(("themeaaaa",)), Drop(2):
        live.do(step)
    model, edited = authorless.load(folder), trained.edit(merge=[0, 1], drop=2, stoplist=["themeaaaa"])
    assert model.topics.select("topic", "label", "note").rows() == [(0, "Sea", "calm"), (3, None, None)]
    assert model.state.sha256() == live.model.state.sha256() == edited.state.sha256()
    assert model.documents.equals(edited.documents)
    assert model.job.identity == trained.job.identity
    assert stored(folder) == before


def test_the_tables_and_methods_follow(folder):
    live = LiveRun(folder)
    assert not live.tables_are_stale
    live.do(Merge((3, 1)))
    assert live.tables_are_stale
    assert live.write_tables()
    assert not live.tables_are_stale
    assert pl.read_csv(folder / "topics.csv")["topic"].to_list() == [0, 2, 3]
    assert "topic 1 was merged into topic 3" in (folder / "methods.txt").read_text("utf-8")
    assert not (folder / "kept").exists()


def test_any_step_can_be_undone(folder):
    live = LiveRun(folder)
    trained = live.model
    merge, _, _ = (live.do(step) for step in (Merge((0, 1)), Name(2, "Law"), Stop(("themeaaaa",))))
    live.undo(merge.number)
    live.undo()
    assert live.model.topics["label"].to_list() == [None, None, "Law", None]
    assert live.model.topics.drop("label").equals(trained.topics)
    with pytest.raises(UserError, match="undone already"):
        live.undo(merge.number)


def test_a_step_that_another_tab_has_overtaken_is_refused(folder):
    first, second = LiveRun(folder), LiveRun(folder)
    first.do(Merge((0, 1)))
    for step in Drop(1), Name(1, "Sea"), Merge((2, 1)):
        with pytest.raises(UserError, match="merged into topic 0"):
            second.do(step)
    with pytest.raises(UserError, match="no word 'zebra'"):
        second.do(Stop(("zebra",)))
    assert second.journal.steps == [Merge((0, 1))]


def test_steps_taken_at_once_are_all_kept(folder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda topic: [LiveRun(folder).do(Name(topic, f"{topic}.{n}")) for n in range(3)], range(4)))
    assert authorless.load(folder).job.labels == {topic: f"{topic}.2" for topic in range(4)}
    assert LiveRun(folder).journal.version == 12


def test_a_step_is_saved_while_a_command_holds_the_folder(folder):
    live = LiveRun(folder)
    with holding(folder, overwrite=True):
        live.do(Name(0, "Sea"))
        assert not live.write_tables()
    assert authorless.load(folder).job.labels == {0: "Sea"}


def test_steps_outlast_more_sweeps_but_not_another_run(folder, tiny):
    live = LiveRun(folder)
    live.do(Name(0, "Sea"))
    live.do(Drop(1))
    authorless.resume(folder, sweeps=8)
    assert pl.read_csv(folder / "topics.csv").select("topic", "label").rows() == [(0, "Sea"), (2, None), (3, None)]
    assert live.model.state.sweeps == 8
    tiny.fit(folder, overwrite=True, seed=1)
    assert not authorless.load(folder).job.labels
    with pytest.raises(UserError, match="Another run has taken"):
        live.do(Name(0, "Sea"))


def test_a_model_saved_over_its_own_run_has_each_step_once(folder):
    LiveRun(folder).do(Merge((0, 1)))
    authorless.load(folder).save(folder, overwrite=True)
    assert authorless.load(folder).summary["edits"] == [{"merge": [[0, 1]]}]


def test_a_stem_is_stopped_with_all_its_forms(tiny, tmp_path):
    tiny.fit(tmp_path, stem="truncate-7")
    (live := LiveRun(tmp_path)).do(Stop((live.model.corpus.vocabulary.sort()[-1],)))
    assert not live.model.corpus.vocabulary.str.starts_with("themeac").any()
    assert live.model.corpus.vocabulary.str.starts_with("themeab").any()


def test_a_damaged_journal_is_named(folder):
    LiveRun(folder).do(Name(0, "Sea"))
    (path,) = (folder / "model/journal").glob("*.json")
    path.write_text(path.read_text().replace('"topic": 0', '"topic": 9'))
    with pytest.raises(UserError, match=f"{path.name}' is damaged"):
        authorless.load(folder)
