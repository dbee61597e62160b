"""What follows from a trained state and takes long to compute. A large run keeps it, so that it opens at once."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array
from authorless.data.state import State
from authorless.measure.shares import Shares, page_shares
from authorless.measure.thinned import with_thinned_tokens

_OF_A_TABLE = "data", "indices", "indptr"


class Derived:
    """Each part is computed when it is first asked for, unless `restore` has been given it."""

    def __init__(self, state: State, seed: int) -> None:
        self.state, self.seed = state, seed
        self.saved: Mapping[str, Array] = {}

    @cached_property
    def whole(self) -> State:
        """The state with its thinned tokens put back."""
        return with_thinned_tokens(self.state, self.seed, self.saved.get("whole_topic"))

    @cached_property
    def page_shares(self) -> Shares:
        """Each page's topic shares."""
        with suppress(KeyError):
            own = _table(self.saved, "shares", (self.state.corpus.page_count, self.state.topic_count))
            return Shares(own, self.saved["shares_prior"], self.state.priors.alpha)
        return page_shares(self.whole, self.seed)

    def arrays(self) -> dict[str, Array]:
        """Everything, for `restore`."""
        tables = {"shares": self.page_shares.own, "topic_word": self.state.topic_word}
        arrays = {f"{name}_{part}": getattr(table, part) for name, table in tables.items() for part in _OF_A_TABLE}
        return arrays | {"shares_prior": self.page_shares.prior, "whole_topic": np.asarray(self.whole.topic)}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Take what `arrays` gave for the same state."""
        shape = self.state.topic_count, len(self.state.corpus.vocabulary)
        vars(self.state)["topic_word"] = _table(arrays, "topic_word", shape)
        self.saved = arrays


def _table(arrays: Mapping[str, Array], name: str, shape: tuple[int, int]) -> sparse.csr_array:
    table = sparse.csr_array(tuple(arrays[f"{name}_{part}"] for part in _OF_A_TABLE), shape=shape)
    table.check_format()
    return table
