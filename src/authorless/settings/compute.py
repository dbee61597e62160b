"""Settings that change how fast a result comes, never the result."""

from dataclasses import dataclass
from typing import Any

from authorless.settings.options import StageSettings, option


@dataclass(frozen=True, kw_only=True)
class ComputeSettings(StageSettings):
    """Computing"""

    threads: int | None = option(None, "Threads to use. All cores if not given.", least=1, most=4096)
    scheduler: Any = option(None, "Address of a Dask scheduler; in Python, also a Client.", metavar="ADDRESS")
    progress: bool = option(False, "Show progress bars.", python_only=True)
