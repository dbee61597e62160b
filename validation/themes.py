"""How good are the topics under default settings? Themes, source-specific topics, tokens thinned and more.

usage: python validation/themes.py RESULTS.jsonl [CASE...] [--seeds 0 1 2] [--threads N]

Each fit adds a line to RESULTS.jsonl, and one that is there already is not repeated; the means are printed at the end.
The script uses only documented names, so an earlier release's Python can run it for comparison. It needs ../shared.

A case is one of:
  novels, sotu, courts, un, german, french   two thirds of the sources; `theme_score.py` scores themes in the rest
  whole-NAME                                 all of that corpus; the novels get 100 topics, and all else 50
  authors-N                                  N novelists, drawn afresh for each seed
"""

import argparse
import json
import lzma
import runpy
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import authorless

SHARED = Path(__file__).parents[2] / "shared"
SPLITS = "novels", "sotu", "courts", "un", "german", "french"
CASES = *SPLITS, "whole-un", "whole-sotu", "authors-4", "authors-8", "whole-novels"
NOVEL_WORDS = 40_000
CONFLICT = {"israel", "israeli", "palestine", "palestinian", "palestinians", "arab", "jerusalem", "gaza", "jewish"}
SCORING = runpy.run_path(str(SHARED / "studies" / "theme_score.py"))


def whole(name: str) -> pl.DataFrame:
    with lzma.open(SHARED / "corpora" / f"{name}.jsonl.xz") as file:
        return pl.read_ndjson(file.read())


@cache
def split(name: str) -> tuple[pl.DataFrame, object]:
    """The works to train on, and the scorer of the unseen ones."""
    with tempfile.TemporaryDirectory() as folder:
        SCORING["split"](SHARED / "corpora" / f"{name}.jsonl.xz", folder, NOVEL_WORDS * (name == "novels"))
        return pl.read_ndjson(Path(folder, "train.jsonl")), SCORING["Reference"](Path(folder, "unseen.jsonl"))


def works(case: str, seed: int) -> pl.DataFrame:
    kind, _, name = case.partition("-")
    if kind != "authors":
        return whole(name) if name else split(case)[0]
    novels = whole("novels")
    novelists = sorted(set(novels["source"]) - {"Anon"})
    drawn = np.random.default_rng([int(name), 101 + seed]).choice(novelists, int(name), replace=False)
    return novels.filter(pl.col("source").is_in(drawn.tolist()))


def mass(model: authorless.Model) -> float:
    """The tokens of a topic's first ten words over those of its ten most probable, in the topic where that is least."""
    counts, index = model.state.topic_word.toarray(), {word: n for n, word in enumerate(model.corpus.vocabulary)}
    return min(
        counts[topic, [index[word] for word in words.split()[:10]]].sum() / np.sort(counts[topic])[-10:].sum()
        for topic, words in model.topics.select("topic", "words").drop_nulls().rows()
    )


def accuracy(model: authorless.Model, label: pl.Expr) -> float:
    """Leave-one-out accuracy of a ridge classifier on the square roots of the documents' topic shares."""
    table = model.documents.select(pl.selectors.starts_with("topic_"), label=label).drop_nulls()
    roots, truth = np.sqrt(table.drop("label").to_numpy()), table["label"].rank("dense").to_numpy() - 1
    wanted = np.eye(truth.max() + 1)[truth]
    hat = roots @ np.linalg.solve(roots.T @ roots + 0.01 * np.eye(roots.shape[1]), roots.T)
    own = np.diag(hat)[:, None]
    return float((((hat @ wanted - own * wanted) / (1 - own)).argmax(axis=1) == truth).mean())


def conflict_shares(model: authorless.Model, lists: dict[int, list[str]]) -> dict[str, float]:
    """Israel's and Egypt's shares of the topics with two words on their conflict among their first ten."""
    columns = [f"topic_{topic}" for topic, words in lists.items() if len(CONFLICT.intersection(words[:10])) > 1]
    shares = dict(model.sources.select("source", pl.sum_horizontal(columns)).rows())
    return {"israel": shares["ISR"], "egypt": shares["EGY"]}


def measured(case: str, seed: int, threads: int | None) -> dict[str, object]:
    topics = 100 if case == "whole-novels" else 50
    model = authorless.fit(works(case, seed), topics=topics, seed=seed, passages=False, threads=threads)
    lists = {topic: words.split() for topic, words in model.topics.select("topic", "words").drop_nulls().rows()}
    thinned = model.summary["tokens_removed_as"]["thinned"]
    row = {
        "case": case,
        "seed": seed,
        "source_specific": model.topics["source_specific"].sum() / topics,
        "thinned": thinned / (thinned + model.summary["tokens"]),
        "least_mass": mass(model),
        "by_source": accuracy(model, pl.col("source")),
        "by_period": accuracy(model, pl.col("year").cast(pl.Int64, strict=False) // 20),
    }
    if case in SPLITS:
        row["themes"], row["mean_score"] = split(case)[1].themes(list(lists.values()))
    if case == "whole-un":
        row |= conflict_shares(model, lists)
    return row | {"topics": model.topics.select(pl.selectors.matches("^(words|kind)$")).rows()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--threads", type=int)
    asked = parser.parse_args()
    asked.results.touch()
    rows = [json.loads(line) for line in asked.results.read_text("utf-8").splitlines()]
    done = {(row["case"], row["seed"]) for row in rows}
    for case, seed in ((case, seed) for case in asked.cases for seed in asked.seeds if (case, seed) not in done):
        rows.append(measured(case, seed, asked.threads))
        with asked.results.open("a", encoding="utf-8") as file:
            print(json.dumps(rows[-1]), file=file)
    table = pl.DataFrame([row | {"topics": None} for row in rows], infer_schema_length=None).drop("topics", "seed")
    with pl.Config(tbl_formatting="MARKDOWN", tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print(table.group_by("case", maintain_order=True).agg(pl.len().alias("seeds"), pl.all().mean()))


if __name__ == "__main__":
    main()
