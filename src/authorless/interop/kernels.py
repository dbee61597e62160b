"""Compiled loops for models from elsewhere: scanning a state's rows, and drawing topics from θ and φ."""

import numpy as np

from authorless.data.arrays import Array
from authorless.runtime.compiled import kernel

NEWLINE, RETURN, SPACE, MINUS, ZERO = b"\n\r -0"
NOT_A_NUMBER = -2
# The columns that `scan_rows` fills.
DOC, TYPE, TOPIC, SOURCE_START, SOURCE_END, WORD_START, WORD_END, WORD_HASH = range(8)


@kernel
def _number(text: Array, start: int, end: int) -> int:
    if end - start == 2 and text[start] == MINUS and text[start + 1] == ZERO + 1:
        return -1
    if not 0 < end - start <= 9:
        return NOT_A_NUMBER
    value = 0
    for i in range(start, end):
        if not ZERO <= text[i] <= ZERO + 9:
            return NOT_A_NUMBER
        value = 10 * value + text[i] - ZERO
    return value


@kernel
def _field_start(text: Array, line: int, end: int) -> int:
    while end > line and text[end - 1] != SPACE:
        end -= 1
    return end


@kernel
def scan_rows(text: Array, ends: Array, rows: Array) -> None:
    """Split lines of `doc source pos typeindex type topic`. A malformed one gets `NOT_A_NUMBER` for its `doc`.

    A source may hold spaces, so the four fields after it are found from the right.
    """
    for row in range(len(ends)):
        line, end = ends[row - 1] + 1 if row else 0, ends[row]
        while end > line and (text[end - 1] == RETURN or text[end - 1] == SPACE):
            end -= 1
        topic = _field_start(text, line, end)
        word = _field_start(text, line, topic - 1)
        index = _field_start(text, line, word - 1)
        position = _field_start(text, line, index - 1)
        gap = line
        while gap < end and text[gap] != SPACE:
            gap += 1
        whole = gap + 1 < position and word + 1 < topic and _number(text, position, index - 1) >= 0
        digest = 0
        for i in range(word, topic - 1):
            digest = digest * 1099511628211 + text[i]
        rows[DOC, row] = _number(text, line, gap) if whole else NOT_A_NUMBER
        rows[TYPE, row], rows[TOPIC, row] = _number(text, index, word - 1), _number(text, topic, end)
        rows[SOURCE_START, row], rows[SOURCE_END, row] = gap + 1, position - 1
        rows[WORD_START, row], rows[WORD_END, row], rows[WORD_HASH, row] = word, topic - 1, digest


@kernel
def draw_topics(word: Array, offsets: Array, theta: Array, phi: Array, uniform: Array, topic: Array) -> None:
    """Draw each token's topic in proportion to θ_dk φ_wk or, where no topic has both, to θ_dk."""
    running = np.empty(theta.shape[1])
    for page in range(len(offsets) - 1):
        for token in range(offsets[page], offsets[page + 1]):
            total = 0.0
            for k in range(len(running)):
                total += np.float64(theta[page, k]) * phi[word[token], k]
                running[k] = total
            if total == 0:
                for k in range(len(running)):
                    total += theta[page, k]
                    running[k] = total
            k = 0
            while k < len(running) - 1 and running[k] <= uniform[token] * total:
                k += 1
            topic[token] = k
