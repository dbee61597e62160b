"""Has training run long enough?"""

from dataclasses import replace

from authorless.data.state import State
from authorless.settings import TrainSettings
from authorless.train.schedule import Schedule, Trend


def trend(state: State, settings: TrainSettings) -> Trend | None:
    """Whether the likelihood was rising, level or falling when training ended; None if the run is too short to tell.

    It is the rule that ends a run by default. Changes made after the last sweep do not alter the answer.
    """
    history = state.history
    if history.stop == "settled":
        return "level"
    if history.changed_at == history.sweeps:
        history = replace(history, changed_at=0)
    return Schedule.of(settings).trend(history, len(state.topic))
