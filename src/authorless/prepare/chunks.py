"""Text as a run of chunks: what stands between white space or, in unspaced scripts, what ICU takes for a word."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from authorless.data.arrays import Array, offsets_of
from authorless.data.preparation import Rule

# Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = (
    "[\u0e01-\u0edf\u1000-\u109f\u1780-\u17dd\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]"
)
_UNSPACED_RUN = re.compile(f"{_UNSPACED}+")
# Ends a chunk where the text has no white space. No vertical tab is left in a text by the time this is put in.
_BREAK = "\v"


@dataclass(frozen=True)
class Chunks:
    """The chunks of some texts, in order.

    Attributes:
        code: each chunk's index in `distinct`.
        offsets: text t has the chunks from `offsets[t]` up to `offsets[t + 1]`.
        start: the character of its text at which each chunk starts, counted as if the texts were one.
        text_start: the character at which each text starts, by the same count.
    """

    code: Array
    distinct: pl.Series
    offsets: Array
    start: Array
    text_start: Array


def encode(strings: pl.Series) -> tuple[Array, pl.Series]:
    """Each string's index among the distinct ones, and those."""
    code = strings.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()
    example = np.zeros(int(code.max()) + 1 if len(code) else 0, np.uint32)
    example[code] = np.arange(len(code), dtype=np.uint32)
    return code, strings.gather(example)


def chunks_of(texts: pl.Series, rule: Rule) -> Chunks:
    """Split texts into chunks."""
    # Splitting at one character is several times faster than at a pattern, and keeps count of the gaps.
    spaced = texts.str.replace_all("\n", " ", literal=True).str.replace_all("\r", " ", literal=True)
    spaced = spaced.str.replace_all(r"[[\s\x1c-\x1f]--[ ]]", " ")
    if rule.splits and len(unspaced := spaced.str.contains(_UNSPACED).arg_true()):
        spaced.scatter(unspaced, [_UNSPACED_RUN.sub(_with_breaks, text) for text in spaced[unspaced]])
    split = spaced.str.split(" ")
    code, distinct = encode(split.explode())
    broken = distinct.str.ends_with(_BREAK).to_numpy()
    distinct = distinct.str.strip_suffix(_BREAK)
    characters = distinct.str.len_chars().to_numpy()
    start = offsets_of((characters + ~broken)[code])
    offsets = offsets_of(split.list.len().to_numpy())
    filled = np.flatnonzero((characters > 0)[code])
    return Chunks(code[filled], distinct, np.searchsorted(filled, offsets), start[filled], start[offsets])


def _with_breaks(run: re.Match[str]) -> str:
    """A run of an unspaced script with a break before each word, and after the last if a Latin word follows."""
    from icu4py.breakers import WordBreaker

    letter_follows = run.string[run.end() : run.end() + 1].isalnum()
    return f"{_BREAK} ".join(["", *WordBreaker(run.group(), "und"), *[""] * letter_follows])
