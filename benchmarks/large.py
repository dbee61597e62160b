"""Take 50 M and 500 M generated tokens through `fit`, and compare their time and memory per token.

usage: python -m benchmarks.large FOLDER [PARTS...]

The input is pretokenized, in parts of 50 M tokens: 1 and 10 by default, which need 25 GB of disk in FOLDER.
"""

import json
import resource
import shutil
import sys
from multiprocessing import Process
from pathlib import Path

from benchmarks.processes import measured

OPTIONS = "--pretokenized --no-passages --topics 250 --sweeps 2 --treatment loo-05 --quiet".split()
SHARED_WORDS, SETS_OF_SOURCES = 100_000, 3  # so that ten parts have about √10 times the words and sources of one


def write_part(corpus, number: int, path: Path) -> None:
    """Write the corpus with each word swapped for a near neighbour in frequency, so that no part repeats another."""
    import numpy as np
    import polars as pl

    rank = np.arange(len(corpus.vocabulary))
    swapped = corpus.vocabulary.gather(np.minimum(rank ^ number, rank[-1]))
    words = swapped.zip_with(pl.Series(rank < SHARED_WORDS), swapped + "x" * number)
    with path.with_suffix(".unfinished").open("wb") as file:
        for shard in corpus.shards:
            tokens = pl.DataFrame({"page": shard.page_of_token(), "word": words.gather(corpus.word[shard.tokens])})
            texts = tokens.set_sorted("page").group_by("page", maintain_order=True).agg(pl.col("word").str.join(" "))
            corpus.documents[shard.pages].select(
                pl.col("id") + f"-{number}", pl.col("source") + f"-{number % SETS_OF_SOURCES}", text=texts["word"]
            ).write_csv(file, separator="\t", include_header=shard.pages.start == 0)
    path.with_suffix(".unfinished").rename(path)


def write_parts(paths: list[Path]) -> None:
    """Write those that are not there yet. The corpus is drawn once, as that costs more than all the writing."""
    if missing := [(number, path) for number, path in enumerate(paths) if not path.exists()]:
        from benchmarks.generated import generate

        corpus = generate()
        for number, path in missing:
            write_part(corpus, number, path)


def _core_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fit(folder: Path, parts: int) -> str:
    """One row of the table, from a `fit` in a process of its own."""
    paths, run = [folder / f"part{number}.tsv" for number in range(parts)], folder / "run"
    writer = Process(target=write_parts, args=[paths])  # its memory must not count as the fit's
    writer.start()
    writer.join()
    before = _core_seconds()
    done = measured([sys.executable, "-m", "authorless", "fit", *paths, "-o", run, "--overwrite", *OPTIONS])
    core_seconds, summary = _core_seconds() - before, json.loads((run / "summary.json").read_bytes())
    shutil.rmtree(run)
    tokens, stages = summary["tokens_prepared"], ", ".join(f"{k} {v:.0f}" for k, v in summary["seconds"].items())
    return (
        f"| {tokens:,} | {summary['types']:,} | {summary['sources']:,} | {done.seconds:.0f} ({stages}) "
        f"| {1e9 * core_seconds / tokens:.0f} | {done.peak_mb:,.0f} | {1e6 * done.peak_mb / tokens:.1f} |"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    print("| Tokens | Words | Sources | Seconds | Core ns per token | Peak MB | Bytes per token |\n" + "|---" * 7 + "|")
    for count in sys.argv[2:] or (1, 10):
        print(fit(Path(sys.argv[1]), int(count)), flush=True)
