"""The report's size, the time to write and open it, and the time to answer a click.

usage: python -m benchmarks.report [RUN | paper | posts]

`paper` and `posts` are generated corpora with made-up topics, so nothing is trained. Needs `chromium` and
`chromedriver` on the PATH.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import authorless
from authorless import pipeline
from authorless.data.arrays import allocate
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus
from authorless.data.preparation import Preparation, Rule
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.data.text import PageTexts
from authorless.reports import write_report
from authorless.run.job import Job
from authorless.settings import Settings
from benchmarks.generated import PAGES_OF_A_BOOK, PAPER, POSTS, Size, generate
from tests.browsing import Reader, eventually, started

TOPICS_OF_A_PAGE = 10
CLICKS = 10

# Runs a script, and gives the milliseconds until the frame after the view that it leads to is complete.
_TIMED = """const done = arguments[arguments.length - 1], began = performance.now();
const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
const watch = new MutationObserver(() => (%s) && (watch.disconnect(), painted()));
watch.observe(document.body, { attributes: true, childList: true, subtree: true });
%s"""


def timed(reader: Reader, script: str, until: str = "document.body.dataset.shown === location.hash") -> float:
    """The milliseconds from running a script to seeing its result."""
    return reader.browser.execute_async_script(_TIMED % (until, script))


def spread(times: list[float]) -> str:
    """Some milliseconds in words."""
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def in_books(corpus: Corpus, pages_of_a_book: int) -> Corpus:
    """Bind each source's pages into documents with a title and a year, and give them a running text."""
    place = corpus.documents.select(pl.int_range(pl.len()).over("source") % pages_of_a_book).to_series().to_numpy()
    books = corpus.documents.filter(place == 0)
    books = books.with_columns(title="The Book of " + pl.col("id"), year=1900 + pl.int_range(pl.len()) * 7 % 100)
    text = PageTexts.temporary()
    for shard in corpus.shards:
        tokens = pl.DataFrame(
            {"page": shard.page_of_token(), "word": corpus.vocabulary.gather(corpus.word[shard.tokens])}
        )
        pages = tokens.group_by("page", maintain_order=True).agg(pl.col("word").str.join(", and "))
        text.add(shard.pages.start, PageTexts.pack(pages["word"]))
    return replace(
        corpus,
        page_document=np.cumsum(place == 0, dtype=np.int32) - 1,
        page_number=(place + 1).astype(np.int32),
        catalogue=Catalogue(books),
        text=text,
        preparation=Preparation(rules=(Rule.LETTERS,)),
    )


def made_up(size: Size, pages_of_a_book: int) -> authorless.Model:
    """A subsampled corpus in which each page has ten topics, and each word a tenth of all."""
    settings = Settings().changed(topics=size.topics, treatment="loo-05", sweeps=1000)
    job = pipeline.subsampled(Job(in_books(generate(size), pages_of_a_book), settings))
    corpus, span = job.corpus, size.topics // TOPICS_OF_A_PAGE
    choice = np.random.default_rng(0).integers(span, size=(corpus.page_count, TOPICS_OF_A_PAGE), dtype=np.uint16)
    topic = allocate(len(corpus.word), np.uint16)
    for shard in corpus.shards:
        kind = corpus.word[shard.tokens] % TOPICS_OF_A_PAGE
        topic[shard.tokens] = kind * span + choice[shard.pages][shard.page_of_token(), kind]
    trace = tuple((sweep, -8 - 10 / sweep) for sweep in range(10, 1001, 10))
    return authorless.Model(
        replace(job, state=State(corpus, topic, Priors(np.full(size.topics, 0.02), 0.01), History(1000, trace)))
    )


def click_times(reader: Reader) -> dict[str, list[float]]:
    """Go from the overview to some topics, and from each to a word, a source and a document."""
    times: dict[str, list[float]] = {}
    for n in range(CLICKS):
        links = [("topic", f"#topics tr:nth-child({n + 1}) a")]
        for kind in ("word", "source", "document"):
            links += [(kind, f"[data-view=topic] td a[href^='#{kind}/']"), ("topic", "[rel=next]")]
        links += [(kind, f"nav a[href='#{kind}']") for kind in ("sources", "words", "documents", "overview")]
        for kind, selector in links:
            times.setdefault(kind, []).append(timed(reader, f'document.querySelector("{selector}").click()'))
    return times


def in_browser(path: Path) -> None:
    """Print the time to open a report, and to answer each kind of click."""
    with started("chromium", path.parent) as browser:
        began, reader = time.perf_counter(), Reader(browser, path.resolve().as_uri())
        print(f"opens in {time.perf_counter() - began:.2f} s")
        eventually(lambda: reader.run("return 'idle' in document.body.dataset"))
        for kind, times in click_times(reader).items():
            print(f"a click to {kind}: {spread(times)}")


def main(name: str = "paper") -> None:
    """Measure the report of a run folder, or of a generated corpus."""
    generated = {"paper": (PAPER, PAGES_OF_A_BOOK), "posts": (POSTS, 1)}
    results = made_up(*generated[name]) if name in generated else authorless.load(name)
    print(results.corpus, f"{results.summary['topics']} topics, {len(results.document_shares):,} documents' shares")
    with tempfile.TemporaryDirectory() as folder:
        path, began = Path(folder) / "report.html", time.perf_counter()
        write_report(results, path)
        print(f"written in {time.perf_counter() - began:.2f} s, imports included: {path.stat().st_size / 1e6:.1f} MB")
        in_browser(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
