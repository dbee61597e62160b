"""The steps around training, beside Mallet's.

Start-up and the loading of a model are left out: for Mallet, by taking off the time of the same command on one page.
"""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from authorless import pipeline
from authorless.data.arrays import positions
from authorless.data.corpus import Fate
from authorless.measure.heldout import held_out
from authorless.settings import Settings
from authorless.settings.prepare import PAPER
from authorless.store.model_writer import ModelWriter
from authorless.train.inference.sampling import infer_counts
from benchmarks import mallet
from benchmarks.inputs import Inputs
from benchmarks.plan import OURS, Case, Places
from benchmarks.processes import Stopwatch, own_peak_mb


def measure(case: Case, places: Places, limit: float) -> dict[str, Any]:
    """`seconds`, `peak_mb` and, for left-to-right likelihood, `ll_per_token`."""
    ours, mallets = (_prepare, _mallet_prepare) if case.part == "prepare" else (_infer, _mallet_infer)
    with TemporaryDirectory() as scratch:
        return (ours if case.tool == OURS else mallets)(case, Inputs(places, case.shape), Path(scratch))


def _prepare(case: Case, inputs: Inputs, scratch: Path) -> dict[str, Any]:
    """Like Mallet, it ends with the pruned corpus on disk, and keeps no running text."""
    settings = Settings().changed(preset="paper", page_words=0, passages=False)
    with Stopwatch() as watch:
        ModelWriter(scratch).save(pipeline.prepared(inputs.raw_pages() / "pages.tsv", settings))
    return {"seconds": watch.seconds, "peak_mb": own_peak_mb()}


def _mallet_prepare(case: Case, inputs: Inputs, scratch: Path) -> dict[str, Any]:
    def run(name: str) -> tuple[float, float]:
        text, whole, launcher = inputs.raw_pages() / name, scratch / "whole", inputs.places.mallet
        limits = "--prune-document-freq", PAPER["min_docs"], "--min-idf", -math.log(PAPER["max_doc_share"])
        imported = mallet.run(launcher, "import-file", "--input", text, "--output", whole, "--keep-sequence")
        pruned = mallet.run(launcher, "prune", "--input", whole, "--output", scratch / "pruned", *limits)
        return imported.seconds + pruned.seconds, max(imported.peak_mb, pruned.peak_mb)

    (start_up, _), (seconds, peak) = run("first.tsv"), run("pages.tsv")
    return {"seconds": seconds - start_up, "peak_mb": peak}


def _infer(case: Case, inputs: Inputs, scratch: Path) -> dict[str, Any]:
    state, (_, test) = inputs.model(case.topics), inputs.split()
    word = positions(test.vocabulary, state.corpus.vocabulary)[test.word].astype(np.uint32)
    if case.variant == "inference":
        infer_counts(state, word, test.offsets[:2])
        with Stopwatch() as watch:
            infer_counts(state, word, test.offsets)
        return {"seconds": watch.seconds, "peak_mb": own_peak_mb(), "tokens": len(word)}
    held_out(state, test.drop_pages(np.arange(test.page_count) > 0, Fate.SHORT))
    with Stopwatch() as watch:
        likelihood = held_out(state, test).per_token
    return {"seconds": watch.seconds, "peak_mb": own_peak_mb(), "tokens": len(word), "ll_per_token": likelihood}


def _mallet_infer(case: Case, inputs: Inputs, scratch: Path) -> dict[str, Any]:
    folder, output, tokens = inputs.mallet_model(case.topics), scratch / "output", len(inputs.split()[1].word)
    if case.variant == "inference":
        command = "infer-topics", "--inferencer", folder / "inferencer", "--output-doc-topics", output
    else:
        command = "evaluate-topics", "--evaluator", folder / "evaluator", "--output-prob", output
    first, done = (
        mallet.run(inputs.places.mallet, *command, "--input", folder / f"{name}.mallet", "--random-seed", 1)
        for name in ("first", "test")
    )
    likelihood = {} if case.variant == "inference" else {"ll_per_token": float(output.read_text()) / tokens}
    return {"seconds": done.seconds - first.seconds, "peak_mb": done.peak_mb, "tokens": tokens, **likelihood}
