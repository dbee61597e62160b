"""`guided` beside `loo-05`: source-specific topics, tokens removed, the paper's metrics, NPMI and time.

usage: python -m benchmarks.treatments [--sweeps N] [--threads N] [CORPUS...] [--treatments NAME...]

A corpus is one in ../shared/corpora, or a number: that many novelists, drawn afresh for each of the three seeds.
"""

import argparse
import lzma
import time
from pathlib import Path

import numpy as np
import polars as pl

import authorless

CORPORA = Path(__file__).parents[2] / "shared" / "corpora"
TOPICS = {"classics": 40, "sotu": 50, "2": 30, "4": 30, "8": 50, "courts": 50, "novels": 100}
SEEDS = 1, 2, 3


def works(name: str, seed: int) -> pl.DataFrame:
    with lzma.open(CORPORA / f"{'novels' if name.isdigit() else name}.jsonl.xz") as file:
        table = pl.read_ndjson(file.read())
    if not name.isdigit():
        return table
    novelists = sorted(set(table["source"]) - {"Anon"})
    drawn = np.random.default_rng([int(name), 100 + seed]).choice(novelists, int(name), replace=False)
    return table.filter(pl.col("source").is_in(drawn.tolist()))


def scored(table: pl.DataFrame, **options: object) -> dict[str, object]:
    began = time.process_time()
    model = authorless.fit(table, passages=False, **options)
    means = model.topics.select("source_specific", "minus_major", "balanced", "npmi").mean().row(0, named=True)
    removed = model.summary["tokens_removed"] / model.summary["tokens_prepared"]
    seconds = time.process_time() - began
    for words in model.topics.filter(pl.col("words").str.contains(r"\b(whale|soviet|terrorists)\b"))["words"]:
        print("   ", words)
    return means | {"removed": removed, "cpu_seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(TOPICS))
    parser.add_argument("--sweeps", type=int, default=1000)
    parser.add_argument("--treatments", nargs="+", default=["guided", "loo-05"])
    parser.add_argument("--threads", type=int)
    asked, rows = parser.parse_args(), []
    for name in asked.corpora:
        for seed in SEEDS:
            table = works(name, seed)
            for treatment in asked.treatments:
                options = {"topics": TOPICS[name], "sweeps": asked.sweeps, "threads": asked.threads}
                scores = scored(table, treatment=treatment, seed=seed, **options)
                rows.append({"corpus": name, "treatment": treatment, **scores})
                print(seed, rows[-1], flush=True)
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_width_chars=200, float_precision=4):
        print(pl.DataFrame(rows).group_by("corpus", "treatment", maintain_order=True).mean())


if __name__ == "__main__":
    main()
