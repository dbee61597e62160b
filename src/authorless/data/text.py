"""The running text of each page, kept on disk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class PageTexts:
    """Parquet files in one folder, with a row for each page. `owner` keeps a temporary folder alive."""

    folder: Path
    owner: Any = None

    def of(self, pages: Sequence[int] | Iterable[int]) -> list[str]:
        """The original wording of some pages, in the order asked for."""
        raise NotImplementedError
