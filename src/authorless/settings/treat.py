"""Settings for the treatments, in the order in which they apply."""

from dataclasses import dataclass
from typing import Any, Literal

from authorless.settings.options import StageSettings, option
from authorless.settings.prepare import one_list
from authorless.settings.treatment_names import Treatment

COMMON_RATIO = 1.5


@dataclass(frozen=True, kw_only=True)
class TreatSettings(StageSettings):
    """Treatments"""

    dedupe: Literal["none", "exact", "near", "passages"] = option(
        "none", "Remove exact copies, near copies too, or repeated passages as well."
    )
    stoplist: Any = option(
        None,
        "More words to remove: a file, a language or top-N; none keeps the function words. May be repeated.",
        metavar="LIST",
    )
    stem: str | None = option(None, "Stemmer: a language, or a name such as porter or truncate-5.", metavar="NAME")
    thin_common: float | None = option(
        None,
        f"Thin words over this many times as common as the median token's word; 0 thins none. Default: {COMMON_RATIO}.",
        metavar="RATIO",
        least=0,
    )
    treatment: str = option("guided", "Subsampling: guided, guided-T, loo-T, cp-T, c-T, af-N or none.", metavar="NAME")
    keep: Any = option(None, "File of words to spare from every limit, list and treatment.", metavar="FILE")
    pilot_sweeps: int = option(
        250, "Sweeps of the pilot model of `guided`. Training goes on from it.", least=0, most=100_000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "treatment", str(Treatment.named(self.treatment)))
        for name in ("stoplist", "keep"):
            object.__setattr__(self, name, one_list(getattr(self, name), name))
