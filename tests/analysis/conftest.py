"""One small model with planted effects.

Twelve sources write on four themes. The party `right` has twice the taste for theme 0, and theme 1 rises with the year.
"""

import numpy as np
import polars as pl
import pytest
from support import spelled

import authorless


def speeches(sources=12, each=20, length=60, tastes=None):
    rng, rows = np.random.default_rng(0), []
    for source in range(sources):
        for n in range(each):
            year, right = 1900 + 2 * n + source % 2, source >= sources / 2
            taste = np.array(tastes[source] if tastes else [1 + right, 0.2 + n / 10, 1, 1])
            theme = rng.choice(4, length, p=rng.dirichlet(taste + 1e-3))
            words = [spelled(spelled("theme", t), rng.integers(20)) for t in theme]
            rows.append(
                {
                    "id": f"{source}-{n}",
                    "speaker": spelled("speaker", source),
                    "party": "right" if right else "left",
                    "code": 10 if right else 9,
                    "wing": None if n == 0 else "lone" if source == 0 else f"wing {source % 2}",
                    "year": year,
                    "sent": f"{year}-07-02",
                    "truth": float(np.mean(theme == 0)),
                    "text": " ".join(words),
                }
            )
    return pl.DataFrame(rows)


@pytest.fixture(scope="session")
def make_speeches():
    return speeches


@pytest.fixture(scope="session")
def model():
    return authorless.fit(speeches(), source="speaker", topics=4, treatment="none", thin_common=0, sweeps=150)


@pytest.fixture(scope="session")
def topic_of():
    """The number of a model's topic for a planted theme."""

    def find(model, theme):
        words = model.corpus.vocabulary.str.starts_with(spelled("theme", theme)).to_numpy()
        return int(model.state.topic_word.toarray()[:, words].sum(axis=1).argmax())

    return find
