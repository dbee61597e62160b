"""Corpora and calls that many tests share."""

import contextlib
import gzip
import io
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State

MALLET = Path(__file__).parent / "data" / "mallet"


def mallet_state():
    """Mallet's own final state for the synthetic corpus."""
    rows = [line.split("\t") for line in (MALLET / "corpus.tsv").read_text("utf-8").splitlines()]
    corpus = Corpus.from_tokens([text.split() for _, _, text in rows], [source for _, source, _ in rows])
    _, alpha, beta, *tokens = gzip.decompress((MALLET / "state.gz").read_bytes()).decode().splitlines()
    topic = np.array([line.split()[-1] for line in tokens], np.uint16)
    return State(corpus, topic, Priors(np.array(alpha.split()[2:], float), float(beta.split()[2])))


def spelled(prefix, number):
    """A word of letters alone, such as `themeab`."""
    return prefix + "".join(chr(ord("a") + int(digit)) for digit in f"{number:02}")


def planted(sources=8, documents=30, length=80, themes=6, theme_words=25, name_share=0.2, seed=0, appetite=None):
    """Texts in which every source writes on the same themes, and adds five names of its own.

    Theme t's words start with `spelled("theme", t)`, and source s's names with `spelled("name", s)`.
    `appetite[s][t]` weighs how often source s takes theme t. Returns the texts and their sources.
    """
    rng = np.random.default_rng(seed)
    texts, labels = [], []
    for source in range(sources):
        weights = np.ones(themes) if appetite is None else np.array(appetite[source], float)
        for _ in range(documents):
            theme = rng.choice(rng.choice(themes, 2, p=weights / weights.sum()), length)
            words = [spelled(spelled("theme", t), rng.integers(theme_words)) for t in theme]
            for i in np.flatnonzero(rng.random(length) < name_share):
                words[i] = spelled(spelled("name", source), rng.integers(5))
            texts.append(" ".join(words))
            labels.append(spelled("Author ", source))
    return texts, labels


def planted_corpus(**shape):
    texts, sources = planted(**shape)
    return Corpus.from_tokens([text.split() for text in texts], sources)


def run(*arguments):
    """Run the command line in this process; the result has `status`, `out` and `err`."""
    from authorless.cli.app import main

    out, err, status = io.StringIO(), io.StringIO(), 0
    argv = mock.patch.object(sys, "argv", ["authorless", *map(str, arguments)])
    with argv, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())
