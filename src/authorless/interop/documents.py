"""The documents that a model from elsewhere was trained on, row by row as the other tool saw them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of
from authorless.data.batch import Batch, Catalogue
from authorless.data.corpus import Corpus
from authorless.data.mallet_names import PAGE_MARK, unescaped
from authorless.data.text import PageTexts
from authorless.interop.text_files import line_blocks, refuse_binary
from authorless.read import names as column_names
from authorless.read import read
from authorless.read.decoding import check_encoding
from authorless.read.files import split_name
from authorless.runtime.errors import UserError
from authorless.settings import ReadSettings

_LINE_FILES = "", ".tsv", ".txt", ".tab", ".dat"
_MALLETS_LINE = re.compile(r"(\S*)[\s,]*(\S*)[\s,]*(.*)", re.ASCII | re.DOTALL)


@dataclass(frozen=True)
class Documents:
    """The other tool's documents are our pages. Those named `ID#1`, `ID#2`, … are the pages of one document.

    Attributes:
        names: each page's name, as the other tool would give it.
        labels: for a file of Mallet's lines, each page's label, of which Mallet may have taken a part as text.
        page_of_row: the page on each of the input's rows or lines; −1 on a blank line, which Mallet counts.
        texts: each page's text.
        sizes: its length in bytes.
    """

    catalogue: Catalogue
    page_document: Array
    page_number: Array
    names: pl.Series
    labels: pl.Series | None
    page_of_row: Array
    texts: PageTexts
    sizes: Array
    ordered: bool = True

    def chunks(self) -> Iterator[tuple[range, list[str]]]:
        """Runs of pages with their texts, some megabytes at a time."""
        run = np.cumsum(self.sizes + 100) >> 23
        edges = np.flatnonzero(np.diff(run, prepend=-1, append=-1)).tolist()
        return ((pages, self.texts.of(pages)) for pages in starmap(range, pairwise(edges)))

    def corpus(self, word: Array, lengths: Array, words: pl.Series) -> Corpus:
        """A corpus with these tokens on the pages, and without the words that have none."""
        pages = self.page_document, self.page_number
        corpus = Corpus(word, offsets_of(lengths), words, *pages, self.catalogue, self.ordered)
        return replace(corpus.rename(joined(words)), lineage=None)

    def where(self, page: int) -> str:
        """A page, for a message."""
        row = int(np.flatnonzero(self.page_of_row == page)[0]) + 1
        return f"{'document' if self.labels is None else 'line'} {row:,} of the corpus ({self.names[page]!r})"


def joined(words: pl.Series) -> pl.Series:
    """`new york` as `new_york`: no word of ours has a space."""
    return words.str.replace_all(r"[ \t\r\n]+", "_")


class _Gathered:
    """Texts, kept on disk as they are read."""

    def __init__(self) -> None:
        self.texts, self.sizes = PageTexts.temporary(), list[int]()

    def add(self, texts: pl.Series) -> None:
        if len(texts):
            self.texts.add(len(self.sizes), PageTexts.pack(texts))
            self.sizes += texts.str.len_bytes().to_list()


def documents_of(inputs: Any, settings: ReadSettings, vocabulary: Any = None) -> Documents:
    """Read a file of Mallet's lines as Mallet does, and anything else as `fit` does."""
    check_encoding(settings.encoding)
    if path := _line_file(inputs, settings):
        return _from_lines(path, settings)
    reading, gathered, ordered = read(inputs, settings, vocabulary=vocabulary, pretokenized=True), _Gathered(), True
    for batch in reading:
        gathered.add(_text(batch))
        ordered &= batch.counts is None
    catalogue = reading.catalogue()
    pages, ids = np.arange(len(gathered.sizes), dtype=np.int32), catalogue.documents["id"]
    sizes = np.array(gathered.sizes)
    return Documents(catalogue, pages, np.ones_like(pages), ids, None, pages, gathered.texts, sizes, ordered)


def _text(batch: Batch) -> pl.Series:
    if batch.text is not None:
        return batch.text.fill_null("")
    unspaced = pl.element().str.replace_all(r"\s+", "_")
    if batch.tokens is not None:
        return batch.tokens.cast(pl.List(pl.String)).list.eval(unspaced).list.join(" ").fill_null("")
    assert batch.counts is not None
    repeated = pl.col("word").cast(pl.String).repeat_by("count").list.eval(unspaced).list.join(" ")
    texts = batch.counts.drop_nulls("word").group_by("document").agg(repeated.str.join(" "))
    return pl.repeat("", len(batch.documents), eager=True).scatter(texts["document"], texts["word"])


def _line_file(inputs: Any, settings: ReadSettings) -> Path | None:
    """The input's path, if it is one file of lines without a header."""
    only = inputs[0] if isinstance(inputs, list | tuple) and len(inputs) == 1 else inputs
    if not isinstance(only, str | os.PathLike) or settings.text or not os.path.isfile(os.path.expanduser(only)):  # noqa: PTH111, PTH113
        return None
    path = Path(only).expanduser()
    refuse_binary(path)
    if split_name(path.name)[1] not in _LINE_FILES:
        return None
    top = next(line_blocks(path), [])[:3]
    table = any(
        "\0" in line or column_names.find(line.split("\t"), *column_names.TEXT, column_names.TOKENS) for line in top
    )
    return None if table else path


def _fields(line: str) -> tuple[str, ...]:
    """Name, label and text. Tabs say what the user meant, even where Mallet's rule cut the line elsewhere."""
    fields = line.split("\t", 2)
    return tuple(fields) if len(fields) == 3 else next(_MALLETS_LINE.finditer(line)).groups()


def _from_lines(path: Path, settings: ReadSettings) -> Documents:
    gathered, heads, filled = _Gathered(), [], []
    for block in line_blocks(path, settings.encoding):
        filled += [bool(line.strip()) for line in block]
        rows = [_fields(line) for line in block if line.strip()]
        heads += [row[:2] for row in rows]
        gathered.add(pl.Series([row[2] for row in rows], dtype=pl.String))
    if not heads:
        raise UserError(f"The corpus {str(path)!r} is empty. Give the file that the model was trained on.")
    names, labels = pl.DataFrame(heads, {"name": pl.String, "label": pl.String}, orient="row")
    pages = _pages(names, labels)
    first = pages.filter("first")
    given = replace(
        settings,
        ids=unescaped(first["id"]) if settings.ids is None else settings.ids,
        sources=unescaped(first["label"]) if settings.sources is None else settings.sources,
    )
    # The usual reader joins the metadata, and unites the spellings of a source.
    reading = read(pl.DataFrame({"text": ["text"] * len(first)}), given)
    catalogue = reading.catalogue()
    if settings.sources is None and not settings.source:
        catalogue = replace(catalogue, source_origin="the second field of each line")
    page_document = (pages["first"].cum_sum() - 1).cast(pl.Int32).to_numpy()
    page_of_row = np.where(filled, np.cumsum(filled) - 1, -1)
    numbers, sizes = pages["number"].to_numpy(), np.array(gathered.sizes)
    return Documents(catalogue, page_document, numbers, names, labels, page_of_row, gathered.texts, sizes)


def _pages(names: pl.Series, labels: pl.Series) -> pl.DataFrame:
    """Each line's document `id`, its page `number`, and whether it is its document's `first`."""
    number = names.str.extract(PAGE_MARK).cast(pl.Int32)
    pages = pl.DataFrame({"id": names.str.replace(PAGE_MARK, ""), "label": labels, "number": number})
    same = pl.all_horizontal(pl.col("id", "label") == pl.col("id", "label").shift()) & (pl.col("number").diff() > 0)
    pages = pages.with_columns(pl.col("number").fill_null(1), first=~same.fill_null(False))
    if pages.filter("first")["id"].is_unique().all():
        return pages
    return pages.with_columns(id=names, number=pl.lit(1, pl.Int32), first=True)
