"""Ids and sources as fields of Mallet's input lines.

Mallet ends a name or a label at any white space, and skips an empty one. The surname in `Jane Austen` would then be
a word of every page, without a warning. So such characters are written as in a URL: `Jane%20Austen`.
"""

import re
from urllib.parse import unquote

import polars as pl

UNKNOWN = "-"
PAGE_MARK = r"#(-?[0-9]{1,9})$"
_UNSAFE = re.compile(r"[\s\x00-\x1f\ufeff]|^[,\"]|^-\Z|%(?=[0-9A-F]{2})")
_MAYBE_UNSAFE = r"[\s\x00-\x1f\ufeff%]|^[,\"-]"


def _escape(name: str) -> str:
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found.group().encode()), name)


def _unescape(field: str) -> str:
    name = unquote(field)
    # Only what `escaped` could have written is undone, so that somebody else's `100%41` stays as it is.
    return name if field in (_escape(name), re.sub(PAGE_MARK, r"%23\1", _escape(name))) else field


def escaped(names: pl.Series) -> pl.Series:
    """Each name as one field that Mallet reads whole.

    >>> escaped(pl.Series(["Émile Zola", "50%", None, "-"])).to_list()
    ['Émile%20Zola', '50%', '-', '%2D']
    """
    names = names.cast(pl.String).replace("", None)
    rows = names.str.contains(_MAYBE_UNSAFE).arg_true()
    return names.scatter(rows, pl.Series([_escape(name) for name in names[rows]], dtype=pl.String)).fill_null(UNKNOWN)


def unescaped(fields: pl.Series) -> pl.Series:
    """The names that `escaped` wrote as these fields."""
    fields = fields.replace(UNKNOWN, None)
    rows = fields.str.contains("%", literal=True).arg_true()
    return fields.scatter(rows, pl.Series([_unescape(field) for field in fields[rows]], dtype=pl.String))
