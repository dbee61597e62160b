import polars as pl
import pytest

from authorless.data.batch import Batch, Catalogue, Reading
from authorless.prepare import prepare
from authorless.settings import Settings
from authorless.settings.prepare import NO_LIMITS


class Given(Reading):
    """A reading with a batch for each argument: a list of texts, a list of token lists, or a frame of counts."""

    def __init__(self, *contents):
        self.batches = []
        for content in contents:
            counts = isinstance(content, pl.DataFrame)
            documents = pl.DataFrame({"id": range(content["document"].max() + 1 if counts else len(content))})
            if counts:
                self.batches.append(Batch(documents, counts=content))
            elif isinstance(content[0], list):
                self.batches.append(Batch(documents, tokens=pl.Series(content, dtype=pl.List(pl.String))))
            else:
                self.batches.append(Batch(documents, text=pl.Series(content, dtype=pl.String)))

    def __iter__(self):
        return iter(self.batches)

    def catalogue(self):
        ids = [str(n) for n in range(sum(len(batch.documents) for batch in self.batches))]
        return Catalogue(pl.DataFrame({"id": ids, "source": "one"}))


@pytest.fixture
def reading():
    return Given


@pytest.fixture
def prepared():
    """Prepare some batches with the given options."""

    def prepared(*contents, **options):
        settings = Settings().changed(**options)
        return prepare(Given(*contents), settings.prepare, settings.treat)

    return prepared


@pytest.fixture
def unlimited(prepared):
    """The same, with no paging, no stop list and no limit but those given."""
    return lambda *contents, **options: prepared(*contents, **NO_LIMITS | {"stoplist": "none"} | options)


@pytest.fixture
def pages():
    """The words on each page of a corpus."""

    def pages(corpus):
        words = corpus.vocabulary.gather(corpus.word).to_list()
        return [words[first:end] for first, end in zip(corpus.offsets[:-1], corpus.offsets[1:], strict=True)]

    return pages


@pytest.fixture(scope="session")
def classics():
    """Eleven texts of the bundled sample, by as many authors."""
    import json
    import lzma

    from authorless.sample import SAMPLE

    packed = SAMPLE.read_bytes()
    return [json.loads(line)["text"] for line in lzma.decompress(packed).splitlines()[::9]]
