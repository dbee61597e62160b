"""The check beside each effect: the same effect for a plain count of words, which no model has touched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import positions, tally, total
from authorless.run.results import Results
from authorless.run.word_search import uses
from authorless.runtime.errors import listing

COUNTED_WORDS = 10


@dataclass(frozen=True)
class WordCounts:
    """The `words` counted for each of some topics, and their `rates`: uses per token, by document and topic."""

    words: list[str]
    rates: sparse.csr_array


def word_counts(
    results: Results, topics: Sequence[int], own: Mapping[int, Sequence[str]], notes: list[str]
) -> WordCounts:
    """Count the user's `own` list for a topic, or else the first words by which it is shown."""
    corpus, prepared = results.job.corpus, results.corpus.prepared
    shown = results.shown_words.filter(pl.col("rank") <= COUNTED_WORDS, ~pl.col("topic").is_in(list(own)))
    entries = np.ones(len(shown)), (positions(shown["word"], corpus.vocabulary), shown["topic"].to_numpy())
    lists = sparse.csr_array(entries, shape=(len(corpus.vocabulary) + 1, results.state.topic_count))
    lists = lists[corpus.renamed][:, topics]  # a stem counts all its forms; −1 is the empty last row
    listed, shape = np.diff(lists.indptr) > 0, (len(corpus.documents), len(prepared.vocabulary))
    counts = total(
        tally(np.where(listed[word], shard.spread(corpus.page_document), -1), word, shape) @ lists
        for shard, word in ((shard, prepared.word[shard.tokens]) for shard in prepared.shards)
    )
    if own:
        distinct = list(dict.fromkeys(map(tuple, own.values())))
        terms = list(dict.fromkeys(term for words in distinct for term in words))
        found = uses(corpus, [*distinct, *([term] for term in terms)])
        if unknown := [term for term, n in zip(terms, found[:, len(distinct) :].sum(axis=0), strict=True) if not n]:
            notes.append(f"These words of --words occur nowhere in the corpus: {listing(unknown)}.")
        by_list = {words: corpus.by_document(found[:, n]) for n, words in enumerate(distinct)}
        nothing = np.zeros(shape[0])
        columns = [sparse.csc_array(by_list.get(tuple(own.get(k, ())), nothing)[:, None]) for k in topics]
        counts = counts + sparse.hstack(columns, format="csr")
    words = [" ".join(map(_quoted, own.get(k) or shown.filter(topic=k)["word"])) for k in topics]
    return WordCounts(words, sparse.csr_array(counts / np.maximum(corpus.by_document(prepared.lengths), 1)[:, None]))


def _quoted(term: str) -> str:
    return f'"{term}"' if " " in term else term
