from types import SimpleNamespace

import pytest

from authorless.read import read
from authorless.settings import ReadSettings


def _read_all(inputs, *, vocabulary=None, pretokenized=False, like=None, **options):
    reading = read(inputs, ReadSettings(**options), vocabulary=vocabulary, pretokenized=pretokenized, like=like)
    batches = list(reading)
    catalogue = reading.catalogue()
    table = catalogue.documents
    texts = [text for batch in batches if batch.text is not None for text in batch.text]
    assert sum(len(batch.documents) for batch in batches) == len(table)
    return SimpleNamespace(
        batches=batches,
        catalogue=catalogue,
        table=table,
        ids=table["id"].to_list(),
        sources=table["source"].to_list(),
        texts=texts,
        rows=list(zip(table["id"], table["source"], texts, strict=False)),
        notes=" ".join(catalogue.notes),
    )


@pytest.fixture(scope="session")
def read_all():
    """Read some input to its end. The result has `ids`, `sources`, `texts`, `rows` of those three, and `notes`."""
    return _read_all


@pytest.fixture
def write(tmp_path):
    """Write text, as UTF-8 with its line ends untouched, or bytes to a file below the test's folder."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def small_batches(monkeypatch):
    """Make small files pass through the code for huge ones."""
    monkeypatch.setattr("authorless.read.limits.BATCH_BYTES", 200)
    monkeypatch.setattr("authorless.read.tasks.LARGE_BYTES", 0)
    monkeypatch.setattr("authorless.read.formats.parquet.CHUNK_BYTES", 1000)
