"""Settings for the treatments, in the order in which they apply."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from authorless.runtime.errors import UserError
from authorless.settings.options import StageSettings, option
from authorless.settings.treatment_names import Treatment

COMMON_SHARE = 0.25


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
    thin_common: float | None = option(
        None,
        f"Thin the commonest words, which make up this share of the tokens; 0 thins none. Default: {COMMON_SHARE}.",
        metavar="SHARE",
        least=0,
        most=0.9,
    )
    treatment: str = option("guided", "Subsampling: guided, guided-T, loo-T, cp-T, c-T, af-N or none.", metavar="NAME")
    keep: Any = option(None, "File of words that subsampling must leave alone.", metavar="FILE")
    pilot_sweeps: int = option(300, "Sweeps of the pilot model that guides `guided`.", least=0, most=100_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "treatment", str(Treatment.named(self.treatment)))
        # A list of words is used more than once, and stored with the run, whatever kind of collection it came in.
        for name in ("stoplist", "keep"):
            if isinstance(words := getattr(self, name), Iterable) and not isinstance(words, str):
                if hasattr(words, "columns"):
                    raise UserError(f"{name}= is a whole table. Give the column that holds the words.")
                object.__setattr__(self, name, sorted(map(str, words)))
