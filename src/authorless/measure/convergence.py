"""Has training run long enough?"""

from dataclasses import replace

from authorless.data.state import State
from authorless.runtime.wording import counted
from authorless.settings import TrainSettings
from authorless.train.schedule import TYPICAL_SWEEPS, Schedule, Trend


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


def convergence(state: State, settings: TrainSettings) -> str:
    """A sentence or two on whether to train for longer. Empty for a model that was trained elsewhere."""
    if not state.history.all_sweeps:
        return ""
    after = f"after {counted(state.sweeps, 'sweep')}"
    longer = f"`authorless resume RUN --sweeps {max(2 * state.sweeps, TYPICAL_SWEEPS)}` trains for longer."
    match trend(state, settings):
        case "level":
            return f"The fit had levelled off {after}."
        case "rising":
            return f"The fit was still improving {after}. {longer}"
        case "falling":
            return f"The fit was falling {after}, so the model had not settled. {longer}"
    return f"The run ended {after}, too soon to tell whether the fit had levelled off. {longer}"
