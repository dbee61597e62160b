"""How differently two models divide the same tokens into topics."""

import numpy as np
from scipy import sparse

from authorless.data.arrays import rows_of, tally, total
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.runtime.errors import UserError


def variation_of_information(first: State, second: State) -> float:
    """VI = −Σ_ij p_ij (ln(p_ij / p_i) + ln(p_ij / q_j)), in nats (Meilă 2003).

    p_ij is the share of tokens with topic i in one model and j in the other, among the tokens that both kept; p_i and
    q_j are its margins. It is 0 for models that differ only in their topics' numbers.
    """
    joint = _joint_counts(first, second)
    margins = joint.sum(axis=1)[rows_of(joint)].astype(float) * joint.sum(axis=0)[joint.indices]
    return float(joint.data @ np.log(margins / joint.data / joint.data) / joint.sum())


def _joint_counts(first: State, second: State) -> sparse.csr_array:
    if not _same_tokens(first.corpus.prepared, second.corpus.prepared):
        raise UserError(
            "Variation of information compares topics token by token, but these models have different tokens. "
            "Train both on the same input, with the same preparation; their treatments may differ."
        )
    parts = []
    pairs = zip(first.corpus.beside_prepared(), second.corpus.beside_prepared(), strict=True)
    for (whole, mine), (_, theirs) in pairs:
        in_first, in_second = (state.corpus.fate[whole.tokens] == Fate.KEPT for state in (first, second))
        topics = first.topic[mine.tokens][in_second[in_first]], second.topic[theirs.tokens][in_first[in_second]]
        parts.append(tally(*topics, (first.topic_count, second.topic_count)))
    joint = total(parts)
    if not joint.nnz:
        raise UserError("These models kept no token in common, so their topics cannot be compared token by token.")
    return joint


def _same_tokens(one: Corpus, other: Corpus) -> bool:
    return one is other or (
        np.array_equal(one.offsets, other.offsets)
        and all(np.array_equal(one.word[shard.tokens], other.word[shard.tokens]) for shard in one.shards)
    )
