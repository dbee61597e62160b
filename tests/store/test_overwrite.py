"""What an output may replace, and what it may not."""

import errno
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import polars as pl
import pytest

import authorless
from authorless import UserError
from authorless.store.files import claim_file, replacing
from authorless.store.locks import held, in_background
from authorless.store.run_folder import holding

MINE = "notes.txt", "model/notes.txt", "model/topic.npy", "baseline/figure.png", "baseline/model/x.parquet", "a/b.csv"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(path) as temporary:
        temporary.write_text("half") / 0
    assert contents(tmp_path) == {path: b"old"}


def test_a_file_is_replaced_only_when_asked(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(UserError, match="already exists"):
        claim_file(path, overwrite=False)
    with pytest.raises(UserError, match="is a folder"):
        claim_file(tmp_path, overwrite=True)
    assert claim_file(path, overwrite=True).read_text() == "old"


def test_a_run_is_replaced_only_when_asked(tmp_path, tiny):
    tiny.fit(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(UserError, match="--overwrite"):
        tiny.fit(tmp_path, seed=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["corpus.csv", "topics.csv", "summary.json", "model/weights.npy", ".hidden"])
def test_a_folder_of_the_users_own_is_never_replaced(tmp_path, tiny, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    tiny.write(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(UserError, match="never replaced"):
        tiny.fit(tmp_path, tmp_path, overwrite=True)
    assert contents(tmp_path) == before


def test_the_users_files_stay_and_none_of_the_old_run_does(tmp_path, tiny, files_in):
    folder, fresh = tmp_path / "run", tmp_path / "fresh"
    table = {"text": tiny.texts, "author": tiny.sources, "year": ["1850", "1900"] * 12}
    tiny.fit(folder, pl.DataFrame(table), source=["author", "year"], baseline=True)
    (text,) = folder.glob("model/text-*")
    mine = {*MINE, f"model/{text.name}/notes.txt"}
    for name in mine:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(name)
    assert {"other_sources.csv", "baseline/topics.csv"} < files_in(folder)
    tiny.fit(folder, overwrite=True, passages=False, seed=1)
    tiny.fit(fresh, passages=False, seed=1)
    assert files_in(folder) == files_in(fresh) | mine
    assert [(folder / name).read_text() for name in mine] == list(mine)
    assert not list(fresh.glob("model/text*"))
    assert authorless.load(folder).baseline is None


def test_a_baseline_never_goes_among_the_users_files(tmp_path, tiny):
    tiny.fit(tmp_path)
    with pytest.raises(UserError, match="kept for the baseline"):
        tiny.fit(tmp_path / "baseline")
    (tmp_path / "baseline").mkdir()
    (tmp_path / "baseline/topics.csv").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(UserError, match="files of yours"):
        tiny.fit(tmp_path, baseline=True, overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("mistake", [{"min_docs": 10_000}, {"treatment": "af-4"}])
def test_a_new_run_that_is_refused_leaves_the_old_one_as_it_was(tmp_path, tiny, mistake):
    tiny.fit(tmp_path, baseline=True)
    before = contents(tmp_path)
    with pytest.raises(UserError) as refused:
        tiny.fit(tmp_path, overwrite=True, baseline=True, **mistake)
    assert contents(tmp_path) == before
    assert not hasattr(refused.value, "__notes__")


def test_a_damaged_run_can_be_replaced_by_the_same_again(tmp_path, tiny):
    expected = tiny.fit(tmp_path).state.sha256()
    for path in contents(tmp_path / "model"):
        os.truncate(path, 10)
    tiny.fit(tmp_path, overwrite=True)
    assert authorless.load(tmp_path).state.sha256() == expected


def test_a_loaded_model_is_saved_over_its_own_folder(tmp_path, tiny):
    first = tiny.fit(tmp_path / "run", baseline=True)
    loaded = authorless.load(tmp_path / "run")
    loaded.save(tmp_path / "run", overwrite=True)
    assert authorless.load(tmp_path / "run").baseline.topics.equals(first.baseline.topics)
    loaded.edit(stoplist=["themeaaaa"]).save(tmp_path / "run", overwrite=True)
    assert "themeaaaa" not in authorless.load(tmp_path / "run").corpus.vocabulary
    assert loaded.corpus.text.of([0, 23]) == [tiny.texts[0], tiny.texts[23]]
    assert loaded.documents.equals(first.documents)


def test_a_model_whose_run_was_replaced_never_takes_the_new_runs_text(tmp_path, tiny):
    tiny.fit(tmp_path / "run")
    loaded = authorless.load(tmp_path / "run")
    tiny.fit(tmp_path / "run", tiny.texts[::-1], sources=tiny.sources, overwrite=True)
    with pytest.raises(UserError, match="moved or replaced"):
        loaded.save(tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_an_output_may_lie_in_the_input_or_hold_it(tmp_path, tiny):
    for number, (source, text) in enumerate(zip(tiny.sources, tiny.texts, strict=True)):
        (tmp_path / "books" / source).mkdir(parents=True, exist_ok=True)
        (tmp_path / "books" / source / f"{number:02}.txt").write_text(text)
    first = tiny.fit(tmp_path / "books/run", tmp_path / "books", baseline=True)
    again = tiny.fit(tmp_path / "books/run", tmp_path / "books", overwrite=True)
    corpus = tiny.write(tmp_path / "books/run/corpus.csv")
    inside = tiny.fit(tmp_path / "books/run", corpus, overwrite=True)
    assert first.state.sha256() == again.state.sha256() == inside.state.sha256()
    assert corpus.exists()


def test_a_held_run_also_holds_its_baseline(tmp_path, tiny):
    tiny.fit(tmp_path, baseline=True)
    with holding(tmp_path, overwrite=True), pytest.raises(UserError, match="Another process"):
        authorless.resume(tmp_path / "baseline")


def annotated(path):
    path.write_bytes(before := path.read_bytes() + b"my own note")
    return before


def anywhere_in(folder):
    return set(contents(folder).values())


@pytest.mark.parametrize("command", ["report", "resume", "longer", "fit", "edit"])
def test_a_table_that_the_user_changed_is_set_aside_by_every_command(tmp_path, tiny, command):
    model, folder = tiny.fit(baseline=True), tmp_path / "run"
    model.save(folder)
    mine = {annotated(folder / name) for name in ("topics.csv", "documents.csv", "methods.txt", "baseline/words.csv")}
    {
        "report": lambda: authorless.report(folder),
        "resume": lambda: authorless.resume(folder),
        "longer": lambda: authorless.resume(folder, sweeps=7),
        "fit": lambda: tiny.fit(folder, overwrite=True),
        "edit": lambda: authorless.edit(tiny.fit(), folder, drop=1, overwrite=True),
    }[command]()
    assert anywhere_in(folder / "kept") | anywhere_in(folder / "baseline/kept") == mine
    assert b"my own note" not in (folder / "topics.csv").read_bytes()


def test_names_and_notes_in_topics_csv_are_read_and_the_file_is_kept_each_time(tmp_path, tiny):
    tiny.fit(tmp_path)
    versions = set()
    for name in "Sea", "Law":
        table = pl.read_csv(path := tmp_path / "topics.csv")
        table.with_columns(label=pl.when(topic=0).then(pl.lit(name)), doubts=pl.lit(name)).write_csv(path)
        versions.add(path.read_bytes())
        assert authorless.report(tmp_path, labels=path).job.labels == {0: name}
    assert anywhere_in(tmp_path / "kept") == versions


@pytest.mark.parametrize("option", ["stoplist", "keep"])
def test_an_output_that_is_given_as_input_is_not_lost(tmp_path, tiny, option):
    tiny.fit(tmp_path)
    given = (path := tmp_path / "dropped.csv").read_bytes()
    tiny.fit(tmp_path, overwrite=True, min_word_length=9, thin_common=0, **{option: path})
    assert anywhere_in(tmp_path / "kept") == {given}


def test_changed_files_of_an_export_are_set_aside(tmp_path, tiny):
    authorless.export(model := tiny.fit(), tmp_path)
    mine = annotated(tmp_path / "topic-keys.txt")
    authorless.export(model, tmp_path, overwrite=True)
    assert anywhere_in(tmp_path / "kept") == {mine}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("refusal", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_a_dead_machines_lock_is_named_and_can_be_cleared(tmp_path, tiny, monkeypatch, refusal):
    def flock(*_):
        raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    tiny.fit(tmp_path)
    with holding(tmp_path, overwrite=True):
        with pytest.raises(UserError, match="Another process"):
            authorless.resume(tmp_path)
        left = (lock := tmp_path / ".authorless-lock").read_text()
    lock.write_text(left.replace(socket.gethostname(), "a-node-that-died"))
    with pytest.raises(UserError, match=re.escape(f"delete the lock {str(lock)!r}")):
        authorless.resume(tmp_path)
    lock.unlink()
    assert authorless.resume(tmp_path).state.sweeps == 6


def test_a_command_waits_for_tables_that_are_being_written_in_the_background(tmp_path, tiny):
    tiny.fit(tmp_path)
    with ThreadPoolExecutor() as pool, in_background(tmp_path), held(tmp_path):
        waiting = pool.submit(authorless.resume, tmp_path)
        assert not wait([waiting], timeout=0.3).done
    assert waiting.result().state.sweeps == 6


@pytest.mark.parametrize("command", ["subsample", "effects"])
def test_a_list_of_words_is_not_replaced_by_the_commands_own_output(tmp_path, tiny, command):
    (path := tmp_path / ("words.tsv" if command == "subsample" else "words.csv")).write_text("word\nthemeaaaa\n")
    with pytest.raises(UserError, match="is an input"):
        {
            "subsample": lambda: authorless.subsample(tiny.texts, path, stoplist=f"en + {path}", overwrite=True),
            "effects": lambda: authorless.effects(tiny.fit(), path, by="source", words=path, overwrite=True),
        }[command]()
    assert path.read_text() == "word\nthemeaaaa\n"
