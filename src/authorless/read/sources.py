"""The names of sources: one spelling for each, and none for a blank."""

import unicodedata
from collections import defaultdict

import polars as pl

from authorless.read.values import as_text
from authorless.runtime.errors import listing

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad\0"))


def source_key(name: str) -> str:
    """What the spellings of one source have in common: its name without case, spacing and Unicode form."""
    return "".join(unicodedata.normalize("NFKC", name).translate(_INVISIBLE).casefold().split())


def united(column: pl.Series) -> tuple[pl.Series, list[str]]:
    """Give names that differ only in case, spacing or Unicode form their commonest spelling, and say which.

    >>> united(pl.Series(["H. G. Wells", "h.g. wells", " ", "NA"]))[0].to_list()
    ['H. G. Wells', 'H. G. Wells', None, 'NA']
    """
    column = as_text(column)
    counted = column.drop_nulls().to_frame("name").group_by("name", maintain_order=True).len()
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in counted.sort("len", descending=True, maintain_order=True)["name"]:
        spellings[source_key(name)].append(name)
    tidy = {name: _tidy(group[0]) for group in spellings.values() for name in group}
    changed = {name: better for name, better in tidy.items() if better != name}
    merged = [" = ".join(group) for same, group in spellings.items() if same and len(group) > 1]
    note = f"Sources that differ only in case, spacing or Unicode form were united: {listing(merged)}."
    return column.replace(changed) if changed else column, [note] if merged else []


def _tidy(name: str) -> str | None:
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split()) or None
