"""The tables of a finished job. Every output, in a file, a terminal or a page, is a view of these."""

import platform
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from importlib import metadata
from typing import Any

import numpy as np
import polars as pl

from authorless import __version__
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.measure.coherence import coherence, npmi
from authorless.measure.distinctive import one_source_words
from authorless.measure.dropped import dropped_words
from authorless.measure.kinds import KINDS, kinds
from authorless.measure.prevalence import mean_shares
from authorless.measure.shares import Shares, status
from authorless.measure.sources import shuffled_reference, source_metrics, word_entropy
from authorless.measure.takeover import Takeover, takeover
from authorless.measure.telling import Telling, source_words
from authorless.measure.words import top_words
from authorless.run.job import Job
from authorless.train import log_likelihood
from authorless.treat.stemmers import find_stemmer

REMOVED = Fate.DUPLICATE, Fate.STOPPED, Fate.THINNED, Fate.COMMON, Fate.DROPPED_TOPIC


def column_suffix(column: str) -> str:
    """What the measures of a source column have after their names: nothing for the first."""
    return "" if column == "source" else f"_{column}"


class Results:
    """Tables, as Polars frames, each computed when it is first asked for.

    Attributes:
        removed: `source`, `word`, `count`, `stop_rate` and `removed`, for every non-zero stop rate.
        baseline: the same corpus trained without subsampling, if that was asked for.
    """

    def __init__(self, job: Job, baseline: Job | None = None) -> None:
        assert job.rates is not None
        self.job, self.removed, self.settings = job, job.rates, job.settings
        self.baseline = None if baseline is None else type(self)(baseline)

    @cached_property
    def state(self) -> State:
        """The topic of every token, after any merges and drops, and the priors."""
        return self.job.grouping.applied_to(self.job.trained)

    @property
    def corpus(self) -> Corpus:
        """The tokens as trained on, without those of dropped topics."""
        return self.state.corpus

    @cached_property
    def whole(self) -> State:
        """The state with its thinned tokens put back, each with a topic. All shares derive from it."""
        return self.job.grouping.applied_to(self.job.whole)

    @cached_property
    def _telling(self) -> Telling:
        return Telling.of(self.state)

    @cached_property
    def shown_words(self) -> pl.DataFrame:
        """A row for each of the 20 words by which a topic is shown, the most telling first, as in `top_words`."""
        return top_words(self.state, self._telling.words)

    @cached_property
    def source_words(self) -> pl.DataFrame:
        """`topic`, `source`, `word`, `count`: the words in which a topic's main sources differ from the rest."""
        return source_words(self.whole)

    @cached_property
    def dropped(self) -> pl.DataFrame:
        """`word`, `count`, `removed` and `reason`, for each word that lost tokens other than to subsampling."""
        return dropped_words(self.corpus)

    @cached_property
    def top_words(self) -> pl.DataFrame:
        """A row for each of each topic's 20 most probable words, with its author entropy within the topic."""
        columns = self.corpus.catalogue.source_columns
        entropies = [
            pl.Series(f"author_entropy{column_suffix(c)}", word_entropy(self.state, c), nan_to_null=True)
            for c in columns
        ]
        return top_words(self.state).with_columns(entropies)

    @cached_property
    def repeats(self) -> Takeover:
        """The groups of repeated text, and the topics that they take over."""
        found = takeover(self.state)
        if self.settings.prepare.passages:
            return found
        return replace(found, groups=found.groups.with_columns(words=pl.lit(None, pl.String)))

    @cached_property
    def topics(self) -> pl.DataFrame:
        """A row for each topic, by number: its size, words, kind, place in `listed`, and measures."""
        state, numbers = self.state, range(self.state.topic_count)
        table = pl.DataFrame({"topic": numbers, "tokens": state.topic_tokens})
        for part in (
            self.shown_words.group_by("topic").agg(words=pl.col("word").str.join(" ")),
            self.top_words.group_by("topic").agg(pl.mean("exclusivity")),
        ):
            table = table.join(part, on="topic", how="left", maintain_order="left")
        if self.job.labels:
            table = table.with_columns(label=pl.Series([self.job.labels.get(k) for k in numbers], dtype=pl.String))
        if notes := self.job.annotations:
            table = table.with_columns(note=pl.Series([notes.get(k) for k in numbers], dtype=pl.String))
        quality = {
            "coherence": coherence(state),
            "npmi": npmi(state),
            "cohesion": self._telling.cohesion,
            "exclusivity": table["exclusivity"],
            "alpha": state.priors.alpha,
        }
        first, *others = (self._source_metrics(column) for column in self.corpus.catalogue.source_columns)
        parts = [first, pl.DataFrame(quality, nan_to_null=True), self.repeats.topics.drop("topic"), *others]
        measures = pl.DataFrame([column for part in parts for column in part])
        specific = measures.select(pl.any_horizontal(pl.selectors.starts_with("source_specific"))).to_series()
        patchwork = np.isin(numbers, one_source_words(state, self.top_words).filter("patchwork")["topic"])
        kind = kinds(
            state, self.whole, self._telling, specific.to_numpy(), patchwork, measures["taken_over"].to_numpy()
        )
        share = mean_shares(self.page_shares, self.corpus.prepared.lengths)
        order = np.lexsort((-share, np.array([KINDS.index(each) for each in kind])))
        table = table.drop("exclusivity").with_columns(kind=kind, share=share, rank=np.argsort(order)).hstack(measures)
        return table[self.job.grouping.live].with_columns(pl.col("rank").rank("ordinal").cast(pl.Int64) - 1)

    @property
    def listed(self) -> pl.DataFrame:
        """`topics` in the order in which they are shown: themes first, and the largest first within each kind."""
        return self.topics.sort("rank")

    def _source_metrics(self, column: str) -> pl.DataFrame:
        reference = shuffled_reference(self.state, column, self.settings.train.seed)
        return source_metrics(self.state, column).hstack(reference).select(pl.all().name.suffix(column_suffix(column)))

    @cached_property
    def page_shares(self) -> Shares:
        """Each page's topic shares, in which thinned tokens count too."""
        return self.job.page_shares.regrouped(self.job.grouping.target)

    @cached_property
    def document_shares(self) -> Shares:
        """The mean of each document's pages, weighted by tokens."""
        if self.job.corpus.page_count == len(self.job.corpus.documents):
            return self.page_shares
        return self.shares_by(np.arange(len(self.job.corpus.documents)), len(self.job.corpus.documents))

    def shares_by(self, group_of_document: np.ndarray, groups: int) -> Shares:
        """The mean, weighted by tokens, of the pages in each group of documents; group −1 is left out."""
        corpus = self.job.corpus
        return self.page_shares.pooled(group_of_document[corpus.page_document], groups, corpus.prepared.lengths)

    def document_chunks(self) -> Iterator[pl.DataFrame]:
        """`documents`, a few rows at a time."""
        corpus, shares = self.job.corpus, self.document_shares
        tokens = pl.Series("tokens", corpus.by_document(corpus.prepared.lengths))
        return shares.beside(corpus.documents.hstack([tokens, status(corpus.by_document(corpus.lengths), shares)]))

    def page_chunks(self) -> Iterator[pl.DataFrame]:
        """`pages`, a few rows at a time."""
        corpus, shares = self.job.corpus, self.page_shares
        table = corpus.documents[corpus.page_document].insert_column(1, pl.Series("page", corpus.page_number))
        return shares.beside(
            table.hstack([pl.Series("tokens", corpus.prepared.lengths), status(corpus.lengths, shares)])
        )

    def source_chunks(self, column: str = "source") -> Iterator[pl.DataFrame]:
        """The table of a source column, a few rows at a time."""
        sources = self.corpus.sources(column)
        table = {
            "source": sources.names,
            "documents": np.bincount(sources.of_document + 1, minlength=len(sources) + 1)[1:],
            "tokens": sources.sum(self.corpus.prepared.lengths),
            "tokens_removed": sources.sum(self.corpus.count_fate(*REMOVED)),
        }
        return self.shares_by(sources.of_document, len(sources)).beside(pl.DataFrame(table))

    @cached_property
    def documents(self) -> pl.DataFrame:
        """A row for every input document, in input order: its columns, `tokens`, `status` and topic shares."""
        return pl.concat(self.document_chunks())

    @cached_property
    def pages(self) -> pl.DataFrame:
        """The same as `documents` for each page, with its number."""
        return pl.concat(self.page_chunks())

    @cached_property
    def sources(self) -> pl.DataFrame:
        """A row for each source: `documents`, `tokens`, `tokens_removed` and topic shares."""
        return pl.concat(self.source_chunks())

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was skipped, merged, adapted or lost on the way, a sentence each."""
        return self.job.all_notes

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        corpus, state, sources = self.corpus, self.state, self.corpus.catalogue.source_columns
        fates = {fate: int(corpus.count_fate(fate).sum()) for fate in (*REMOVED, Fate.SHORT)}
        flagged = {
            f"source_specific_topics{column_suffix(c)}": int(self.topics[f"source_specific{column_suffix(c)}"].sum())
            for c in sources
        }
        before = self.baseline and {
            name: self.baseline.summary[name] for name in ("tokens", *flagged, "log_likelihood_per_token")
        }
        return {
            "documents": len(corpus.documents),
            "documents_trained": int(np.count_nonzero(corpus.by_document(corpus.lengths))),
            "pages": corpus.page_count,
            "pages_trained": int(np.count_nonzero(corpus.lengths)),
            "sources": len(corpus.sources()),
            "source_origin": corpus.catalogue.source_origin,
            "types": len(corpus.vocabulary),
            "tokens": len(corpus.word),
            "tokens_prepared": len(corpus.prepared.word),
            "tokens_removed": sum(fates[fate] for fate in REMOVED),
            "tokens_removed_as": {fate.name.lower(): fates[fate] for fate in REMOVED},
            "tokens_on_short_pages": fates[Fate.SHORT],
            "topics": len(self.job.grouping.live),
            **flagged,
            "log_likelihood_per_token": log_likelihood(state),
            "state_sha256": state.sha256(),
            "priors": {
                "alpha_sum": state.priors.alpha_sum,
                "alpha": state.priors.alpha.tolist(),
                "beta": state.priors.beta,
            },
            "baseline": before,
            "settings": self.settings.stored(),
            "edits": [edit.options() for edit in self.job.edits],
            "notes": list(self.notes),
            "versions": self._versions(),
            "seconds": self.job.seconds,
        }

    def _versions(self) -> dict[str, str | None]:
        libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "polars")}
        stemmers = {self.settings.treat.stem, *(edit.stem for edit in self.job.edits)} - {None, "none"}
        used = {f"stemmer {name}": find_stemmer(str(name)).version for name in sorted(map(str, stemmers))}
        return {"authorless": __version__, "python": platform.python_version(), **libraries, **used}
