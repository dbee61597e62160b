"""Settings for the sampler."""

from dataclasses import dataclass
from typing import Literal

from authorless.settings.options import StageSettings, option


@dataclass(frozen=True, kw_only=True)
class TrainSettings(StageSettings):
    """Training"""

    topics: int = option(50, "Number of topics.", least=1, most=10_000)
    sweeps: int = option(1000, "Passes of the sampler over the corpus.", least=0, most=10_000_000)
    seed: int = option(0, "Seed of every random choice.", least=0, most=2**63 - 1)
    alpha_sum: float = option(5.0, "Starting Σα: the sum over all topics, not each topic's α.", least=1e-6, most=1e6)
    beta: float = option(0.01, "Starting β, for each word.", least=1e-6, most=1e3)
    optimize_interval: int = option(20, "Sweeps between updates of α and β; 0 keeps them fixed.", least=0)
    burn_in: int = option(50, "Sweeps before the first update of α and β.", least=0)
    grid: int | None = option(
        None, "Groups that pages and words are cut into. Follows the corpus's size.", least=1, most=2048
    )
    device: Literal["cpu", "gpu"] = option("cpu", "Where to train.")
