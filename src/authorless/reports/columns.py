"""The user's columns of metadata, as the report uses them."""

from functools import cached_property

import numpy as np
import polars as pl

from authorless.data.arrays import positions
from authorless.measure.intervals import TIMES, Intervals, as_ordered, from_decimal_years, intervals
from authorless.measure.prevalence import by_group, by_value
from authorless.run.results import Results

TITLES = "title", "headline", "case_name", "name"
LONGEST_VALUE = 160  # characters
_WITHOUT_TEXT = pl.Binary, pl.Object, pl.Duration
_FEW_VALUES = 3  # so few numbers are shown as groups, not along an axis
_PROSE_BYTES = 40  # a column of varied values that are longer on average may hold running text


def shows_passages(results: Results) -> bool:
    """Whether the report may hold running text, and there is some."""
    return results.settings.prepare.passages and results.corpus.prepared.text is not None


def shortened(text: pl.Expr) -> pl.Expr:
    """Text of at most `LONGEST_VALUE` characters."""
    return pl.when(text.str.len_chars() > LONGEST_VALUE).then(text.str.head(LONGEST_VALUE - 1) + "…").otherwise(text)


def _is_prose(column: pl.Series) -> bool:
    text = column.cast(pl.String).drop_nulls()
    return text.str.len_bytes().sum() > _PROSE_BYTES * len(text) and text.n_unique() > len(text) / 10


class Columns:
    """Which column is a title, which can be charted, and each topic's prevalence by them."""

    def __init__(self, results: Results) -> None:
        self.results, self.documents = results, results.corpus.documents
        self.tokens = results.corpus.by_document(results.corpus.prepared.lengths)
        lower = {name.lower(): name for name, kind in self.documents.schema.items() if kind == pl.String}
        self.title = next((lower[name] for name in TITLES if name in lower), None)

    def _values(self, name: str) -> pl.Series:
        # Polars would take some names, such as ^a$, for patterns.
        return self.documents[name].alias("value")

    @cached_property
    def shown(self) -> list[str]:
        """The columns of plain values, a time first. A report without passages leaves out those of running text."""
        kinds = self.documents.drop("id").schema
        names = [name for name, kind in kinds.items() if not (kind.is_nested() or kind in _WITHOUT_TEXT)]
        if not self.results.settings.prepare.passages:
            needed = self.title, *self.results.corpus.catalogue.source_columns
            names = [name for name in names if name in needed or not _is_prose(self._values(name))]
        return sorted(names, key=lambda name: TIMES.index(name.lower()) if name.lower() in TIMES else len(TIMES))

    @cached_property
    def varied(self) -> list[str]:
        """The shown columns that have more than one value."""
        return [name for name in self.shown if self._values(name).drop_nulls().n_unique() > 1]

    def describe(self, rows: pl.Series | np.ndarray) -> pl.DataFrame:
        """The `document` (its id), `title` and `source` of some documents."""
        title = shortened(pl.coalesce(pl.col(self.title or "id").replace("", None), "id"))
        return self.documents[rows].select(document="id", title=title, source="source")

    def details(self, rows: np.ndarray) -> pl.Series:
        """The other values of some documents, in one line each."""
        # `time` repeats the column that it was read from, if that is still here under its own name.
        said = "source", self.title, "time" if self.results.settings.read.time in set(self.shown) - {"time"} else None
        parts = [
            f"{name}: " + shortened(pl.lit(self._values(name).gather(rows).cast(pl.String)))
            for name in self.shown
            if name not in said
        ]
        blank = pl.repeat(None, len(rows), dtype=pl.String)
        return pl.select(details=pl.concat_str([blank, *parts], separator=" · ", ignore_nulls=True)).to_series()

    def _intervals(self, name: str, most: int) -> Intervals | None:
        """Round intervals of a column, if it has more than a few numbers or dates."""
        ordered = as_ordered(self._values(name))
        if ordered is None or ordered.drop_nulls().n_unique() <= _FEW_VALUES:
            return None
        groups, group = intervals(from_decimal_years(ordered) if name == "time" else ordered, most)
        return groups.with_columns(figure=pl.lit("calendar" if "date" in groups else "timeline")), group

    def prevalence(self, name: str, most: int) -> pl.DataFrame:
        """Each topic's share by a column, and the `figure` to draw that with.

        Numbers and dates go into intervals. Of other values, each topic has its `most` highest.
        """
        shares = self.results.document_shares
        if found := self._intervals(name, 4 * most):
            return by_group(shares, self.tokens, *found)
        ranked = by_value(shares, self.tokens, self._values(name).cast(pl.String), most)
        return ranked.with_columns(figure=pl.lit("ranking"))

    def common_prevalence(self, name: str, most: int) -> pl.DataFrame:
        """As `prevalence`, but all topics have the same values: the `4 * most` with most tokens, in their own order."""
        if not (found := self._intervals(name, 4 * most)):
            values = self._values(name).cast(pl.String)
            sizes = pl.DataFrame({"value": values, "tokens": self.tokens}).drop_nulls().group_by("value").sum()
            groups = sizes.sort("tokens", "value", descending=[True, False]).head(4 * most).sort("value")
            found = groups.select("value", figure=pl.lit("ranking")), positions(values, groups["value"])
        return by_group(self.results.document_shares, self.tokens, *found)
