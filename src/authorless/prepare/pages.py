"""Cutting a batch of documents into pages of tokens, on any thread or machine."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of
from authorless.data.batch import Batch
from authorless.data.preparation import Rule
from authorless.data.text import PageTexts
from authorless.prepare.chunks import Chunks, chunks_of, encode
from authorless.prepare.parts import PageTokens
from authorless.prepare.tokens import Lexicon
from authorless.prepare.words import as_chunk, in_capitals, lower_case

CALL_BYTES = 1 << 22
# A longer document is paged in stretches of about this many characters, so that it needs no more memory than many.
STRETCH = 1 << 23
UNNUMBERED = np.iinfo(np.int32).min
_NONE = np.zeros(0, bool)
_OWN_PAGES = re.compile(r"(?<=\f)")
_GAP = re.compile(r"[\s。]")


@dataclass(frozen=True)
class Cutting:
    """How to cut. `rule` is for running text. `known` are words that it would not make, to be taken whole."""

    page_words: int
    rule: Rule
    phrases: bool = False
    passages: bool = False
    known: pl.Series | None = None


@dataclass(frozen=True)
class CutPages:
    """Consecutive pages, with all their words.

    Attributes:
        forms, tags: what the part's numbers stand for.
        counts: for each form, its tokens, and those that are in capitals while their neighbours are not; as rows.
        document: each page's document, counted over the whole input.
        digest: for each page, the wrapping sum of its words' 64-bit hashes.
        chunks: how many white-space words there were, with letters or without.
        number: each page's number, if the input gave it for any of them; for the others, `UNNUMBERED`.
        ordered: whether the words are in the order of the text.
        text: the pages' wording, packed.
    """

    part: PageTokens
    forms: pl.Series
    counts: Array
    document: Array
    digest: Array
    rule: Rule
    chunks: int
    number: Array | None = None
    tags: pl.Series | None = None
    text: bytes | None = None
    ordered: bool = True


Call = tuple[pl.Series | pl.DataFrame, Array, Rule, Cutting, Array | None]


def calls_of(batch: Batch, first_document: int, cutting: Cutting) -> Iterator[Call]:
    """The calls of `cut` that a batch needs."""
    document = np.arange(first_document, first_document + len(batch.documents), dtype=np.int32)
    # A tagger's tokens are raw. A list of tokens, or a matrix's columns, are the user's own choice.
    raw = batch.text is not None or (batch.counts is not None and "tag" in batch.counts.columns)
    rule = cutting.rule if raw or not cutting.rule.splits else Rule.WHOLE
    if batch.counts is not None:
        yield batch.counts, document, rule, cutting, None
        return
    texts, number = _running_text(batch), None
    firsts = [None] * len(texts) if batch.first_page is None else batch.first_page.to_list()
    numbered = firsts.count(None) < len(firsts)
    if cutting.page_words and (numbered or (texts.str.len_bytes() > 2 * STRETCH).any()):
        pieces = [
            list(_stretches(text)) if first is None else _OWN_PAGES.split(text)
            for text, first in zip(texts, firsts, strict=True)
        ]
        texts = pl.Series([piece for text in pieces for piece in text])
        document = np.repeat(document, [len(text) for text in pieces])
        places = ((first, n) for text, first in zip(pieces, firsts, strict=True) for n in range(len(text)))
        number = np.array([UNNUMBERED if first is None else first + n for first, n in places], np.int32)
    sizes = offsets_of(texts.str.len_bytes().to_numpy())
    call = sizes[:-1] * max(1, round(sizes[-1] / CALL_BYTES)) // (sizes[-1] + 1)
    for first, end in pairwise([*np.flatnonzero(np.diff(call, prepend=-1)).tolist(), len(texts)]):
        yield texts[first:end], document[first:end], rule, cutting, None if number is None else number[first:end]


def _running_text(batch: Batch) -> pl.Series:
    if batch.tokens is not None:
        return batch.tokens.cast(pl.List(pl.String)).list.eval(as_chunk(pl.element())).list.join(" ").fill_null("")
    assert batch.text is not None
    return batch.text.cast(pl.String).fill_null("")


def _stretches(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > 2 * STRETCH and (gap := _GAP.search(text, start + STRETCH)):
        yield text[start : gap.end()]
        start = gap.end()
    yield text[start:]


def cut(
    content: pl.Series | pl.DataFrame, document: Array, rule: Rule, cutting: Cutting, number: Array | None = None
) -> CutPages:
    """The pages of some texts, or of a table of counts. A text with a `number` is that page already."""
    if isinstance(content, pl.DataFrame):
        return _given_pages(content, document, rule, cutting)
    chunks = chunks_of(content, rule)
    text_of_page, first_chunk = _page_starts(chunks.offsets, cutting.page_words, number)
    lexicon = Lexicon.of(chunks.distinct, rule, cutting.known)
    entry, firsts = lexicon.expand(chunks.code)
    offsets = np.append(firsts[first_chunk], len(entry))
    follows = lexicon.follows(entry, firsts, offsets) if cutting.phrases else _NONE
    text = PageTexts.pack(_wording(content, chunks, text_of_page, first_chunk)) if cutting.passages else None
    part = PageTokens(offsets, lexicon.form[entry], _NONE, follows, _NONE)
    counts, digest = _counts(part.word, lexicon.forms), _digests(part.word, lexicon.forms, offsets, rule)
    return CutPages(
        part,
        lexicon.forms,
        counts,
        document[text_of_page],
        digest,
        rule,
        len(chunks.code),
        None if number is None else number[text_of_page],
        text=text,
    )


def _counts(form: Array, forms: pl.Series) -> Array:
    capitals = np.pad(in_capitals(forms).to_numpy()[form], 1)
    alone = form[capitals[1:-1] & ~capitals[:-2] & ~capitals[2:]]
    return np.stack([np.bincount(counted, minlength=len(forms)) for counted in (form, alone)])


def _digests(word: Array, forms: pl.Series, offsets: Array, rule: Rule) -> Array:
    words = forms if rule is Rule.VERBATIM else lower_case(forms)
    running = np.zeros(len(word) + 1, np.uint64)
    np.cumsum(words.hash(0).to_numpy()[word], out=running[1:])
    return np.diff(running[offsets])


def _page_starts(offsets: Array, page_words: int, number: Array | None) -> tuple[Array, Array]:
    """Each page's text and first chunk. A text of n chunks has round(n / page_words) pages, equal within one chunk."""
    words = np.diff(offsets)
    pages = np.maximum(1, np.rint(words / (page_words or np.inf))).astype(np.int64)
    if number is not None:
        pages[number != UNNUMBERED] = 1
    text = np.repeat(np.arange(len(words)), pages)
    place = np.arange(len(text)) - offsets_of(pages)[text]
    return text, offsets[text] + words[text] * place // pages[text]


def _wording(texts: pl.Series, chunks: Chunks, text_of_page: Array, first_chunk: Array) -> pl.Series:
    if len(text_of_page) == len(texts):
        return texts
    later = np.flatnonzero(np.diff(text_of_page) == 0) + 1
    start = np.zeros(len(text_of_page), np.int64)
    start[later] = chunks.start[first_chunk[later]] - chunks.text_start[text_of_page[later]]
    whole, starts = texts.to_list(), start.tolist()
    places = zip(text_of_page.tolist(), starts, [*starts[1:], 0], strict=True)
    return pl.Series([whole[text][first : end or None] for text, first, end in places], dtype=pl.String)


def _given_pages(counts: pl.DataFrame, document: Array, rule: Rule, cutting: Cutting) -> CutPages:
    unlisted = np.setdiff1d(np.arange(len(document)), counts["document"].unique().to_numpy())
    if len(unlisted):
        blank = pl.DataFrame({"document": unlisted, "page": 1})
        counts = pl.concat([counts, blank], how="diagonal_relaxed").sort("document", maintain_order=True)
    row_document, row_page = counts["document"].to_numpy(), counts["page"].to_numpy()
    first_row = np.flatnonzero(np.append(True, (np.diff(row_document) != 0) | (np.diff(row_page) != 0)))
    code, distinct = encode(counts["word"].cast(pl.String).fill_null(""))
    lexicon = Lexicon.of(pl.select(as_chunk(pl.lit(distinct))).to_series(), rule, cutting.known)
    entry, firsts = lexicon.expand(code)
    row_count = counts["count"].fill_null(0).to_numpy().astype(np.int64)
    repeats = np.repeat(row_count, np.diff(firsts))
    tag, tags = _NONE, None
    if "tag" in counts.columns:
        row_tag, tags = encode(counts["tag"].cast(pl.String).fill_null(""))
        tag = np.repeat(row_tag, row_count * np.diff(firsts))
    word = np.repeat(lexicon.form[entry], repeats)
    offsets = offsets_of(repeats)[np.append(firsts[first_row], len(entry))]
    return CutPages(
        PageTokens(offsets, word, _NONE, _NONE, tag),
        lexicon.forms,
        _counts(word, lexicon.forms),
        document[row_document[first_row]],
        _digests(word, lexicon.forms, offsets, rule),
        rule,
        int(row_count.sum()),
        number=row_page[first_row].astype(np.int32),
        tags=tags,
        ordered=False,
    )
