"""The Gibbs sampler in its plainest form. It is slow, and is here to be read and to check the fast engines against."""

import numpy as np

from authorless.data.arrays import Array, run_of_entry
from authorless.data.state import State
from authorless.settings import TrainSettings
from authorless.train.engine import Histograms


class ReferenceEngine:
    """An `Engine` with dense tables, which visits one token at a time."""

    def __init__(self, start: State, settings: TrainSettings) -> None:
        self.start, self.seed = start, settings.seed
        self.word, self.page, self.topic = start.corpus.word, run_of_entry(start.corpus.offsets), start.topic.copy()
        self.page_topic = start.page_topic.toarray()
        self.word_topic = start.priors.with_keywords(start.topic_word).toarray().T
        self.topic_tokens = self.word_topic.sum(axis=0)

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        """Draw every token's topic once, in the order of the corpus."""
        random = np.random.default_rng([self.seed, number])
        for token in range(len(self.topic)):
            self.move(token, random.choice(len(alpha), p=self.conditional(token, alpha, beta)))

    def conditional(self, token: int, alpha: Array, beta: float) -> Array:
        """p(k) ∝ (n_dk + α_k) (n_kw + β) / (n_k + Vβ), with the token itself left out of every count."""
        self._count(token, -1)
        in_page = self.page_topic[self.page[token]] + alpha
        in_topic = (self.word_topic[self.word[token]] + beta) / (self.topic_tokens + len(self.word_topic) * beta)
        self._count(token, 1)
        weights = in_page * in_topic
        return weights / weights.sum()

    def move(self, token: int, topic: int) -> None:
        """Give a token another topic."""
        self._count(token, -1)
        self.topic[token] = topic
        self._count(token, 1)

    def _count(self, token: int, change: int) -> None:
        topic = self.topic[token]
        self.page_topic[self.page[token], topic] += change
        self.word_topic[self.word[token], topic] += change
        self.topic_tokens[topic] += change

    def histograms(self) -> Histograms:
        """Count afresh."""
        return Histograms.of(State(self.start.corpus, self.topic, self.start.priors))

    def snapshot(self) -> Array:
        """A copy of the topics."""
        return self.topic.copy()

    def close(self) -> None:
        """There is nothing to give back."""
