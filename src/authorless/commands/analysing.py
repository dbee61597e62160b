"""From topics to claims: `effects` and `passages`."""

import numbers
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.model import Model, load
from authorless.run.passages import PassageFinder, PassageQuery
from authorless.runtime.errors import UserError
from authorless.settings import Settings, takes
from authorless.store.files import claim_file
from authorless.store.tables import write_csv, write_parquet

Run = Model | str | os.PathLike[str]
_WRITERS = {".csv": write_csv, ".parquet": write_parquet}


@takes("threads", "progress")
def passages(
    run: Run,
    output: str | os.PathLike[str] | None = None,
    *,
    topic: int | str | Iterable[int | str] | None = None,
    containing: str | Iterable[str] | None = None,
    where: str | Iterable[str] | None = None,
    top: int = 10,
    spread: bool = True,
    overwrite: bool = False,
    settings: Settings,
) -> pl.DataFrame:
    """Find passages to read and quote: `topic`, `id`, `source`, `page`, `share`, `text`, `citation` and your columns.

    Args:
        run: a run folder or a model.
        output: a .csv or .parquet file to write.
        topic: one or several topics, each of which gets `top` passages. Without it, `containing` or `where`, all do.
        containing: words that must all occur. Quotes within make a phrase, and `*` stands for any letters.
        where: one or several conditions on your columns, such as "year>=1900" or "party=Whig|Federalist".
        top: how many passages.
        spread: prefer passages from different sources and documents.
        overwrite: replace `output`.
    """
    _require_count(top, "--top", 1)
    path = _claim_table(output, overwrite)
    model = run if isinstance(run, Model) else load(run)
    if model.corpus.prepared.text is None:
        raise UserError(
            "This run kept no running text, so it has no passages. Fit it again from running text, without "
            "--no-passages. The file pages.parquet has every page's shares."
        )
    finder, words, conditions, topics = PassageFinder(model), _texts(containing), _texts(where), _topics(topic)
    if topics or not (words or conditions):
        topics = topics or np.flatnonzero(model.page_shares.alpha).tolist()
        found = finder.find_each([PassageQuery(k, words, conditions, spread) for k in topics], top)
        found = found.sort(pl.col("topic").replace_strict(topics, range(len(topics))), -pl.col("share"), "row")
    else:
        found = finder.find(PassageQuery(None, words, conditions, spread), top)
    table = finder.exported(found)
    if path is not None:
        _WRITERS[path.suffix.lower()](path, table)
    return table


def _claim_table(output: str | os.PathLike[str] | None, overwrite: bool) -> Path | None:
    if output is not None and Path(output).suffix.lower() not in _WRITERS:
        raise UserError(f"A table cannot be saved as {Path(output).name!r}. End the name with .csv or .parquet.")
    return None if output is None else claim_file(output, overwrite)


def _require_count(value: Any, option: str, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < least:
        raise UserError(f"{option} is {value!r}, but it must be a whole number, at least {least}.")


def _texts(given: Any) -> tuple[str, ...]:
    """The values of an option that may be repeated."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return () if given is None else tuple(map(str, given if several else [given]))


def _topics(given: Any) -> list[int]:
    parts = [part.strip() for text in _texts(given) for part in text.split(",")]
    if not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise UserError(f"--topic is {','.join(parts)!r}, but it must be topics' numbers, such as 3 or 3,7,12.")
    return list(dict.fromkeys(map(int, parts)))
