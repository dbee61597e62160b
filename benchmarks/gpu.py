"""Check training on a GPU: that it is right and repeatable, as good as the CPU's, and how fast it is.

    python -m benchmarks.gpu              # on a machine with an NVIDIA GPU
    python -m benchmarks.gpu --restated   # anywhere: only the quality, with the GPU's scheme run on the CPU

The exit status is 1 if a check or a target fails.
"""

import argparse
import sys
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.stats import entropy, sem

from authorless import pipeline
from authorless.runtime.errors import UserError
from authorless.settings import Settings, TrainSettings
from authorless.train import compile_kernels, gpu, log_likelihood, train
from benchmarks.generated import PAPER, generate
from benchmarks.gpu_restated import RestatedEngine

TARGETS = {250: 4e9, 1000: 1e9}  # tokens a second, on an H100


def restated():
    return mock.patch.object(gpu, "GpuEngine", RestatedEngine)


def verdict(passed, finding):
    print("ok  " if passed else "FAIL", finding, flush=True)
    return passed


def classics():
    settings = Settings().changed(treatment="loo-05", preset="paper")
    sample = Path(__file__).parents[2] / "shared" / "corpora" / "classics.jsonl.xz"
    return pipeline.subsampled(pipeline.prepared(str(sample), settings)).corpus


def correctness(corpus, topics):
    settings = TrainSettings(topics=topics, sweeps=20, burn_in=0, optimize_interval=10, device="gpu")
    half, whole = train(corpus, replace(settings, sweeps=10)), train(corpus, settings)
    repeats = train(corpus, settings, start=half).sha256() == whole.sha256()
    yield verdict(repeats, f"K = {topics}: a second run, stopped and resumed, gives the same topics")
    counted = abs(whole.trace[-1][1] - log_likelihood(whole)) < 1e-9
    yield verdict(counted, f"K = {topics}: the GPU's counts give the likelihood of a fresh count")
    # A GPU fuses multiplications and additions, so a draw very near a boundary may fall on its other side.
    one_more = replace(settings, sweeps=21)
    with restated():
        expected = train(corpus, one_more, start=whole)
    same = np.mean(train(corpus, one_more, start=whole).topic == expected.topic)
    yield verdict(same > 0.99, f"K = {topics}: one sweep gives {same:.3%} of tokens the restated scheme's topic")


def source_information(state):
    """The mutual information of a token's topic and source, as a share of the sources' entropy."""
    joint = state.source_topic().toarray()
    sources = entropy(joint.sum(axis=1))
    return (sources + entropy(joint.sum(axis=0)) - entropy(joint.ravel())) / sources


def quality(corpus, seeds):
    means = {}
    for device in ("cpu", "gpu"):
        states = (
            train(corpus, TrainSettings(topics=40, seed=seed, device=device).as_in_papers()) for seed in range(seeds)
        )
        scores = np.array([(log_likelihood(state), source_information(state)) for state in states])
        means[device], errors = scores.mean(axis=0), sem(scores)
        likelihood, information = (f"{m:.4f} ± {e:.4f}" for m, e in zip(means[device], errors, strict=True))
        print(f"     {device}, {seeds} seeds: LL/token {likelihood}, mutual information {information}", flush=True)
    gap, excess = means["gpu"][0] - means["cpu"][0], means["gpu"][1] / means["cpu"][1] - 1
    yield verdict(abs(gap) <= 0.02, f"LL/token differs by {gap:+.4f} (target: within 0.02)")
    yield verdict(abs(excess) <= 0.05, f"mutual information differs by {excess:+.1%} (target: within 5%)")


def in_long_documents(corpus, count=50):
    """The same tokens, on so few pages that each has a million."""
    offsets = np.linspace(0, len(corpus.word), count + 1).astype(np.int64)
    return replace(corpus, offsets=offsets, page_document=corpus.page_document[:count], page_number=np.ones(count))


def speed(corpus, topics, sweeps=1000):
    settings = TrainSettings(topics=topics, sweeps=sweeps, device="gpu")
    compile_kernels(settings)
    began = time.perf_counter()
    train(corpus, settings)
    rate = len(corpus.word) * sweeps / (time.perf_counter() - began)
    shape = f"K = {topics}, {len(corpus.word):,} tokens on {corpus.page_count:,} pages"
    return verdict(rate >= TARGETS[topics], f"{shape}: {rate / 1e9:.2f} G tokens/s (target: {TARGETS[topics] / 1e9:g})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--restated", action="store_true", help="measure the scheme's quality without a GPU")
    parser.add_argument("--seeds", type=int, default=8, help="runs on each device for the quality check")
    options = parser.parse_args()
    if not options.restated:
        gpu.require()
    corpus = classics()
    with restated() if options.restated else nullcontext():
        passed = list(quality(corpus, options.seeds))
    if not options.restated:
        passed += [result for topics in (7, 250, 1000, 3000) for result in correctness(corpus, topics)]
        large = generate(PAPER)
        passed += [speed(shape, topics) for shape in (large, in_long_documents(large)) for topics in TARGETS]
    return int(not all(passed))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as error:
        sys.exit(str(error))
