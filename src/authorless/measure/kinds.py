"""What kind of thing each topic is: a theme, or one of the things that a reader can pass over."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.state import State
from authorless.measure.dwindled import dwindled

KINDS = "theme", "general", "source", "repeated", "small"
THEME_NPMI = 0.08


def kinds(state: State, npmi: Array, of_source: Array, repeated: Array) -> pl.Series:
    """Each topic's `kind`, given its first words' NPMI and whether it is one source's or repeated text."""
    tests = {
        "small": dwindled(state) | (state.topic_tokens == 0),
        "repeated": repeated,
        "source": of_source,
        "general": npmi < THEME_NPMI,
    }
    return pl.Series("kind", np.select(list(tests.values()), list(tests), "theme"))
