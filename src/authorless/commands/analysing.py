"""From topics to claims: `effects` and `passages`."""

import numbers
import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from authorless.analysis.estimates import Effects
from authorless.analysis.variables import Question
from authorless.model import Model, Run, as_model
from authorless.read import read_table, spare_inputs
from authorless.run.edits import Topics, topic_numbers
from authorless.run.passages import PassageFinder, PassageQuery
from authorless.run.word_search import terms_of
from authorless.runtime.errors import UserError, listing
from authorless.runtime.wording import series
from authorless.settings import DEFAULTS, Settings, takes
from authorless.settings.signatures import EffectsOptions, PassagesOptions
from authorless.settings.study import EFFECT_RUNS, MOST_RUNS
from authorless.store.files import claim_file, write_text
from authorless.store.tables import write_csv, write_parquet

File = str | os.PathLike[str]
_WRITERS = {".csv": write_csv, ".parquet": write_parquet}
_FIGURES = ".svg", ".png", ".pdf"
_WORD_FILE = re.compile(r"(?i)[/\\]|\.(txt|[ct]sv|xlsx?|ods|parquet|jsonl?)$")


@takes("threads", "progress", "device")
def effects(
    run: Run,
    output: File | None = None,
    *,
    by: str | Iterable[str],
    control: str | Iterable[str] | None = None,
    cluster: str | None = None,
    reference: str | float | None = None,
    runs: int = EFFECT_RUNS,
    every: str | float | None = None,
    split: str | float | Iterable[str | float] | None = None,
    as_groups: str | Iterable[str] | None = None,
    where: str | Iterable[str] | None = None,
    topic: Topics | None = None,
    words: File | Iterable[str] | Mapping[int, str | Iterable[str]] | None = None,
    figure: File | None = None,
    shares: File | Iterable[File] | None = None,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[EffectsOptions],
) -> Effects:
    """Estimate how each topic's share differs between groups, or changes over time, with 95% intervals.

    Args:
        run: a run folder or a model.
        output: a .csv or .parquet file for the table. The methods paragraph is written beside it.
        by: a column of groups; a column of numbers or dates, for a slope; or one of each, for groups over time.
        control: columns to hold constant.
        cluster: the column within which documents are not independent. It is the source if not given.
        reference: the group or period that the others are compared with. It is the first if not given.
        runs: how many runs to draw on, the model's own included. Others are trained once, and kept in its folder.
        every: compare periods of this length: a number, or day, week, month, quarter, year, decade or century.
        split: compare the periods between these numbers or dates.
        as_groups: columns whose numbers stand for groups.
        where: conditions that choose the documents, such as "year>=1900".
        topic: test only these topics, which makes the correction for many tests milder.
        words: your own words to count as a check, in place of each topic's: words, a dictionary of them by topic, or
            a table with the column `word` and perhaps `topic` or `label`.
        figure: an .svg, .png or .pdf file for the topics ranked by their estimates.
        shares: one or several files for the shares by group and over time: a figure or a table, as the name says.
        overwrite: replace these files.
    """
    _require_count(runs, "--runs", 1, MOST_RUNS)
    table = _claim(output, overwrite, _WRITERS)
    methods = table and claim_file(methods_path(table), overwrite)
    ranking = _claim(figure, overwrite, _FIGURES)
    of_shares = [path for name in _texts(shares) if (path := _claim(name, overwrite, (*_WRITERS, *_FIGURES)))]
    if len(files := [path.resolve() for path in (table, ranking, *of_shares) if path]) > len(set(files)):
        raise UserError("-o, --figure and --shares name the same file twice. Give each a name of its own.")
    spare_inputs([*files, methods] if methods else files, words)
    model, topics = as_model(run), list(dict.fromkeys(topic_numbers(topic, "--topic")))
    question = Question(
        by=_texts(by),
        control=_texts(control),
        cluster=cluster,
        reference=None if reference is None else str(reference),
        as_groups=_texts(as_groups),
        every=None if every is None else str(every),
        split=_texts(split),
        where=_texts(where),
    )
    found = Effects(model, question, runs, topics, _word_lists(words, model, topics), settings.train.device)
    if table and methods:
        _write(table, found.table)
        write_text(methods, found.methods + "\n")
    charts = {ranking: found.figure("effects")} if ranking else {}
    for path in of_shares:
        if path.suffix.lower() in _WRITERS:
            _write(path, found.shares)
        else:
            charts[path] = found.figure("shares")
    if charts:
        from authorless.reports.charts import save_figures

        save_figures(charts)
    return found


def methods_path(table: Path) -> Path:
    """Where the methods paragraph of a table of effects is written."""
    return table.with_name(f"{table.stem}-methods.txt")


def _word_lists(given: Any, model: Model, topics: list[int]) -> dict[int, list[str]]:
    """The user's words for each topic. A list that names no topic is for all of them."""
    topics = topics or model.job.grouping.live.tolist()
    if isinstance(given, str | os.PathLike) and (isinstance(given, os.PathLike) or _WORD_FILE.search(given)):
        given = read_table(given, expected=("word", "topic", "label"))
    if isinstance(given, pl.DataFrame):
        given = _by_topic(given, model)
    if not isinstance(given, Mapping):
        return dict.fromkeys(topics, terms_of(_texts(given), "--words")) if _texts(given) else {}
    lists = {
        k: terms_of(_texts(words), "--words") for key, words in given.items() for k in topic_numbers(key, "--words")
    }
    for number in lists:
        model.job.grouping.require(number, "--words")
    return {number: terms for number, terms in lists.items() if number in topics and terms}


def _by_topic(table: pl.DataFrame, model: Model) -> Mapping[Any, list[str]] | list[str]:
    if "word" not in table.columns and table.width > 1:
        raise UserError(f"--words needs the column 'word', but the table has {listing(table.columns)}.")
    table = table.rename({} if "word" in table.columns else {table.columns[0]: "word"}).drop_nulls("word")
    table = table.with_columns(word=pl.format('"{}"', "word"))  # an entry of several words is a phrase
    if (key := next((name for name in ("topic", "label") if name in table.columns), None)) is None:
        return table["word"].to_list()
    lists = dict(table.group_by(key, maintain_order=True).agg("word").iter_rows())
    named = {label: number for number, label in model.job.labels.items()}
    if key == "label" and (unknown := [label for label in lists if label not in named]):
        raise UserError(f"--words has the labels {listing(unknown)}, which no topic has. Use a column 'topic' instead.")
    return lists if key == "topic" else {named[label]: words for label, words in lists.items()}


@takes("threads", "progress")
def passages(
    run: Run,
    output: File | None = None,
    *,
    topic: Topics | None = None,
    containing: str | Iterable[str] | None = None,
    where: str | Iterable[str] | None = None,
    top: int = 10,
    spread: bool = True,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[PassagesOptions],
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
    path, model = _claim(output, overwrite, _WRITERS), as_model(run)
    if model.corpus.prepared.text is None:
        raise UserError(
            "This run kept no running text, so it has no passages. Fit it again from running text, without "
            "--no-passages. The file pages.parquet has every page's shares."
        )
    finder, words, conditions = PassageFinder(model), _texts(containing), _texts(where)
    topics = list(dict.fromkeys(topic_numbers(topic, "--topic")))
    if topics or not (words or conditions):
        topics = topics or model.job.grouping.live.tolist()
        found = finder.find_each([PassageQuery(k, words, conditions, spread) for k in topics], top)
        found = found.sort(pl.col("topic").replace_strict(topics, range(len(topics))), -pl.col("share"), "row")
    else:
        found = finder.find(PassageQuery(None, words, conditions, spread), top)
    table = finder.exported(found)
    if path is not None:
        _write(path, table)
    return table


def _claim(name: File | None, overwrite: bool, endings: Collection[str]) -> Path | None:
    if name is not None and Path(name).suffix.lower() not in endings:
        raise UserError(f"This cannot be saved as {Path(name).name!r}. End the name with {series(endings, 'or')}.")
    return None if name is None else claim_file(name, overwrite)


def _write(path: Path, table: pl.DataFrame) -> None:
    _WRITERS[path.suffix.lower()](path, table)


def _require_count(value: Any, option: str, least: int, most: int = 2**31) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise UserError(f"{option} is {value!r}, but it must be a whole number from {least} to {most:,}.")


def _texts(given: Any) -> tuple[str, ...]:
    """The values of an option that may be repeated."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return () if given is None else tuple(map(str, given if several else [given]))
