"""Read θ and φ from Mallet's text outputs, in every layout that it has had."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.interop.foreign import MOST_TOPICS, Distributions
from authorless.interop.text_files import line_blocks, shown
from authorless.runtime.errors import UserError

_COUNTS_LINE = re.compile(r"[0-9]+ (\S+)((?: [0-9]{1,4}:[0-9]{1,15})*) ?")


def read_tables(doc_topics: Path, topic_words: Path, topic_keys: Path | None, beta: float) -> Distributions:
    """Mallet's doc-topics, with its topic-word weights or its word-topic counts, which are smoothed by `beta`."""
    alpha = _read_alpha(topic_keys) if topic_keys else None
    weighted = "\t" in next(line_blocks(topic_words), [""])[0]
    phi, vocabulary = _read_weights(topic_words) if weighted else _read_counts(topic_words)
    # The counts do not show topics without tokens after the last that has some.
    theta, names = _read_doc_topics(doc_topics, max(len(phi), 0 if alpha is None else len(alpha)))
    if weighted:
        return Distributions(phi, vocabulary, theta, names, alpha, float(phi.min()) or None)
    return Distributions(np.pad(phi, ((0, theta.shape[1] - len(phi)), (0, 0))) + beta, vocabulary, theta, names, alpha)


def _refuse(path: Path, number: int, line: str, expected: str) -> NoReturn:
    raise UserError(
        f"Line {number:,} of {str(path)!r} is {shown(line)}, but it should hold {expected}. "
        "Give the file as Mallet wrote it."
    )


def _rows(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor a header, with their numbers."""
    lines = (line for block in line_blocks(path) for line in block)
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip() and not line.startswith("#"))


def _read_alpha(path: Path) -> Array:
    alpha: list[float] = []
    for number, line in _rows(path):
        if not (found := re.match(rf"{len(alpha)}\t([0-9]{{1,9}}(?:[.,][0-9]+)?)(\t|$)", line)):
            _refuse(path, number, line, f"topic {len(alpha)}, its α and its words, as --output-topic-keys writes them")
        alpha.append(float(found[1].replace(",", ".")))
    # Mallet rounds to five decimals here.
    return np.maximum(alpha, 5e-6)


def _read_weights(path: Path) -> tuple[Array, pl.Series]:
    parts, words, done = list[Array](), list[str](), 0
    for block in line_blocks(path):
        fields = pl.Series(block, dtype=pl.String).str.split_exact("\t", 2).struct.unnest()
        fields.columns = ["topic", "word", "weight"]
        fields = fields.with_row_index().filter(pl.col("topic").str.strip_chars() != "")
        topic, weight = fields["topic"].cast(pl.Int32, strict=False), fields["weight"].cast(pl.Float64, strict=False)
        words += fields["word"].filter(topic == 0).fill_null("").to_list()
        # The lines go topic by topic, each with the words of topic 0 in the same order.
        due_topic, due_word = np.divmod(sum(map(len, parts)) + np.arange(len(fields)), max(len(words), 1))
        due = pl.Series(words or [None], dtype=pl.String).gather(due_word)
        right = (topic == pl.Series(due_topic)) & (fields["word"] == due) & weight.is_between(0, 1e30)
        if len(wrong := fields["index"].filter(~right.fill_null(False))):
            expected = "the next topic, word and weight, as --topic-word-weights-file writes them"
            _refuse(path, done + wrong[0] + 1, block[wrong[0]], expected)
        parts.append(weight.to_numpy())
        done += len(block)
    weights = np.concatenate(parts)
    if not words or len(weights) % len(words):
        raise UserError(f"{str(path)!r} is cut short: its last topic lacks some words. Copy or write it again.")
    return weights.reshape(-1, len(words)), pl.Series("word", words)


def _read_counts(path: Path) -> tuple[Array, pl.Series]:
    words, pairs = [], []
    for number, line in _rows(path):
        if not (found := _COUNTS_LINE.fullmatch(line)):
            _refuse(path, number, line, "a row of --topic-word-weights-file or of --word-topic-counts-file")
        words.append(found[1])
        pairs.append(np.array(found[2].replace(":", " ").split(), np.int64).reshape(-1, 2))
    if not any(map(len, pairs)):
        raise UserError(f"{str(path)!r} has no counts. Give the file that --word-topic-counts-file wrote.")
    topic, count = np.concatenate(pairs).T
    phi = np.zeros((topic.max() + 1, len(words)))
    phi[topic, np.repeat(np.arange(len(words)), [len(pair) for pair in pairs])] = count
    return phi, pl.Series("word", words)


def _read_doc_topics(path: Path, topics: int) -> tuple[Array, list[str]]:
    rows, names = list[Array](), []
    for number, line in _rows(path):
        fields = line.rstrip("\t ").split("\t") if "\t" in line else _old_fields(line)
        try:
            if int(fields[0]) != len(rows):
                raise ValueError
            row = _shares(fields[2:], topics)
        except ValueError:
            expected = f"document {len(rows)}, its name and its shares of {topics} topics, as in --output-doc-topics"
            _refuse(path, number, line, expected)
        if rows and len(row) != len(rows[0]):
            _refuse(path, number, line, f"shares of {len(rows[0])} topics, as the lines before it do")
        rows.append(row)
        names.append("".join(fields[1:2]))
    if not rows:
        raise UserError(f"{str(path)!r} has no documents. Give the file that --output-doc-topics wrote.")
    return np.stack(rows), names


def _old_fields(line: str) -> list[str]:
    """Before late 2010 the separator was a space, which the name may hold too."""
    doc, *fields = line.split()
    end = len(fields)
    while end > 2 and fields[end - 2].isdecimal() and re.fullmatch(r"[0-9]\.[0-9E-]+", fields[end - 1]):
        end -= 2
    if end == len(fields) and end > 1:
        return [doc, "", line]  # no shares can be read from it
    return [doc, " ".join(fields[:end]), *fields[end:]]


def _shares(fields: list[str], topics: int) -> Array:
    """A dense row, or one of (topic, share) pairs. The header does not tell which; a whole number does."""
    values = np.array(fields, float)
    if fields and not fields[0].isdecimal():
        row = values
    else:
        listed, shares = np.array(fields[::2], float), values[1::2]
        if len(listed) != len(shares) or not np.isin(listed, np.arange(topics)).all():
            raise ValueError
        # The topics under the threshold share what is left.
        row = np.full(topics, max(1 - shares.sum(), 0) / max(topics - len(listed), 1))
        row[listed.astype(int)] = shares
    if not (topics <= len(row) <= MOST_TOPICS and ((row >= 0) & (row <= 1)).all() and abs(row.sum() - 1) < 0.05):
        raise ValueError
    return row.astype(np.float32)
