"""The tables behind the figures of the report's overview."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.measure.topic_map import likeness
from authorless.reports.topic_tables import names
from authorless.run.results import Results

_LETTER_WIDTH, _LINE_HEIGHT = 0.0135, 0.042  # as shares of the map
_TRACE_POINTS = 500


def _clear_of_others(points: Array, widths: Array) -> Array:
    """Which points get a caption: each in turn, unless it would overlap one already there."""
    chosen = np.zeros(len(points), bool)
    for n, point in enumerate(points):
        across, up = np.abs(points[chosen] - point).T
        chosen[n] = not ((across < (widths[chosen] + widths[n]) / 2) & (up < _LINE_HEIGHT)).any()
    return chosen


def map_rows(topics: pl.DataFrame) -> pl.DataFrame:
    """The mapped topics, named ones first, with a `caption` where there is room; `roomy` ones fit a narrow map too."""
    rows = topics.drop_nulls("x").sort(pl.col("label").is_null(), "rank")
    rows = rows.with_columns(caption=pl.coalesce("label", pl.col("key_words").list.first()))
    points = rows.select("x", "y").to_numpy()
    widths = (rows["caption"].str.len_bytes().clip(3, 18).to_numpy() + 2) * _LETTER_WIDTH
    captioned, roomy = _clear_of_others(points, widths), np.zeros(len(rows), bool)
    roomy[captioned] = _clear_of_others(points[captioned], 1.6 * widths[captioned])
    caption = pl.when(pl.Series(captioned)).then("caption")
    return rows.select(
        "topic", "name", "x", "y", "share", "specific_to", "general", "label", caption=caption, roomy=roomy
    )


def before_after_rows(results: Results) -> pl.DataFrame:
    """The topics of the baseline and of the model. Only the model's have their number as `topic`."""
    parts = [
        model.topics.select("specificity", "source_specific", "major_source", "major_share").with_columns(
            names(model)["name"], model=pl.lit(when), topic=pl.when(model is results).then(model.topics["topic"])
        )
        for when, model in (("Before", results.baseline), ("After", results))
        if model is not None
    ]
    return pl.concat(parts).drop_nulls("specificity")


def trace_rows(results: Results) -> pl.DataFrame:
    """The trace, thinned out evenly if it is very long."""
    points = results.state.trace[:: -1 - len(results.state.trace) // _TRACE_POINTS][::-1]
    return pl.DataFrame(list(points), {"sweep": pl.Int64, "log_likelihood": pl.Float64}, orient="row")


def successors(results: Results, most: int = 5) -> pl.DataFrame:
    """The baseline's largest source-specific topics, each beside the `topic` that is now most like it."""
    assert results.baseline is not None
    before = results.baseline
    flagged = before.topics.with_columns(earlier=names(before)["words"]).filter(
        "source_specific", pl.col("kind") != "small"
    )
    flagged = flagged.sort("tokens", descending=True, maintain_order=True)
    # Different sources show more than one source's many topics.
    flagged = flagged.sort(pl.int_range(pl.len()).over("major_source"), maintain_order=True).head(most)
    chosen, every = flagged["topic"].to_numpy(), results.job.grouping.live
    return flagged.select(
        "earlier",
        earlier_source="major_source",
        earlier_share="major_share",
        topic=every[likeness(before.state, chosen, results.state, every).argmax(axis=1)],
    )
