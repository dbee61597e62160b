"""The tables that take several runs: means, the post-hoc control, stability and alignment."""

from functools import cached_property

import polars as pl

from authorless.measure.alignment import TopicWords, fates, nearest, stability
from authorless.measure.sources import source_metrics
from authorless.runtime import parallel
from authorless.studies.design import Labels
from authorless.studies.stored_runs import StoredRuns, labelled

NONE = "none"
RUN = "treatment", "topics", "seed"
METRICS = "author_entropy", "minus_major", "balanced"


class Evidence:
    """A finished study's runs. `size` is the number of topics at which treatments are compared in detail.

    Attributes:
        refused: the reason for each treatment that could not be applied to this corpus.
        treatments: the others, `none` first.
    """

    def __init__(self, runs: StoredRuns, size: int) -> None:
        self.runs, self.size, self.corpus, self.seeds = runs, size, runs.start, runs.seeds
        self.refused = {row["treatment"]: row["reason"] for row in runs.table("refused").iter_rows(named=True)}
        self.treatments = [
            name for name in dict.fromkeys(run["treatment"] for run in runs.labels) if name not in self.refused
        ]
        self.flags = ["source_specific", *(f"source_specific_{c}" for c in self.corpus.catalogue.source_columns[1:])]

    def table(self, name: str) -> pl.DataFrame:
        """A table of the runs of all treatments that could be applied."""
        return self.runs.table(name).filter(pl.col("treatment").is_in(self.treatments))

    def at_size(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows at the number of topics that is compared in detail."""
        return table.filter(topics=self.size)

    def _run(self, treatment: str, seed: int) -> Labels:
        return {"treatment": treatment, "topics": self.size, "seed": seed}

    def _words(self, treatment: str, topics: int) -> list[TopicWords]:
        return self.runs.topic_words(treatment=treatment, topics=topics)

    @cached_property
    def _words_at_size(self) -> dict[str, list[TopicWords]]:
        return {treatment: self._words(treatment, self.size) for treatment in self.treatments}

    @cached_property
    def topics(self) -> pl.DataFrame:
        """A row for each topic of each run, with its stability among the runs of its arm."""
        table, parts = self.table("topics"), []
        for treatment, topics in table.select("treatment", "topics").unique(maintain_order=True).iter_rows():
            models = self._words_at_size[treatment] if topics == self.size else self._words(treatment, topics)
            for labels, scores in zip(
                self.runs.where(treatment=treatment, topics=topics), stability(models), strict=True
            ):
                parts.append(
                    labelled(pl.DataFrame({"topic": range(topics), "stability": scores}, nan_to_null=True), labels)
                )
        joined = table.join(pl.concat(parts), on=[*RUN, "topic"], maintain_order="left")
        return joined.select(pl.exclude("words"), "words")

    @cached_property
    def by_run(self) -> pl.DataFrame:
        """A row for each run: its losses, and the means over its topics."""
        means = self.topics.group_by(RUN, maintain_order=True).agg(
            pl.mean(
                *self.flags, *METRICS, "minus_major_shuffled", "balanced_shuffled", "coherence", "npmi", "stability"
            ),
            npmi_cross_cutting=pl.col("npmi").filter(~pl.col("source_specific")).mean(),
        )
        return self.table("losses").join(means, on=RUN, maintain_order="left")

    @cached_property
    def means(self) -> pl.DataFrame:
        """A row for each arm: the means over its runs."""
        return self.by_run.drop("seed").group_by("treatment", "topics", maintain_order=True).mean()

    @cached_property
    def post_hoc(self) -> pl.DataFrame:
        """For each treated run, its measures beside those of the untreated model with the very same tokens deleted."""
        measures = "source_specific", *METRICS

        def deleted(treatment: str, seed: int) -> pl.DataFrame:
            labels = self._run(treatment, seed)
            state = self.runs.state(self._run(NONE, seed)).follow(self.runs.corpus(labels))
            table = source_metrics(state).filter(state.topic_tokens > 0)
            return labelled(table.select(pl.mean(*measures), largest_major_share=pl.max("major_share")), labels)

        trained = self.at_size(self.topics).group_by(RUN, maintain_order=True)
        before = trained.agg(pl.mean(*measures), largest_major_share=pl.max("major_share"))
        calls = ((treatment, seed) for treatment in self.treatments[1:] for seed in self.seeds)
        parts = [before.with_columns(removed=pl.lit("before training"))]
        parts += [
            part.with_columns(removed=pl.lit("after training")) for part in parallel.each(deleted, calls, local=True)
        ]
        return pl.concat(parts, how="vertical_relaxed").select(*RUN, "removed", *measures, "largest_major_share")

    @cached_property
    def alignment(self) -> pl.DataFrame:
        """The fate of each untreated topic under each treatment, and the treated topics that appear.

        An untreated run is set against the treated run of the next seed. `none` is then set against itself in just
        the same way, which shows what chance alone does.
        """
        untreated, parts = self._words_at_size[NONE], []
        for treatment in self.treatments[len(self.seeds) == 1 :]:
            for place, seed in enumerate(self.seeds):
                following = (place + 1) % len(self.seeds)
                pair = untreated[place], self._words_at_size[treatment][following]
                forward, backward = nearest(*pair), nearest(*reversed(pair))
                old = fates(forward, backward).rename({"topic": "untreated_topic", "nearest": "treated_topic"})
                new = fates(backward, forward).rename({"topic": "treated_topic", "nearest": "untreated_topic"})
                appearing = new.filter(fate="vanishes").with_columns(fate=pl.lit("appears"))
                labels = {**self._run(treatment, seed), "treated_seed": self.seeds[following]}
                parts.append(labelled(pl.concat([old, appearing], how="diagonal"), labels))
        return self._described(pl.concat(parts)) if parts else pl.DataFrame()

    def _described(self, alignment: pl.DataFrame) -> pl.DataFrame:
        topics = self.at_size(self.topics)
        described = "source_specific", "author_entropy", "stability", "words"
        untreated = topics.filter(treatment=NONE).select("seed", pl.col("topic", *described).name.prefix("untreated_"))
        treated = topics.select(
            "treatment", pl.col("seed", "topic", "source_specific", "words").name.prefix("treated_")
        )
        return alignment.join(untreated, on=["seed", "untreated_topic"], how="left", maintain_order="left").join(
            treated, on=["treatment", "treated_seed", "treated_topic"], how="left", maintain_order="left"
        )
