"""How well a model predicts text that it was not trained on."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from authorless.data.arrays import Array, allocate, offsets_of, positions, uniforms
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.runtime.errors import UserError
from authorless.train.inference.heldout import left_to_right

SPLIT_STREAM, SHUFFLE_STREAM = 701, 702


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Held-out log likelihoods, in nats. Higher is better.

    Attributes:
        token_log_probability: for each token of the test corpus; NaN where its word was skipped.
        page_log_likelihood: their sum on each page.
        page_tokens: how many tokens were scored on each page.
        unigram_log_likelihood: Σ ln((n_w + β) / (N + Vβ)) over the same tokens: a one-topic model with the same β.
    """

    token_log_probability: Array
    page_log_likelihood: Array
    page_tokens: Array
    unigram_log_likelihood: float

    @property
    def tokens(self) -> int:
        """The number of tokens scored."""
        return int(self.page_tokens.sum())

    @property
    def log_likelihood(self) -> float:
        """The total, LL."""
        return float(self.page_log_likelihood.sum())

    @property
    def per_token(self) -> float:
        """LL / tokens. It rises with anything that shrinks the vocabulary, so compare treatments by `normalised`."""
        return self.log_likelihood / self.tokens

    @property
    def perplexity(self) -> float:
        """exp(−LL / tokens). Lower is better."""
        return float(np.exp(-self.per_token))

    @property
    def normalised(self) -> float:
        """(LL − LL_unigram) / tokens: what the topics add to knowing the words' frequencies."""
        return (self.log_likelihood - self.unigram_log_likelihood) / self.tokens


def split_documents(corpus: Corpus, test_share: float = 0.1, *, seed: int = 0) -> tuple[Corpus, Corpus]:
    """A training and a test corpus with no document in both. Each keeps all pages, the other's as empty ones.

    The choice depends on the seed and the prepared corpus alone, so all its treatments are split alike. Treat first
    and split afterwards: the test corpus's own words are then stopped and stemmed too.
    """
    if not 0 < test_share < 1:
        raise UserError(f"The test share is {test_share}, which leaves one side empty. Give a share between 0 and 1.")
    candidates = np.unique(corpus.page_document[corpus.prepared.lengths > 0])
    if len(candidates) < 2:
        raise UserError(
            f"{len(candidates)} of the documents have words, and a held-out split needs a whole one on each side. "
            "Give more documents, such as a book's chapters."
        )
    size = np.clip(round(test_share * len(candidates)), 1, len(candidates) - 1)
    chosen = candidates[np.argsort(uniforms(seed, SPLIT_STREAM, 0, len(candidates)))[:size]]
    tested = np.isin(corpus.page_document, chosen)
    return corpus.drop_pages(tested, Fate.SHORT), corpus.drop_pages(~tested, Fate.SHORT)


def held_out(
    state: State,
    test: Corpus,
    *,
    unseen: Literal["score", "skip"] = "score",
    particles: int = 10,
    resampling: bool = False,
    seed: int = 0,
) -> HeldOut:
    """Estimate the likelihood of a test corpus from left to right, as Mallet's `evaluate-topics` does.

    Words are matched by name. With `unseen="score"`, those that the model lacks join its vocabulary with count 0, so
    that every stemmer is scored on the same tokens; "skip" leaves them out. The pages of a corpus without word order
    are shuffled by the seed.
    """
    if unseen not in ("score", "skip"):
        raise UserError(f"unseen is {unseen!r}, which is not a choice. Give 'score' or 'skip'.")
    index = positions(test.vocabulary, state.corpus.vocabulary).copy()
    missing = np.flatnonzero((index < 0) & (test.word_counts > 0) & (unseen == "score"))
    index[missing] = len(state.corpus.vocabulary) + np.arange(len(missing))
    known = index >= 0
    if not test.word_counts[known].any():
        raise UserError("The test corpus has no token that the model can score. Prepare it as the training text was.")

    score = partial(left_to_right, state, unseen=len(missing), particles=particles, resampling=resampling, seed=seed)
    by_token = allocate(len(test.word), np.float64)
    by_page, page_tokens = np.zeros(test.page_count), np.zeros(test.page_count, np.int64)
    for shard in test.shards:
        word, page = index[test.word[shard.tokens]], shard.page_of_token()
        scored = np.flatnonzero(word >= 0)
        if not test.ordered:
            noise = uniforms(seed, SHUFFLE_STREAM, shard.tokens.start, len(word))
            scored = scored[np.lexsort((noise[scored], page[scored]))]
        lengths = page_tokens[shard.pages] = shard.count(word >= 0)
        scores = score(word[scored], offsets_of(lengths))
        by_token[shard.tokens] = np.nan
        by_token[shard.tokens][scored] = scores
        by_page[shard.pages] = np.bincount(page[scored], scores, len(lengths))

    smoothed = np.append(state.corpus.word_counts, np.zeros(len(missing))) + state.priors.beta
    unigram = test.word_counts[known] @ np.log(smoothed[index[known]] / smoothed.sum())
    return HeldOut(by_token, by_page, page_tokens, float(unigram))
