"""What the served page asks for: the tables that a file holds, for any one entry, and what only a server can give."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl

from authorless.analysis.estimates import Effects
from authorless.analysis.further_runs import existing_runs
from authorless.analysis.variables import Question
from authorless.data.arrays import Array, look_up, positions
from authorless.measure.word_rates import PER, current_names
from authorless.model import Model
from authorless.prepare.spelling import as_words
from authorless.reports import entry_tables, groups, topic_tables
from authorless.reports.columns import Columns, shows_passages
from authorless.reports.marking import marked_pages, marked_passages
from authorless.reports.word_tables import WordAccounts
from authorless.run.passages import PassageFinder, PassageQuery
from authorless.run.word_search import places
from authorless.runtime.errors import UserError
from authorless.settings.study import EFFECT_RUNS
from authorless.workbench.concordance import Concordance
from authorless.workbench.provisional import one_topic
from authorless.workbench.text_index import TextIndex

MOST_ROWS, MOST_EXPORTED = 5_000, 100_000  # in the page, and in a file
SOURCE_ROWS = 100
CONTEXT, EXPORTED_CONTEXT = 90, 200  # characters on either side of a match
ON_TOPIC = 0.1  # of a page; or half the document's highest share, if that is less
_SEARCHED = {
    "sources": ["source"],
    "words": ["word", "spellings"],
    "documents": ["document", "title", "source", "details"],
}

_WORD = re.compile(r"[^\W\u0e00-\u0eff\u3000-\u9fff]+|.", re.DOTALL)  # or one sign of a script without spaces
_TRAINING = threading.Lock()  # two tabs that ask for further runs wait for the same ones

Answer = dict[str, Any]


class Choices(msgspec.Struct, frozen=True):
    """The choices in a request's address. Each answer reads those that it needs."""

    key: str = ""
    topic: int | None = None
    by: str = ""
    q: str = ""
    containing: str = ""
    where: tuple[str, ...] = ()
    over: str = ""
    every: str | None = None
    control: tuple[str, ...] = ()
    cluster: str | None = None
    reference: str | None = None
    runs: Annotated[int, msgspec.Meta(ge=1, le=EFFECT_RUNS)] | None = None
    name: str = ""
    sort: str = ""
    start: Annotated[int, msgspec.Meta(ge=0)] = 0
    limit: Annotated[int, msgspec.Meta(ge=0)] = 10


def _plain(text: pl.Series) -> pl.Series:
    """Without case and accents, as `scripts/lists.js` compares text."""
    return (
        text.str.normalize("NFKD").str.replace_all("[\u0300-\u036f]", "").str.to_lowercase().str.replace_all("’", "'")
    )


class Answers:
    """Answers about one model. What several of them need is computed once."""

    def __init__(self, model: Model, index: Callable[[Model], TextIndex]) -> None:
        self.model, self.job, self._index = model, model.job, index
        self._accounts = WordAccounts(model)
        self._concordance, self._searchable = lru_cache(1)(self._find), lru_cache(3)(self._listed)
        self._effects = lru_cache(2)(self._estimate)

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.model)

    @cached_property
    def _finder(self) -> PassageFinder:
        return PassageFinder(self.model)

    @cached_property
    def _sources(self) -> pl.DataFrame:
        return entry_tables.source_sizes(self.model)

    def _require_text(self) -> None:
        if not shows_passages(self.model):
            raise UserError("This run shows no running text: it kept none, or was given --no-passages.")

    def _document_row(self, key: str) -> Array:
        row = positions(pl.Series([key]), self._columns.documents["id"])
        return row[row >= 0]

    def _pages_of(self, document: Array) -> Array:
        return np.arange(*np.searchsorted(self.job.corpus.page_document, [document[0], document[0] + 1]))

    def topic(self, asked: Choices) -> Answer:
        """Where a topic occurs."""
        topic = msgspec.convert(asked.key, int, strict=False)
        self.job.grouping.require(topic, "This address")
        by = [asked.by] * (asked.by in self._columns.varied)
        tables = topic_tables.occurrences(Columns(one_topic(self.job, topic)), by)
        return {name: table.with_columns(topic=topic) for name, table in tables.items()}

    def source(self, asked: Choices) -> Answer:
        """A source of any column, with its largest documents."""
        sizes, corpus, works = self._sources.filter(source=asked.key), self.job.corpus, []
        for column in sizes["source_column"]:
            sources = corpus.sources(column)
            rows = np.flatnonzero(sources.of_document == sources.names.index_of(asked.key))
            rows = rows[np.argsort(-self._columns.tokens[rows], kind="stable")[:SOURCE_ROWS]]
            works.append(entry_tables.document_sizes(self._columns, rows).with_columns(source_column=pl.lit(column)))
        return entry_tables.source_tables(self.model, sizes) | {"source_documents": pl.concat(works)} if works else {}

    def _word(self, written: str) -> pl.Series:
        """The word under which the model has something, or no word."""
        spelled = pl.Series([written, *as_words([written], self.job.corpus.preparation)])
        words = current_names(self.job.whole.corpus, spelled)
        return words.filter(words.is_in(self._accounts.words["word"].implode())).head(1)

    def word(self, asked: Choices) -> Answer:
        """What became of a word, and where it is used."""
        return self._accounts.tables(word) if len(word := self._word(asked.key)) else {}

    def document(self, asked: Choices) -> Answer:
        """A document's topics, the `numbers` of its pages, and as `document_steps` those that are on a topic."""
        if not len(row := self._document_row(asked.key)):
            return {}
        pages, shares = self._pages_of(row), self.model.page_shares
        numbers, steps = self.job.corpus.page_number[pages], {}
        if asked.topic in self.job.grouping.live:
            share = look_up(shares.own, pages, np.full(len(pages), asked.topic))
            on_topic = (share > 0) & (share >= min(ON_TOPIC, share.max() / 2))
            steps = {"document_steps": pl.DataFrame({"page": numbers[on_topic]})}
        return entry_tables.document_tables(self._columns, row) | {"numbers": numbers} | steps

    def pages(self, asked: Choices) -> Answer:
        """Some of a document's pages, with their marks."""
        self._require_text()
        row = self._document_row(asked.key)
        pages = self._pages_of(row)[asked.start :][: asked.limit].tolist() if len(row) else []
        marked = zip(self.job.corpus.page_number[pages], marked_pages(self.job, pages), strict=True)
        return {"pages": [{"page": page, "text": text, "marks": marks.ravel()} for page, (text, marks) in marked]}

    def _listed(self, name: str) -> tuple[pl.DataFrame, pl.Series]:
        """A list's rows, and the text in which each is searched."""
        if name not in _SEARCHED:
            raise UserError(f"There is no list of {name!r}.")
        if name == "documents":
            table = entry_tables.document_sizes(self._columns, np.arange(len(self._columns.documents)))
        else:
            table = self._accounts.words if name == "words" else self._sources
        lines = pl.concat_str(pl.lit(""), *_SEARCHED[name], pl.lit(""), separator="\n", ignore_nulls=True)
        return table, _plain(table.select(lines).to_series())

    def list(self, asked: Choices) -> Answer:
        """The first `rows` of the sources, words or documents, and how many were `found`. Exact matches go first."""
        (table, text), terms = self._searchable(asked.name), _plain(pl.Series([asked.q]))[0].split()
        table = table.with_columns(inexact=~text.str.contains(f"\n{' '.join(terms)}\n", literal=True) & bool(terms))
        table = table.filter(pl.lit(True), *(text.str.contains(term, literal=True) for term in terms))
        if (field := asked.sort.removeprefix("-")) in table.columns:
            key = pl.col(field).str.to_lowercase() if table[field].dtype == pl.String else pl.col(field)
            table = table.sort(key, descending=field != asked.sort, nulls_last=True, maintain_order=True)
        return {
            "rows": table.sort("inexact", maintain_order=True).head(min(asked.limit, MOST_ROWS)),
            "found": len(table),
        }

    def _query(self, asked: Choices) -> PassageQuery:
        self._require_text()
        return PassageQuery(asked.topic, (asked.containing,) * bool(asked.containing.strip()), asked.where)

    def passages(self, asked: Choices) -> Answer:
        """The best passages that a query finds, with the `hits` of its words."""
        query = self._query(asked)
        found = self._finder.find(query, min(asked.limit, MOST_ROWS))
        passages = marked_passages(self.job, found).to_dicts()
        for passage, starts in zip(passages, places(found["text"].to_list(), query.terms), strict=True):
            passage["hits"] = [
                (start, len(_WORD.findall(passage["text"][start : start + 40])[0])) for start in starts.tolist()
            ]
        return {"passages": passages, "found": self._finder.count(query)}

    def passages_table(self, asked: Choices) -> pl.DataFrame:
        """The same, as the command `passages` writes them."""
        return self._finder.exported(self._finder.find(self._query(asked), min(asked.limit, MOST_EXPORTED)))

    def _find(self, query: str, where: tuple[str, ...]) -> Concordance:
        self._require_text()
        return Concordance(self._index(self.model), self.job.corpus, query, where)

    def search(self, asked: Choices) -> Answer:
        """How often a word or phrase is used, by a column and by source, and its first `lines`."""
        found, documents = self._concordance(asked.q, asked.where), self._columns.documents
        lines = pl.concat(found.lines(min(asked.limit, MOST_ROWS), CONTEXT))
        rates = found.rates(documents[asked.by]) if asked.by in self._columns.varied else pl.DataFrame()
        [word] = as_words([asked.q], self.job.corpus.preparation)
        prepared = self.job.corpus.prepared
        counted = word in prepared.vocabulary or (prepared.left_out is not None and word in prepared.left_out["word"])
        return {
            "found": len(found),
            "documents": np.count_nonzero(found.uses),
            "rate": PER * len(found) / max(found.words.sum(), 1),
            "word": word if counted else None,
            "groups": rates if "step" in rates else rates.head(groups.VALUES),
            "sources": found.ranking(documents["source"]).head(SOURCE_ROWS),
            "lines": lines.with_columns(document=documents["id"].gather(lines["row"])),
        }

    def concordance_table(self, asked: Choices) -> Iterator[pl.DataFrame]:
        """Every line of a concordance, with its citation and its document's columns."""
        if len(found := self._concordance(asked.q, asked.where)) > MOST_EXPORTED:
            raise UserError(f"{len(found):,} uses are too many to export. Narrow the search to {MOST_EXPORTED:,}.")
        for lines in found.lines(len(found), EXPORTED_CONTEXT):
            table = lines.select("before", "match", "after", "citation", "page")
            for column in self._columns.documents[lines["row"]]:
                table = table.hstack([column.alias(column.name + "_" * (column.name in table.columns))])
            yield table

    def _estimate(self, question: Question, runs: int) -> Effects:
        with _TRAINING:
            return Effects(self.model, question, runs)

    def _compared(self, asked: Choices) -> Effects:
        by = tuple(dict.fromkeys(filter(None, (asked.by, asked.over))))
        options = {name: getattr(asked, name) for name in ("control", "cluster", "reference", "every", "where")}
        return self._effects(Question(by=by, **options), asked.runs or EFFECT_RUNS)

    def compare(self, asked: Choices) -> Answer:
        """Effects as the command `effects` estimates them. No run is trained unless the number of `runs` is given."""
        from authorless.reports.charts import unchecked  # Altair is slow to import

        answer = {"runs": EFFECT_RUNS, "untrained": max(EFFECT_RUNS - existing_runs(self.model), 0)}
        if not asked.by or (asked.runs is None and answer["untrained"]):
            return answer
        effects = self._compared(asked)
        table = effects.table if asked.topic is None else effects.table.filter(topic=asked.topic)
        table = table.sort("p", nulls_last=True, maintain_order=True)
        axis = effects.variables.axis
        return answer | {
            "rows": table.head(min(asked.limit, MOST_ROWS)),
            "found": len(table),
            "unit": axis and ("year" if axis.is_time else axis.column),
            "notes": effects.notes,
            "methods": effects.methods,
            "effects": unchecked(lambda: effects.figure("effects")),
            "shares": unchecked(lambda: effects.figure("shares", [] if asked.topic is None else [asked.topic])),
        }

    def compare_table(self, asked: Choices) -> pl.DataFrame:
        """The whole table of effects."""
        return self._compared(asked).table
