"""The left-to-right walk, with a chain for each particle."""

from numpy import uint64

from authorless.data.arrays import Array
from authorless.runtime.compiled import bare_kernel
from authorless.train.inference.kernels import content_key, count, draw, restart
from authorless.train.inference.tables import Chains, FixedTopics


@bare_kernel
def walk_pages(
    word: Array, offsets: Array, fixed: FixedTopics, chains: Chains, alpha_sum: float,
    seed: uint64, resampling: bool, history: Array, sums: Array, probability: Array,
) -> None:  # fmt: skip
    """Set each token's probability given the tokens before it on its page, as a mean over the particles.

    `history` has a column for each particle, and with `resampling` a row for each token of the longest page.
    """
    particles = uint64(history.shape[1])
    for page in range(len(offsets) - 1):
        text, scores = word[offsets[page] : offsets[page + 1]], probability[offsets[page] : offsets[page + 1]]
        if not len(text):
            continue
        key = content_key(seed, text)
        for particle in range(particles):
            restart(chains, particle, fixed)
        for newest in range(len(text)):
            for i in range(0 if resampling else newest, newest + 1):
                topic, summed = history[i if resampling else 0], 0.0
                if i < newest:
                    for particle in range(particles):
                        count(chains, particle, topic[particle], -1, fixed)
                for particle in range(particles):
                    key += uint64(1)
                    topic[particle], mass = draw(chains, particle, text[i], key, fixed, sums)
                    summed += mass
                for particle in range(particles):
                    count(chains, particle, topic[particle], 1, fixed)
            scores[newest] = summed / particles / (newest + alpha_sum)
