"""The search for each topic's nearest among another model's, by Jensen-Shannon divergence.

In bits, 1 − JSD(p, q) = ½ Σ_w [(p + q) log₂(p + q) − p log₂ p − q log₂ q], to which only shared words add. No term
exceeds √(p q), so Σ_w √(p q) bounds the sum without a logarithm, and rules out all but a few candidates.

A sparse table arrives as its rows' starts, its columns and its values.
"""

import numpy as np

from authorless.data.arrays import Array
from authorless.runtime.compiled import bare_kernel

Rows = tuple[Array, Array, Array]
ROUNDING = 1e-9


@bare_kernel
def _similarity(dense: Array, table: Rows, row: int) -> float:
    starts, word, probability = table
    total = 0.0
    for entry in range(starts[row], starts[row + 1]):
        p, q = dense[word[entry]], probability[entry]
        if p > 0:
            total += p * np.log2((p + q) / p) + q * np.log2((p + q) / q)
    return total / 2


@bare_kernel
def find_nearest(
    mine: Rows, theirs: Rows, their_roots: Rows, dense: Array, bound: Array, found: Array, best: Array
) -> None:
    """Fill `found` with the nearest of their topics to each of mine, and `best` with 1 − JSD, where a word is shared.

    `their_roots` has √q, by word. `dense` (for each word) and `bound` (for each of their topics) are zeroed scratch.
    """
    starts, word, probability = mine
    root_starts, root_topic, root = their_roots
    for topic in range(len(found)):
        for entry in range(starts[topic], starts[topic + 1]):
            dense[word[entry]] = probability[entry]
            own_root = np.sqrt(probability[entry])
            for other in range(root_starts[word[entry]], root_starts[word[entry] + 1]):
                bound[root_topic[other]] += own_root * root[other]
        likeliest = 0  # tried first, as it raises the bar for all the others
        for candidate in range(len(bound)):
            if bound[candidate] > bound[likeliest]:
                likeliest = candidate
        if bound[likeliest] > 0:
            found[topic], best[topic] = likeliest, _similarity(dense, theirs, likeliest)
        for candidate in range(len(bound)):
            if candidate != likeliest and bound[candidate] > max(best[topic] - ROUNDING, 0.0):
                similarity = _similarity(dense, theirs, candidate)
                if similarity > best[topic]:
                    found[topic], best[topic] = candidate, similarity
            bound[candidate] = 0
        for entry in range(starts[topic], starts[topic + 1]):
            dense[word[entry]] = 0
