"""One model across a real scheduler and worker processes, on loopback."""

import os
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from loopback import cluster, eventually
from support import planted_corpus

from authorless.runtime import parallel
from authorless.settings import ComputeSettings, TrainSettings
from authorless.train import compile_kernels, train

SETTINGS = TrainSettings(topics=70, sweeps=12, burn_in=2, optimize_interval=5, grid=7)


@pytest.fixture(scope="module")
def client():
    compile_kernels(SETTINGS)
    with cluster(3, threads=2) as client:
        yield client


@pytest.fixture(scope="module")
def corpus():
    return planted_corpus(documents=15)


def everything(state):
    return state.sha256(), state.alpha.tolist(), state.beta, state.trace


def on_cluster(client, *arguments, **options):
    with parallel.using(ComputeSettings(scheduler=client)):
        return everything(train(*arguments, **options))


def members(client):
    def tokens_and_word_rows(dask_worker):
        return [(len(member.blocks.topic), len(member.blocks.slots)) for member in dask_worker.state.actors.values()]

    return [member for held in client.run(tokens_and_word_rows).values() for member in held]


@pytest.mark.parametrize(("topics", "grid"), [(70, 7), (6, 2)])
def test_the_result_equals_the_local_one_bit_for_bit(client, corpus, topics, grid):
    keywords = {"first": corpus.vocabulary[:20].to_list(), "second": corpus.vocabulary[15:30].to_list()}
    settings = replace(SETTINGS, topics=topics, grid=grid, keywords=keywords)
    assert on_cluster(client, corpus, settings) == everything(train(corpus, settings))
    assert eventually(lambda: not members(client))


def test_each_worker_holds_only_its_share_and_word_groups_go_round_once_a_sweep(client, corpus):
    from authorless.train.cluster.engine import ClusterEngine

    settings = replace(SETTINGS, grid=6, sweeps=0)
    start = train(corpus, settings)
    with closing(ClusterEngine(start, settings, client)) as engine:
        engine.sweep(1, start.alpha, start.beta)
        assert members(client) == [(len(corpus.word) // 3, 2)] * 3
        word_table = 6 * engine.layout.words.rows * 128
        assert 3 * word_table / 32 < engine.bytes_moved < 3 * word_table * 33 / 32 + 6 * 6 * 8 * 128


def test_a_ring_of_any_size_counts_each_member_once():
    from authorless.train.cluster.member import summing_rounds

    for size in range(1, 130):
        own = np.eye(size, dtype=int)
        others = np.zeros_like(own)
        for distance, with_own in summing_rounds(size):
            others += np.roll(others + own * with_own, -distance, axis=0)
        assert (own + others == 1).all()
        assert len(summing_rounds(size)) == (size - 1).bit_length()


def test_an_interrupted_run_frees_the_workers(client, corpus):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        on_cluster(client, corpus, SETTINGS, checkpoint=interrupt)
    assert eventually(lambda: not members(client))


def test_a_worker_killed_in_mid_sweep_costs_time_and_not_the_result(client, corpus):
    victim = sorted(client.nthreads())[1]

    def die_in_the_seventh_sweep(dask_worker):
        (member,) = dask_worker.state.actors.values()
        deliver = member.deliver

        async def deliver_or_die(step, *message):
            if step > 2 * (7 * SETTINGS.grid + 3):  # three workers take two steps a phase
                os._exit(1)
            await deliver(step, *message)

        member.deliver = deliver_or_die

    armed = threading.Event()

    def arm(_):
        if not armed.is_set():
            client.run(die_in_the_seventh_sweep, workers=[victim])
            armed.set()

    assert on_cluster(client, corpus, SETTINGS, checkpoint=arm) == everything(train(corpus, SETTINGS))
    assert victim not in client.nthreads()
