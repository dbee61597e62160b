"""Printing results. Users' text goes through here, so that it is never read as markup or a control code."""

from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from authorless.runtime.terminal import plain
from authorless.runtime.wording import cell, spoken

if TYPE_CHECKING:
    import polars as pl

console = Console(highlight=False, markup=False, emoji=False)


def say(message: str, style: str | None = None) -> None:
    """Print a sentence."""
    console.print(plain(message), style=style, soft_wrap=True)


def show(table: "pl.DataFrame", title: str | None = None, caption: str = "") -> None:
    """Print a table."""
    grid = Table(
        title=title and Text(plain(title), "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        show_edge=False,
    )
    for name, kind in table.schema.items():
        grid.add_column(Text(plain(spoken(name))), justify="right" if kind.is_numeric() else "left", overflow="fold")
    for row in table.iter_rows():
        grid.add_row(*(Text(plain(cell(value))) for value in row))
    console.print(grid)
    if caption:
        say(caption, "dim")
    console.line()
