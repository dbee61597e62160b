"""Read Mallet's `--output-state`, a block at a time."""

import re
import tempfile
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any, NoReturn

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.interop.foreign import MOST_TOPICS, Assignments
from authorless.interop.text_files import blocks, shown
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError

MOST_TYPES = 1 << 26
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:#[^\n]*|\r?)\n)*")
_ROW = "doc source pos typeindex type topic"


def read_state(path: Path) -> Assignments:
    """The tokens, topics and priors of a state. Tokens without a topic (−1) are left out, with a note."""
    stream = blocks(path)
    first = next(stream, b"")
    header = next(_HEADER.finditer(first)).group()
    alpha, beta = _priors(header, first, path)
    with ExitStack() as stack, progress.task(f"Reading {path.name}"):
        word, topic = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        rows = _Rows(path, len(alpha), header.count(b"\n"), word, topic)
        for text, ends, table in parallel.each(_scan, zip(chain([first[len(header) :]], stream)), local=True):
            rows.add(text, ends, table)
        return rows.assignments(alpha, beta)


def _priors(header: bytes, start: bytes, path: Path) -> tuple[Array, float]:
    found = [re.search(rb"#%b ?:([^\n]*)" % name, header) for name in (b"alpha", b"beta")]
    if not (found[0] and found[1]):
        raise UserError(
            f"{str(path)!r} is not a Mallet state: it has no lines '#alpha : …' and '#beta : …' at the top, and starts "
            f"with {shown(start[:80])}. Give the file that --output-state wrote. For Mallet's other outputs, use "
            "--doc-topics with --topic-words."
        )
    try:
        alpha, beta = np.array(found[0][1].split(), float), float(found[1][1])
    except ValueError:
        alpha, beta = np.array([]), 0
    priors = np.append(alpha, beta)
    if not (
        0 < len(alpha) <= MOST_TOPICS and np.isfinite(priors.sum()) and (priors >= 0).all() and beta and alpha.any()
    ):
        raise UserError(
            f"The priors in {str(path)!r} are {shown(found[0][0])} and {shown(found[1][0])}, but they must be positive "
            f"numbers, for at most {MOST_TOPICS:,} topics. If they are NaN, Mallet's optimisation failed: train again."
        )
    # The α of an empty topic shrinks at every update, and in a long run it underflows.
    return np.maximum(alpha, 1e-30), beta


def _scan(text: bytes) -> tuple[bytes, Array, Array]:
    from authorless.interop.kernels import NEWLINE, WORD_HASH, scan_rows

    characters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(characters == NEWLINE)
    table = np.empty((WORD_HASH + 1, len(ends)), np.int64)
    scan_rows(characters, ends, table)
    return text, ends, table


class _Rows:
    """Checks the scanned blocks in turn, and gathers their tokens in two files."""

    def __init__(self, path: Path, topics: int, lines: int, word: IO[bytes], topic: IO[bytes]) -> None:
        self.path, self.topics, self.lines, self.word_file, self.topic_file = path, topics, lines, word, topic
        # By Mallet's type index. Memory is claimed only where they are written to.
        self.number_of_type, self.hash_of_type = np.zeros(MOST_TYPES, np.uint32), np.zeros(MOST_TYPES, np.int64)
        self.words: dict[str, int] = {}
        self.lengths: dict[int, int] = {}
        self.sources: dict[int, str] = {}
        self.last_doc = self.unassigned = 0

    def add(self, text: bytes, ends: Array, table: Array) -> None:
        """Take in a block, or refuse it at its first wrong line."""
        starts = np.append(0, ends[:-1] + 1)[: len(ends)]
        line = np.flatnonzero(ends - starts > 1)  # not blank
        table = table if len(line) == len(ends) else table[:, line]

        def refuse(wrong: Array, cause: str) -> None:
            if wrong.any():
                row = line[wrong.argmax()]
                self._refuse(row, text[starts[row] : ends[row]], cause)

        doc, index, topic, *_, digest = table
        refuse((doc < 0) | (index < 0) | (topic < -1), f"it is not of the form '{_ROW}'")
        refuse(topic >= self.topics, f"the line '#alpha' has only {self.topics} topics")
        refuse(index >= MOST_TYPES, f"at most {MOST_TYPES:,} words can be read")
        refuse(np.diff(doc, prepend=self.last_doc) < 0, "its document's number is lower than the one before")
        if (unassigned := topic < 0).any():
            self.unassigned += int(unassigned.sum())
            table, line = table[:, ~unassigned], line[~unassigned]
            doc, index, topic, *_, digest = table
        self._note_new_words(text, table)
        refuse(self.hash_of_type[index] != digest, "its type index stands for another word elsewhere in the file")
        self._note_documents(text, table)
        self.word_file.write(self.number_of_type[index] - np.uint32(1))
        self.topic_file.write(topic.astype(np.uint16))
        self.lines += len(ends)

    def _refuse(self, row: int, line: bytes, cause: str) -> NoReturn:
        raise UserError(
            f"Line {self.lines + row + 1:,} of the state {str(self.path)!r} is {shown(line)}, but {cause}. "
            "Give the file as Mallet's --output-state wrote it."
        )

    def _note_new_words(self, text: bytes, table: Array) -> None:
        _, index, *_, starts, ends, digest = table
        unseen = np.flatnonzero(self.number_of_type[index] == 0)
        for row in np.sort(unseen[np.unique(index[unseen], return_index=True)[1]]).tolist():
            word = text[starts[row] : ends[row]].decode(errors="replace")
            self.number_of_type[index[row]] = self.words.setdefault(word, len(self.words)) + 1
            self.hash_of_type[index[row]] = digest[row]

    def _note_documents(self, text: bytes, table: Array) -> None:
        doc, _, _, starts, ends, *_ = table
        first = np.flatnonzero(np.diff(doc, prepend=-1))
        runs = doc[first], np.diff(first, append=len(doc)), starts[first], ends[first]
        for number, length, start, end in zip(*(run.tolist() for run in runs), strict=True):
            self.lengths[number] = self.lengths.get(number, 0) + length
            self.sources[number] = text[start:end].decode(errors="replace")
            self.last_doc = number

    def assignments(self, alpha: Array, beta: float) -> Assignments:
        """All that was taken in."""
        if not self.lengths:
            raise UserError(f"The state {str(self.path)!r} has no token with a topic. Give one from after training.")
        paths = list(self.sources.values())
        return Assignments(
            _mapped(self.word_file, np.uint32),
            _mapped(self.topic_file, np.uint16),
            pl.Series("word", list(self.words), pl.String),
            np.array(list(self.lengths)),
            np.array(list(self.lengths.values())),
            alpha,
            beta,
            None if set(paths) <= {"NA", "null"} else paths,
            (f"{self.unassigned:,} tokens of the state have no topic (-1), and were left out.",)
            * (self.unassigned > 0),
        )


def _mapped(file: IO[bytes], dtype: Any) -> Array:
    file.flush()
    return np.asarray(np.memmap(file, dtype, "r+"))
