"""Keyword topics: a small planted theme, their cost, and topica's keyATM on the same tokens.

usage: python -m benchmarks.keywords [--sweeps N] [CORPUS...]

Everything runs on one thread, and times are the processor's.
"""

import argparse
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from authorless import pipeline
from authorless.data.corpus import Corpus
from authorless.runtime import parallel
from authorless.settings import ComputeSettings, Settings, TrainSettings
from authorless.train import compile_kernels, train
from benchmarks.tables import table

CORPORA = Path(__file__).parents[2] / "shared" / "corpora"
TOPICS, TOP_WORDS, SEEDS = 20, 20, (0, 1, 2)
KEYWORDS = {
    "sotu": {
        "taxes": "tax taxes taxation revenue income",
        "health": "health medical medicare insurance hospital",
        "schools": "education schools students teachers college",
        "navy": "navy naval ships vessels fleet",
        "farming": "agriculture farmers farm crops agricultural",
        "immigration": "immigration immigrants aliens naturalization border",
    },
    "un": {
        "disarmament": "nuclear weapons disarmament arms proliferation",
        "climate": "climate environment emissions environmental warming",
        "terrorism": "terrorism terrorist terrorists extremism attacks",
        "trade": "trade markets debt prices exports",
        "refugees": "refugees migration migrants displaced asylum",
        "health": "health pandemic disease aids vaccines",
    },
}
PLANTED = [f"planted{number}" for number in range(200)]


def with_planted_theme(corpus: Corpus) -> Corpus:
    """A twentieth of the tokens of a tenth of the pages become words of a new theme, drawn by Zipf's law."""
    random, zipf = np.random.default_rng(0), 1 / (np.arange(len(PLANTED)) + 10)
    chosen = np.repeat(random.random(corpus.page_count) < 0.1, corpus.lengths) & (
        random.random(len(corpus.word)) < 0.05
    )
    planted = len(corpus.vocabulary) + random.choice(len(PLANTED), len(chosen), p=zipf / zipf.sum())
    word, vocabulary = (
        np.where(chosen, planted, corpus.word),
        pl.concat([corpus.vocabulary, pl.Series("word", PLANTED)]),
    )
    return replace(corpus, word=word.astype(np.uint32), vocabulary=vocabulary, lineage=None)


def planted_rows(corpus: Corpus, sweeps: int | None):
    corpus = with_planted_theme(corpus)
    for name, keywords in (("plain LDA", None), ("3 of its 200 words as keywords", {"theme": PLANTED[:3]})):
        found, purity = [], []
        for seed in SEEDS:
            state = train(corpus, TrainSettings(topics=TOPICS, sweeps=sweeps, seed=seed, keywords=keywords))
            theirs = state.topic_word[:, -len(PLANTED) :].sum(axis=1)
            top = np.argsort(-state.topic_word[[theirs.argmax()]].toarray()[0])[:TOP_WORDS]
            found.append(int((top >= len(corpus.vocabulary) - len(PLANTED)).sum()))
            purity.append(f"{theirs.max() / state.topic_tokens[theirs.argmax()]:.0%}")
        yield {
            "Model": name,
            "Planted words in the best topic's top 20": str(found)[1:-1],
            "Their share of it": ", ".join(purity),
        }


def _ours(corpus, keywords, sweeps):
    state = train(corpus, TrainSettings(topics=TOPICS, sweeps=sweeps, keywords=keywords))
    return state.topic_word.toarray(), corpus.vocabulary.to_list(), state.sweeps


def _keyatm(corpus, keywords, sweeps):
    import topica

    words = np.array(corpus.vocabulary.to_list(), object)
    pages = [words[corpus.word[start:end]].tolist() for start, end in pairwise(corpus.offsets) if end > start]
    model = topica.KeyATM(keywords, num_topics=TOPICS, seed=0)
    model.fit(topica.Corpus.from_documents(pages), iters=sweeps, keep_theta_draws=False, progress=False)
    sizes = np.array(list(map(len, pages))) @ np.asarray(model.doc_topic)
    return np.asarray(model.topic_word) * sizes[:, None], list(model.vocabulary), sweeps


def side_by_side(name: str, corpus: Corpus, keywords: dict[str, list[str]], sweeps: int | None):
    """All make the sweeps that our keyword model takes to settle. Its pseudo-counts are not scored."""
    for tool, fit, given in (
        ("authorless", _ours, keywords),
        ("without keywords", _ours, None),
        ("keyATM", _keyatm, keywords),
    ):
        began = time.process_time()
        counts, words, sweeps = fit(corpus, given, sweeps)
        row = {"Corpus": name, "Model": tool, "Sweeps": sweeps, "Seconds": f"{time.process_time() - began:.1f}"}
        if given:
            own = [[words.index(word) for word in listed] for listed in keywords.values()]
            tops = np.argsort(-counts, axis=1)[:, :TOP_WORDS]
            shown = np.mean([word in tops[topic] for topic, listed in enumerate(own) for word in listed])
            held = np.mean([counts[topic, listed].sum() / counts[:, listed].sum() for topic, listed in enumerate(own)])
            row |= {
                "Keywords in their topic's top 20": f"{shown:.0%}",
                "Keywords' tokens in their topic": f"{held:.0%}",
            }
            for label, top in zip(keywords, tops, strict=False):
                print(f"    {name}, {tool}, {label}:", *(words[word] for word in top[:14]), flush=True)
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(KEYWORDS))
    parser.add_argument("--sweeps", type=int)
    asked, rows = parser.parse_args(), []
    with parallel.using(ComputeSettings(threads=1)):
        for name in asked.corpora:
            keywords = {label: words.split() for label, words in KEYWORDS[name].items()}
            job = pipeline.prepared(CORPORA / f"{name}.jsonl.xz", Settings().changed(keywords=keywords, passages=False))
            compile_kernels(TrainSettings(topics=TOPICS), job.corpus)
            rows += side_by_side(name, job.corpus, job.settings.train.keywords, asked.sweeps)
        print(table(rows), table(planted_rows(job.corpus, asked.sweeps)), sep="\n\n")


if __name__ == "__main__":
    main()
