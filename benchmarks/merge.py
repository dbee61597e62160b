"""The time to open a stored run and to show a step of its journal, at the size of the first paper's corpus.

usage: python -m benchmarks.merge FOLDER [TOKENS]

The run has made-up topics, so nothing is trained. It is written to FOLDER if that is not there yet.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from authorless.measure.words import top_words
from authorless.run.edits import Drop, Merge, Name
from authorless.store.run_folder import StoredRun, holding
from authorless.workbench.live_run import LiveRun
from benchmarks.generated import PAGES_OF_A_BOOK, PAPER
from benchmarks.report import made_up


@contextmanager
def timed(name: str) -> Iterator[None]:
    """Print the block's seconds, on the clock and of the processor."""
    began, used = time.perf_counter(), time.process_time()
    yield
    print(f"{name}: {time.perf_counter() - began:.2f} s ({time.process_time() - used:.2f} s of processor time)")


def main(folder: Path, tokens: int) -> None:
    """Time each step, with the words and shares that it changes."""
    if not folder.exists():
        job = made_up(PAPER.scaled(tokens), PAGES_OF_A_BOOK).job
        job = replace(job, settings=job.settings.changed(sweeps=job.trained.sweeps))
        with holding(folder, overwrite=False) as run:
            run.begin(job)
            StoredRun.of(folder, job).keep_derived()
    with timed("open"):
        live = LiveRun(folder)
    with timed("first words and shares"):
        _ = top_words(live.model.state), live.model.page_shares
    for step in Name(0, "Sea"), Merge((3, 7)), Drop(5), Merge((1, 2)):
        with timed(f"{live.describe(step)}, saved"):
            live.do(step)
        with timed("  its topics' word counts"):
            _ = live.model.state.topic_word
        with timed("  its pages' shares"):
            _ = live.model.page_shares
    while live.journal.entries:
        live.undo()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else PAPER.tokens)
