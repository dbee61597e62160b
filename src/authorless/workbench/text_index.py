"""An index of every term of the running text, by which a word or phrase is found without reading the text.

A term is a run of letters and digits, spelled as preparation spells words, so `king` finds "King’s" and `l'état` is a
phrase of two. In scripts without spaces, and in Korean, each sign is a term. Terms are numbered through all pages.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of
from authorless.data.corpus import Corpus
from authorless.data.preparation import Preparation, Rule
from authorless.prepare.chunks import Chunks, chunks_of, encode
from authorless.prepare.spelling import variant_keys, words_of
from authorless.prepare.tokens import Lexicon
from authorless.prepare.words import forms_of
from authorless.runtime.errors import UserError

_SIGN = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}&&[\p{L}\p{M}]]"
_SEGMENT_TOKENS = 1 << 19  # indexed at a time
_FILES = "positions.bin", "starts.npy", "runs.parquet"  # the last is written last


def _lexicon(chunks: Chunks, also: str = "") -> Lexicon:
    """The terms of some distinct chunks, in which the characters `also` count as letters."""
    letter = rf"[[\p{{L}}\p{{N}}{also}]--[{_SIGN}ʼ]]"
    lists = chunks.distinct.str.extract_all(rf"{_SIGN}|{letter}(?:\p{{Cf}}*[{letter}\p{{M}}])*")
    written = lists.explode(empty_as_null=False, keep_nulls=False)
    terms = variant_keys(words_of(forms_of(written, Rule.TERMS), Preparation(folded=True)))
    return Lexicon(chunks.distinct, offsets_of(lists.list.len().to_numpy()), written, *encode(terms))


def _chunks(texts: Sequence[str]) -> Chunks:
    return chunks_of(pl.Series(texts, dtype=pl.String), Rule.VERBATIM)


def term_places(texts: Sequence[str]) -> list[Array]:
    """For each text, the characters at which each of its terms starts and ends."""
    chunks = _chunks(texts)
    lexicon = _lexicon(chunks)
    entry, firsts = lexicon.expand(chunks.code)
    places = np.column_stack(lexicon.places())[entry] + np.repeat(chunks.start, np.diff(firsts))[:, None]
    parts = np.split(places, firsts[chunks.offsets[1:-1]])
    return [part - start for part, start in zip(parts, chunks.text_start, strict=False)]


def phrases_of(query: str) -> list[tuple[str, ...]]:
    """The phrases that a query lists between bars, each as its terms.

    >>> phrases_of("The King’s men | slave*")
    [('the', 'king', 's', 'men'), ('slave*',)]
    """
    chunks = _chunks(query.split("|"))
    lexicon = _lexicon(chunks, also=r"\*")
    entry, firsts = lexicon.expand(chunks.code)
    phrases = np.split(lexicon.forms.gather(lexicon.form[entry]).to_numpy(), firsts[chunks.offsets[1:-1]])
    found = list(dict.fromkeys(tuple(phrase) for phrase in phrases if len(phrase)))
    if not found or any(not term.strip("*") for phrase in found for term in phrase):
        raise UserError(f"{query!r} cannot be searched for. Give a word or a phrase, such as: free trade, or slave*")
    return found


@dataclass(frozen=True)
class TextIndex:
    """The index in a folder.

    `positions.bin` has the positions of each segment's terms, from its `base`, sorted by term. `runs.parquet`, sorted
    by `term`, says where among those each term's `start`s, and its `count`.

    Attributes:
        starts: the position of each page's first term, and then the number of all terms.
    """

    folder: Path
    starts: Array

    @classmethod
    def kept(cls, folder: Path, corpus: Corpus) -> Self | None:
        """The index in a folder, if it is whole."""
        with suppress(OSError, ValueError, EOFError, pl.exceptions.PolarsError):
            positions, starts = (folder / _FILES[0]).stat().st_size // 4, np.load(folder / _FILES[1])
            pl.read_parquet_schema(folder / _FILES[2])
            if starts.shape == (corpus.page_count + 1,) and starts[-1] == positions:
                return cls(folder, starts)
        return None

    @classmethod
    def built(cls, folder: Path, corpus: Corpus) -> Self:
        """Index the text of a corpus in an empty folder."""
        prepared, lengths, runs, base = corpus.prepared, [], [], 0
        assert prepared.text is not None
        sizes = prepared.offsets + np.arange(len(prepared.offsets))  # pages without tokens have text too
        cuts = np.flatnonzero(np.diff(sizes[:-1] // _SEGMENT_TOKENS)) + 1
        with (folder / _FILES[0]).open("wb") as file:
            for pages in np.split(np.arange(corpus.page_count), cuts):
                chunks = _chunks(prepared.text.of(pages))
                lexicon = _lexicon(chunks)
                entry, firsts = lexicon.expand(chunks.code)
                term = lexicon.form[entry]
                # Sorting each term and its position as one number is several times faster than a stable argsort.
                file.write(np.sort(term.astype(np.int64) << 32 | np.arange(len(term))).astype("<u4").tobytes())
                counts = np.bincount(term, minlength=len(lexicon.forms))
                run = {"term": lexicon.forms, "start": base + offsets_of(counts)[:-1], "count": counts.astype("u4")}
                runs.append(pl.DataFrame(run).with_columns(base=pl.lit(base, pl.Int64)))
                lengths.append(np.diff(firsts[chunks.offsets]))
                base += len(term)
            os.fsync(file.fileno())
        np.save(folder / _FILES[1], starts := offsets_of(np.concatenate(lengths)))
        pl.concat(runs).sort("term", "base").write_parquet(folder / _FILES[2], row_group_size=1 << 15)
        return cls(folder, starts)

    def _runs(self, term: str) -> pl.DataFrame:
        """The `start`, `count` and `base` of a term's runs. A `*` in it stands for any letters."""
        column, (prefix, *rest) = pl.col("term"), term.split("*")
        pattern = ".*".join(pl.Series([prefix, *rest]).str.escape_regex())
        like = column.is_between(pl.lit(prefix), pl.lit(prefix + "\U0010ffff")) & column.str.contains(f"^{pattern}$")
        runs = pl.scan_parquet(self.folder / _FILES[2], glob=False).filter(like if rest else column == term)
        return runs.select("start", "count", "base").collect()

    def phrase(self, terms: Sequence[str]) -> Array:
        """Where some terms begin to stand in a row, in order. Only the rarest one's positions are read whole."""
        (first, rarest), *others = sorted(enumerate(map(self._runs, terms)), key=lambda pair: pair[1]["count"].sum())
        if rarest.is_empty():
            return np.zeros(0, np.int64)
        stored = np.asarray(np.memmap(self.folder / _FILES[0], "<u4", "r"))
        found, end = np.empty(int(rarest["count"].sum()), np.int64), 0
        for start, count, base in rarest.iter_rows():
            np.add(stored[start : start + count], np.int64(base - first), out=found[end : (end := end + count)])
        if "*" in terms[first]:
            found.sort()
        for place, runs in others:
            follows = np.zeros(len(found), bool)
            for start, count, base in runs.iter_rows():
                run, shift = stored[start : start + count], base - place
                near = slice(*np.searchsorted(found, [shift + int(run[0]), shift + int(run[-1]) + 1]))
                wanted = (found[near] - shift).astype(run.dtype)
                follows[near] |= run[np.searchsorted(run, wanted)] == wanted
            found = found[follows]
        return found
