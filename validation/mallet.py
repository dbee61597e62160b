"""Prove with real Mallet that it reads what we write, and that we read what it writes.

usage: python validation/mallet.py [--mallet LAUNCHER] [--run RUN]

Without --run it trains two models: one on the bundled sample, and one with awkward names and words and empty topics.
"""

import argparse
import gzip
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np

import authorless
import authorless.sample
from authorless.interop.mallet_writer import IMPORT_OPTIONS

OUTPUTS = {
    "--output-state": "state.gz",
    "--diagnostics-file": "diagnostics.xml",
    "--output-topic-keys": "topic-keys.txt",
    "--output-doc-topics": "doc-topics.txt",
    "--word-topic-counts-file": "word-topic-counts.txt",
    "--topic-word-weights-file": "topic-word-weights.txt",
}
Checks = Iterator[tuple[str, bool]]


class Mallet:
    """Runs Mallet's commands in one folder."""

    def __init__(self, launcher: Path, folder: Path) -> None:
        self.launcher, self.folder = launcher, folder

    def __call__(self, *arguments: object) -> str:
        # conda-forge's Java lies beside the launcher.
        path = os.pathsep.join([str(self.launcher.parent), os.environ["PATH"]])
        command, environment = [self.launcher, *map(str, arguments)], os.environ | {"PATH": path, "LC_ALL": "C.UTF-8"}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(f"Mallet failed on {arguments}:\n{done.stderr[-2000:]}")
        return done.stderr


def _same_value(ours: str, theirs: str) -> bool:
    try:
        return ours == theirs or math.isclose(float(ours), float(theirs), rel_tol=1e-12)
    except ValueError:
        return False


def _same_fields(ours: list[str], theirs: list[str]) -> bool:
    return len(ours) == len(theirs) and all(map(_same_value, ours, theirs))


def _diagnostics(folder: Path) -> list[str]:
    elements = ElementTree.parse(folder / "diagnostics.xml").iter()
    return [part for e in elements for part in ((e.text or "").strip(), *e.attrib, *e.attrib.values())]


def _fields(path: Path) -> list[str]:
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text("utf-8")
    # The order of a word's equal counts depends on the history of Mallet's sampler.
    in_order = sorted if path.name == "word-topic-counts.txt" else list
    return [field for line in text.splitlines() for field in in_order(line.split())]


def exported(model: authorless.Model, mallet: Mallet) -> Checks:
    """Mallet loads our state, and writes every file again."""
    ours, theirs = authorless.export(model, mallet.folder / "ours"), mallet.folder
    mallet("import-file", "--input", "ours/corpus.tsv", "--output", "corpus.mallet", *IMPORT_OPTIONS)
    loading = "--input", "corpus.mallet", "--input-state", "ours/state.gz", "--num-topics", model.state.topic_count
    mallet("train-topics", *loading, "--no-inference", *(part for pair in OUTPUTS.items() for part in pair))
    for name in OUTPUTS.values():
        read = (lambda path: _diagnostics(path.parent)) if name.endswith(".xml") else _fields
        fields = read(ours / name)
        yield f"Mallet writes the same {name} ({len(fields):,} fields)", _same_fields(fields, read(theirs / name))
    back = authorless.audit(theirs / "state.gz", ours / "corpus.tsv")
    yield "its state comes back with the same topics", back.state.sha256() == model.state.sha256()
    trained = model.corpus.documents.filter(model.corpus.by_document(model.corpus.lengths) > 0).select("id", "source")
    yield "and with the same ids and sources", back.corpus.documents.select("id", "source").equals(trained)


def audited(mallet: Mallet) -> Checks:
    """Mallet trains on a folder with spaces and accents in its names, and on our subsampled file as it stands."""
    sample = authorless.subsample(_sample(), mallet.folder / "thinned.tsv", treatment="loo-05")
    for number, page in enumerate(sample.pages.gather_every(20).iter_rows(named=True)):
        (shelf := mallet.folder / "mes livres" / page["source"]).mkdir(parents=True, exist_ok=True)
        (shelf / f"récit {number}.txt").write_text(page["text"].title(), "utf-8")
    mallet("import-file", "--input", "thinned.tsv", "--output", "file.mallet", "--keep-sequence")
    mallet("import-dir", "--input", "mes livres", "--output", "dir.mallet", "--keep-sequence")
    for kind, corpus in (("file", "thinned.tsv"), ("dir", "mes livres")):
        training = "--input", f"{kind}.mallet", "--num-iterations", 20, "--random-seed", 1
        log = mallet("train-topics", *training, *(part for pair in OUTPUTS.items() for part in pair))
        model = authorless.audit(mallet.folder / "state.gz", mallet.folder / corpus)
        logged = float(log.rsplit("LL/token:", 1)[1].split()[0])
        same = abs(model.summary["log_likelihood_per_token"] - logged) < 1e-4
        yield f"import-{kind}: the audit has Mallet's LL/token and 7 sources", same and model.summary["sources"] == 7
        if kind == "file":
            yield (
                "import-file: no part of a source's name became a token",
                len(model.corpus.word) == len(sample.corpus.word),
            )
        tables = {"doc_topics": "doc-topics.txt", "topic_words": "topic-word-weights.txt"}
        estimate = authorless.audit(corpus=mallet.folder / corpus, **{k: mallet.folder / v for k, v in tables.items()})
        gap = (estimate.topics["author_entropy"] - model.topics["author_entropy"]).abs().max()
        yield f"import-{kind}: author entropy from θ and φ is within 0.1 bits of the state's ({gap:.3f})", gap < 0.1


def _sample() -> Path:
    return Path(str(authorless.sample.SAMPLE))


def _awkward() -> authorless.Model:
    rng = np.random.default_rng(0)
    words = [",", "Größe", "größe", "水", "𠀋", "a&b", "x>y", "it's", '"', "#1", "101", "NA", "e.g.", "ship", "sea"]
    texts = [" ".join(rng.choice(words, rng.integers(2, 9))) for _ in range(24)]
    sources = ["Émile Zola", "O'Neil, Jo", None, "-"] * 6
    ids = ["a b", "a\tb", "post#1", "post#2", "50%20", "007", *(f"récit {n}.txt" for n in range(18))]
    return authorless.fit(texts, sources=sources, ids=ids, pretokenized=True, treatment="none", topics=60, sweeps=200)


def main() -> None:
    """Print each check, and exit with status 1 if any fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mallet", type=Path, default=shutil.which("mallet"), help="default: found on PATH")
    parser.add_argument("--run", type=Path, help="check the export of this run folder instead")
    asked = parser.parse_args()
    if asked.mallet is None:
        parser.error("Mallet is not on PATH. Give --mallet, or install it: micromamba install -c conda-forge mallet")
    if asked.run:
        parts = {str(asked.run): partial(exported, authorless.load(asked.run))}
    else:
        sample = authorless.fit(_sample(), topics=20, sweeps=100, treatment="loo-05", stem="english")
        parts = {"The sample": partial(exported, sample), "Awkward input": partial(exported, _awkward())}
        parts["Mallet's own models"] = audited
    failures = 0
    for title, checks in parts.items():
        print(title)
        with TemporaryDirectory() as folder:
            for claim, holds in checks(Mallet(asked.mallet.resolve(), Path(folder))):
                print(f"  {'ok' if holds else 'FAILED':6} {claim}")
                failures += not holds
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
