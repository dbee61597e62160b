"""Held-out likelihood against time. Variational tools have no sweeps to hold equal, so each records a curve."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, positions, rows_of, tally, with_entries
from authorless.data.corpus import Corpus
from authorless.settings import TrainSettings
from authorless.train import compile_kernels, train
from benchmarks.inputs import Inputs
from benchmarks.plan import OURS, Case, Places
from benchmarks.processes import Stopwatch, own_peak_mb
from benchmarks.training import ALPHA_SUM, BETA

Steps = Iterator[tuple[Array, Array]]  # φ and α, after each stretch of training


def measure(case: Case, places: Places, limit: float) -> dict[str, Any]:
    """`curve`: the seconds of training so far and the score, after each step that began within the limit."""
    training, test = Inputs(places, case.shape).split()
    page = np.repeat(np.arange(test.page_count), test.lengths)
    word = positions(test.vocabulary, training.vocabulary)[test.word]
    shape = test.page_count, len(training.vocabulary)
    seen, unseen = (tally(page[half::2], word[half::2], shape)[test.lengths > 0] for half in (0, 1))
    watch, curve = Stopwatch(), []
    steps = {OURS: _authorless, "gensim": _gensim, "scikit-learn": _scikit_learn}[case.tool]
    for phi, alpha in steps(training, case, watch):
        curve.append((watch.seconds, completion(phi, alpha, seen, unseen)))
        if watch.seconds > limit:
            break
    return {"curve": curve, "peak_mb": own_peak_mb()}


def completion(phi: Array, alpha: Array, seen: sparse.csr_array, unseen: sparse.csr_array) -> float:
    """The mean log probability of each page's unseen tokens, under a θ fitted to its seen ones by 20 steps of EM."""
    phi = np.ascontiguousarray((phi / phi.sum(axis=1, keepdims=True)).T, np.float32)
    theta, of_seen = np.tile(alpha / alpha.sum(), (seen.shape[0], 1)).astype(np.float32), phi[seen.indices]
    for _ in range(20):
        probability = np.einsum("ik,ik->i", theta[rows_of(seen)], of_seen)
        counts = theta * (with_entries(seen, seen.data / probability) @ phi) + alpha
        theta = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    probability = np.einsum("ik,ik->i", theta[rows_of(unseen)], phi[unseen.indices])
    return float(unseen.data @ np.log(probability) / unseen.sum())


def _authorless(corpus: Corpus, case: Case, watch: Stopwatch) -> Steps:
    compile_kernels(TrainSettings(topics=case.topics), corpus)
    state = None
    for sweeps in (10, 20, 30, 45, 60, 80, 100, 140, 200, 300, 500, 1000):
        with watch:
            state = train(corpus, TrainSettings(topics=case.topics, sweeps=sweeps), start=state)
        yield state.phi(), state.alpha


def _counts(corpus: Corpus) -> sparse.csr_matrix:
    """Pages in random order, which online learning needs."""
    return sparse.csr_matrix(corpus.page_word()[np.random.default_rng(0).permutation(np.flatnonzero(corpus.lengths))])


def _gensim(corpus: Corpus, case: Case, watch: Stopwatch) -> Steps:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaMulticore

    pages = list(Sparse2Corpus(_counts(corpus), documents_columns=False))
    priors = {"alpha": ALPHA_SUM / case.topics, "eta": BETA}
    words = dict(enumerate(corpus.vocabulary))
    # Each further `update` would count the pages as new ones, so every point is a run of its own.
    for passes in (1, 3, 8, 20, 50, 120):
        watch.seconds = 0
        with watch:
            model = LdaMulticore(
                pages, case.topics, words, case.threads, passes=passes, eval_every=None, random_state=1, **priors
            )
        yield model.get_topics(), model.alpha


def _scikit_learn(corpus: Corpus, case: Case, watch: Stopwatch) -> Steps:
    from sklearn.decomposition import LatentDirichletAllocation

    counts, priors = _counts(corpus), {"doc_topic_prior": ALPHA_SUM / case.topics, "topic_word_prior": BETA}
    online = {"batch_size": 512, "total_samples": counts.shape[0]}
    model = LatentDirichletAllocation(case.topics, n_jobs=case.threads, random_state=1, **priors, **online)
    while True:
        with watch:
            model.partial_fit(counts)
        yield model.components_, np.full(case.topics, model.doc_topic_prior_)
