"""Reading, preparation and treatment on a real scheduler and worker processes, on loopback."""

import contextlib
import os
import socket
import warnings

import numpy as np
import pytest
from support import planted, run

import authorless
from authorless import UserError, parallel
from authorless.settings import ComputeSettings

distributed = pytest.importorskip("distributed")

OPTIONS = {"topics": 4, "sweeps": 5, "treatment": "loo-05", "max_doc_share": 1, "stem": "truncate-8", "dedupe": "exact"}


@pytest.fixture(scope="module")
def client():
    # One more than a test kills, so that it does not wait for a restart.
    options = {"n_workers": 4, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options, scheduler_kwargs={"dashboard": False}) as cluster:  # noqa: SIM117
        with distributed.Client(cluster, set_as_default=False) as client:
            yield client


@pytest.fixture
def books(tmp_path, monkeypatch):
    """Files that make several batches and several shards."""
    monkeypatch.setattr("authorless.read.limits.BATCH_BYTES", 8000)
    monkeypatch.setattr("authorless.data.corpus.SHARD_TOKENS", 500)
    for number, (text, source) in enumerate(zip(*planted(sources=4, documents=6), strict=True)):
        (tmp_path / "books" / source).mkdir(parents=True, exist_ok=True)
        (tmp_path / "books" / source / f"{number}.txt").write_text(text)
    monkeypatch.chdir(tmp_path)
    return "books"


def everything(model):
    corpus = model.corpus
    arrays = [array.tolist() for array in (corpus.prepared.word, corpus.fate, corpus.offsets, model.state.topic)]
    tables = corpus.vocabulary.to_list(), model.removed.rows(), model.documents.rows()
    return arrays, tables, corpus.text.of(range(corpus.page_count)), corpus.preparation


def test_each_stage_runs_on_the_workers_and_gives_the_local_result(client, books):
    remote = authorless.fit(books, scheduler=client, **OPTIONS)
    done = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.task_prefixes])
    assert {"read_files", "cut", "tally", "draw"} <= {name.lstrip("_") for name in done}
    assert everything(remote) == everything(authorless.fit(books, **OPTIONS))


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
        from authorless import parallel

        work = parallel._Task.run

        def run(task):
            if (name := task.function.__name__) in names:
                with contextlib.suppress(FileExistsError):
                    (tmp_path / name).mkdir()
                    os._exit(1)
            return work(task)

        parallel._Task.run = run

    class Saboteur(distributed.WorkerPlugin):
        def setup(self, worker):
            die_once_in("read_files", "cut", "_draw")

    client.register_plugin(Saboteur())
    remote = authorless.fit(books, scheduler=client, **OPTIONS)
    assert {"read_files", "cut", "_draw"} < {path.name for path in tmp_path.iterdir()}
    assert everything(remote) == everything(authorless.fit(books, **OPTIONS))


def test_an_address_where_nothing_listens_is_a_clear_error(books, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        refused = run("fit", books, "-o", "run", "--scheduler", address)
    assert refused.status == 2
    assert f"No Dask scheduler answers at '{address}'" in refused.err
