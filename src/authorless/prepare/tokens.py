"""From chunks to tokens: the words of each distinct chunk are found once, and then copied by index."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of, run_of_entry
from authorless.data.preparation import Rule
from authorless.prepare.chunks import encode
from authorless.prepare.words import forms_of, written_words


@dataclass(frozen=True)
class Lexicon:
    """The words in some distinct chunks. Chunk c holds the entries from `offsets[c]` up to `offsets[c + 1]`.

    Attributes:
        written: each entry as the chunk has it.
        form: each entry's index in `forms`, which are spelled alike but keep their case.
    """

    chunks: pl.Series
    offsets: Array
    written: pl.Series
    form: Array
    forms: pl.Series

    @classmethod
    def of(cls, chunks: pl.Series, rule: Rule, known: pl.Series | None = None) -> "Lexicon":
        """Apply a rule to chunks. One that is among the `known` words is taken whole."""
        lists = written_words(chunks, rule)
        if known is not None:
            whole, whole_word = _taken_whole(chunks, rule, known)
            found = whole_word.is_in(known.implode())
            lists = written_words(whole, Rule.VERBATIM).zip_with(found, lists)
        written = lists.explode(empty_as_null=False, keep_nulls=False)
        offsets = offsets_of(lists.list.len().fill_null(0).to_numpy())
        forms = forms_of(written, rule)
        if known is not None:
            chunk = run_of_entry(offsets)
            forms = whole_word.gather(chunk).zip_with(found.gather(chunk), forms)
        return cls(chunks, offsets, written, *encode(forms))

    def expand(self, code: Array) -> tuple[Array, Array]:
        """The entries of a run of chunks, and where each chunk's own start among them."""
        counts = np.diff(self.offsets)[code]
        firsts = offsets_of(counts)
        entry = np.repeat(self.offsets[code] - firsts[:-1], counts)
        entry += np.arange(len(entry))
        return entry, firsts

    def follows(self, entry: Array, firsts: Array, offsets: Array) -> Array:
        """Whether only white space parts each token from the one before it on its page. Pages start at `offsets`."""
        holder = self.chunks.gather(run_of_entry(self.offsets))
        opens = holder.str.starts_with(pl.lit(self.written)).to_numpy()
        closes = holder.str.ends_with(pl.lit(self.written)).to_numpy()
        chunk = run_of_entry(firsts)
        follows = np.zeros(len(entry), bool)
        follows[1:] = (np.diff(chunk) == 1) & closes[entry[:-1]] & opens[entry[1:]]
        follows[offsets[offsets < len(entry)]] = False
        return follows

    def places(self) -> tuple[Array, Array]:
        """The characters of its chunk at which each entry starts and ends."""
        written, starts = self.written.to_list(), []
        for chunk, first, end in zip(self.chunks, self.offsets[:-1].tolist(), self.offsets[1:].tolist(), strict=True):
            position = 0
            for word in written[first:end]:
                starts.append(chunk.index(word, position))
                position = starts[-1] + len(word)
        start = np.array(starts, np.int64)
        return start, start + self.written.str.len_chars().to_numpy()


def _taken_whole(chunks: pl.Series, rule: Rule, known: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each chunk as one word, written and spelled. In running text, it may have a capital and outer punctuation."""
    if not rule.splits:
        return chunks, chunks
    exact, bare = chunks.is_in(known.implode()), chunks.str.replace_all(r"^\W+|\W+$", "")
    return chunks.zip_with(exact, bare), chunks.zip_with(exact, bare.str.to_lowercase())
