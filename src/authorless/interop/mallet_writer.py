"""A state as the text files of Mallet's `train-topics`.

Mallet's documents are our pages that have tokens, and it numbers words as they first appear.
"""

from collections.abc import Callable
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array, ranks_in_rows, rows_of
from authorless.data.corpus import Shard
from authorless.data.state import State
from authorless.interop.corpus_files import lines, mallet_ids, write_parts, write_tsv, write_words
from authorless.measure.diagnostics import Diagnostics, diagnostics
from authorless.measure.shares import CHUNK_CELLS, Shares
from authorless.store.files import write_text

# With these, `mallet import-file` takes our tokens exactly as they stand.
IMPORT_OPTIONS = (
    *("--keep-sequence", "--preserve-case"),
    *("--token-regex", r"\S+", "--line-regex", r"^([^\t]*)\t([^\t]*)\t(.*)$"),
)


class MalletWriter:
    """Writes each of Mallet's files for one state."""

    def __init__(self, state: State) -> None:
        self.state, self.corpus = state, state.corpus
        self.order = np.argsort(state.corpus.first_seen)
        self.words = state.corpus.vocabulary.gather(self.order)

    def files(self) -> dict[str, Callable[[Path], None]]:
        """Each file's name and writer."""
        return {
            "state.gz": self.write_state,
            "corpus.tsv": lambda path: write_tsv(self.corpus, path, reversible=True),
            "vocabulary.txt": lambda path: write_words(self.words, path),
            "topic-keys.txt": self.write_topic_keys,
            "doc-topics.txt": self.write_doc_topics,
            "word-topic-counts.txt": self.write_word_topic_counts,
            "topic-word-weights.txt": self.write_topic_word_weights,
            "diagnostics.xml": self.write_diagnostics,
        }

    @cached_property
    def _diagnostics(self) -> Diagnostics:
        return diagnostics(self.state)

    def write_state(self, path: Path) -> None:
        """A row for each token, under each topic's α (not their sum) and β."""
        corpus, state = self.corpus, self.state
        line = np.cumsum(corpus.lengths > 0) - 1
        typed = pl.Series(np.argsort(self.order)).cast(pl.String) + " " + corpus.vocabulary

        def render(shard: Shard) -> bytes:
            columns = {
                "doc": shard.spread(line),
                "source": "NA",
                "pos": np.arange(shard.tokens.start, shard.tokens.stop) - shard.spread(corpus.offsets),
                "type": typed.gather(corpus.word[shard.tokens]),
                "topic": state.topic[shard.tokens],
            }
            return lines(pl.DataFrame(columns), " ")

        alphas = "".join(f"{alpha!r} " for alpha in state.priors.alpha.tolist())
        head = f"#doc source pos typeindex type topic\n#alpha : {alphas}\n#beta : {state.priors.beta!r}\n"
        write_parts(path, render, zip(corpus.shards), head)

    def write_topic_keys(self, path: Path) -> None:
        """Each topic's α and top words."""
        listed = dict(self._diagnostics.words.group_by("topic").agg((pl.col("word") + " ").str.join()).iter_rows())
        alphas = (f"{alpha:.5f}".rstrip("0").rstrip(".") for alpha in self.state.priors.alpha)
        write_text(path, "".join(f"{k}\t{alpha}\t{listed.get(k, '')}\n" for k, alpha in enumerate(alphas)))

    def write_doc_topics(self, path: Path) -> None:
        """θ of the trained tokens, in the dense layout."""
        pages, ids = np.flatnonzero(self.corpus.lengths), mallet_ids(self.corpus, reversible=True)
        shares, step = (
            Shares.from_counts(self.state.page_topic, self.state.priors.alpha),
            CHUNK_CELLS // 4 // len(self.state.priors.alpha),
        )

        def render(start: int) -> bytes:
            rows = pages[start : start + step]
            names = pl.DataFrame({"doc": np.arange(start, start + len(rows)), "name": ids[rows]})
            return lines(names.hstack(pl.from_numpy(shares.dense(rows), orient="row")), "\t")

        write_parts(path, render, zip(range(0, len(pages), step)))

    def write_word_topic_counts(self, path: Path) -> None:
        """Each word's `topic:count` pairs, by falling count."""
        counts = self.state.topic_word.T.tocsr()[self.order]
        columns = {"rank": ranks_in_rows(counts, -counts.indices), "topic": counts.indices, "count": counts.data}
        entries = pl.DataFrame({"type": rows_of(counts), **columns}).sort("type", "rank")
        pairs = entries.group_by("type", maintain_order=True).agg(pl.format("{}:{}", "topic", "count").str.join(" "))
        write_parts(path, lines, [(pairs.insert_column(1, self.words.alias("word")), " ")])

    def write_topic_word_weights(self, path: Path) -> None:
        """n_kw + β for every topic and word."""
        counts, beta = self.state.priors.with_keywords(self.state.topic_word), self.state.priors.beta

        def render(topic: int) -> bytes:
            weights: Array = counts[[topic]].toarray()[0, self.order] + beta
            return lines(pl.DataFrame({"topic": topic, "word": self.words, "weight": weights}), "\t")

        write_parts(path, render, zip(range(self.state.topic_count)))

    def write_diagnostics(self, path: Path) -> None:
        """The diagnostics, as XML."""
        words: dict[int, list[str]] = {}
        for row in self._diagnostics.words.iter_rows(named=True):
            topic, word = row.pop("topic"), escape(row.pop("word").translate(_NOT_XML), quote=False)
            words.setdefault(topic, []).append(f"<word {_attributes(row)}>{word}</word>\n")
        topics = (
            f"<topic {_attributes(row)}>\n{''.join(words.get(row['id'], []))}</topic>\n"
            for row in self._diagnostics.topics.iter_rows(named=True)
        )
        write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n<model>\n{"".join(topics)}</model>\n\n')


_NOT_XML = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], "\ufffd")


def _attributes(row: dict[str, Any]) -> str:
    def number(name: str, value: float) -> str:
        decimals = 5 if name in ("prob", "cumulative") else 4
        # Java rounds a half up, and Python to the even digit.
        text = str(value) if isinstance(value, int) else f"{value * (1 + 2**-50):.{decimals}f}"
        return {"nan": "NaN", "inf": "Infinity"}.get(text, text)

    return " ".join(f"{name}='{number(name, value)}'" for name, value in row.items())
