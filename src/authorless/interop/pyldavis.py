"""Hand a model to pyLDAvis."""

from typing import Any

import numpy as np

from authorless.data.state import State
from authorless.runtime.errors import UserError, import_extra


def to_pyldavis(state: State, **options: Any) -> Any:
    """pyLDAvis's `PreparedData`, for its `display` and `save_html`. `options` go to `pyLDAvis.prepare`.

    Topics keep their numbers, from 0, and are sized by their tokens.
    """
    pyldavis = import_extra("pyLDAvis", "pyldavis", "Showing a model in pyLDAvis")
    if state.topic_count < 2:
        raise UserError("pyLDAvis maps the distances between topics, so it needs at least two. This model has one.")
    # It uses θ only to size the topics, so the whole corpus as one document saves a table of pages by topics.
    sizes = np.maximum(state.topic_tokens, 1e-9)
    # Its page puts words into a script and into markup as they stand.
    words = state.corpus.vocabulary.str.replace_many({"<": "‹", ">": "›"}).to_list()
    # Rounding can give its map's coordinates an imaginary part, which its page cannot hold.
    chosen = {"sort_topics": False, "start_index": 0, "n_jobs": 1, "mds": lambda phi: pyldavis.js_PCoA(phi).real}
    chosen |= options
    return pyldavis.prepare(
        state.phi(), [sizes / sizes.sum()], [sizes.sum()], words, state.corpus.word_counts, **chosen
    )
