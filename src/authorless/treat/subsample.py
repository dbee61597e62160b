"""Subsampling: drop each source's over-used words at their stop rates."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import (
    Array,
    look_up,
    positions,
    release_mapped,
    rows_of,
    tally,
    total,
    uniforms,
    with_entries,
)
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus, Shard
from authorless.data.fates import Fate, drop_tokens, is_kept
from authorless.runtime import parallel
from authorless.runtime.errors import UserError, listing
from authorless.settings.treatment_names import Treatment
from authorless.treat.rates import Usage, private, stop_rates

NO_RATES = pl.DataFrame(
    schema={
        "source": pl.String,
        "word": pl.String,
        "count": pl.Int64,
        "stop_rate": pl.Float64,
        "removed": pl.Int64,
        "private": pl.Boolean,
        "source_column": pl.String,
    }
)


@dataclass(frozen=True)
class Subsampled:
    """A corpus after subsampling, with a row like those of `NO_RATES` for each non-zero rate."""

    corpus: Corpus
    rates: pl.DataFrame


def require_sources(catalogue: Catalogue, treatment: Treatment) -> None:
    """Stop if a treatment needs sources to compare, and a source column has fewer than two."""
    for column in catalogue.source_columns if treatment.method != "none" else ():
        if catalogue.documents[column].drop_nulls().n_unique() < 2:
            raise UserError(
                f"The treatment {treatment} compares sources and needs at least two, but the input has "
                f"{sources_found(catalogue, column)}. Use --treatment none for ordinary LDA, or "
                f"{naming_sources(catalogue)}."
            )


def sources_found(catalogue: Catalogue, column: str) -> str:
    """What a column has in place of two sources with text."""
    names = catalogue.documents[column].drop_nulls().unique()
    if len(names) == 1:
        return f"only one source, {listing(names)}, in {catalogue.source_origin}"
    return "fewer than two sources with enough text" if len(names) else "no source"


def naming_sources(catalogue: Catalogue) -> str:
    """The advice for an input without sources."""
    seen = f". The columns are {listing(catalogue.columns, 40)}" if catalogue.columns else ""
    return f"name the right column with --source (in Python, a list of texts takes sources=){seen}"


def comparable_columns(corpus: Corpus) -> list[str]:
    """The source columns in which at least two sources have tokens to train on."""
    columns = corpus.catalogue.source_columns
    return [column for column in columns if np.count_nonzero(corpus.sources(column).sum(corpus.lengths)) > 1]


def subsample(corpus: Corpus, treatment: Treatment, seed: int, protected: Array | None = None) -> Subsampled:
    """Thin a corpus by each of its source columns in turn, by a rule that needs no model: any but `guided`.

    Args:
        protected: marks the words of `corpus.prepared` to spare.
    """
    require_sources(corpus.catalogue, treatment)
    tables = [NO_RATES]
    for column in corpus.catalogue.source_columns if treatment.method != "none" else ():
        usage = Usage(corpus.source_word(column))
        if usage.sources < 2:
            raise UserError(
                f"The treatment {treatment} needs two sources with pages long enough to train on, but {column!r} "
                f"has {usage.sources}. Lower --min-tokens, or use --treatment none."
            )
        thinned = thin(corpus, column, usage, stop_rates(usage, treatment.method, treatment.level), seed, protected)
        corpus = thinned.corpus
        tables.append(thinned.rates)
    return Subsampled(corpus, pl.concat(tables))


def thin(
    corpus: Corpus, column: str, usage: Usage, rates: Array, seed: int, protected: Array | None = None, step: int = 0
) -> Subsampled:
    """Drop each token independently, at the rate of its source and word: one for each entry of `usage`.

    Each `step` of a treatment has random numbers of its own.
    """
    if protected is not None:
        rates = rates * ~np.isin(usage.word, corpus.renamed[protected])
    if not rates.any():
        return Subsampled(corpus, NO_RATES)
    table = with_entries(usage.counts, rates).copy()
    table.eliminate_zeros()
    thinned = drop_at_rates(corpus, column, table, seed, step)
    return Subsampled(thinned, _listed(corpus, thinned, column, usage, rates))


def combined(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """The stop rates of two steps as those of one. A token stays if it survives both."""
    pairs = pl.concat([earlier, later]).group_by("source_column", "source", "word", maintain_order=True)
    rows = pairs.agg(pl.first("count", "private"), pl.sum("removed"), stop_rate=1 - (1 - pl.col("stop_rate")).product())
    return _ordered(rows.select(NO_RATES.columns))


def _ordered(rates: pl.DataFrame) -> pl.DataFrame:
    first = pl.col("source_column") == "source"
    return rates.sort(first, "source_column", "source", "removed", "word", descending=[True, False, False, True, False])


def drop_at_rates(corpus: Corpus, column: str, table: sparse.csr_array, seed: int, step: int = 0) -> Corpus:
    """Drop tokens as `thin` does, from a table of rates over the corpus's sources and vocabulary."""
    sources, columns = corpus.sources(column), corpus.catalogue.source_columns
    key = seed, step * len(columns) + columns.index(column)
    calls = (
        (corpus.fate[whole.tokens], corpus.word[own.tokens], own, sources.of_page[own.pages], table, key)
        for whole, own in corpus.beside_prepared()
    )
    return corpus.with_fates(parallel.each(_draw, calls))


def _draw(
    fate: Array, word: Array, shard: Shard, source: Array, rates: sparse.csr_array, key: tuple[int, int]
) -> Array:
    chance, highest = uniforms(*key, shard.tokens.start, len(word)), np.zeros(rates.shape[1])
    np.maximum.at(highest, rates.indices, rates.data)
    dropped = chance < highest[word]  # so far only at risk; this spares most tokens the search for their own rate
    dropped[dropped] = chance[dropped] < look_up(rates, np.repeat(source, shard.lengths)[dropped], word[dropped])
    return drop_tokens(fate, dropped, Fate.THINNED)


def _listed(before: Corpus, after: Corpus, column: str, usage: Usage, rates: Array) -> pl.DataFrame:
    release_mapped()  # of the arrays that made `after`, only the fates are read here
    chosen, sources = np.flatnonzero(rates), before.sources(column)
    source, word = rows_of(usage.counts)[chosen], usage.word[chosen]

    def lost(whole: Shard, own: Shard) -> sparse.csr_array:
        gone = ~is_kept(after.fate[whole.tokens][is_kept(before.fate[whole.tokens])])
        return tally(own.spread(sources.of_page)[gone], before.word[own.tokens][gone], usage.counts.shape)

    rows = {
        "source": sources.names.gather(source),
        "word": before.vocabulary.gather(word),
        "count": usage.counts.data[chosen],
        "stop_rate": rates[chosen],
        "removed": look_up(total(parallel.each(lost, before.beside_prepared(), local=True)), source, word),
        "private": private(usage)[chosen],
        "source_column": pl.repeat(column, len(chosen), eager=True),
    }
    return _ordered(pl.DataFrame(rows, NO_RATES.schema))


def rate_table(rates: pl.DataFrame, corpus: Corpus, column: str = "source") -> sparse.csr_array:
    """Listed stop rates as a sparse table over a corpus's sources and vocabulary.

    Where a later stemmer has merged words, or a word was thinned twice, the highest rate holds.
    """
    listed, names = rates.filter(pl.col("source_column") == column), corpus.sources(column).names
    pairs = pl.DataFrame(
        {
            "row": positions(listed["source"], names),
            "word": corpus.index_of(listed["word"]),
            "rate": listed["stop_rate"],
        }
    )
    pairs = pairs.filter(pl.col("row") >= 0, pl.col("word") >= 0).group_by("row", "word").max()
    entries = pairs["rate"].to_numpy(), (pairs["row"].to_numpy(), pairs["word"].to_numpy())
    return sparse.csr_array(entries, shape=(len(names), len(corpus.vocabulary)))
