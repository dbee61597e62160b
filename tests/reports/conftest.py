import shutil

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
    options = {"topics": 8, "sweeps": 100, "page_words": 50, "treatment": "loo-05", "max_doc_share": 1}
    authorless.fit(table, folder, source=("author", "paper"), baseline=True, **options)
    return folder


@pytest.fixture(scope="session")
def model(run_folder):
    return authorless.load(run_folder)


@pytest.fixture
def own_run(run_folder, tmp_path):
    """A copy of the run, to change."""
    return shutil.copytree(run_folder, tmp_path / "run")


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if (program := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


class Reader:
    """Someone with a report open, offline. `complaints` has every error, warning, dialog and request."""

    def __init__(self, browser, path, **device):
        self.page, self.complaints, address = browser.new_page(offline=True, **device), [], path.as_uri()
        self.page.set_default_timeout(20_000)
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", self.complaints.append)
        self.page.on("dialog", self.complaints.append)
        self.page.on("request", lambda sent: sent.url.startswith(address) or self.complaints.append(sent.url))
        self.page.goto(address)
        self.wait()

    def wait(self):
        self.page.wait_for_function("() => document.body.dataset.shown === location.hash")
        return self.page.locator("article:visible")

    def go(self, address):
        self.page.evaluate("address => location.hash = address", address)
        return self.wait()

    def click(self, selector):
        self.page.locator(selector).filter(visible=True).first.click()
        return self.wait()

    def rows(self, selector):
        """The text of each cell in some rows."""
        read = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
        return self.page.locator(f"{selector} tr").filter(visible=True).evaluate_all(read)


@pytest.fixture
def opened(chromium):
    """Opens a report. The test fails if the page complains."""
    readers = []

    def open_report(path, **device):
        readers.append(Reader(chromium, path, **device))
        return readers[-1]

    yield open_report
    for reader in readers:
        reader.page.close()
        assert reader.complaints == []
