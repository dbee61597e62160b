"""Which topics repeated text has taken over."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import rows_of, tally, total
from authorless.data.corpus import Fate
from authorless.data.state import State
from authorless.treat.duplicates import Duplicates, find_duplicates, group_of_token

TAKEN_OVER_SHARE = 0.5
PARTNER_SHARE = 0.1


@dataclass(frozen=True)
class Takeover:
    """Repeated text and the topics, seen from both sides.

    Attributes:
        groups: the columns of `Duplicates.groups`, then `trained_tokens` (0 once only one copy is left), the
            `main_topic` that holds most of them, `main_topic_share` (how much of that topic the group is), and
            `topics`: a list of the taken-over topics of which the group is at least a tenth.
        topics: `topic`, `repeated_share` (of its tokens) and `taken_over`: whether that is more than half.
    """

    groups: pl.DataFrame
    topics: pl.DataFrame


def takeover(state: State, duplicates: Duplicates | None = None) -> Takeover:
    """Count each topic's tokens in each group of repeated text. The groups are searched for unless given."""
    duplicates = duplicates or find_duplicates(state.corpus)
    counts = _group_topic(state, duplicates)
    sizes = np.maximum(state.topic_tokens, 1)
    share = counts.sum(axis=0) / sizes
    taken = share > TAKEN_OVER_SHARE
    topic = counts.indices
    cells = pl.DataFrame(
        {"group": rows_of(counts).astype(np.uint32), "topic": topic, "count": counts.data, "taken": taken[topic]}
    ).with_columns(share=counts.data / sizes[topic])
    by_group = (
        cells.sort("count", "topic", descending=[True, False])
        .group_by("group")
        .agg(
            trained_tokens=pl.col("count").sum(),
            main_topic=pl.col("topic").first(),
            main_topic_share=pl.col("share").first(),
            topics=pl.col("topic").filter(pl.col("taken"), pl.col("share") >= PARTNER_SHARE).sort(),
        )
    )
    groups = duplicates.groups.join(by_group, on="group", how="left", maintain_order="left")
    return Takeover(
        groups.with_columns(pl.col("trained_tokens").fill_null(0), pl.col("topics").fill_null([])),
        pl.DataFrame({"topic": np.arange(state.topic_count), "repeated_share": share, "taken_over": taken}),
    )


def _group_topic(state: State, duplicates: Duplicates) -> sparse.csr_array:
    """Trained tokens by group and topic. A text whose other copies were removed no longer counts as repeated."""
    shape = len(duplicates.groups), state.topic_count
    later = duplicates.copies.filter(pl.col("removed_by").is_not_null())
    repeated, parts = np.zeros(shape[0] + 1, bool), []
    for whole, shard in state.corpus.beside_prepared():
        kept = state.corpus.fate[whole.tokens] == Fate.KEPT
        repeated[group_of_token(later, whole)[kept]] = True
        group = group_of_token(duplicates.copies, whole)[kept]
        parts.append(tally(group[group >= 0], state.topic[shard.tokens][group >= 0], shape))
    counts = sparse.csr_array(total(parts).multiply(repeated[:-1, None]))
    counts.eliminate_zeros()
    return counts
