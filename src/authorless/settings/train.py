"""Settings for the sampler."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from authorless.settings.options import StageSettings, option

PAPER_SWEEPS = 1000
USUAL_TOPICS = 50


class MalletPriors(NamedTuple):
    """The options of Mallet's schedule for the priors, which replaces the warm start if any of them is given."""

    alpha_sum: float = 5.0
    beta: float = 0.01
    optimize_interval: int = 20
    burn_in: int = 50


MALLET_PRIORS = MalletPriors()


def _prior_option(name: str, help: str, **bounds: Any) -> Any:
    return option(None, f"{help} Turns the warm start off; then {getattr(MALLET_PRIORS, name):g} by default.", **bounds)


@dataclass(frozen=True, kw_only=True)
class TrainSettings(StageSettings):
    """Training"""

    topics: int | None = option(
        None, f"Number of topics. Default: {USUAL_TOPICS}, or fewer for a small corpus.", least=1, most=10_000
    )
    keywords: Any = option(
        None, "Table with the columns label and word. The first topics keep to these words.", metavar="FILE"
    )
    sweeps: int | None = option(
        None, "Passes of the sampler over the corpus. By default, until the fit levels off.", least=0, most=10_000_000
    )
    seed: int = option(0, "Seed of every random choice.", least=0, most=2**63 - 1)
    alpha_sum: float | None = _prior_option("alpha_sum", "Starting Σα: the sum over all topics.", least=1e-6, most=1e6)
    beta: float | None = _prior_option("beta", "Starting β, for each word.", least=1e-6, most=1e3)
    optimize_interval: int | None = _prior_option(
        "optimize_interval", "Sweeps between updates of α and β; 0 keeps them fixed.", least=0
    )
    burn_in: int | None = _prior_option("burn_in", "Sweeps before the first update of α and β.", least=0)
    grid: int | None = option(
        None, "Groups that pages and words are cut into. Follows the corpus's size.", least=1, most=2048
    )
    device: Literal["cpu", "gpu"] = option("cpu", "Where to train.")

    @property
    def topic_count(self) -> int:
        """K. A prepared job always has `topics`; settings that were never fitted to a corpus have the usual number."""
        return self.topics or USUAL_TOPICS

    @property
    def starts_warm(self) -> bool:
        """Whether the priors and their schedule are left to the sampler."""
        return all(getattr(self, name) is None for name in MalletPriors._fields)

    @property
    def mallet_priors(self) -> MalletPriors:
        """Those options as given, with the usual value for each that is not."""
        given = {name: getattr(self, name) for name in MalletPriors._fields}
        return MalletPriors(**{name: value for name, value in given.items() if value is not None})

    def as_in_papers(self) -> "TrainSettings":
        """These settings with 1,000 sweeps and Mallet's schedule, for whatever is not given."""
        sweeps = PAPER_SWEEPS if self.sweeps is None else self.sweeps
        return replace(self, sweeps=sweeps, **self.mallet_priors._asdict())
