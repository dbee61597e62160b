"""Finding columns by their names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from authorless.read.limits import NoTextError
from authorless.runtime.errors import UserError, listing

TEXT = ("text", "content", "body")
TOKENS = "tokens"  # holds the text only where no column has one of the names above
SOURCE = ("source", "author", "speaker", "court")
ID = ("id", "filename", "file")
TIME = ("year", "date", "time")
DERIVED = ("year", "decade", "century")  # sources that can be made from the time
COMMON = (*TEXT, TOKENS, *SOURCE, *ID, *TIME, "title", "name", "label", "state", "htid", "hathitrustid", "opinionid")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name without what does not matter: letter case, spacing, Unicode form and the mark of a repeat.

    >>> key(" File_Name"), key("meta.Author")
    ('filename', 'meta.author')
    """
    return re.sub(r"[\s_\ufeff]|(?<= )\(\d+\)$", "", unicodedata.normalize("NFKC", _literal(str(name)))).casefold()


def _literal(name: str) -> str:
    """A name that Polars will not take for a pattern of names."""
    return f"meta_{name}" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def find(columns: Iterable[str], *wanted: str) -> list[str]:
    """The columns that go by any of the names, in the order of the names."""
    columns = list(columns)
    return [column for name in wanted for column in columns if key(column) == key(name)]


def chosen(columns: Sequence[str], name: str) -> str | None:
    """The column that the user named, if it is there."""
    return name if name in columns else next(iter(find(columns, name) if name else ()), None)


def text_column(columns: Sequence[str], name: str | None) -> str:
    """The column that holds the text."""
    if name is not None:
        if (column := chosen(columns, name)) is None:
            raise NoTextError(f"--text is {name!r}, but its columns are {listing(columns, 30)}.")
        return column
    candidates = find(columns, *TEXT) or _nested(columns, TEXT) or find(columns, TOKENS)
    if (column := _only(candidates, "text")) is None:
        raise no_text(columns)
    return column


def no_text(columns: Sequence[str]) -> NoTextError:
    """The error for a table in which no column is known to hold text."""
    return NoTextError(
        f"it has no column named 'text', 'content' or 'body'. Its columns are {listing(columns, 30)}. "
        "Name the one that holds the text with --text. If that row is no header, name columns by their place, as in "
        "--source column_1 --text column_3. If the table describes other files, give it as --metadata."
    )


def source_column(columns: Sequence[str]) -> str | None:
    """The column that holds the source, going by its name."""
    return _only(find(columns, *SOURCE) or _nested(columns, SOURCE), "source")


def _nested(columns: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Such fields as `meta.author` and `author.name`."""
    return [column for column in columns if key(column).removesuffix(".name").rpartition(".")[2] in wanted]


def _only(candidates: list[str], role: str) -> str | None:
    if len(candidates) > 1:
        raise UserError(
            f"The columns {' and '.join(map(repr, candidates))} could each be the {role}. Which is meant? "
            f"Say so with --{role}, as in --{role} {candidates[-1]!r}."
        )
    return candidates[0] if candidates else None


def missing(option: str, name: str, columns: Iterable[str]) -> UserError:
    """The error for an option that names no column."""
    seen = listing(columns, 30)
    fix = f"The columns are {seen}." if seen else "The input has no columns; add some with --metadata."
    return UserError(f"--{option} is {name!r}, but there is no such column. {fix}")


def distinct(names: Iterable[str]) -> list[str]:
    """Names for a table's columns, with blank ones numbered and repeated ones told apart.

    >>> distinct(["id", " ", "id "])
    ['id', 'column_2', 'id (3)']
    """
    taken: dict[str, None] = {}
    for number, given in enumerate(names, 1):
        name = _literal(" ".join(given.replace("\0", " ").split())) or f"column_{number}"
        while name in taken:
            name += f" ({number})"
        taken[name] = None
    return list(taken)
