"""How far `guided` has come, as flat arrays for a checkpoint. Each name starts with its source column's place."""

from collections.abc import Mapping

import numpy as np

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.run.guided.ladder import RATIOS, Rung
from authorless.runtime.errors import UserError

Record = Mapping[str, Array]


def recorded(place: int, rung: Rung, pilot: State | None = None) -> Record:
    """A rung, with the pilot that is being trained on it."""
    parts = dict(vars(rung))
    if pilot is not None:
        parts |= {"topic": pilot.topic, "alpha": pilot.alpha, "beta": pilot.beta, "sweeps": pilot.sweeps}
        parts |= {f"carry_{name}": array for name, array in pilot.carry.items()}
    return {f"{place}_{name}": np.atleast_1d(part) for name, part in parts.items()}


def restored_rung(record: Record, place: int, entries: int, topics: int) -> Rung | None:
    """The rung of a source column, if the record has one."""
    if not (parts := _within(record, f"{place}_")):
        return None
    number = int(_part(parts, "number", 1, below=len(RATIOS) + 1)[0])
    allowed, least = (_part(parts, name, entries) for name in ("allowed", "least"))
    return Rung(number, allowed, least, _part(parts, "exceptions", topics).astype(bool))


def restored_pilot(record: Record, place: int, corpus: Corpus) -> State | None:
    """The pilot of a source column, if the record has one. `train` checks that it fits the corpus."""
    if "topic" not in (parts := _within(record, f"{place}_")):
        return None
    alpha, beta = _part(parts, "alpha", len(_part(parts, "exceptions"))), float(_part(parts, "beta", 1)[0])
    sweeps = int(_part(parts, "sweeps", 1)[0])
    return State(corpus, parts["topic"], Priors(alpha, beta), History(sweeps), carry=_within(parts, "carry_"))


def _within(record: Record, prefix: str) -> Record:
    return {name.removeprefix(prefix): part for name, part in record.items() if name.startswith(prefix)}


def _part(parts: Record, name: str, size: int | None = None, below: float = np.inf) -> Array:
    part = parts.get(name)
    if part is None or size not in (None, len(part)) or not ((part >= 0) & (part < below)).all():
        raise UserError(f"The checkpoint of this run's pilot model has a damaged part, {name!r}. Train afresh.")
    return part
