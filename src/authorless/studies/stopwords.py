"""Which stop words must go before training, and which can wait until after it?"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from authorless import pipeline
from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.heldout import held_out
from authorless.measure.key_terms import FOLDS, KEY_TERMS, key_term_accuracy
from authorless.measure.significance import intervals
from authorless.measure.specificity import mutual_information
from authorless.measure.words import TopWords
from authorless.reports.page import Figure, Table
from authorless.run.job import Job
from authorless.runtime.errors import UserError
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
from authorless.studies.stored_runs import StoredRuns
from authorless.treat.stoplist import stop_mask

NOTHING, DOZEN, FUNCTION_WORDS, WHOLE = "nothing", "top-12", "function-words", "whole list"
ENGLISH_SHARE = 0.25  # English text has about half its tokens on the English list
QUALITY = ["normalised_likelihood", "coherence", "npmi", "accuracy"]
MEASURES = [*QUALITY, "mutual_information"]
ARM = ["topics", "stoplist", "before"]


def _is_english(corpus: Corpus) -> bool:
    counts = corpus.prepared.word_counts
    return counts[stop_mask(corpus, "english")].sum() > ENGLISH_SHARE * counts.sum()


class Stopwords(BeforeAfter):
    """Each model lacks one list in training. It is then edited to lack a longer one, and scored."""

    title = "When should stop words be removed?"
    # The usual limits would drop the very words under study.
    limits = {"preset": "paper", "max_doc_share": 1.0, "min_word_length": 1}  # noqa: RUF012 (a ClassVar of Design)

    @classmethod
    def begin(cls, plan: Plan, job: Job) -> Job:
        """Keep the stop words in the corpus, and the list in the settings, as words."""
        given = job.settings.treat.stoplist
        if given is None:
            given = "english-basic" if _is_english(job.corpus) else f"top-{min(100, len(job.corpus.vocabulary) // 4)}"
            job = replace(job, notes=(*job.notes, f"The whole list is {given}. To study your own, give --stoplist."))
        words = job.corpus.prepared.vocabulary.filter(stop_mask(job.corpus, given)).to_list()
        job = pipeline.cleaned(replace(job, settings=job.settings.changed(stoplist=None)))
        return replace(job, settings=job.settings.changed(stoplist=words))

    @cached_property
    def lists(self) -> dict[str, Array]:
        """Each list as a mask over the prepared words, shortest first. The whole list includes the others."""
        corpus = self.job.corpus
        lists = {NOTHING: stop_mask(corpus, []), DOZEN: stop_mask(corpus, DOZEN)}
        if _is_english(corpus):
            lists[FUNCTION_WORDS] = stop_mask(corpus, FUNCTION_WORDS)
        return lists | {WHOLE: np.any([*lists.values(), stop_mask(corpus, self.job.settings.treat.stoplist)], axis=0)}

    def _without(self, name: str) -> tuple[Corpus, Corpus]:
        return self.split(self.job.corpus.stop(self.lists[name]))

    def arms(self) -> list[Labels]:
        arms = self.crossed_with_topics([{"before": name} for name in self.lists])
        trained, test = self._without(WHOLE)
        if np.count_nonzero(trained.lengths) < FOLDS or not len(test.word):
            raise UserError(
                "Without the stop words, too little text is left to score. Give more, or a shorter --stoplist."
            )
        return arms

    def run(self, labels: Labels, train: Train) -> Tables:
        before = labels["before"]
        state = train(self._without(before)[0])
        finals = [name for name in self.lists if name != NOTHING and (before in (NOTHING, name) or name == WHOLE)]
        top = state.corpus.vocabulary.gather(TopWords.of(state, KEY_TERMS).word)
        shown = top.is_in(self.job.corpus.prepared.vocabulary.filter(self.lists[WHOLE]).implode()).mean()
        return {
            "scores": pl.DataFrame([self._scores(state, name, labels["seed"]) for name in finals]),
            "shown": pl.DataFrame({"stop_words_among_top_words": [shown]}),
        }

    def _scores(self, state: State, stoplist: str, seed: int) -> dict[str, str | float]:
        trained, test = self._without(stoplist)
        state = state.follow(trained)
        return {
            "stoplist": stoplist,
            **likelihoods(held_out(state, test, seed=seed)),
            **coherences(state),
            "accuracy": key_term_accuracy(state, seed=seed),
            "mutual_information": mutual_information(state),
        }

    def findings(self, runs: StoredRuns) -> Conclusions:
        scores = runs.table("scores")
        whole = scores.filter(stoplist=WHOLE)
        losses = compared(whole, ARM, MEASURES, {"before": WHOLE}).drop("stoplist")
        ends = scores.filter((pl.col("before") == NOTHING) | (pl.col("before") == pl.col("stoplist")))
        gains = compared(ends, ARM, MEASURES, {"before": NOTHING}).drop("before")
        sections = [_how_much_first(whole, losses), _list_by_list(gains), self._lists_section(runs.table("shown"))]
        return Conclusions(self.hedged(recommend(losses)), sections, {"runs": scores})

    def _lists_section(self, shown: pl.DataFrame) -> Section:
        counts, vocabulary = self.job.corpus.prepared.word_counts, self.job.corpus.prepared.vocabulary
        order = np.argsort(-counts, kind="stable")
        lists = pl.DataFrame(
            {
                "list": name,
                "size": int(mask.sum()),
                "token_share": counts[mask].sum() / counts.sum(),
                "words": " ".join(vocabulary.gather(order[mask[order]])),
            }
            for name, mask in self.lists.items()
            if name != NOTHING
        )
        share = intervals(shown, ["topics", "before"], ["stop_words_among_top_words"])
        return Section(
            "What the lists hide",
            ["Whatever they do to training, stop words crowd the top 15 words until they are removed."],
            tables={"top_words": Table(share, "The share of top words on the whole list."), "lists": Table(lists)},
        )


def _how_much_first(whole: pl.DataFrame, losses: pl.DataFrame) -> Section:
    by = ["topics", "before"]
    text = (
        "Each model was trained without the words under 'before', and then edited to lack the whole list. So all are "
        "scored on the same tokens, and only the timing differs. Higher is better. Accuracy is that of guessing a "
        "page's main topic from the top words; mutual information says how closely topics are tied to pages."
    )
    chart = dots(intervals(whole, by, MEASURES), "before", color="topics")
    return Section(
        "How much must go before training?",
        [text, VERDICTS.format(SLIGHT)],
        {"timing": Figure(chart, "Means over seeds, with 95% intervals, by what was removed before training.")},
        {
            "timing": Table(means(whole, by, MEASURES), "Means over seeds."),
            "timing_differences": Table(losses, "Each timing minus removing the whole list before training."),
        },
    )


def _list_by_list(gains: pl.DataFrame) -> Section:
    chart = dots(gains, "stoplist", color="topics", title="before − after", reference=0)
    return Section(
        "Before against after, list by list",
        ["Here a list is removed before training, or all of it afterwards. Above 0, before is better."],
        {"before_after": Figure(chart, "Differences paired by seed, with 95% intervals.")},
        {"before_after": Table(gains, "Removing a list before training minus removing it afterwards.")},
    )


def recommend(losses: pl.DataFrame) -> str:
    """Name the shortest list that, removed first, is on no measure of quality clearly worse than the whole list."""
    worse = losses.filter(pl.col("measure").is_in(QUALITY), verdict="lower")
    enough = next((name for name in losses["before"] if name not in worse["before"]), WHOLE)
    advice = {
        NOTHING: "The stop list can wait until after training",
        DOZEN: "Remove the twelve commonest words before training (--stoplist top-12); the rest can wait",
        FUNCTION_WORDS: "Remove the function words before training (--stoplist function-words); the rest can wait",
        WHOLE: "Remove the whole stop list before training",
    }[enough]
    reason = (
        "every shorter list gave a clearly worse model"
        if enough == WHOLE
        else f"no score was clearly {SLIGHT:.0%} or more below that of removing the whole list first"
    )
    sentences = [f"{advice}: {reason}."]
    for (before,), rows in worse.group_by("before", maintain_order=True):
        drops = rows.group_by("measure", maintain_order=True).agg(pl.min("relative")).rows()
        costs = series([f"{spoken(measure)} by {-drop:.0%}" for measure, drop in drops])
        sentences.append(f"Removing {'only ' * (before != NOTHING)}{before} first lowered {costs}.")
    return " ".join(sentences)


DESIGN = Stopwords
