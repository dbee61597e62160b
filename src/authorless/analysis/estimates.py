"""Effects, estimated from a model and its further runs."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import stdtr, stdtrit

from authorless.analysis.contrasts import Contrasts, effect_contrasts, share_contrasts
from authorless.analysis.further_runs import further_runs, own_run
from authorless.analysis.sentences import methods_paragraph, overview, remarks
from authorless.analysis.thinning import require_comparable
from authorless.analysis.variables import Question, Variables, variables_of
from authorless.analysis.word_counts import word_counts
from authorless.data.arrays import Array, total
from authorless.measure.alignment import recurs
from authorless.measure.regression import Estimates
from authorless.measure.significance import CONFIDENCE, holm
from authorless.model import Model
from authorless.runtime.errors import UserError, listing
from authorless.runtime.wording import counted

SHOWN_WORDS = 6
PANELS = 12


class Effects:
    """How each topic's share differs between groups, or changes along a column. In a notebook it shows its table.

    Attributes:
        table: a row for each topic and term, with `estimate`, `low`, `high` and `p_adjusted`.
        runs: the number of runs behind it, the model's own included.
    """

    def __init__(
        self,
        model: Model,
        question: Question,
        runs: int,
        topics: Sequence[int] = (),
        words: Mapping[int, Sequence[str]] = {},
        device: str = "cpu",
    ) -> None:
        self.model, self.question, self.runs, self._own_words = model, question, runs, bool(words)
        for topic in topics:
            model.job.grouping.require(topic, "--topic")
        self.topics: list[int] = list(topics) or model.job.grouping.live.tolist()
        own = own_run(model)
        self.variables = variables_of(question, model.corpus.catalogue, own.shares.sum(axis=1) > 0)
        rows, self._notes = self.variables.rows, list(self.variables.notes)
        contrasts = effect_contrasts(self.variables, question.reference)
        _require_answerable(contrasts, self.variables)
        require_comparable(model.job.corpus, self.variables)
        counts = word_counts(model, self.topics, words, self._notes)
        matched = [own, *further_runs(model, runs, device, self._notes)]
        found = np.array([run.found[self.topics] for run in matched])
        self._found_in = found.sum(axis=0)
        self._recurs = recurs(self._found_in, runs) if runs > 1 else found[0]
        self._used = found & self._recurs
        self._used[0] = True
        self._by_run = [run.shares[rows][:, self.topics] for run in matched]
        weights = self._used / self._used.sum(axis=0)
        self._mean = total(shares @ sparse.diags_array(w) for shares, w in zip(self._by_run, weights, strict=True))
        self.table = self._table(contrasts, counts.rates[rows], counts.words)

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.topics), 'topic')}, {counted(self.runs, 'run')}"
        return f"<Effects of {listing(self.question.by)}: {sizes}>\n{self.table}"

    def _repr_html_(self) -> str:
        return self.table._repr_html_()

    @cached_property
    def shares(self) -> pl.DataFrame:
        """Each topic's mean `share`, with `low` and `high`, by `group` and `period`, or along a line at each `x`."""
        contrasts = share_contrasts(self.variables)
        numbers = _inference(self._pooled(contrasts)[0])
        ends = pl.col("estimate", "low", "high").clip(0, 1)
        table = self._described(contrasts).hstack(numbers.select(ends)).rename({"estimate": "share"})
        return table.drop_nulls("share")

    @cached_property
    def documents(self) -> pl.DataFrame:
        """What was regressed: each document's columns, its `cluster`, and its shares averaged over the runs."""
        shares = pl.DataFrame(self._mean.toarray(), [f"topic_{k}" for k in self.topics], orient="row")
        table = self.model.corpus.documents[self.variables.rows]
        name = "cluster" + "_" * sum(column.rstrip("_") == "cluster" for column in table.columns)
        return table.hstack([pl.Series(name, self.variables.cluster), *shares])

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or assumed, and which results to distrust, a sentence or two each."""
        return (*dict.fromkeys(self._notes), *remarks(self.table, self.variables, self.runs))

    @property
    def methods(self) -> str:
        """A paragraph for a paper, to follow the model's own."""
        seed = self.model.settings.train.seed
        return methods_paragraph(
            self.table, self.variables, self.question, range(seed, seed + self.runs), self._own_words
        )

    def overview(self, most: int) -> tuple[pl.DataFrame, str, str]:
        """A narrow table of the clearest effects, from the highest estimate to the lowest; a title; and a caption."""
        return overview(self.table, self.variables, most)

    def figure(self, name: str = "effects", topics: Sequence[int] = ()) -> object:
        """An Altair chart, which `authorless.save_figure` writes to a file.

        Args:
            name: "effects", the topics ranked by their estimates, with intervals; or "shares", a panel for each topic
                with its share by group and over time. Of more than twelve topics it shows the clearest, unless they
                were chosen with `topic`.
            topics: the topics to give panels to.
        """
        from authorless.reports.charts import themed
        from authorless.reports.effect_figures import ranking, share_panels

        axis = self.variables.axis
        if name == "effects":
            return themed(ranking(self.table, None if axis is None else "year" if axis.is_time else axis.column))
        if name != "shares":
            raise UserError(f"There is no figure {name!r} of effects. Choose 'effects' or 'shares'.")
        shown = list(topics) or self.topics
        if len(shown) == len(self.model.job.grouping.live):
            shown = self.table.sort("p", nulls_last=True)["topic"].unique(maintain_order=True).head(PANELS).to_list()
        order = pl.col("topic").replace_strict(shown, range(len(shown)), default=None)
        shares = self.shares.filter(order.is_not_null()).sort(order, maintain_order=True)
        return themed(share_panels(shares, axis.column if axis else None, bool(axis and axis.is_time)))

    def _pooled(self, contrasts: Contrasts) -> tuple[Estimates, Array]:
        """Estimates from the mean of the runs, and the standard deviation between runs, which widens their intervals.

        The mean of m runs varies by 1/m of the variance between them, which has m − 1 degrees of freedom. Rubin's
        1 + 1/m would count a second time what the residuals already hold.
        """
        regression, weights, m = contrasts.regression, contrasts.weights, self._used.sum(axis=0)
        within = regression.estimate(weights, self._mean)
        deviations = np.array([regression.values(weights, shares) - within.value for shares in self._by_run])
        between = (deviations**2 * self._used[:, None]).sum(axis=0) / np.maximum(m - 1, 1)
        added = between / m
        variance = np.where(self._recurs, within.variance + added, np.nan)
        freedom = variance**2 / (within.variance**2 / within.freedom + added**2 / np.maximum(m - 1, 1))
        return Estimates(within.value, variance, freedom), np.where(m > 1, np.sqrt(between), np.nan)

    def _described(self, contrasts: Contrasts) -> pl.DataFrame:
        """A row for each topic and contrast."""
        shown, labels = self.model.shown_words.filter(pl.col("rank") <= SHOWN_WORDS), self.model.job.labels
        topics = {
            "topic": self.topics,
            "label": pl.Series([labels.get(k) for k in self.topics], dtype=pl.String),
            "words": [" ".join(shown.filter(topic=k)["word"]) for k in self.topics],
        }
        return pl.DataFrame(topics).join(contrasts.described, how="cross", maintain_order="left_right")

    def _table(self, contrasts: Contrasts, rates: sparse.csr_array, lists: list[str]) -> pl.DataFrame:
        (pooled, between), terms = self._pooled(contrasts), len(contrasts.weights)
        numbers, check = _inference(pooled), _inference(contrasts.regression.estimate(contrasts.weights, rates))
        adjusted, tested = np.full(len(numbers), np.nan), numbers["p"].is_not_null().to_numpy()
        adjusted[tested] = holm(numbers["p"].drop_nulls().to_numpy())
        more = {
            "p_adjusted": adjusted,
            "between_runs": between.T.ravel(),
            "share": np.repeat(self._mean.mean(axis=0), terms),
            "recurs": np.repeat(self._recurs, terms)
            if self.runs > 1
            else pl.Series([None] * len(numbers), dtype=pl.Boolean),
            "found_in": np.repeat(self._found_in, terms),
            **{f"count_{name}": check[name] for name in ("estimate", "low", "high")},
            "count_words": np.repeat(lists, terms),
        }
        table = self._described(contrasts).hstack(numbers).hstack(pl.DataFrame(more, nan_to_null=True))
        first = "topic", "term", "estimate", "low", "high", "p_adjusted", "recurs", "label", "words"
        return table.select(*first, pl.exclude(first))


def _inference(found: Estimates) -> pl.DataFrame:
    """Student's intervals and two-sided tests, topic by topic."""
    value, variance, freedom = (table.T.ravel() for table in (found.value, found.variance, found.freedom))
    error = np.sqrt(variance)
    margin, p = stdtrit(freedom, (1 + CONFIDENCE) / 2) * error, 2 * stdtr(freedom, -np.abs(value) / error)
    numbers = {"estimate": value, "low": value - margin, "high": value + margin, "p": p, "standard_error": error}
    return pl.DataFrame({**numbers, "degrees_of_freedom": np.where(error > 0, freedom, np.nan)}, nan_to_null=True)


def _require_answerable(contrasts: Contrasts, variables: Variables) -> None:
    """Refuse, before any training, a question to which no term could get an interval."""
    regression = contrasts.regression
    by = listing(each.column for each in (variables.groups, variables.axis) if each is not None)
    if not (estimable := regression.estimable(contrasts.weights)).any():
        if not variables.controls:
            raise UserError(f"--by {by} cannot be estimated: each group has only one value of the other column.")
        raise UserError(
            f"--by {by} cannot be told apart from --control {listing(each.column for each in variables.controls)}: "
            "whoever knows the controls knows it too. Leave out the control that decides it."
        )
    if not any(map(regression.replicated, contrasts.weights[estimable])):
        column = variables.cluster_column
        unit, cure = f"value of {column!r}", "To describe these very texts, and no wider kind, use --cluster id."
        if column == "id":
            unit, cure = "document", "Choose a column that several documents share, or divide the documents."
        raise UserError(f"--by {by} can get no interval: each estimate would rest on a single {unit}. {cure}")
