"""Printing results. Users' text goes through here, so that it is never read as markup or a control code."""

from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from authorless.terminal import plain

if TYPE_CHECKING:
    import polars as pl

console = Console(highlight=False, markup=False, emoji=False)


def say(message: str, style: str | None = None) -> None:
    """Print a sentence."""
    console.print(plain(message), style=style, soft_wrap=True)


def _cell(value: Any) -> Text:
    if isinstance(value, bool):
        return Text("yes" * value)
    if isinstance(value, int | float):
        return Text(f"{value:,}" if isinstance(value, int) else f"{value:.3g}", justify="right")
    return Text("" if value is None else plain(value))


def show(table: "pl.DataFrame", title: str | None = None) -> None:
    """Print a table."""
    grid = Table(title=title and Text(plain(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in table.columns:
        grid.add_column(_cell(name), overflow="fold")
    for row in table.iter_rows():
        grid.add_row(*map(_cell, row))
    console.print(grid)
