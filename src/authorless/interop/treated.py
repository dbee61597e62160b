"""A treated corpus, on its way to another tool."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse

from authorless import pipeline
from authorless.data.corpus import Corpus
from authorless.interop import corpus_files
from authorless.run.job import Job
from authorless.runtime.errors import UserError
from authorless.settings import Settings
from authorless.store.files import claim_file
from authorless.store.tables import write_csv

# For each ending: its writer, and the endings of the further files that it takes.
_FORMATS: dict[str, tuple[Callable[..., None], tuple[str, ...]]] = {
    ".tsv": (corpus_files.write_tsv, ()),
    ".txt": (corpus_files.write_tsv, ()),
    ".jsonl": (corpus_files.write_json_lines, ()),
    ".parquet": (corpus_files.write_parquet_pages, ()),
    ".mtx": (corpus_files.write_matrix_market, (".vocabulary.txt", ".rows.csv")),
}


@dataclass(frozen=True)
class Destination:
    """The files that one output name stands for: the corpus first, and the table of removed words last."""

    writer: Callable[..., None]
    files: tuple[Path, ...]

    @classmethod
    def named(cls, output: str | os.PathLike[str]) -> Self:
        """The format and files that a name's ending asks for."""
        path = Path(output).expanduser()
        plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
        ending = plain.suffix.lower()
        if ending not in _FORMATS or (ending == ".parquet" and plain != path):
            raise UserError(
                f"The name {str(path)!r} does not say which format to write. End it in .tsv (for Mallet), .jsonl or "
                ".mtx (Matrix Market), each with or without .gz, or in .parquet."
            )
        writer, further = _FORMATS[ending]
        return cls(writer, (path, *(plain.with_name(plain.stem + end) for end in (*further, ".removed.csv"))))

    def claim(self, overwrite: bool) -> None:
        """Check that every file may be written."""
        for file in self.files:
            claim_file(file, overwrite)


class TreatedCorpus:
    """The pages that `fit` would train on.

    Attributes:
        corpus: their tokens.
        removed: `source`, `word`, `count`, `stop_rate` and `removed`, for every non-zero stop rate.
        notes: whatever was skipped, adapted or lost on the way, a sentence each.
    """

    def __init__(self, job: Job) -> None:
        assert job.rates is not None
        self.corpus: Corpus = job.corpus
        self.removed: pl.DataFrame = job.rates
        self.notes: tuple[str, ...] = (*job.all_notes, *corpus_files.left_out(job.corpus))

    @classmethod
    def of(cls, inputs: Any, settings: Settings) -> Self:
        """Read, prepare and treat."""
        return cls(pipeline.subsampled(pipeline.cleaned(pipeline.prepared(inputs, settings.changed(passages=False)))))

    def __repr__(self) -> str:
        pages = np.count_nonzero(self.corpus.lengths)
        return f"<TreatedCorpus: {pages:,} pages, {len(self.corpus.word):,} tokens, {len(self.vocabulary):,} words>"

    @cached_property
    def pages(self) -> pl.DataFrame:
        """A row for each page: `id`, `document_id`, `page`, `source`, the user's other columns, and `text`."""
        return pl.concat(corpus_files.page_chunks(self.corpus))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """A sparse table with the rows of `pages`, and a column for each word of `vocabulary`."""
        return self.corpus.page_word()[self.corpus.lengths > 0]

    @property
    def vocabulary(self) -> list[str]:
        """The words that are left."""
        return self.corpus.vocabulary.to_list()

    def save(self, output: str | os.PathLike[str], *, overwrite: bool = False) -> tuple[Path, ...]:
        """Write the pages in the format that the name's ending gives, with `NAME.removed.csv` beside them."""
        destination = Destination.named(output)
        destination.claim(overwrite)
        *files, removed = destination.files
        destination.writer(self.corpus, *files)
        write_csv(removed, self.removed)
        return destination.files
