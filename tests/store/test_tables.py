"""Tables open safely in a spreadsheet, and come back exactly."""

import csv
import datetime
import decimal
import errno
import tracemalloc

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import authorless
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.read import read_table
from authorless.run.job import Job
from authorless.settings import Settings
from authorless.store.run_folder import write_tables
from authorless.store.tables import write_csv, write_parquet
from authorless.treat.subsample import NO_RATES

CELLS = st.text("'=+-@\t\r\n\",; 1.aé経", max_size=5).map(lambda text: text + "x")


def cells_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@given(st.lists(CELLS, min_size=1, max_size=5))
@example(["=1+1", "'=1+1", "''@a", "'plain", "-44", "'-44", "-1+1", "-4.5"])
def test_no_cell_is_a_formula_and_our_reader_gives_each_back(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    table = pl.DataFrame({"id": [f"d{n}" for n in range(len(cells))], "label": cells, "=name": cells})
    write_csv(path, table.iter_slices(2))
    risky = {cell for row in cells_of(path) for cell in row if cell.startswith(tuple("=+-@\t\r"))}
    assert risky <= {"-44", "-4.5"}
    read = read_table(path, expected=("id", "label"))
    assert read["label"].to_list() == read["=name"].to_list() == [cell.strip() for cell in cells]


def test_a_csv_file_has_one_byte_order_mark_and_six_digits(tmp_path):
    write_csv(tmp_path / "t.csv", pl.DataFrame({"é": np.float32([1 / 3, -1234.5678e-9])}).iter_slices(1))
    assert (tmp_path / "t.csv").read_bytes().startswith("\ufeffé\n0.333333".encode())
    assert float(cells_of(tmp_path / "t.csv")[2][0]) == pytest.approx(-1234.5678e-9, rel=1e-6)


def test_decimal_points_stay_under_a_german_locale(tmp_path, tiny, request):
    tiny.fit(tmp_path / "plain")
    request.getfixturevalue("german_locale")
    tiny.fit(tmp_path / "german")
    for path in (tmp_path / "plain").glob("*.csv"):
        assert (tmp_path / "german" / path.name).read_bytes() == path.read_bytes()
    assert cells_of(tmp_path / "german/documents.csv")[1][-1].startswith("0.")


ODD = {
    "list": (["=a", "é"], "'=a; é"),
    "day": (datetime.date(1851, 10, 18), "1851-10-18"),
    "span": (datetime.timedelta(hours=2), "2:00:00"),
    "bytes": (b"=caf\xc3\xa9", "'=café"),
    "price": (decimal.Decimal("1.50"), "1.50"),
    "flag": (True, "true"),
    "nothing": (None, ""),
}


def test_columns_of_any_type_reach_the_csv_file_and_stay_exact_elsewhere(tmp_path, tiny):
    columns = {name: [value] * len(tiny.texts) for name, (value, _) in ODD.items()}
    tiny.fit(tmp_path, pl.DataFrame({"text": tiny.texts, "author": tiny.sources, **columns}))
    written = dict(zip(*cells_of(tmp_path / "documents.csv")[:2], strict=True))
    assert {name: written[name] for name in ODD} == {name: cell for name, (_, cell) in ODD.items()}
    for table in (authorless.load(tmp_path).documents, pl.read_parquet(tmp_path / "pages.parquet")):
        assert table.select("list", "bytes", "day").row(0) == ("=a; é", "=café", datetime.date(1851, 10, 18))


def test_types_that_have_no_cell_are_written_as_text(tmp_path):
    odd = {"list": [["=a", "é"]], "record": [{"day": datetime.date(1851, 10, 18)}], "bytes": [b"=\xff"]}
    write_csv(tmp_path / "t.csv", pl.DataFrame(odd))
    assert cells_of(tmp_path / "t.csv")[1] == ['["=a", "é"]', '{"day": "1851-10-18"}', "'=\\xff"]


def test_python_objects_in_a_frame_do_not_stop_a_run_from_being_saved(tmp_path, tiny):
    pandas = pytest.importorskip("pandas")
    odd = {
        "mixed": [1, "two", {3}] * 8,
        "path": [tmp_path] * 24,
        "period": pandas.period_range("1850", periods=24, freq="Y"),
    }
    tiny.fit(tmp_path / "a", pandas.DataFrame({"text": tiny.texts, "author": tiny.sources, **odd}))
    things = pl.Series("thing", [range(3)] * 24, pl.Object)
    tiny.fit(tmp_path / "b", pl.DataFrame({"text": tiny.texts, "author": tiny.sources}).with_columns(things))
    assert authorless.load(tmp_path / "a").documents["mixed"][:2].to_list() == ["1", "two"]
    assert authorless.load(tmp_path / "b").documents["thing"][0] == "range(0, 3)"


@pytest.mark.parametrize(("write", "read"), [(write_csv, pl.read_csv), (write_parquet, pl.read_parquet)])
def test_chunks_are_written_as_they_come(tmp_path, write, read):
    sizes, rng = [], np.random.default_rng(0)

    def chunks():
        for _ in range(60):
            sizes.append(sum(path.stat().st_size for path in tmp_path.iterdir()))
            yield pl.DataFrame({"share": rng.random(10_000)})

    write(tmp_path / "table", chunks())
    assert sizes[-1] > (tmp_path / "table").stat().st_size / 4
    assert read(tmp_path / "table")["share"].equals(pl.Series(np.random.default_rng(0).random(600_000)))


def test_the_model_is_saved_before_any_table(tmp_path, tiny, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    expected = tiny.fit().state.sha256()
    monkeypatch.setattr("authorless.model.write_tables", out_of_memory)
    with pytest.raises(MemoryError):
        tiny.fit(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert authorless.load(tmp_path).state.sha256() == expected


@pytest.mark.parametrize("write", [write_csv, write_parquet])
def test_a_write_that_finds_no_room_says_so_and_leaves_nothing(tmp_path, write):
    resource, table = pytest.importorskip("resource"), pl.DataFrame({"share": np.random.default_rng(0).random(10**6)})
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, before[1]))
    try:
        with pytest.raises(OSError, match="too large") as failed:
            write(tmp_path / "table", table.iter_slices(10**5))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (failed.value.errno, failed.value.filename) == (errno.EFBIG, str(tmp_path))
    assert not list(tmp_path.iterdir())


def test_the_shares_of_many_short_documents_are_never_held_whole(tmp_path, monkeypatch):
    documents, topics = 10_000, 400
    corpus = Corpus.from_tokens([[f"w{n}", f"w{n + 1}"] for n in range(documents)], ["Ann", "Bo"] * (documents // 2))
    state = State(corpus, np.arange(2 * documents, dtype=np.uint16) % topics, Priors(np.full(topics, 0.1), 0.01))
    model = authorless.Model(Job(corpus, Settings().changed(topics=topics), NO_RATES, state))
    monkeypatch.setattr("authorless.measure.shares.CHUNK_CELLS", 100_000)
    assert len(model.topics) == topics
    tracemalloc.start()
    try:
        write_tables(model, tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * documents * topics / 2
    assert (tmp_path / "documents.csv").read_bytes().count(b"\n") == documents + 1


@pytest.mark.parametrize("name", ["^x.*$", "*", "^.*$"])
def test_a_columns_name_is_never_taken_for_a_pattern(tmp_path, name):
    table = pl.DataFrame({"xy": [1, 2], name: ["a", "b"]})
    write_csv(tmp_path / "t.csv", [table, table])
    write_parquet(tmp_path / "t.parquet", [table, table])
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == f"xy,{name}\n" + "1,a\n2,b\n" * 2
    back = pl.read_parquet(tmp_path / "t.parquet")
    assert (back.columns, back.rows()) == (table.columns, table.rows() * 2)
