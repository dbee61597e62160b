"""The user's columns of metadata, as the report uses them."""

from functools import cached_property

import numpy as np
import polars as pl

from authorless.measure.intervals import TIMES
from authorless.run.quotations import TITLES
from authorless.run.results import Results

LONGEST_VALUE = 160  # characters
_WITHOUT_TEXT = pl.Binary, pl.Object, pl.Duration


def shows_passages(results: Results) -> bool:
    """Whether the report may hold running text, and there is some."""
    return results.settings.prepare.passages and results.job.corpus.prepared.text is not None


def shortened(text: pl.Expr) -> pl.Expr:
    """Text of at most `LONGEST_VALUE` characters."""
    return pl.when(text.str.len_chars() > LONGEST_VALUE).then(text.str.head(LONGEST_VALUE - 1) + "…").otherwise(text)


class Columns:
    """Which column is a title, and which can be charted."""

    def __init__(self, results: Results) -> None:
        self.results, self.documents = results, results.job.corpus.documents
        self.tokens = results.job.corpus.by_document(results.job.corpus.prepared.lengths)
        lower = {name.lower(): name for name, kind in self.documents.schema.items() if kind == pl.String}
        self.title = next((lower[name] for name in TITLES if name in lower), None)

    def _values(self, name: str) -> pl.Series:
        # Polars would take some names, such as ^a$, for patterns.
        return self.documents[name].alias("value")

    @cached_property
    def shown(self) -> list[str]:
        """The columns of plain values, a time first."""
        kinds = self.documents.drop("id").schema
        names = [name for name, kind in kinds.items() if not (kind.is_nested() or kind in _WITHOUT_TEXT)]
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
