"""Repeated text: exact copies, near copies, and passages that several documents share."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus, Fate, Shard
from authorless.runtime import parallel
from authorless.runtime.errors import UserError, listing
from authorless.treat.duplicates.copies import find_copies
from authorless.treat.duplicates.passages import find_passages

LEVELS = ("exact", "near", "passages")
SAMPLE_WORDS = 12


@dataclass(frozen=True)
class Duplicates:
    """The repeated text of a prepared corpus, as two plain tables.

    Attributes:
        groups: a row for each repeated text, the most repeated tokens first: `group`, `kind` (exact, near or
            passages), the number of `documents` that have it, its `tokens` in the copy that would stay, the
            `repeated_tokens` of all other copies, its first `words`, and the documents' `ids` (a list).
        copies: a row for each copy: `group`, `document` (a row of the documents), `id`, the `page` number where it
            begins, its `start` and `stop` among the prepared tokens, and `removed_by`: the lowest level of
            `--dedupe` that removes it, or null for the copy that stays.
    """

    groups: pl.DataFrame
    copies: pl.DataFrame


def find_duplicates(corpus: Corpus, *, passages: bool = True) -> Duplicates:
    """Find the repeated text among the prepared tokens, in near-linear time. Passages need word order.

    >>> texts = ["thank you for your letter", "the river rose in the night", "thank you for your letter"]
    >>> find_duplicates(Corpus.from_tokens([text.split() for text in texts])).groups.select("kind", "ids").rows()
    [('exact', ['0', '2'])]
    """
    prepared = corpus.prepared
    starts = prepared.offsets[np.searchsorted(prepared.page_document, np.arange(len(prepared.documents) + 1))]
    equal, model = find_copies(prepared, starts)
    document = np.flatnonzero(np.bincount(model)[model] > 1)
    spans = pl.select(
        origin=pl.Series(-1 - model[document], dtype=pl.Int64),
        start=pl.Series(starts[document]),
        stop=pl.Series(starts[document + 1]),
        removed_by=pl.when(pl.Series(equal[document] != document))
        .then(pl.lit("exact"))
        .when(pl.Series(model[document] != document))
        .then(pl.lit("near")),
    )
    if passages and prepared.ordered:
        runs = find_passages(prepared, starts, model == np.arange(len(model)))
        runs = runs.with_columns(removed_by=pl.when(~pl.col("first")).then(pl.lit("passages")))
        spans = pl.concat([spans, runs.select(spans.columns)])
    return _tables(prepared, spans)


def dedupe(corpus: Corpus, level: str) -> Corpus:
    """Remove exact copies; with `near`, near copies too; with `passages`, repeated passages as well.

    Of equal texts the first stays, and of near copies the longest.
    """
    if level == "none":
        return corpus
    if level not in LEVELS:
        raise UserError(f"--dedupe is {level!r}, but it must be one of {listing(('none', *LEVELS))}.")
    if level == "passages" and not corpus.ordered:
        raise UserError("--dedupe is 'passages', but this corpus has word counts and no word order. Use 'near'.")
    copies = find_duplicates(corpus, passages=level == "passages").copies
    removed = copies.filter(pl.col("removed_by").is_in(LEVELS[: LEVELS.index(level) + 1]))
    if removed.is_empty():
        return corpus
    # Tokens that are out for another reason are marked too, so that the result is the same before and after training.
    calls = ((corpus.fate[shard.tokens], _inside(removed, shard), shard) for shard in corpus.prepared.shards)
    return corpus.with_fates(parallel.each(_drop_copies, calls))


def _inside(copies: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    overlaps = (pl.col("start") < shard.tokens.stop) & (pl.col("stop") > shard.tokens.start)
    return copies.select("group", "start", "stop").filter(overlaps)


def _drop_copies(fate: Array, copies: pl.DataFrame, shard: Shard) -> Array:
    return np.where(group_of_token(copies, shard) < 0, fate, np.uint8(Fate.DUPLICATE))


def group_of_token(copies: pl.DataFrame, shard: Shard) -> Array:
    """For each token of a shard of the prepared corpus, the group of the copy that holds it, or −1.

    Where copies overlap, the group with more repeated tokens has the token.
    """
    first, end = shard.tokens.start, shard.tokens.stop
    group = np.full(end - first, -1, np.int32)
    for number, start, stop in _inside(copies, shard).sort("group", descending=True).iter_rows():
        group[max(start - first, 0) : stop - first] = number
    return group


def _tables(prepared: Corpus, spans: pl.DataFrame) -> Duplicates:
    page = np.searchsorted(prepared.offsets, spans["start"].to_numpy(), "right") - 1
    document = prepared.page_document[page]
    spans = spans.with_columns(
        document=document, id=prepared.documents["id"].gather(document), page=prepared.page_number[page]
    ).sort("start", "origin")
    stays, size = pl.col("removed_by").is_null(), pl.col("stop") - pl.col("start")
    groups = (
        spans.group_by("origin")
        .agg(
            kind=pl.col("removed_by").max(),  # the levels are in alphabetical order
            documents=pl.col("document").n_unique(),
            tokens=size.filter(stays).first(),
            repeated_tokens=size.filter(~stays).sum(),
            start=pl.col("start").filter(stays).first(),
            ids=pl.col("id").unique(maintain_order=True),
        )
        .sort("repeated_tokens", "start", "origin", descending=[True, False, False])
        .with_row_index("group")
    )
    copies = spans.join(groups.select("origin", "group"), on="origin").sort("group", "start")
    return Duplicates(
        groups.select("group", "kind", "documents", "tokens", "repeated_tokens", _sample(prepared, groups), "ids"),
        copies.select("group", "document", "id", "page", "start", "stop", "removed_by"),
    )


def _sample(prepared: Corpus, groups: pl.DataFrame) -> pl.Series:
    """The first words of each group's text."""
    places = pl.int_ranges("start", pl.col("start") + pl.col("tokens").clip(upper_bound=SAMPLE_WORDS))
    rows = groups.select("group", place=places).explode("place")
    rows = rows.with_columns(words=prepared.vocabulary.gather(prepared.word[rows["place"].to_numpy()]))
    return rows.group_by("group", maintain_order=True).agg(pl.col("words").str.join(" "))["words"]
