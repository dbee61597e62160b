"""The corpora in every form that a case needs. Each is made once, and kept in the cache."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from authorless import pipeline
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.interop.corpus_files import lines, write_tsv
from authorless.interop.mallet_writer import IMPORT_OPTIONS, MalletWriter
from authorless.settings import Settings, TrainSettings
from authorless.train import train
from benchmarks import commands, formats, generated, mallet
from benchmarks.plan import OURS, SHAPES, Case, Places

TEST_PAGES = 2500
TEST_TOKENS = 60_000
LEAST_COUNT = 3


class Inputs:
    """One shape's files."""

    def __init__(self, places: Places, shape: str) -> None:
        self.places, self.shape, self.kind = places, shape, shape.partition("-")[0]

    def make_for(self, case: Case) -> None:
        """Make whatever a case will ask for."""
        by_mallet = case.tool == "mallet"
        if case.part in ("fit", "commands"):
            self.raw()
            if case.part == "fit" and case.variant == "0" and self.shape in ("novels", "paper"):
                commands.compile_for(case, self.places)
        elif case.part == "formats":
            self.formats()
        elif case.part == "prepare":
            self.raw_pages()
        elif case.part == "infer":
            (self.model if case.tool == OURS else self.mallet_model)(case.topics)
        else:
            (self.mallet_corpus if by_mallet else self.arrays)()

    def _cached(self, name: str, make: Callable[[Path], object]) -> Path:
        folder = self.places.cache / self.shape / name
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            make(unfinished)
            unfinished.rename(folder)
        return folder

    def _size(self) -> generated.Size | None:
        named = {"paper": generated.PAPER}
        return generated.PAPER.scaled(int(self.shape)) if self.shape.isdigit() else named.get(self.shape)

    def raw(self) -> Path:
        """Running text, as a user would have it."""
        if self._size():
            return self._cached("books", lambda folder: generated.write_texts(self.corpus(), folder))
        name = SHAPES[self.kind][0] if self.kind in SHAPES else self.shape
        return self.places.shared / "corpora" / f"{name}.jsonl.xz"

    def _prepared(self) -> Corpus:
        options = SHAPES[self.kind][1] if self.kind in SHAPES else {}
        return pipeline.prepared(self.raw(), Settings().changed(**options)).corpus

    def _drawn(self, corpus: Corpus) -> dict[str, Corpus]:
        """Random pages to train on, without their rarest words, and others to test on."""
        order = np.random.default_rng(0).permutation(corpus.page_count)
        before = np.empty_like(order)
        before[order] = np.cumsum(corpus.lengths[order]) - corpus.lengths[order]
        tokens = int(self.shape.rpartition("-")[2])
        tested = before < (test_tokens := min(TEST_TOKENS, tokens))
        training = corpus.drop_pages(tested | (before >= test_tokens + tokens), Fate.SHORT)
        training = training.stop(np.append(training.word_counts, 0)[training.renamed] < LEAST_COUNT)
        return {"": training, "test-": corpus.drop_pages(~tested, Fate.SHORT)}

    def raw_pages(self) -> Path:
        """A folder with `pages.tsv`, the running text with a page on each line, and `first.tsv`, its first line."""

        def make(folder: Path) -> None:
            corpus = self._prepared()
            texts = pl.Series("text", corpus.text.of(range(corpus.page_count))).str.replace_all(r"\s+", " ")
            sources = corpus.sources().of_page
            table = pl.DataFrame({"id": range(len(texts)), "source": sources, "text": texts})
            (folder / "pages.tsv").write_bytes(lines(table, "\t"))
            (folder / "first.tsv").write_bytes(lines(table[:1], "\t"))

        return self._cached("raw-pages", make)

    def arrays(self) -> Path:
        """A folder of NumPy files with every sampler's tokens: `word`, `offsets`, `vocabulary`, `source`."""

        def make(folder: Path) -> None:
            corpus = generated.generate(size) if (size := self._size()) else self._prepared()
            for prefix, part in (self._drawn(corpus) if self.kind in SHAPES else {"": corpus}).items():
                filled = part.lengths > 0
                np.save(folder / f"{prefix}word", part.word)
                np.save(folder / f"{prefix}offsets", part.offsets[np.append(True, filled)])
                np.save(folder / f"{prefix}vocabulary", np.array(part.vocabulary.to_list()))
                np.save(folder / f"{prefix}source", part.sources().of_page[filled])

        return self._cached("arrays", make)

    def corpus(self, prefix: str = "") -> Corpus:
        """Those tokens as a corpus or, with the prefix `test-`, the held-out ones."""
        word, offsets, words, source = (
            np.load(self.arrays() / f"{prefix}{name}.npy") for name in ("word", "offsets", "vocabulary", "source")
        )
        pages = Corpus.from_tokens([()] * len(source), [f"author{number}" for number in source])
        return replace(pages, word=word, offsets=offsets, vocabulary=pl.Series("word", words))

    def formats(self) -> Path:
        """A folder with the running text in every input format."""
        return self._cached("formats", lambda folder: formats.write_all(self.raw(), folder))

    def _import(self, corpus: Corpus, path: Path, *options: object) -> None:
        write_tsv(corpus, text := path.with_suffix(".tsv"))
        mallet.run(self.places.mallet, "import-file", "--input", text, "--output", path, *(options or IMPORT_OPTIONS))
        text.unlink()

    def mallet_corpus(self) -> Path:
        """The same tokens, imported by Mallet."""
        name = "corpus.mallet"
        return self._cached("mallet", lambda folder: self._import(self.corpus(), folder / name)) / name

    def split(self) -> tuple[Corpus, Corpus]:
        """Pages to train on, and up to `TEST_PAGES` others, without the words that only they have."""
        corpus = self.corpus()
        held = np.arange(corpus.page_count) % max(10, corpus.page_count // TEST_PAGES) == 0
        training = corpus.drop_pages(held, Fate.SHORT)
        return training, corpus.drop_pages(~held, Fate.SHORT).stop(training.renamed < 0)

    def model(self, topics: int) -> State:
        """A model of the training pages, after 200 sweeps."""
        training, _ = self.split()

        def make(folder: Path) -> None:
            state = train(training, TrainSettings(topics=topics, sweeps=200))
            np.savez(folder / "state", topic=state.topic, alpha=state.alpha, beta=state.beta)

        saved = np.load(self._cached(f"model-{topics}", make) / "state.npz")
        return State(training, saved["topic"], Priors(saved["alpha"], float(saved["beta"])))

    def mallet_model(self, topics: int) -> Path:
        """A folder with that model as Mallet's `inferencer` and `evaluator`, `test.mallet` and `first.mallet`."""

        def make(folder: Path) -> None:
            training, test = self.split()
            self._import(training, imported := folder / "training.mallet")
            MalletWriter(self.model(topics)).write_state(folder / "state.gz")
            mallet.run(
                self.places.mallet,
                *("train-topics", "--input", imported, "--input-state", folder / "state.gz", "--num-topics", topics),
                *("--no-inference", "--inferencer-filename", folder / "inferencer"),
                *("--evaluator-filename", folder / "evaluator"),
            )
            first = test.drop_pages(np.arange(test.page_count) > 0, Fate.SHORT)
            for name, pages in (("test", test), ("first", first)):
                self._import(pages, folder / f"{name}.mallet", "--use-pipe-from", imported, *IMPORT_OPTIONS)

        return self._cached(f"mallet-model-{topics}", make)
