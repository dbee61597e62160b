"""Settings for the treatments, in the order in which they apply."""

from dataclasses import dataclass
from typing import Any, Literal

from authorless.settings.options import StageSettings, option
from authorless.settings.treatment_names import Treatment


@dataclass(frozen=True, kw_only=True)
class TreatSettings(StageSettings):
    """Treatments"""

    dedupe: Literal["none", "exact", "near", "passages"] = option(
        "none", "Remove exact copies, near copies too, or repeated passages as well."
    )
    stoplist: Any = option(
        None, "Words to remove: a file, a language, top-N for the N commonest, or function-words.", metavar="LIST"
    )
    stem: str | None = option(None, "Stemmer: a language, or a name such as porter or truncate-5.", metavar="NAME")
    treatment: str = option("guided", "Subsampling: guided, guided-T, loo-T, cp-T, c-T, af-N or none.", metavar="NAME")
    keep: Any = option(None, "File of words that subsampling must leave alone.", metavar="FILE")
    pilot_sweeps: int = option(300, "Sweeps of the pilot model that guides `guided`.", least=0, most=100_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "treatment", str(Treatment.named(self.treatment)))
