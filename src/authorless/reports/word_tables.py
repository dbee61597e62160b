"""The tables behind the views of words: what became of each, and where it is used."""

from functools import cached_property

import numpy as np
import polars as pl

from authorless.data.fates import Fate
from authorless.data.preparation import Preparation
from authorless.measure.dropped import tokens_by_fate
from authorless.measure.word_rates import current_names, word_rates, word_topics
from authorless.reports.topic_tables import Tables
from authorless.run.results import Results
from authorless.settings.treatment_names import Treatment

WORDS, RATE_ROWS, TOPIC_ROWS = 20_000, 200_000, 150_000  # in a file
_STILL_COUNT = "these still count in every share"
_TRAINED = Fate.KEPT.name.lower()


def reasons(preparation: Preparation) -> dict[str, str]:
    """Why tokens were not trained on, in the order in which that happens: by a limit's name, or a fate's."""
    return {
        "function_words": "left out because the word is a function word",
        "vocabulary": "left out because the word is not in the given vocabulary",
        "min_word_length": f"left out because the word has fewer than {preparation.min_word_length} characters",
        "max_doc_share": f"left out because the word is on more than {preparation.max_doc_share:.0%} of pages",
        "min_docs": f"left out because the word is on fewer than {preparation.min_docs} pages",
        "duplicate": "removed as repeated text",
        "stopped": "removed because the word is on a stop list",
        "common": f"thinned because the word is very common; {_STILL_COUNT}",
        "thinned": f"thinned where a source uses the word far more than the others do; {_STILL_COUNT}",
        "short": "on pages too short to train on",
        "dropped_topic": "removed with a dropped topic",
    }


def thinning(results: Results) -> Treatment:
    """The subsampling to draw words against: the first that was applied, or else the paper's.

    Its formula is of no use if common words were thinned first, as it then met other rates than the text has.
    """
    if results.settings.treat.thin_common:
        return Treatment("guided")
    names = results.settings.treat.treatment, *(edit.treatment or "none" for edit in results.job.edits)
    return Treatment.named(next((name for name in names if name != "none"), "cp-05"))


def _summed(entries: pl.DataFrame, by: str) -> pl.DataFrame:
    """Each word's `count` by another column, the largest first."""
    return entries.group_by("word", by).agg(pl.sum("count")).sort("count", "word", by, descending=[True, False, False])


class WordAccounts:
    """What became of every word of the input. After stemming, a word is a stem with all its forms."""

    def __init__(self, results: Results) -> None:
        self.results = results

    @cached_property
    def entries(self) -> pl.DataFrame:
        """The `count` of each `form` of each `word` that met each `fate`. A run that did not record it has a blank."""
        corpus = self.results.corpus
        forms, counts = corpus.prepared.vocabulary, tokens_by_fate(corpus)
        fate, form = np.nonzero(counts)
        treated = {
            "word": current_names(self.results.job.whole.corpus, forms).gather(form),
            "form": forms.gather(form),
            "fate": pl.Series([Fate(n).name.lower() for n in range(len(counts))]).gather(fate),
            "count": counts[fate, form],
        }
        left_out = corpus.prepared.left_out
        if left_out is None:
            common = pl.Series("word", corpus.preparation.common_words, pl.String)
            left_out = common.to_frame().with_columns(removed=pl.lit(None, pl.Int64), reason=pl.lit("max_doc_share"))
        early = left_out.select("word", form="word", fate="reason", count=pl.col("removed").cast(pl.Int64))
        return pl.concat([pl.DataFrame(treated), early])

    @cached_property
    def words(self) -> pl.DataFrame:
        """Every `word`, the commonest first: its `count`, the uses `trained` on, the main `fate` of the others."""
        count, lost = pl.col("count"), pl.col("fate") != _TRAINED
        briefly = {name: reason.split(";")[0] for name, reason in reasons(self.results.corpus.preparation).items()}
        by_word = self.entries.sort("count", descending=True, maintain_order=True).group_by("word")
        table = by_word.agg(
            count=count.sum().replace(0, None),
            trained=count.filter(~lost).sum(),
            fate=pl.col("fate").filter(lost).first(),
            spellings=pl.col("form").filter(pl.col("form") != pl.col("word")).unique().sort().str.join("\n"),
        )
        return table.with_columns(pl.col("fate").replace(briefly)).sort("count", "word", descending=[True, False])

    def held(self, named: pl.Series, thinned: pl.Series) -> pl.Series:
        """The words that a file has room for. A third of it is for the most thinned."""
        thinned = thinned.unique(maintain_order=True)
        words = pl.concat([named, thinned.head(WORDS // 3), self.words["word"].head(WORDS)])
        return words.unique(maintain_order=True).head(WORDS)

    def tables(self, words: pl.Series) -> Tables:
        """`words`, `word_losses`, `word_forms`, `word_rates`, `word_sources` and `word_topics`, for some words."""
        results, chosen = self.results, pl.col("word").is_in(words.implode())
        entries, why = self.entries.filter(chosen), reasons(results.corpus.preparation)
        losses = _summed(entries.filter(pl.col("fate") != _TRAINED), "fate")
        corpus, treatment = results.job.whole.corpus, thinning(results)
        columns = corpus.catalogue.source_columns
        rates = [word_rates(corpus, results.removed, treatment, words, RATE_ROWS // len(columns), c) for c in columns]
        return {
            "words": self.words.filter(chosen),
            "word_losses": losses.select("word", "count", why=pl.col("fate").replace(why)),
            "word_forms": _summed(entries, "form").filter((pl.col("form") != pl.col("word")).any().over("word")),
            "word_rates": pl.concat(each.words for each in rates),
            "word_sources": pl.concat(each.sources for each in rates),
            "word_topics": word_topics(results.whole, words, max(TOPIC_ROWS // max(len(words), 1), 1)),
        }
