"""Runs and studies that release 0.1 stored open whole, and what is said about them stays true."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import authorless
from authorless.run.edits import Merge
from authorless.store.format_1 import LATER_OPTIONS
from authorless.workbench.live_run import LiveRun

FIRST = Path(__file__).parents[1] / "data" / "format-1"


def test_a_model_of_the_first_format_opens_whole(tmp_path):
    expected = json.loads((FIRST / "expected.json").read_bytes())
    model = authorless.load(FIRST / "run")
    corpus = model.corpus
    assert model.state.sha256() == expected["state_sha256"]
    words = model.top_words.group_by("topic").agg(words=pl.col("word").str.join(" "))
    topics = model.topics.select("topic", "tokens", "label").join(words, "topic", maintain_order="left")
    assert topics.to_dicts() == expected["topics"]
    assert corpus.text.of(range(corpus.page_count)) == expected["texts"]
    assert corpus.documents.select("id", "source", "year").to_dicts() == expected["documents"]
    assert np.bincount(corpus.prepared.tag).tolist() == expected["tag_counts"]
    assert corpus.prepared.tag_names == ("", "NN", "NNP")
    assert model.summary["edits"] == [{"stoplist": ["harbour"], "stem": "lancaster"}]
    assert model.summary["tokens_removed_as"].items() >= expected["tokens_removed_as"].items()
    assert model.baseline.state.sha256() == expected["baseline_sha256"]
    model.baseline.save(tmp_path)
    assert authorless.resume(tmp_path, sweeps=61).state.sweeps == 61


WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["nltk", "simplemma", "krovetzstemmer", "distributed", "sklearn", "spacy"]))
import authorless
print(authorless.load(sys.argv[1]).corpus.vocabulary.to_list())
"""


def test_a_stemmed_model_loads_without_the_stemmer():
    loaded = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS, FIRST / "run"], capture_output=True, text=True)
    assert "'voyages'" in loaded.stdout, loaded.stderr


STATES = json.loads((FIRST / "states.json").read_bytes())


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(FIRST / name, tmp_path / name)


@pytest.mark.parametrize("name", ["run", *STATES])
def test_a_finished_run_can_be_reported_edited_and_used(copy, name, tmp_path):
    folder = copy(name)
    digest = STATES.get(name) or json.loads((FIRST / "expected.json").read_bytes())["state_sha256"]
    assert authorless.report(folder, labels={0: "Sea"}).state.sha256() == digest
    assert authorless.resume(folder).state.sha256() == digest
    edited = authorless.edit(folder, tmp_path / "edited", stoplist=["ship"], merge=[1, 0])
    assert "ship" not in edited.corpus.vocabulary
    assert edited.topics["topic"][0] == 1
    shares = authorless.infer(folder, ["The ship, the court and the storm."]).select(pl.selectors.starts_with("topic_"))
    assert shares.to_numpy().sum() == pytest.approx(1)


def test_options_that_came_later_say_what_was_done_then():
    model = authorless.load(FIRST / "guided")
    assert "the" in model.corpus.vocabulary
    assert (model.settings.treat.thin_common, model.settings.prepare.preset) == (0, "paper")
    assert (
        model.summary["settings"].items()
        >= json.loads((FIRST / "guided/summary.json").read_bytes())["settings"].items()
    )
    for said in "for 65 sweeps", "every 20 sweeps after the first 50", "up to 20 sweeps", "authorless 0.1 ":
        assert said in model.methods
    for unsaid in "function words", "published rules", "levelled off", "commonest words":
        assert unsaid not in model.methods


def test_every_option_that_came_later_has_a_value_for_them():
    stored = json.loads((FIRST / "guided/summary.json").read_bytes())["settings"]
    assert authorless.Settings().stored().keys() - stored.keys() == LATER_OPTIONS.keys()


def test_an_edit_that_was_trained_further_is_told_from_one_that_was_not():
    assert "with each token keeping its topic" in authorless.load(FIRST / "run").methods
    assert "keeping its topic" not in authorless.load(FIRST / "resumed-edit").methods


def test_a_run_that_was_interrupted_in_training_ends_as_the_unbroken_one_did(copy):
    assert authorless.resume(copy("in-training")).state.sha256() == STATES["guided"]


def test_a_run_that_was_interrupted_in_its_pilot_is_finished_and_said_to_be_of_this_release(copy):
    model = authorless.resume(copy("in-pilot"))
    assert (model.state.sweeps, model.job.release) == (65, authorless.__version__)
    assert model.summary["tokens_removed_as"]["thinned"] > 0


def test_its_journal_outlasts_storing_it_in_the_new_format(copy):
    LiveRun(folder := copy("guided")).do(Merge((0, 1)))
    assert authorless.resume(folder, sweeps=66).topics["topic"].to_list() == [0, 2]
    assert authorless.load(folder).job.release == "0.1"


def test_its_tables_may_hold_the_users_notes_and_are_kept(copy):
    path = copy("guided") / "topics.csv"
    pl.read_csv(path).with_columns(mine=pl.lit("read again")).write_csv(path)
    before = path.read_bytes()
    authorless.report(path.parent)
    assert (path.parent / "kept/topics.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["study", "in-study"])
def test_a_study_gives_the_results_that_it_gave(copy, name, monkeypatch):
    monkeypatch.setattr("authorless.studies.outcome.Study.write", lambda *_: None)
    old = pl.read_csv(FIRST / "study/runs.csv")
    runs = authorless.resume(copy(name)).tables["runs"]
    assert_frame_equal(runs.select(old.columns), old, check_dtypes=False, abs_tol=1e-5)
