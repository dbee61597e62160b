"""A stored model comes back exactly, or is refused with the reason."""

import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import authorless
from authorless import UserError, pipeline
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.run.edits import Edit
from authorless.run.job import Job
from authorless.settings import Settings
from authorless.store.ledger import sha256_of
from authorless.store.manifest import checksum_of
from authorless.store.model_reader import read_model
from authorless.store.model_writer import ModelWriter
from authorless.store.states import StateFolder
from authorless.treat.subsample import NO_RATES

PAGES = st.lists(st.lists(st.text(max_size=3), max_size=6), min_size=1, max_size=6)
PRIORS = st.floats(1e-10, 1e6)


def described(job):
    corpus, state = job.corpus, job.state
    arrays = corpus.word, corpus.offsets, corpus.fate, corpus.renamed, corpus.prepared.word, state.topic, state.alpha
    tables = corpus.vocabulary.to_list(), corpus.prepared.vocabulary.to_list(), corpus.documents.rows()
    return [a.tolist() for a in arrays], tables, state.beta, state.trace, job.settings, job.labels, job.notes


@given(PAGES, st.lists(PRIORS, min_size=1, max_size=4), PRIORS, st.text(), st.integers(0, 2**63 - 1), st.booleans())
def test_any_job_comes_back_exactly(tmp_path_factory, pages, alpha, beta, text, seed, treated):
    rng, corpus = np.random.default_rng(seed), Corpus.from_tokens(pages, [text or None] * len(pages))
    if treated:
        corpus = corpus.drop(rng.random(len(corpus.word)) < 0.3, Fate.THINNED)
        corpus = corpus.rename([word[:1] for word in corpus.vocabulary])
    topic = rng.integers(len(alpha), size=len(corpus.word), dtype=np.uint16)
    state = State(corpus, topic, Priors(np.array(alpha), beta), History(10, ((10, -beta),)))
    job = Job(corpus, Settings().changed(topics=len(alpha), seed=seed), NO_RATES, state, (), (text,), {0: text})
    ModelWriter(folder := tmp_path_factory.mktemp("model [é]")).save(job)
    assert described(read_model(folder)[1]) == described(job)


@pytest.fixture(scope="module")
def original(tmp_path_factory, tiny):
    tiny.fit(folder := tmp_path_factory.mktemp("original"), stoplist=["themeaaaa"])
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def forge(folder, part, change):
    """Change the manifest, or one part, and make every checksum agree."""
    path = folder / "model/authorless.json"
    manifest = json.loads(path.read_bytes())
    if part == "manifest":
        change(manifest)
    else:
        entry = manifest["files"][part]
        file = folder / "model" / entry["file"]
        if file.suffix == ".npy":
            np.save(file, change(np.load(file)), allow_pickle=True)
        else:
            change(pl.read_parquet(file.read_bytes())).write_parquet(file)
        entry |= {"bytes": file.stat().st_size, "sha256": sha256_of(file)}
    path.write_text(json.dumps(manifest | {"sha256": checksum_of(manifest)}))


def put(index, value):
    def change(array):
        array[index] = value
        return array

    return change


def test_a_later_format_is_refused_as_such(folder):
    (folder / "model/authorless.json").write_text('{"format_version": 3, "anything": "else"}')
    with pytest.raises(UserError, match="format version 3, from a later release"):
        authorless.load(folder)


def test_every_truncated_altered_or_missing_file_is_named(folder):
    for path in filter(Path.is_file, (folder / "model").rglob("*.[np]*")):
        whole = path.read_bytes()
        for reason, damaged in ("is truncated", whole[:-1]), ("does not match its checksum", whole[:-1] + b"\xfe"):
            path.write_bytes(damaged)
            with pytest.raises(UserError, match=f"{path.name} {reason}"):
                authorless.load(folder)
        path.unlink()
        with pytest.raises(UserError, match=f"{path.name} is missing"):
            authorless.load(folder)
        path.write_bytes(whole)


def test_a_truncated_or_altered_manifest_is_refused(folder):
    whole = (path := folder / "model/authorless.json").read_text()
    for reason, damaged in ("cut short", whole[:-20]), ("checksum", whole.replace('"seed": 0', '"seed": 1')):
        path.write_text(damaged)
        with pytest.raises(UserError, match=reason):
            authorless.load(folder)


@pytest.mark.parametrize(
    ("part", "change", "reason"),
    [
        ("topic", put(5, 4), "topic holds a number out of range"),
        ("topic", lambda a: a[1:], "topic has .* entries"),
        ("topic", lambda a: a.astype(np.int16), "topic has the type"),
        ("word", put(0, 2**32 - 1), "word holds a number out of range"),
        ("word", lambda a: a[:, None], "not a flat array"),
        ("offsets", put(2, 1), "pages overlap"),
        ("offsets", put([1, 2], [2**63 - 1, -(2**62)]), "offsets holds a number out of range"),
        ("page_document", put(3, 0), "not in the order"),
        ("fate", put(0, Fate.DROPPED_TOPIC), "fate holds a number out of range"),
        ("renamed", put(slice(None), -1), "a token has no word"),
        ("renamed", put(0, 10**6), "renamed holds a number out of range"),
        ("vocabulary", lambda t: t.with_columns(word=pl.lit("same")), "repeats a word"),
        ("documents", lambda t: t.drop("source"), "lack a column"),
        ("documents", lambda t: t.head(3), "out of range"),
        ("rates", lambda t: t.with_columns(stop_rate=2.0), "stop rate is invalid"),
        ("text/000000000000.parquet", lambda t: t.head(3), "text of 3 pages"),
        ("manifest", lambda m: m["state"].update(beta=float("nan")), "priors are invalid"),
        ("manifest", lambda m: m["state"].update(alpha=[1e39] * 4), "priors are invalid"),
        ("manifest", lambda m: m["settings"].update(topics=3), "its settings have 3 topics"),
        ("manifest", lambda m: m["labels"].update({"4": "x"}), "names a topic"),
        ("manifest", lambda m: m["files"]["word"].update(file="../../word.npy"), "it lists the file"),
    ],
)
def test_contents_that_a_kernel_must_not_see_are_refused_despite_right_checksums(folder, part, change, reason):
    forge(folder, part, change)
    with pytest.raises(UserError, match=reason):
        authorless.load(folder)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_pickle_in_a_model_is_never_run(folder):
    forge(folder, "topic", lambda _: np.array([Trap(folder / "sprung")], object))
    with pytest.raises(UserError, match="damaged"):
        authorless.load(folder)
    assert not (folder / "sprung").exists()


def test_a_model_does_not_choose_where_work_runs(folder):
    forge(folder, "manifest", lambda m: m["settings"].update(scheduler="elsewhere"))
    assert authorless.load(folder).settings.compute.scheduler is None


ODD = None, -1, 0, 2**70, 1e-300, 1e300, "", "x", [], [[]], {}, True


def mutation(rng, parts):
    """A part, and a random change to it."""

    def in_manifest(value):
        key = rng.choice([k for k in value if k != "files"] if isinstance(value, dict) else range(len(value)))
        if isinstance(value[key], dict | list) and value[key] and rng.random() < 0.9:
            in_manifest(value[key])
        else:
            value[key] = rng.choice(ODD)

    def in_part(part):
        if isinstance(part, pl.DataFrame):
            column = pl.col(rng.choice(part.columns))
            changed = column.shift(), column.reverse(), column.is_null(), column.first(), column.cast(pl.String) + "x"
            return part.with_columns(rng.choice(changed))
        if rng.random() < 0.2:
            return rng.choice([part[:0], part[1:], part[::-1], part.astype(float), np.tile(part, 2)])
        part.view(np.uint8)[rng.randrange(part.nbytes)] = rng.choice([0, 1, 3, 127, 128, 255])
        return part

    return ("manifest", in_manifest) if rng.random() < 0.4 else (rng.choice(parts), in_part)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_randomly_forged_model_is_refused_or_safe_for_every_kernel(original, tmp_path, tiny):
    parts, refused = list(json.loads((original / "model/authorless.json").read_bytes())["files"]), 0
    trials = int(os.environ.get("AUTHORLESS_FORGERIES", 30))
    for seed in range(trials):
        shutil.copytree(original / "model", tmp_path / str(seed) / "model")
        forge(tmp_path / str(seed), *mutation(random.Random(seed), parts))
        try:
            model = authorless.load(tmp_path / str(seed))
            further = replace(model.job, settings=model.settings.changed(sweeps=model.state.sweeps + 2))
            assert pipeline.trained(further).state.topic.max() < 4
            assert len(model.topics) == 4
            assert len(model.documents) == 24
            assert len(model.infer(tiny.texts[:1])) == 1
        except UserError:
            refused += 1
    assert 0 < refused < trials


def test_a_job_cannot_be_made_inconsistent(tiny):
    job = tiny.fit().job
    for fault, changes in {
        "its settings have 5 topics": {"settings": job.settings.changed(topics=5)},
        "another corpus": {"corpus": job.corpus.prepared},
        "no stop rates": {"rates": None},
        "names a topic": {"labels": {4: "Sea"}},
        "from 0 to 3": {"edits": (Edit(drop=(4,)),)},
        "edits, but no state": {"state": None, "edits": (Edit(stem="english"),)},
    }.items():
        with pytest.raises(UserError, match=fault):
            replace(job, **changes)


def test_a_large_run_keeps_its_shares_and_does_without_them(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("authorless.store.cache.LEAST_TOKENS", 0)
    model = tiny.fit(tmp_path)
    with monkeypatch.context() as patch:
        for costly in "authorless.run.derived.page_shares", "authorless.measure.thinned._topics":
            patch.delattr(costly)
        loaded = authorless.load(tmp_path)
        assert loaded.pages.equals(model.pages)
        assert loaded.whole.sha256() == model.whole.sha256()
    (kept,) = tmp_path.glob("model/derived/*.npz")
    kept.write_bytes(kept.read_bytes().replace(model.page_shares.prior.tobytes(), bytes(8 * 24)))
    assert authorless.load(tmp_path).pages.equals(model.pages)


def test_a_state_folder_gives_back_a_state_with_its_keywords_and_tables(tiny, tmp_path):
    state = tiny.fit().state
    keywords = sparse.csr_array(([7], ([2], [1])), shape=(4, len(state.corpus.vocabulary)))
    state = replace(state, priors=replace(state.priors, keywords=keywords))
    StateFolder(tmp_path, state.corpus.prepared).add("a", state, {"t": pl.DataFrame({"x": [1]})})
    back = (states := StateFolder(tmp_path, state.corpus.prepared)).state("a")
    assert (back.sha256(), back.history, states.table("a", "t").rows()) == (state.sha256(), state.history, [(1,)])
    np.testing.assert_array_equal(back.phi(), state.phi())
