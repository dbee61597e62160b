"""Time `effects` and `passages` beside one `fit`, by command line and in Python, and the regression on many documents.

python -m benchmarks.effects [--corpus ../shared/corpora/un.jsonl.xz] [--threads 2] [--documents 327000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

import authorless
from authorless.measure.regression import ClusteredRegression

SHARED = Path(__file__).parents[2] / "shared"


def seconds(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def on_corpus(corpus, threads, folder):
    """Each step's name and seconds. The first fit only fills the compiler's cache."""
    run, table = folder / "run", folder / "table.csv"

    def command(*arguments):
        line = [sys.executable, "-m", "authorless", *arguments, "--threads", threads, "--overwrite", "--quiet"]
        return seconds(lambda: subprocess.run(list(map(str, line)), check=True))

    command("fit", corpus, "-o", run, "--sweeps", 130)
    command("effects", run, "--by", "year", "--runs", 2, "-o", table)
    yield "fit", command("fit", corpus, "-o", run)
    yield "effects, training four more runs", command("effects", run, "--by", "year", "-o", table)
    yield "effects, once they exist", command("effects", run, "--by", "year", "-o", table)
    yield "passages of every topic", command("passages", run, "-o", table)
    model = authorless.load(run)
    authorless.effects(model, by="year")
    yield "effects again, in Python", seconds(lambda: authorless.effects(model, by="year", every=10, threads=threads))
    yield "passages with a word, in Python", seconds(lambda: authorless.passages(model, topic=0, containing="peace"))


def many_documents(documents, sources=250, topics=100):
    """The regression alone, on random shares."""
    rng = np.random.default_rng(0)
    cluster = rng.integers(sources, size=documents)
    design = sparse.csr_array(np.column_stack([cluster % 2, rng.random(documents), np.ones(documents)]))
    shares = sparse.random_array((documents, topics), density=0.2, format="csr", rng=rng)
    return seconds(lambda: ClusteredRegression(design, cluster).estimate(np.eye(3)[:2], shares))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpora" / "un.jsonl.xz")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--documents", type=int, default=327_000)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        times = dict(on_corpus(asked.corpus, asked.threads, Path(folder)))
    times[f"the regression for {asked.documents:,} documents and 100 topics"] = many_documents(asked.documents)
    print("| Step | Seconds | Times one fit |\n|---|---:|---:|")
    for step, taken in times.items():
        print(f"| {step} | {taken:.2f} | {taken / times['fit']:.2f} |")


if __name__ == "__main__":
    main()
