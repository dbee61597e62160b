"""Under `--no-passages`, no six words in a row from any text or cell are in any file but the token table."""

import html
import random
import re
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import spelled

import authorless
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus
from authorless.run.job import Job
from authorless.run.without_text import without_text
from authorless.settings import Settings
from authorless.store.ledger import LEDGER

WORDS = [spelled(prefix, n) for prefix in ("qa", "qé", "qi") for n in range(100)]
NAMES = ["excerpt", "title", "abstract", "id", "name", "^x.*$"]
KINDS = {
    "text": lambda cells: pl.Series(cells, dtype=pl.String),
    "category": lambda cells: pl.Series(cells, dtype=pl.Categorical),
    "list": lambda cells: pl.Series([cell and cell.split() for cell in cells], dtype=pl.List(pl.String)),
    "record": lambda cells: pl.Series([{"quote": cell} for cell in cells]),
    "bytes": lambda cells: pl.Series(cells, dtype=pl.String).cast(pl.Binary),
}
# A column: its name and kind, the words in an excerpt, how often it has one, what else it has, and how they are joined.
COLUMNS = st.lists(
    st.tuples(
        st.sampled_from(NAMES),
        st.sampled_from(list(KINDS)),
        st.integers(6, 30),
        st.sampled_from([1, 6, 24]),
        st.sampled_from([None, "n/a", "same"]),
        st.sampled_from([" ", "-", ",\n"]),
    ),
    min_size=1,
    max_size=4,
    unique_by=lambda column: column[0],
)


@pytest.fixture(scope="module", autouse=True)
def _without_charts():
    """Here the reports are real."""


def runs_in(text):
    words = re.findall("q[aéi][a-j]{2}", text)
    return set(zip(*(words[n:] for n in range(6)), strict=False))


def table_of(seed, columns):
    """Texts with a stock reply among them, and columns of excerpts."""
    rng = random.Random(seed)
    texts = [rng.sample(WORDS, 40) for _ in range(20)]
    texts += [texts[0]] * 4
    table = {"text": [" ".join(text) for text in texts], "author": ["Ann", "Bo", "Cy"] * 8}
    for name, kind, length, every, other, joint in columns:
        quoted = [joint.join(text[2 : 2 + length]) for text in texts]
        cells = [quoted[n - n % every] if n % every == 0 or other == "same" else other for n in range(len(texts))]
        table[name] = [f"{quote} {n}" for n, quote in enumerate(quoted)] if name == "id" else KINDS[kind](cells)
    return pl.DataFrame(table), set().union(*map(runs_in, table["text"]))


def readable(path):
    if path.suffix == ".parquet":
        return "\n".join(
            str(column.to_list()).replace("\\xc3\\xa9", "é") for column in pl.read_parquet(path.read_bytes())
        )
    return html.unescape(path.read_bytes().decode(errors="replace")).replace("\\u00e9", "é")


def leaks(folder, secrets, spared):
    """The files that have a run of six words. The numbered words and their vocabularies are the token table."""
    files = (path for path in folder.rglob("*") if path.is_file() and not re.search(spared, path.as_posix()))
    return {str(path.relative_to(folder)): found for path in files if (found := runs_in(readable(path)) & secrets)}


OPTIONS = {"topics": 3, "sweeps": 20, "treatment": "loo-05", "min_docs": 1, "source": "author", "threads": 1}
TOKEN_TABLE = r"model/(treated_)?vocabulary-"


@settings(max_examples=6, deadline=None)
@given(st.integers(0, 9), COLUMNS)
@example(
    0, [("excerpt", "text", 8, 6, None, " "), ("title", "text", 7, 6, "n/a", " "), ("id", "text", 6, 1, None, " ")]
)
@example(1, [("abstract", "category", 30, 24, "same", " "), ("name", "list", 9, 1, None, " ")])
def test_a_fit_and_its_baseline_hold_no_run_of_six_words(tmp_path_factory, seed, columns):
    (table, secrets), folder = table_of(seed, columns), tmp_path_factory.mktemp("run")
    model = authorless.fit(table, folder, passages=False, baseline=True, **OPTIONS)
    assert leaks(folder, secrets, TOKEN_TABLE) == {}
    assert model.documents["id"].n_unique() == len(table)
    assert model.documents["source"].equals(table["author"])


def test_report_takes_text_out_of_the_report_and_tables_and_puts_it_back(tmp_path):
    table, secrets = table_of(0, [("excerpt", "text", 8, 6, "n/a", " "), ("abstract", "text", 30, 1, None, " ")])
    authorless.fit(table, folder := tmp_path / "run", baseline=True, **OPTIONS)
    assert leaks(folder, secrets, "model/").keys() >= {"report.html", "documents.csv", "baseline/pages.parquet"}
    (folder / LEDGER).unlink()  # as in a folder of format 1, where any file may hold the user's notes
    before = (folder / "documents.csv").read_bytes()
    authorless.report(folder, passages=False)
    assert (folder / "model/kept/documents.csv").read_bytes() == before
    assert leaks(folder, secrets, "model/") == {}
    authorless.edit(folder, tmp_path / "edited", drop=0)
    assert leaks(tmp_path / "edited", secrets, TOKEN_TABLE) == {}
    assert authorless.report(folder, passages=True).documents["abstract"].equals(table["abstract"])


@pytest.mark.parametrize(
    ("column", "value", "left"),
    [
        ("note", "Pride and Prejudice, volume two", "Pride and Prejudice, volume two"),
        ("note", "2020-01-02 10:11:12", "2020-01-02 10:11:12"),
        ("note", "In 1914 some 40 men died", r"In some…men died #\d+"),
        ("note", "天下大勢分久必合", r"天 下…必 合 #\d+"),
        ("note", "word " * 16, "None"),
        ("source", "United States Court of Appeals, Ninth Circuit", "United States Court of Appeals, Ninth Circuit"),
        ("source", "word " * 16, r"word word…word word #\d+"),
        ("id", "1813 Austen Jane Pride and Prejudice.txt", "1813 Austen Jane Pride and Prejudice.txt"),
        ("id", "It is a truth universally acknowledged", r"It is…universally acknowledged #\d+"),
    ],
)
def test_each_value_is_decided_by_itself(column, value, left):
    corpus = Corpus.from_tokens([["truth", "universally", "acknowledged", "pride"]])
    documents = corpus.documents.with_columns(pl.lit(value).alias(column))
    job = without_text(Job(replace(corpus, catalogue=Catalogue(documents)), Settings()))
    assert re.fullmatch(left, str(job.corpus.documents[column][0]))
    assert without_text(job) is job
