"""Numbers, lists and the names of columns, as a terminal, a page or a notebook words them."""

from collections.abc import Iterable
from typing import Any


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "page"), counted(1200, "page")
    ('1 page', '1,200 pages')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(items: Iterable[str], last: str = "and") -> str:
    """Items joined as in a sentence, each once.

    >>> series(["a", "b", "a", "c"])
    'a, b and c'
    """
    distinct = list(dict.fromkeys(items))
    return f" {last} ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))


def spoken(name: str) -> str:
    """A column's name as a heading."""
    return name.replace("_", " ").replace("npmi", "NPMI").replace("source specific", "source-specific")


def cell(value: Any) -> str:
    """A value as a table shows it.

    >>> [cell(value) for value in (12345, 0.012345, 1234.5, True, None, ["a", "b"])]
    ['12,345', '0.0123', '1,234', 'yes', '', 'a, b']
    """
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if isinstance(value, int) or not 0 < abs(value) < 99.95 else f"{value:#.3g}"
    return ", ".join(map(cell, value)) if isinstance(value, list) else str(value)
