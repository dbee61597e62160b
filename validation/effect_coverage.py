"""How often the 95% intervals of `effects` cover the truth, on simulated corpora under the default settings.

    python validation/effect_coverage.py [--corpora 20] [--sources 8 30 200] [--lengths 25 400] [--runs 5]

Sources differ in their taste for six themes and in their numbers of documents, and have words of their own. A party
moves part of one theme to another, and so does time. Every other effect is zero, as are all those of some placebo
columns. With --shared, that part of each theme's tokens comes from words that all themes use alike.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import polars as pl

import authorless

THEMES, THEME_WORDS, OWN_WORDS, OWN_SHARE = 6, 40, 4, 0.05
SOURCE_LIKENESS, DOCUMENT_LIKENESS = 24, 3  # concentrations of the Dirichlet distributions
MOVED, FIRST_YEAR, YEARS, PLACEBOS = 0.5, 1950, 50, 6
TRUTH = {
    "party": np.array([1, -1, 0, 0, 0, 0]) * MOVED / THEMES,
    "year": np.array([0, 0, 1, -1, 0, 0]) * MOVED / THEMES / YEARS,
    **{f"placebo{n}": np.zeros(THEMES) for n in range(PLACEBOS)},
}


@dataclass(frozen=True)
class Scenario:
    """The shape of a corpus."""

    sources: int
    length: int
    shared: float = 0.0

    @property
    def documents(self):
        """The mean number of a source's documents."""
        return max(30_000 / (self.length * self.sources), 3)


def word(kind, first, second):
    return kind + "".join(chr(97 + int(digit)) for digit in f"{first:03}{second:02}")


def simulated(scenario, seed):
    """A table with `text`, `source` and the columns of `TRUTH`."""
    rng, rows, sources = np.random.default_rng([seed, scenario.sources, scenario.length]), [], scenario.sources
    frequency = 1 / np.arange(3, THEME_WORDS + 3)
    frequency /= frequency.sum()
    party, *placebos = (rng.permutation(sources) % 2 for _ in range(1 + PLACEBOS))
    for source in range(sources):
        taste, middle = rng.dirichlet(np.full(THEMES, SOURCE_LIKENESS / THEMES)), rng.uniform(0.2, 0.8)
        columns = {f"placebo{n}": "ab"[values[source]] for n, values in enumerate(placebos)}
        for _ in range(max(round(scenario.documents * rng.lognormal(-0.125, 0.5)), 1)):
            shares, time = rng.dirichlet(DOCUMENT_LIKENESS * taste), round((middle + rng.uniform(-0.2, 0.2)) * YEARS)
            shares[:2] += np.array([1, -1]) * shares[1] * MOVED * party[source]
            shares[2:4] += np.array([1, -1]) * shares[3] * MOVED * time / YEARS
            theme = rng.choice(THEMES, scenario.length, p=shares)
            rank, chance = rng.choice(THEME_WORDS, scenario.length, p=frequency), rng.random(scenario.length)
            words = [
                word("own", source, r % OWN_WORDS)
                if c < OWN_SHARE
                else word("theme", 99 if c > 1 - scenario.shared else t, r)
                for t, r, c in zip(theme, rank, chance, strict=True)
            ]
            row = {"source": f"source {source}", "party": "ab"[party[source]], "year": FIRST_YEAR + time}
            rows.append({"text": " ".join(words), **row, **columns})
    return pl.DataFrame(rows)


def coverage(scenario, seed, runs, **options):
    """A row for each column and theme: the `truth`, the `estimate`, and whether the interval has `covered` it."""
    model = authorless.fit(simulated(scenario, seed), topics=THEMES, seed=seed, **options)
    counts, vocabulary = model.state.topic_word.toarray(), model.corpus.vocabulary
    of_theme = [vocabulary.str.starts_with(word("theme", theme, 0)[:-2]).to_numpy() for theme in range(THEMES)]
    topic = [counts[:, words].sum(axis=1).argmax() for words in of_theme]
    tables = [
        authorless.effects(model, by=column, runs=runs, threads=1)
        .table[topic]
        .with_columns(column=pl.lit(column), truth=truth)
        for column, truth in TRUTH.items()
    ]
    return pl.concat(tables).select("column", "truth", "estimate", covered=pl.col("truth").is_between("low", "high"))


def summary(table):
    """Coverage in per cent. A theme that gets no interval counts as a miss."""
    planted, covered = pl.col("truth") != 0, 100 * pl.col("covered").fill_null(False)
    return table.select(
        zeros=(~planted).sum(),
        zero=covered.filter(~planted).mean(),
        each_planted=planted.sum() // 2,
        difference=covered.filter(planted, column="party").mean(),
        slope=covered.filter(planted, column="year").mean(),
        estimate_by_truth=(pl.col("estimate") / pl.col("truth")).filter(planted).mean(),
        no_interval=pl.col("covered").null_count(),
    ).row(0, named=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=20)
    parser.add_argument("--sources", type=int, nargs="+", default=[8, 30, 200])
    parser.add_argument("--lengths", type=int, nargs="+", default=[25, 400])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--shared", type=float, default=0.0)
    asked = parser.parse_args()
    for sources in asked.sources:
        for length in asked.lengths:
            scenario = Scenario(sources, length, asked.shared)
            table = pl.concat(coverage(scenario, seed, asked.runs, threads=1) for seed in range(asked.corpora))
            print(scenario, ", ".join(f"{name} {value:.4g}" for name, value in summary(table).items()), flush=True)


if __name__ == "__main__":
    main()
