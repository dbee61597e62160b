"""Does stemming before training help, or can it wait until after?"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from authorless import pipeline
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.heldout import held_out
from authorless.measure.influence import form_agreement, stem_entropy, word_influence, word_probability
from authorless.measure.significance import intervals
from authorless.reports.page import Figure, Table
from authorless.run.job import Job
from authorless.runtime.wording import series, spoken
from authorless.settings.study import Plan
from authorless.studies.before_after import (
    SLIGHT,
    VERDICTS,
    BeforeAfter,
    coherences,
    compared,
    likelihoods,
    means,
)
from authorless.studies.charts import dots
from authorless.studies.conclusions import Conclusions, Section
from authorless.studies.design import Labels, Tables, Train
from authorless.studies.stemming_stability import between_stemmers, within_stemmers
from authorless.studies.stored_runs import StoredRuns
from authorless.treat.stem import stem, unstemmed
from authorless.treat.stemmers import STUDIED, find_stemmer

DEFAULT_STEMMERS = "s-stemmer", "lemma", "porter2", "truncate-5"
INFLUENTIAL_WORDS = 50
QUALITY = ["normalised_likelihood", "coherence", "npmi"]
AGAINST_NONE = ["likelihood", "normalised_likelihood", "unstemmed_coherence", "unstemmed_npmi"]
ARM = ["topics", "stemmer"]


class Stemming(BeforeAfter):
    """A model for each stemmer, and one without, which is then stemmed by each in turn."""

    title = "Does stemming help?"

    @classmethod
    def begin(cls, plan: Plan, job: Job) -> Job:
        """Leave the corpus unstemmed: `--stem` names the stemmer to study."""
        cleaned = pipeline.cleaned(replace(job, settings=job.settings.changed(stem=None)))
        return replace(cleaned, settings=cleaned.settings.changed(stem=job.settings.treat.stem))

    @cached_property
    def versions(self) -> dict[str, str | None]:
        """The library of each stemmer asked for; None for one that is not installed."""
        given = [name for name in [self.job.settings.treat.stem] if name not in (None, "none")]
        names = [*given, *STUDIED] if self.plan.full else given or DEFAULT_STEMMERS
        return {str(name): find_stemmer(str(name)).version for name in names}

    @cached_property
    def stemmers(self) -> list[str]:
        """The stemmers that take part."""
        return [name for name, version in self.versions.items() if version]

    def _stemmed(self, name: str) -> tuple[Corpus, Corpus]:
        return self.split(stem(self.job.corpus, name))

    def arms(self) -> list[Labels]:
        return self.crossed_with_topics([{"stemmer": name} for name in ("none", *self.stemmers)])

    def run(self, labels: Labels, train: Train) -> Tables:
        own, seed = labels["stemmer"], labels["seed"]
        trained, test = self._stemmed(own)
        state = train(trained)
        scored = held_out(state, test, seed=seed)
        on_words = {f"unstemmed_{name}": value for name, value in coherences(state.follow(unstemmed(trained))).items()}
        rows = [_row(state, own, "before") | likelihoods(scored) | on_words]
        entropies = [] if own == "none" else [_entropies(state, own, "before")]
        for name in self.stemmers if own == "none" else ():
            trained, stemmed_test = self._stemmed(name)
            edited = state.follow(trained)
            rows.append(_row(edited, name, "after") | likelihoods(held_out(edited, stemmed_test, seed=seed)))
            entropies.append(_entropies(edited, name, "after"))
        return {
            "scores": pl.DataFrame(rows),
            "probability": word_probability(state, test, scored),
            "entropy": pl.concat(entropies),
        }

    def findings(self, runs: StoredRuns) -> Conclusions:
        scores = runs.table("scores")
        before = scores.filter(when="before")
        against_none = compared(before, ARM, AGAINST_NONE, {"stemmer": "none"})
        timing = compared(scores.filter(pl.col("stemmer") != "none"), [*ARM, "when"], QUALITY, {"when": "after"})
        sections = [_against_none(before, against_none), _timing(timing.drop("when"))]
        recommendation = ""
        if self.plan.runs > 1:
            trained = self._stemmed("none")[0]
            within = within_stemmers(runs, trained)
            stability = compared(within, ARM, ["variation"], {"stemmer": "none"})
            sections.append(_stability(within, stability, between_stemmers(runs, trained, within)))
            recommendation = recommend(timing, against_none, stability)
        sections += [self._forms(runs), self._influence(runs)]
        skipped = [name for name in self.versions if name not in self.stemmers]
        extras = ",".join(sorted({"krovetz" if name == "krovetz" else "stemmers" for name in skipped}))
        install = f'Install from the project\'s folder with: pip install ".[{extras}]"'
        notes = [f"Skipped, because not installed: {series(skipped)}. {install}"] if skipped else []
        if self.job.settings.treat.stem is None:
            notes.append("These stemmers are for English. For another language, name it with --stem.")
        return Conclusions(self.hedged(recommendation), sections, {"runs": scores}, {"stemmers": self.versions}, notes)

    def _influence(self, runs: StoredRuns) -> Section:
        probability, entropy = runs.table("probability"), runs.table("entropy")
        by_probability, by_entropy = [], []
        for arm in (arm for arm in self.arms() if arm["stemmer"] != "none"):
            both = (probability.filter(**labels) for labels in (arm, {**arm, "stemmer": "none"}))
            by_probability.append(_extremes(arm, *(table.select("word", "score") for table in both)))
            both = (entropy.filter(**arm, when=when) for when in ("before", "after"))
            by_entropy.append(_extremes(arm, *(table.select("word", "forms", "score") for table in both)))
        text = (
            f"For each stemmer, the {INFLUENTIAL_WORDS} highest and lowest words by two measures. Stemming is "
            "favoured where it raises a word's held-out probability, or lowers a stem's entropy over topics."
        )
        tables = {
            "influence_probability": Table(pl.concat(by_probability), "Log probability, weighted by idf, in nats."),
            "influence_entropy": Table(pl.concat(by_entropy), "Entropy over topics, in bits."),
        }
        return Section("Which words does stemming change?", [text], tables=tables)

    def _forms(self, runs: StoredRuns) -> Section:
        rows = []
        for name in self.stemmers:
            trained = self._stemmed(name)[0]
            for labels in runs.where(stemmer="none"):
                together, chance = form_agreement(runs.state(labels).follow(trained))
                rows.append({**labels, "stemmer": name, "same_topic": together, "by_chance": chance})
        text = "How often, without stemming, a word has the same main topic as the commonest form of its stem."
        table = Table(intervals(pl.DataFrame(rows), ARM, ["same_topic", "by_chance"]), "Shares of tokens.")
        return Section("Do the forms of a word share topics already?", [text], tables={"forms": table})


def _row(state: State, stemmer: str, when: str) -> dict[str, Any]:
    return {"stemmer": stemmer, "when": when, "words": len(state.corpus.vocabulary), **coherences(state)}


def _entropies(state: State, stemmer: str, when: str) -> pl.DataFrame:
    return stem_entropy(state).with_columns(stemmer=pl.lit(stemmer), when=pl.lit(when))


def _extremes(arm: Labels, stemmed: pl.DataFrame, plain: pl.DataFrame) -> pl.DataFrame:
    ranked = word_influence([stemmed], [plain])
    ends = pl.concat([ranked[:INFLUENTIAL_WORDS], ranked[INFLUENTIAL_WORDS:].tail(INFLUENTIAL_WORDS)])
    return ends.select(*(pl.lit(value).alias(name) for name, value in arm.items()), pl.all())


def _against_none(before: pl.DataFrame, changes: pl.DataFrame) -> Section:
    text = (
        "Fewer words are easier to predict, so raw likelihood flatters any stemmer. Normalised likelihood is what the "
        "topics add to knowing the words' frequencies. Coherence and NPMI are scored on the unstemmed words, so they "
        "are comparable too. Higher is better."
    )
    chart = dots(changes, "stemmer", color="topics", title="stemmed − unstemmed", reference=0)
    overview = means(before, ARM, ["words", *AGAINST_NONE]).cast({"words": int})
    return Section(
        "Stemming before training against none",
        [text, VERDICTS.format(SLIGHT)],
        {"against_none": Figure(chart, "Differences paired by seed, with 95% intervals.")},
        {"stemmers": Table(overview, "Means over seeds."), "against_none": Table(changes, "Each stemmer minus none.")},
    )


def _timing(changes: pl.DataFrame) -> Section:
    chart = dots(changes, "stemmer", color="topics", title="before − after", reference=0)
    return Section(
        "Before against after",
        ["The unstemmed model was stemmed after training, so both have the same tokens. Above 0, before is better."],
        {"before_after": Figure(chart, "Differences paired by seed, with 95% intervals.")},
        {"before_after": Table(changes, "Stemming before training minus stemming afterwards.")},
    )


def _stability(within: pl.DataFrame, changes: pl.DataFrame, matrix: pl.DataFrame) -> Section:
    chart = dots(intervals(within, ARM, ["variation"]), "stemmer", color="topics", facet=None, title="nats")
    return Section(
        "Stability",
        ["Variation of information says how differently two runs divide the same tokens. Lower is more stable."],
        {"stability": Figure(chart, "The mean over pairs of runs of one stemmer, with 95% jackknife intervals.")},
        {
            "stability": Table(changes, "Each stemmer minus none."),
            "variation": Table(matrix, "Between runs of two stemmers, or on the diagonal of one."),
        },
    )


def recommend(timing: pl.DataFrame, against_none: pl.DataFrame, stability: pl.DataFrame) -> str:
    """Advise stemming first only if that clearly beats stemming afterwards, and harms the model in no clear way."""

    def having(table: pl.DataFrame, verdict: str) -> list[str]:
        return table.filter(pl.col("verdict").str.contains(verdict))["stemmer"].to_list()

    normalised = against_none.filter(measure="normalised_likelihood")
    harmed = having(timing, "^lower") + having(normalised, "^lower") + having(stability, "^higher")
    gains = timing.filter(pl.col("verdict") == "higher", ~pl.col("stemmer").is_in(harmed))
    if len(gains):
        best = gains.sort("relative", "stemmer").row(-1, named=True)
        sentences = [
            f"Stem before training with {best['stemmer']}: it raised {spoken(best['measure'])} by "
            f"{best['relative']:.0%} over stemming afterwards, at no clear cost."
        ]
    else:
        sentences = [
            "Train without stemming, and stem afterwards (authorless edit --stem) if you want tidier top words: "
            f"no stemmer did clearly better first, by {SLIGHT:.0%} or more, without a cost elsewhere."
        ]
    if lower := having(normalised, "lower"):
        sentences.append(f"Normalised likelihood was lower than without stemming under {series(lower)}.")
    if unstable := having(stability, "higher"):
        sentences.append(f"Topics varied more between runs under {series(unstable)}.")
    return " ".join(sentences)


DESIGN = Stemming
