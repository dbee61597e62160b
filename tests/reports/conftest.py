import shutil

import browsing
import polars as pl
import pytest
from support import planted

import authorless


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A run with a baseline, two source columns, titles, years, documents of several pages and a stock reply."""
    texts, sources = planted(sources=5, documents=8, length=160, themes=4, theme_words=60)
    stock = " ".join(f"stock{letter}{other}" for letter in "abcde" for other in "abcdefgh")
    table = pl.DataFrame({"text": texts + [stock] * 12, "author": sources + sources[::4] + sources[:2]})
    row = pl.int_range(pl.len())
    table = table.with_columns(
        id=pl.format("shelf/{}.txt", row),
        title=pl.format("Book {}", row),
        year=1900 + row % 8,
        sent=pl.date(2020, 1 + row % 6, 15),
        paper=pl.format("paper {}", row % 2),
    )
    folder = tmp_path_factory.mktemp("reports") / "run"
    options = {"topics": 8, "sweeps": 100, "page_words": 50, "treatment": "loo-05", "thin_common": 0}
    authorless.fit(table, folder, source=("author", "paper"), baseline=True, **options)
    return folder


@pytest.fixture(scope="session")
def model(run_folder):
    return authorless.load(run_folder)


@pytest.fixture
def own_run(run_folder, tmp_path):
    """A copy of the run, to change."""
    return shutil.copytree(run_folder, tmp_path / "run")


@pytest.fixture(scope="session")
def browsers(tmp_path_factory):
    """Each browser is started once, when a test first asks for it."""
    running = {}

    def browser(name):
        if missing := browsing.lacking(name):
            pytest.skip(f"needs {' and '.join(missing)} on the PATH")
        if name not in running:
            running[name] = browsing.started(name, tmp_path_factory.mktemp("downloads"))
        return running[name]

    yield browser
    for each in running.values():
        each.quit()


def opener(browser):
    readers = []

    def open_page(page, **size):
        readers.append(browsing.Reader(browser, page if isinstance(page, str) else page.as_uri(), **size))
        return readers[-1]

    yield open_page
    assert [complaint for reader in readers for complaint in reader.close()] == []


@pytest.fixture
def opened(browsers):
    """Opens a file or an address in Chromium. The test fails if the page complains."""
    yield from opener(browsers("chromium"))


@pytest.fixture(params=browsing.PROGRAMS)
def opened_in_each(browsers, request):
    """The same, in each browser."""
    yield from opener(browsers(request.param))


@pytest.fixture(scope="session")
def served(run_folder, tmp_path_factory):
    """The workbench of a copy of the run, which tests leave as it is."""
    with authorless.open(
        shutil.copytree(run_folder, tmp_path_factory.mktemp("served") / "run"), browser=False
    ) as bench:
        yield bench


@pytest.fixture
def workbench(own_run):
    """The workbench of `own_run`, to change."""
    with authorless.open(own_run, browser=False) as bench:
        yield bench
