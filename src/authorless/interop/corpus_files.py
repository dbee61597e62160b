"""A corpus as files for other tools. Each has a row for every page that has tokens, and is written shard by shard."""

import gzip
import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array, rows_of, tally
from authorless.data.corpus import Corpus, Shard
from authorless.data.mallet_names import PAGE_MARK, escaped
from authorless.runtime import parallel, progress
from authorless.runtime.errors import listing
from authorless.store.files import replacing
from authorless.store.tables import write_csv, write_parquet


def lines(table: pl.DataFrame, separator: str) -> bytes:
    """A table's rows as lines of text, without header or quotes."""
    text = io.BytesIO()
    table.write_csv(text, separator=separator, include_header=False, quote_style="never")
    return text.getvalue()


def write_parts(path: Path, render: Callable[..., bytes], calls: Iterable[tuple[Any, ...]], head: str = "") -> None:
    """Write what a function makes of each call, in order. A name that ends in `.gz` is compressed."""

    def packed(part: bytes) -> bytes:
        # A gzip file may be a series of them, so the parts are compressed side by side.
        return gzip.compress(part, compresslevel=1, mtime=0) if path.suffix.lower() == ".gz" else part

    with progress.task(f"Writing {path.name}"), replacing(path) as temporary, temporary.open("wb") as file:
        file.write(packed(head.encode()))
        file.writelines(parallel.each(lambda *call: packed(render(*call)), calls, local=True))


def _page_ids(corpus: Corpus, ids: pl.Series) -> pl.Series:
    """`ID#N` for each page of a document that was cut, and else the document's id."""
    cut = np.bincount(corpus.page_document)[corpus.page_document] > 1
    ids = ids.gather(corpus.page_document)
    return (ids + "#" + pl.Series(corpus.page_number).cast(pl.String)).zip_with(pl.Series(cut), ids).alias("id")


def _filled(corpus: Corpus, shard: Shard) -> Array:
    return shard.pages.start + np.flatnonzero(corpus.lengths[shard.pages])


def _texts(corpus: Corpus, shard: Shard) -> pl.Series:
    page = pl.Series(shard.page_of_token()).set_sorted()
    tokens = pl.DataFrame({"page": page, "text": corpus.vocabulary.gather(corpus.word[shard.tokens])})
    return tokens.group_by("page", maintain_order=True).agg("text")["text"].list.join(" ")


def page_rows(corpus: Corpus) -> Iterator[tuple[Shard, pl.DataFrame]]:
    """Each shard with its pages' `id`, `document_id`, `page`, `source` and the user's other columns."""
    ids, own = _page_ids(corpus, corpus.documents["id"]), ("document_id", "page", "text")
    documents = corpus.documents.rename(lambda name: f"meta_{name}" if name in own else name)
    for shard in corpus.shards:
        pages = _filled(corpus, shard)
        rows = documents[corpus.page_document[pages]].rename({"id": "document_id"})
        yield shard, rows.insert_column(0, ids[pages]).insert_column(2, pl.Series("page", corpus.page_number[pages]))


def page_chunks(corpus: Corpus) -> Iterator[pl.DataFrame]:
    """The rows of `page_rows`, with each page's tokens as `text`, separated by spaces."""
    return parallel.each(lambda shard, rows: rows.hstack([_texts(corpus, shard)]), page_rows(corpus), local=True)


def document_texts(corpus: Corpus) -> list[str]:
    """Every document's tokens, separated by spaces."""
    pages: list[list[str]] = [[] for _ in range(len(corpus.documents))]
    for shard in corpus.shards:
        for document, text in zip(corpus.page_document[_filled(corpus, shard)], _texts(corpus, shard), strict=True):
            pages[document].append(text)
    return [" ".join(texts) for texts in pages]


def mallet_ids(corpus: Corpus, *, reversible: bool = False) -> pl.Series:
    """Each page's name for Mallet. If `reversible`, an id that itself ends in `#N` is told from a page's."""
    ids = escaped(corpus.documents["id"])
    return _page_ids(corpus, ids.str.replace(PAGE_MARK, "%23${1}") if reversible else ids)


def _labels(sources: pl.Series, reversible: bool) -> pl.Series:
    """`Jane_Austen`, as Mallet's users write it, unless that would make two sources one or must be undone."""
    joined = sources.cast(pl.String).str.replace_all(" ", "_", literal=True)
    return escaped(sources if reversible or joined.n_unique() < sources.n_unique() else joined)


def write_tsv(corpus: Corpus, path: Path, *, reversible: bool = False) -> None:
    """Write Mallet's input, which the paper's scripts read too: id, source and tokens, without a header."""
    ids, sources = mallet_ids(corpus, reversible=reversible), _labels(corpus.documents["source"], reversible)

    def render(shard: Shard) -> bytes:
        pages = _filled(corpus, shard)
        return lines(pl.DataFrame([ids[pages], sources[corpus.page_document[pages]], _texts(corpus, shard)]), "\t")

    write_parts(path, render, zip(corpus.shards))


def write_json_lines(corpus: Corpus, path: Path) -> None:
    """Write an object for each row of `page_chunks`."""
    write_parts(
        path, lambda shard, rows: rows.hstack([_texts(corpus, shard)]).write_ndjson().encode(), page_rows(corpus)
    )


def write_parquet_pages(corpus: Corpus, path: Path) -> None:
    """Write the rows of `page_chunks`."""
    write_parquet(path, page_chunks(corpus))


def write_words(words: pl.Series, path: Path) -> None:
    """Write a word on each line."""
    write_parts(path, lines, [(words.to_frame(), "\t")])


def write_matrix_market(corpus: Corpus, path: Path, vocabulary: Path, rows: Path) -> None:
    """Write the counts, pages by words, with the files that name the columns and the rows."""
    number = np.cumsum(corpus.lengths > 0)

    def counts(shard: Shard) -> Any:
        return tally(shard.page_of_token(), corpus.word[shard.tokens], (len(shard.offsets) - 1, len(corpus.vocabulary)))

    def render(shard: Shard) -> bytes:
        table = counts(shard)
        entries = {"row": number[shard.pages][rows_of(table)], "column": table.indices + 1, "count": table.data}
        return lines(pl.DataFrame(entries), " ")

    size = sum(table.nnz for table in parallel.each(counts, zip(corpus.shards), local=True))
    head = f"%%MatrixMarket matrix coordinate real general\n{number[-1]} {len(corpus.vocabulary)} {size}\n"
    write_words(corpus.vocabulary, vocabulary)
    write_csv(rows, (chunk for _, chunk in page_rows(corpus)))
    write_parts(path, render, zip(corpus.shards), head)


def left_out(corpus: Corpus) -> tuple[str, ...]:
    """Say so if some documents have no row."""
    absent = corpus.documents["id"].filter(corpus.by_document(corpus.lengths) == 0)
    note = f"Documents with too few tokens to train on ({len(absent):,}) have no row: {listing(absent, 5)}."
    return (note,) if len(absent) else ()
