"""Reading, preparation and treatment on a real scheduler and worker processes, on loopback."""

import contextlib
import os
import socket
import warnings

import numpy as np
import pytest
from loopback import cluster
from support import planted, run

import authorless
from authorless import UserError
from authorless.data.fates import Fate
from authorless.runtime import parallel
from authorless.settings import ComputeSettings

OPTIONS = {"topics": 4, "sweeps": 5, "treatment": "loo-05", "max_doc_share": 1, "phrases": True}
OPTIONS |= {"dedupe": "passages", "stoplist": "top-3", "stem": "truncate-8"}
PASSES = {
    "words and pages": {"cut", "count_pairs", "join_phrases"},
    "limits": {"count_words", "select_words", "drop_pages"},
    "de-duplication": {"sketch", "link", "anchors", "drop_copies"},
    "stop lists and stemming": {"bincount", "stop_words", "stems"},
    "subsampling": {"tally_by_source", "draw"},
    "any treatment": {"survey", "kept_words"},
    "editing and new text": {"kept_topics", "count_chosen"},
}


@pytest.fixture(scope="module")
def client():
    with cluster(3) as client:
        yield client


@pytest.fixture
def books(tmp_path, monkeypatch):
    """Files that make several batches and shards, with a phrase, a short page and each kind of repeated text."""
    monkeypatch.setattr("authorless.read.limits.BATCH_BYTES", 8000)
    monkeypatch.setattr("authorless.data.corpus.SHARD_TOKENS", 700)
    texts, sources = planted(sources=4, documents=6)
    texts[1], texts[7], texts[13] = texts[0], texts[6][11:], texts[13] + " " + texts[12][:400]
    texts[20] = texts[20][:30]
    texts[15:20] = [f"{text} New York" for text in texts[15:20]]
    for number, (text, source) in enumerate(zip(texts, sources, strict=True)):
        (tmp_path / "books" / source).mkdir(parents=True, exist_ok=True)
        (tmp_path / "books" / source / f"{number}.txt").write_text(text)
    monkeypatch.chdir(tmp_path)
    return "books"


def everything(model):
    corpus = model.corpus
    prepared = corpus.prepared.word, corpus.digest, corpus.capitals
    arrays = [array.tolist() for array in (*prepared, corpus.word, corpus.fate, corpus.offsets, model.state.topic)]
    tables = corpus.vocabulary.to_list(), model.removed.rows(), model.documents.rows()
    return arrays, tables, corpus.text.of(range(corpus.page_count)), corpus.preparation


def test_each_stage_runs_on_the_workers_and_gives_the_local_result(client, books):
    def fit_edit_and_infer(**where):
        model = authorless.fit(books, **where, **OPTIONS)
        assert set(model.corpus.fate) == set(Fate) - {Fate.DROPPED_TOPIC}
        edited = model.edit(stoplist="top-9", **where)
        return everything(model), everything(edited), model.infer(books, **where).rows()

    assert fit_edit_and_infer(scheduler=client) == fit_edit_and_infer()
    done = client.run_on_scheduler(lambda dask_scheduler: {name.lstrip("_") for name in dask_scheduler.task_prefixes})
    assert {stage: missing for stage, names in PASSES.items() if (missing := names - done)} == {}
    assert any(name.startswith("read") for name in done)


def test_the_command_line_takes_an_address(client, books):
    for name, where in ("local.tsv", ()), ("remote.tsv", ("--scheduler", client.scheduler.address)):
        assert run("subsample", books, "-o", name, "--treatment", "loo-05", "--max-doc-share", 1, *where).status == 0
    with open("local.tsv") as local, open("remote.tsv") as remote:  # noqa: PTH123
        assert remote.read() == local.read() != ""


def test_a_mistake_found_on_a_worker_reaches_the_user(client, books, tmp_path):
    (tmp_path / books / "broken.parquet").write_text("not a table")
    with pytest.raises(UserError, match=r"Cannot read .*broken\.parquet"):
        authorless.fit(books, scheduler=client, **OPTIONS)


def test_large_arguments_stay_out_of_the_graph(client):
    with warnings.catch_warnings(), parallel.using(ComputeSettings(scheduler=client)):
        warnings.filterwarnings("error", ".*large graph")
        assert list(parallel.each(np.sum, [(np.ones(3_000_000),)])) == [3_000_000]


def test_a_worker_killed_in_any_stage_costs_time_and_not_the_result(client, books, tmp_path):
    def die_once_in(*names):
        """Runs on each worker: the first to meet one of these functions ends on the spot."""
        from authorless.runtime import parallel

        work = parallel._Task.run

        def run(task):
            if (name := task.function.__name__) in names:
                with contextlib.suppress(FileExistsError):
                    (tmp_path / name).mkdir()
                    os._exit(1)
            return work(task)

        parallel._Task.run = run

    client.run(die_once_in, "count_words", "_draw")
    remote = authorless.fit(books, scheduler=client, **OPTIONS)
    assert len(client.nthreads()) == 1
    assert everything(remote) == everything(authorless.fit(books, **OPTIONS))


def test_a_lost_scheduler_is_named_as_the_cause(books):
    with cluster(0) as client:
        pass
    with pytest.raises(ConnectionError, match="connection to the Dask scheduler is closed"):
        authorless.fit(books, scheduler=client)


def test_an_address_where_nothing_listens_is_a_clear_error(books, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        refused = run("fit", books, "-o", "run", "--scheduler", address)
    assert refused.status == 2
    assert f"No Dask scheduler answers at '{address}'" in refused.err
