"""The left-to-right walk. All particles take each step together, so that the inner loops run over particles."""

import numpy as np

from authorless.compiled import kernel
from authorless.data.arrays import Array
from authorless.train.inference_kernels import content_key, scramble


@kernel
def walk_pages(
    word: Array, offsets: Array, starts: Array, topics: Array, shares: Array, floor: Array, alpha: Array,
    seed: np.uint64, particles: int, resampling: bool, probability: Array,
) -> None:  # fmt: skip
    """Set each token's probability given the tokens before it on its page, as a mean over the particles."""
    width = len(floor)
    counts, mix = np.zeros((width, particles), np.int32), np.zeros((width, particles), np.float32)
    upto, remainder = np.zeros((width + 1, particles), np.float32), np.zeros(particles)
    history = np.zeros((np.diff(offsets).max() if resampling else 1, particles), np.uint16)
    alpha_sum, prior_mass = alpha.sum(), (alpha * floor).sum()
    for page in range(len(offsets) - 1):
        first, end = offsets[page], offsets[page + 1]
        if first == end:
            continue
        key, draws = content_key(seed, word[first:end]), 0
        for k in range(width):
            for p in range(particles):
                counts[k, p], mix[k, p] = 0, alpha[k]
        for p in range(particles):
            remainder[p] = prior_mass
        for newest in range(first, end):
            for i in range(first if resampling else newest, newest + 1):
                drawn = history[i - first if resampling else 0]
                if i < newest:
                    for p in range(particles):
                        old = drawn[p]
                        counts[old, p] -= 1
                        mix[old, p] = counts[old, p] + alpha[old]
                        remainder[p] -= floor[old]
                row, size = starts[word[i]], starts[word[i] + np.uint32(1)] - starts[word[i]]
                for j in range(size):
                    share, k = shares[row + j], topics[row + j]
                    for p in range(particles):
                        upto[j + np.uint64(1), p] = upto[j, p] + share * mix[k, p]
                total = 0.0
                for p in range(particles):
                    mass = np.float64(upto[size, p])
                    total += mass + remainder[p]
                    draws += 1
                    target = (scramble(key, draws) >> np.uint64(11)) * 2.0**-53 * (mass + remainder[p])
                    if target < mass:
                        slot = np.uint64(0)
                        for j in range(size):
                            slot += np.uint64(upto[j + np.uint64(1), p] <= target)
                        new = np.uint64(topics[row + slot])
                    else:
                        new = np.uint64(0)
                        for new in range(np.uint64(width)):
                            mass += floor[new] * mix[new, p]
                            if target < mass:
                                break
                    drawn[p] = new
                    counts[new, p] += 1
                    mix[new, p] = counts[new, p] + alpha[new]
                    remainder[p] += floor[new]
                probability[newest] = total / particles / (alpha_sum + (newest - first))
