"""What can be known of a corpus before training: its sources, and what the limits and the treatment take."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from authorless.checks import findings_text as text
from authorless.data.corpus import Corpus, Fate
from authorless.data.preparation import Preparation
from authorless.settings.options import flag
from authorless.settings.prepare import PAPER

LOST_WORDS = 10

_REASONS = {
    "function_words": "function words",
    "vocabulary": "words not in the list",
    "min_word_length": "short words, mostly initials and abbreviations",
    "max_doc_share": "words too common to tell topics apart",
    "min_docs": "words too rare to learn from",
    "min_tokens": "pages too short to train on; their topics are inferred",
}


@dataclass(frozen=True, repr=False)
class Findings:
    """What `fit` would read, drop and remove.

    Attributes:
        summary: `documents`, `pages`, `sources`, `source_origin`, the input's `columns`, `words_read`, `languages`,
            the `treatment`, `tokens_prepared`, `tokens_removed` (in all, and `tokens_removed_as` by cause), and the
            `tokens` and `types` that would be trained on.
        documents: `id`, `source`, `pages`, `tokens` after preparation, and the `tokens_trained` of them.
        sources: the largest first: `source`, `documents`, `pages`, `tokens`, their `share`, `tokens_removed` by the
            treatments, and the `words` that subsampling would take most of.
        limits: in the order applied: `limit`, its `value`, `reason`, and the `types`, `tokens` and `pages` that it
            drops, with `examples`.
        dropped: `word`, `count`, `removed` and `reason`, as in `dropped.csv`.
        removed: `source`, `word`, `count`, `stop_rate` and `removed`, for every non-zero rate.
        duplicates: a row for each group of repeated texts, with their `ids`.
        notes: what was skipped, merged, assumed or adapted.
        problems: why `fit` would stop. Empty if it would run.
        advice: what to consider before training.
    """

    summary: Mapping[str, Any]
    documents: pl.DataFrame
    sources: pl.DataFrame
    limits: pl.DataFrame
    dropped: pl.DataFrame
    removed: pl.DataFrame
    duplicates: pl.DataFrame
    notes: tuple[str, ...]
    problems: tuple[str, ...]
    advice: tuple[str, ...] = ()

    def __repr__(self) -> str:
        sizes = ", ".join(f"{self.summary[name]:,} {name}" for name in ("documents", "sources", "tokens"))
        return "\n".join([f"<Findings: {sizes}>", *self.problems, *self.notes, *self.advice])

    def _repr_html_(self) -> str:
        return text.as_html(self.shown())

    def shown(self) -> Iterator[text.Shown]:
        """The sentences and tables that a terminal or a notebook shows."""
        yield from (*text.on_input(self.summary), *text.on_sources(self.sources))
        yield from text.on_words(self.limits, self.dropped, self.summary["tokens_removed_as"])
        yield from text.on_duplicates(self.duplicates)
        yield from ((f"Note: {note}", "yellow") for note in self.notes)
        yield from ((f"Advice: {advice}", "cyan") for advice in self.advice)
        yield from ((f"fit would stop: {problem}", "bold red") for problem in self.problems)
        yield from () if self.problems else text.on_outcome(self.summary)


def overview(corpus: Corpus, tokens_removed: int, treatment: str) -> dict[str, Any]:
    """The `summary` of a treated corpus."""
    return {
        "documents": len(corpus.documents),
        "pages": corpus.page_count,
        "sources": len(corpus.sources()),
        "source_origin": corpus.catalogue.source_origin,
        "columns": list(corpus.catalogue.columns),
        "words_read": corpus.preparation.words_read,
        "phrases": len(corpus.preparation.phrases),
        "languages": list(corpus.preparation.languages),
        "treatment": treatment,
        "tokens_prepared": len(corpus.prepared.word),
        "tokens_removed": tokens_removed,
        "tokens_removed_as": {
            fate.name.lower(): int(corpus.count_fate(fate).sum())
            for fate in (Fate.DUPLICATE, Fate.STOPPED, Fate.COMMON, Fate.THINNED)
        },
        "tokens": len(corpus.word),
        "types": len(corpus.vocabulary),
    }


def document_sizes(corpus: Corpus) -> pl.DataFrame:
    """Each document's pages and tokens."""
    return corpus.documents.select("id", "source").with_columns(
        pages=np.bincount(corpus.page_document, minlength=len(corpus.documents)),
        tokens=corpus.by_document(corpus.prepared.lengths),
        tokens_trained=corpus.by_document(corpus.lengths),
    )


def source_sizes(documents: pl.DataFrame, removed_by_document: np.ndarray, rates: pl.DataFrame) -> pl.DataFrame:
    """Each source's size, and what it would lose. Documents without a source have a row with a null name."""
    lost = (
        rates.filter(pl.col("source_column") == "source", pl.col("removed") > 0)
        .sort("removed", "word", descending=[True, False])
        .group_by("source")
        .agg(words=pl.col("word").head(LOST_WORDS).str.join(" "))
    )
    sizes = (
        documents.with_columns(tokens_removed=removed_by_document)
        .group_by("source")
        .agg(pl.len().alias("documents"), pl.sum("pages", "tokens", "tokens_removed"))
    )
    share = (pl.col("tokens") / pl.col("tokens").sum()).fill_nan(0).alias("share")
    return (
        sizes.join(lost, on="source", how="left")
        .select("source", "documents", "pages", "tokens", share, "tokens_removed", pl.col("words").fill_null(""))
        .sort("tokens", "source", descending=[True, False])
    )


def limit_losses(preparation: Preparation) -> pl.DataFrame:
    """What each limit drops, and why."""
    rows = [
        {
            "limit": flag("language" if name == "function_words" else name),
            "value": preparation[name] if name in PAPER else None,
            "reason": _REASONS[name],
        }
        | {"types": loss.types, "tokens": loss.tokens, "pages": loss.pages, "examples": " ".join(loss.examples)}
        for name, loss in preparation.dropped.items()
    ]
    return pl.DataFrame(rows, schema_overrides={"value": pl.Float64})
