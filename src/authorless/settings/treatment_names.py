"""The names of the subsampling treatments."""

import re
from dataclasses import dataclass

from authorless.runtime.errors import UserError

GUIDED_LEVEL = 0.4


@dataclass(frozen=True)
class Treatment:
    """A method and its one setting: a tail probability, a number of sources, or a highest source-specific score."""

    method: str
    level: float = 0

    @classmethod
    def named(cls, name: str) -> "Treatment":
        """Read a name. Digits are decimals, except after `af`.

        >>> Treatment.named("cp-05") == Treatment.named("CP-0.05") == Treatment("cp", 0.05)
        True
        """
        spelling = name.strip().lower()
        if spelling == "none":
            return cls("none")
        if spelling == "guided":
            return cls("guided", GUIDED_LEVEL)
        if found := re.fullmatch(r"af-([0-9]{1,9})", spelling):
            return cls("af", int(found[1]))
        if (found := re.fullmatch(r"(cp|c|loo|guided)-(?:0?\.)?([0-9]{1,12})", spelling)) and int(found[2]):
            return cls(found[1], float("0." + found[2]))
        raise UserError(
            f"There is no treatment {name!r}. Use guided, none, af-N (such as af-5), or c-T, cp-T, loo-T or guided-T, "
            "where T gives the decimals of a threshold between 0 and 1 (cp-05 is 0.05)."
        )

    def __str__(self) -> str:
        if self.method == "none" or self == Treatment.named("guided"):
            return self.method
        return f"{self.method}-{self.level if self.method == 'af' else f'{self.level:.12f}'[2:].rstrip('0')}"
