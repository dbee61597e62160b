"""The running text of each page, kept on disk."""

import io
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from authorless.runtime.scratch import scratch_folder

# A page is read by unpacking its row group.
_GROUP_PAGES = 512


@dataclass(frozen=True)
class PageTexts:
    """Parquet files in one folder, with a row for each page.

    A file holds consecutive pages and is named after the first of them. A document's pages, joined, are its text.
    """

    folder: Path

    @classmethod
    def temporary(cls) -> Self:
        """An empty store, which is deleted with this object."""
        owner = scratch_folder()
        texts = cls(Path(owner.name))
        weakref.finalize(texts, owner.cleanup)
        return texts

    @staticmethod
    def pack(texts: pl.Series) -> bytes:
        """Compress the texts of consecutive pages, on any thread or machine."""
        packed = io.BytesIO()
        table = texts.to_frame("text").with_row_index("row")
        table.write_parquet(packed, compression="zstd", compression_level=1, row_group_size=_GROUP_PAGES)
        return packed.getvalue()

    def add(self, first_page: int, packed: bytes) -> None:
        """Store what `pack` made."""
        (self.folder / f"{first_page:012}.parquet").write_bytes(packed)

    def of(self, pages: Iterable[int]) -> list[str]:
        """The original wording of some pages, in the order asked for."""
        wanted = np.fromiter(pages, np.int64)
        files = sorted(self.folder.glob("[0-9]*.parquet"))
        firsts = np.array([int(file.stem) for file in files], np.int64)
        homes = np.searchsorted(firsts, wanted, side="right") - 1
        queries = [
            pl.scan_parquet(files[home], glob=False, hive_partitioning=False)
            .filter(pl.col("row").is_in(pl.Series(wanted[homes == home] - firsts[home], dtype=pl.UInt32).implode()))
            .select(pl.col("row").cast(pl.Int64) + firsts[home], "text")
            for home in np.unique(homes)
        ]
        # One file at a time, and copied out, so that the unpacked row groups are not all held.
        found = {page: text for query in queries for page, text in query.collect().iter_rows()}
        return [found[page] for page in wanted.tolist()]
