"""The figures of a run, with their data, for Python."""

import difflib
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import positions
from authorless.measure.word_rates import current_names
from authorless.reports import definitions, entry_tables, groups, several_topics, topic_tables
from authorless.reports.charts import Chart, themed
from authorless.reports.columns import Columns
from authorless.reports.overview_tables import before_after_rows, map_rows, trace_rows
from authorless.reports.word_tables import WordAccounts
from authorless.run.results import Results
from authorless.runtime.errors import UserError, listing

Drawing = tuple[Chart, pl.DataFrame, str | dict[str, str]]  # a definition, its rows and a title
MOST_TOPICS = 100  # in one figure


def _find(kind: str, value: Any, among: pl.Series) -> int:
    index = int(positions(pl.Series([str(value)]), among.cast(pl.String))[0])
    if index < 0:
        close = difflib.get_close_matches(str(value), among.cast(pl.String).head(50_000))
        raise UserError(f"The model has no {kind} {value!r}. Try one such as {listing(close or among.head(5))}.")
    return index


def _topic(results: Results, topic: Any) -> int:
    last = len(results.job.grouping.target) - 1
    if not re.fullmatch("[0-9]{1,9}", str(topic)) or int(topic) > last:
        raise UserError(f"The model has no topic {topic!r}. Its topics are numbered from 0 to {last}.")
    results.job.grouping.require(int(topic), "The figure")
    return int(topic)


def _topics(results: Results, given: Any) -> list[int]:
    """One topic, several in a list or between commas, or all."""
    if given is None:
        given = results.listed["topic"]
    elif isinstance(given, str):
        given = given.replace(",", " ").split()
    topics = list(
        dict.fromkeys(_topic(results, topic) for topic in (given if isinstance(given, Iterable) else [given]))
    )
    if not 1 <= len(topics) <= MOST_TOPICS:
        raise UserError(
            f"A figure has room for 1 to {MOST_TOPICS} topics, not {len(topics):,}. Name some, as in 3,7,12."
        )
    return topics


def _topic_title(results: Results, topic: int, how: str = "") -> str:
    return f"Topic {topic}{how}: {topic_tables.names(results).filter(topic=topic)['name'].item()}"


def _map(results: Results) -> Drawing:
    rows = map_rows(topic_tables.topics(Columns(results)))
    return definitions.topic_map(), rows, "Topics with like words lie close together"


def _before_after(results: Results) -> Drawing:
    if results.baseline is None:
        raise UserError("The figure 'before_after' needs a baseline. Fit the model with baseline=True.")
    return definitions.before_after(), before_after_rows(results), "Topics before and after subsampling"


def _trace(results: Results) -> Drawing:
    return definitions.trace(), trace_rows(results), "The fit during training"


def _words(results: Results, topic: Any, by: str = "probability") -> Drawing:
    topic, words = _topic(results, topic), topic_tables.topic_words(results)
    _find("ranking", by, words["by"].unique(maintain_order=True))
    rows = words.filter(topic=topic, by=by).select(value="word", share="probability")
    return definitions.bars(), rows, _topic_title(results, topic)


def _prevalence(results: Results, topic: Any = None, by: str | None = None) -> Drawing:
    topics, columns = _topics(results, topic), Columns(results)
    if not columns.varied:
        raise UserError("The documents have no column to draw a topic by. Fit with --metadata, --time or --source.")
    by = columns.varied[0 if by is None else _find("column", by, pl.Series(columns.varied))]
    how = " over time" if by == "time" else f" by {by}"
    column, shares = columns.documents[by], results.document_shares
    if len(topics) == 1:
        rows = groups.prevalence(shares, columns.tokens, column).filter(topic=topics[0])
        chart = definitions.along(rows["figure"][0], column=by) if "step" in rows else definitions.ranking()
        title = _subtitled(_topic_title(results, topics[0], how), rows, column, "highest")
    else:
        rows = groups.common_prevalence(shares, columns.tokens, column)
        rows = _numbered(results, pl.DataFrame({"topic": topics}).join(rows, "topic", maintain_order="left_right"))
        names = rows["name"].unique(maintain_order=True).to_list()
        chart = several_topics.along(rows["figure"][0], names, by) if "step" in rows else several_topics.across()
        title = _subtitled(f"Topics{how}", rows, column, "largest")
    return chart, rows, title


def _subtitled(title: str, rows: pl.DataFrame, column: pl.Series, chosen: str) -> str | dict[str, str]:
    """A title, and under it how a column's values were pooled or chosen, unless each is drawn."""
    drawn, values = rows["value"].n_unique(), column.drop_nulls().n_unique()
    if drawn in (0, values):
        return title
    if rows["figure"][0] == "ranking":
        return {"text": title, "subtitle": f"The {drawn} {chosen} of {values:,}"}
    return {"text": title, "subtitle": f"In intervals, such as {rows['value'][0]}"}


def _source(results: Results, source: str, column: str = "source") -> Drawing:
    _find("source column", column, pl.Series(results.corpus.catalogue.source_columns))
    sources = results.corpus.sources(column)
    topics = entry_tables.main_topics(results, sources.of_document, np.array([_find("source", source, sources.names)]))
    return definitions.bars(), _as_bars(results, topics), str(source)


def _word(results: Results, word: str, column: str = "source") -> Drawing:
    corpus, accounts = results.job.whole.corpus, WordAccounts(results)
    _find("source column", column, pl.Series(corpus.catalogue.source_columns))
    known = pl.concat([accounts.entries["form"], accounts.entries["word"]]).unique(maintain_order=True)
    tables = accounts.tables(current_names(corpus, known.gather([_find("word", word, known)])))
    rates = tables["word_sources"].filter(source_column=column)
    if rates.is_empty():
        why = "; ".join(tables["word_losses"]["why"]) or "in documents without a source"
        raise UserError(f"No source's rate of {word!r} is known. Its uses were {why}.")
    rows = rates.join(tables["word_rates"], ["word", "source_column"], maintain_order="left")
    return definitions.rates(), rows.with_columns(stop_rate="lost"), f"“{rows['word'][0]}” in each source"


def _document(results: Results, document: str) -> Drawing:
    row = np.array([_find("document", document, results.corpus.documents["id"])])
    tables = entry_tables.document_tables(Columns(results), row)
    title = tables["documents"]["title"][0]
    if tables["document_pages"].is_empty():
        return definitions.bars(), _as_bars(results, tables["document_topics"]), title
    return definitions.stretches(), _named(results, tables["document_pages"]), title


def _named(results: Results, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.join(topic_tables.names(results).select("topic", "name"), "topic", maintain_order="left")


def _numbered(results: Results, rows: pl.DataFrame) -> pl.DataFrame:
    return _named(results, rows).with_columns(name=pl.format("{} · {}", "topic", "name"))


def _as_bars(results: Results, topics: pl.DataFrame) -> pl.DataFrame:
    return _numbered(results, topics).select("share", value="name")


_DRAWINGS: dict[str, Callable[..., Drawing]] = {
    drawing.__name__[1:]: drawing
    for drawing in (_map, _before_after, _trace, _words, _prevalence, _source, _word, _document)
}


def figure(results: Results, name: str, *arguments: Any, **options: Any) -> Chart:
    """A figure as an Altair chart. `Model.figure` lists the names and their arguments."""
    if name not in _DRAWINGS:
        raise UserError(f"There is no figure {name!r}. The figures are {listing(_DRAWINGS)}.")
    signature = inspect.signature(_DRAWINGS[name])
    try:
        signature.bind(results, *arguments, **options)
    except TypeError as error:
        takes = listing(list(signature.parameters)[1:]) or "no argument"
        raise UserError(f"The figure {name!r} takes {takes}: {error}.") from None
    chart, rows, title = _DRAWINGS[name](results, *arguments, **options)
    return themed(chart.properties(title=title, datasets={"rows": rows.to_dicts()}))
