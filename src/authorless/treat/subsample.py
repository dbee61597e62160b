"""Subsampling: drop each source's over-used words at their stop rates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, look_up, positions, rows_of, uniforms, with_entries
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus, Shard
from authorless.data.fates import Fate, drop_tokens
from authorless.runtime import parallel
from authorless.runtime.errors import UserError, listing
from authorless.settings.treatment_names import Treatment
from authorless.treat.allowances import Allowances, spellings
from authorless.treat.rates import Usage, private, stop_rates

Guide = Callable[[Corpus, str, Usage, Array], Array]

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
        names = catalogue.documents[column].drop_nulls().unique()
        if len(names) < 2:
            found = f"only one source, {listing(names)}, in {catalogue.source_origin}" if len(names) else "no source"
            seen = f" The columns are {listing(catalogue.columns, 40)}." if catalogue.columns else ""
            raise UserError(
                f"The treatment {treatment} compares sources and needs at least two, but the input has {found}.{seen} "
                "Name the right column with --source (in Python, a list of texts takes sources=), "
                "or use --treatment none for ordinary LDA."
            )


def subsample(
    corpus: Corpus, treatment: Treatment, seed: int, protected: Array | None = None, guide: Guide | None = None
) -> Subsampled:
    """Thin a corpus by each of its source columns in turn.

    Args:
        protected: marks the words of `corpus.prepared` to spare.
        guide: finds the rates of `guided` with a pilot model. Without it, `guided` makes only its first step.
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
        spared = np.isin(usage.word, () if protected is None else corpus.renamed[protected])
        if treatment.method != "guided":
            rates = stop_rates(usage, treatment.method, treatment.level)
        elif guide is not None:
            rates = guide(corpus, column, usage, spared)
        else:
            allowances = Allowances(corpus, usage)
            rates = allowances.rates(allowances.first())
        rates[spared] = 0
        thinned = thin(corpus, column, usage, rates, seed)
        tables.append(_listed(corpus, thinned, column, usage, rates))
        corpus = thinned
    return Subsampled(corpus, pl.concat(tables))


def thin(corpus: Corpus, column: str, usage: Usage, rates: Array, seed: int) -> Corpus:
    """Drop each token independently, at the rate of its source and word: one for each entry of `usage`."""
    table = with_entries(usage.counts, rates).copy()
    table.eliminate_zeros()
    return drop_at_rates(corpus, column, table, seed)


def drop_at_rates(corpus: Corpus, column: str, table: sparse.csr_array, seed: int) -> Corpus:
    """The same, from a table of rates over the corpus's sources and vocabulary."""
    sources, stream = corpus.sources(column), corpus.catalogue.source_columns.index(column)
    calls = (
        (corpus.fate[whole.tokens], corpus.word[own.tokens], own, sources.of_page[own.pages], table, (seed, stream))
        for whole, own in corpus.beside_prepared()
    )
    return corpus.with_fates(parallel.each(_draw, calls))


def _draw(
    fate: Array, word: Array, shard: Shard, source: Array, rates: sparse.csr_array, key: tuple[int, int]
) -> Array:
    rate = look_up(rates, np.repeat(source, shard.lengths), word)
    return drop_tokens(fate, uniforms(*key, shard.tokens.start, len(word)) < rate, Fate.THINNED)


def _listed(before: Corpus, after: Corpus, column: str, usage: Usage, rates: Array) -> pl.DataFrame:
    chosen = np.flatnonzero(rates)
    source, count = rows_of(usage.counts)[chosen], usage.counts.data[chosen]
    words = before.vocabulary.gather(usage.word[chosen])
    _, ordinary = spellings(before, usage)
    rows = {
        "source": before.sources(column).names.gather(source),
        "word": words,
        "count": count,
        "stop_rate": rates[chosen],
        "removed": count - look_up(after.source_word(column), source, positions(words, after.vocabulary)),
        "private": (private(usage) & ~ordinary)[chosen],
        "source_column": pl.repeat(column, len(chosen), eager=True),
    }
    return pl.DataFrame(rows, NO_RATES.schema).sort("source", "removed", "word", descending=[False, True, False])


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
