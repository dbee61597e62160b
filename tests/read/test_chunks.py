"""Large files are cut into chunks, which threads or a cluster's workers parse."""

import csv
import gzip
import io
import json
import zipfile

import loopback
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings

ROWS = [(f"d{n}", f"s{n % 3}", f'He said,\n"no" }}\n{{"é": {n}' + " and more" * (n % 9)) for n in range(40)]
TABLE = pl.DataFrame(ROWS, ["id", "source", "text"], orient="row")


def parquet():
    TABLE.write_parquet(out := io.BytesIO(), row_group_size=7)
    return out.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return out.getvalue()


FILES = {
    "t.jsonl": TABLE.write_ndjson(),
    "t.jsonl.gz": gzip.compress(TABLE.write_ndjson().encode()),
    "indented.json": "\r\n".join(json.dumps(record, indent=0) for record in TABLE.to_dicts()),
    "array.json": json.dumps(TABLE.to_dicts(), indent=0),
    "t.csv": TABLE.write_csv(line_terminator="\r\n").encode("cp1252"),
    "t.tsv": TABLE.write_csv(separator="\t"),
    "t.parquet": parquet(),
    "csv.zip": zipped("t.csv", TABLE.write_csv()),
    "parquet.zip": zipped("t.parquet", parquet()),
}


@pytest.fixture(scope="module")
def client():
    with loopback.cluster(2) as client:
        yield client


@pytest.mark.parametrize("name", FILES)
def test_a_cluster_reads_a_large_file_as_threads_do(read_all, write, small_batches, client, name):
    path = write(name, FILES[name])
    local = read_all(path)
    with parallel.using(ComputeSettings(scheduler=client)):
        remote = read_all(path)
    assert remote.rows == local.rows == ROWS
    assert remote.notes == local.notes
    assert len(remote.batches) > 2


@pytest.mark.parametrize("name", ["t.jsonl", "t.jsonl.gz", "t.csv", "csv.zip", "small.zip"])
def test_the_parsing_is_done_on_the_workers(read_all, write, monkeypatch, request, client, name):
    if name != "small.zip":
        request.getfixturevalue("small_batches")
    path = write(name, FILES.get(name, FILES["csv.zip"]))
    monkeypatch.setattr("authorless.read.formats.json_records._DECODER", None)
    monkeypatch.setattr("authorless.read.header.table_from", None)
    with pytest.raises((AttributeError, TypeError)):
        read_all(path)
    with parallel.using(ComputeSettings(scheduler=client)):
        assert read_all(path).rows == ROWS


@pytest.mark.parametrize(
    ("name", "head", "line", "fault"),
    [("t.jsonl", "", '{"text": "some words"}\n', '{"text": no}\n'), ("t.csv", "id,text\n", "a,words\n", "a,b,c\n")],
    ids=["jsonl", "csv"],
)
def test_a_late_fault_has_its_line_and_costs_the_same_rows_anywhere(
    read_all, write, small_batches, client, name, head, line, fault
):
    path = write(name, head + line * 90 + fault + line * 60)
    outcomes = set()
    for where in ({"threads": 1}, {"threads": 5}, {"scheduler": client}):
        with parallel.using(ComputeSettings(**where)):
            with pytest.raises(UserError, match=f"line {91 + bool(head)}\\b"):
                read_all(path)
            result = read_all(path, skip_bad_files=True)
        outcomes.add((len(result.ids), result.notes))
    ((count, notes),) = outcomes
    assert 50 < count <= 90
    assert f"all but the first {count} documents" in notes


CELL = st.text('a é",\r\n', max_size=12)
AS_TYPED = CELL.map(lambda text: '"' + text.replace('"', '""') + '"') | st.text('a "', max_size=6).map("5".__add__)


@given(cells=st.lists(AS_TYPED, min_size=8, max_size=30), gap=st.sampled_from([",", ", "]), end=st.sampled_from("\r\n"))
def test_csv_is_cut_only_between_rows_whatever_quotes_it_has(read_all, tmp_path_factory, cells, gap, end):
    text = "".join(f"{n}{gap}{cell}{end}" for n, cell in [("id", "text"), *enumerate(cells)])
    (path := tmp_path_factory.getbasetemp() / "cut.csv").write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("authorless.read.limits.BATCH_BYTES", 20)
        patch.setattr("authorless.read.files.File.blocks", lambda file: (c.encode() for c in text))
        texts = read_all(path, encoding="utf-8").texts
    assert texts == [row[1] for row in csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)][1:]


def test_a_quote_that_is_never_closed_does_not_keep_a_tsv_from_being_cut(read_all, write, small_batches, monkeypatch):
    monkeypatch.setattr("authorless.read.limits.DOCUMENT_BYTES", 1000)
    rows = [(f"d{n}", "a", '"' * (n == 3) + "some words") for n in range(200)]
    assert read_all(write("t.tsv", "\n".join(map("\t".join, rows)))).rows == rows
