"""The time and memory that the workbench takes to open, and the time to show a document, a search and a merge.

usage: python -m benchmarks.workbench RUN

RUN is a run folder with its text. If there is none, one is made at the paper's size, with made-up topics, and
nothing is measured. Times
run from the click to the painted frame in Chromium, which needs `chromium` and `chromedriver` on the PATH. The run's
search index is built if it has none, so run this twice. Its merges are undone.
"""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import quote

import polars as pl
import psutil

from benchmarks.generated import PAGES_OF_A_BOOK, PAPER
from benchmarks.report import made_up, spread, timed
from tests.browsing import Reader, eventually, started

TRIALS = 8


class Memory(threading.Thread):
    """Watches the resident memory of a process, mapped files included."""

    def __init__(self, process: int) -> None:
        super().__init__(daemon=True)
        self._process, self._peak = psutil.Process(process), 0
        self.start()

    def run(self) -> None:
        while self._process.is_running():
            try:
                self._peak = max(self._peak, self._process.memory_info().rss)
            except psutil.Error:
                return
            time.sleep(0.01)

    def peak(self) -> str:
        """The highest so far."""
        return f"{self._peak / 1e6:,.0f} MB"


def going(reader: Reader, address: str) -> float:
    return timed(reader, f'location.hash = "{address}"')


def measure(reader: Reader, run: Path, memory: Memory) -> None:
    """Print the times of documents, searches and merges, as a reader meets them just after opening."""
    ids = pl.read_csv(run / "documents.csv", columns=["id"], infer_schema=False)["id"].sample(TRIALS + 1, seed=0)
    first, *others = (f"document/{quote(each, safe='')}" for each in ids)
    print(f"the first document, at once: {going(reader, first):.0f} ms")
    print(f"the first search, with any wait for the index: {going(reader, 'search?q=zzz') / 1000:.1f} s")
    print(f"a document: {spread([going(reader, address) for address in others])}")
    words = pl.read_csv(run / "words.csv", infer_schema=False)["word"].sample(TRIALS, seed=0).to_list()
    kinds = {"a word": words, "a phrase": [f"and {word}" for word in words], "a prefix": [f"{w[:4]}*" for w in words]}
    for kind, queries in (kinds | {"the commonest words": ["and", "the", "and the"]}).items():
        print(f"a search for {kind}: {spread([going(reader, f'search?q={quote(query)}') for query in queries])}")
    print(f"memory so far: {memory.peak()}")
    merges = []
    for topic in pl.read_csv(run / "topics.csv")["topic"].head(TRIALS // 2):
        reader.go(f"topic/{topic}")
        lead = "document.querySelector('#lead').textContent"
        reader.run(f"window.before = {lead}")
        merges.append(timed(reader, "document.getElementById('merging').requestSubmit()", f"before !== {lead}"))
        reader.wait().click("#undo").find("#said", "Undone")
    print(f"a merge: {spread(merges)}")
    reader.go("topic/0").click("#merging button").find("#busy", "Saved")
    began = time.perf_counter()
    eventually(lambda: not reader.text("#busy"), patience=900)
    print(f"all measures, tables and the report follow in {time.perf_counter() - began:.0f} s; peak {memory.peak()}")
    reader.go("changes").click("td button", "Undo").find("#busy", "Saved")
    eventually(lambda: not reader.text("#busy"), patience=900)


def main(name: str) -> None:
    """Measure the workbench of a run folder."""
    if not (run := Path(name)).exists():
        made_up(PAPER, PAGES_OF_A_BOOK).save(run)
        return
    command = [sys.executable, "-m", "authorless", "open", name, "--no-browser"]
    with tempfile.TemporaryDirectory() as downloads, started("chromium", Path(downloads)) as browser:
        browser.set_script_timeout(900)
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                memory, address = Memory(server.pid), server.stdout.readline().strip()
                print(f"its address is printed after {time.perf_counter() - began:.2f} s")
                reader = Reader(browser, address)
                print(f"the overview is shown after {time.perf_counter() - began:.2f} s, in {memory.peak()}")
                measure(reader, run, memory)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
