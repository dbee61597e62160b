"""What a study was asked to do, beyond the settings that all its runs share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from authorless.runtime.errors import UserError, listing
from authorless.settings.train import TrainSettings
from authorless.settings.treat import TreatSettings

KINDS = "authorless", "stopwords", "stemming", "duplication", "topics"
RUNS, MOST_RUNS = 10, 1000
EFFECT_RUNS = 5  # that effects draw on by default, the model's own included


@dataclass(frozen=True)
class Plan:
    """A kind of study and its grid. `treatments` and `topics` are empty where the user left them to the study."""

    kind: str
    runs: int = RUNS
    full: bool = False
    treatments: tuple[str, ...] = ()
    topics: tuple[int, ...] = ()
    tagger: str | None = None

    @classmethod
    def asked(cls, kind: str, runs: int, full: bool, treatments: Any, topics: Any, tagger: Any = None) -> Self:
        """Check a user's options. A grid is one value, values separated by commas, or a list of either.

        >>> Plan.asked("topics", 3, False, "CP-0.05", ["50,20", 10])
        Plan(kind='topics', runs=3, full=False, treatments=('cp-05',), topics=(10, 20, 50), tagger=None)
        """
        if kind not in KINDS:
            raise UserError(f"There is no study {kind!r}. Name one of {listing(KINDS)} before the input.")
        if isinstance(runs, bool) or runs not in range(1, MOST_RUNS + 1):
            raise UserError(f"--runs is {runs!r}, but it must be a whole number from 1 to {MOST_RUNS:,}.")
        if tagger and kind != "authorless":
            raise UserError(f"--tagger serves only the study 'authorless', not {kind!r}. Leave it out.")
        names = (TreatSettings(treatment=name).treatment for name in _values(treatments))
        numbers = (int(k) if isinstance(k, str) and k.isdecimal() else k for k in _values(topics))
        sizes = {TrainSettings(topics=k).topic_count for k in numbers}
        return cls(
            kind, int(runs), bool(full), tuple(dict.fromkeys(names)), tuple(sorted(sizes)), tagger and str(tagger)
        )


def _values(given: Any) -> list[Any]:
    if isinstance(given, str):
        return given.replace(",", " ").split()
    if isinstance(given, Iterable):
        return [value for part in given for value in _values(part)]
    return [] if given is None else [given]
