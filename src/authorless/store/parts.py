"""The arrays and tables of a stored model. Each is checked before it is used, and no code in them is run."""

import re
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array, releasable
from authorless.data.text import PageTexts
from authorless.runtime import parallel
from authorless.store.ledger import sha256_of
from authorless.store.manifest import FileRecord

Part = Array | pl.Series | pl.DataFrame  # a series is a vocabulary


class DamageError(Exception):
    """What is wrong with a stored model."""


# Ours, and what JSON, zip files, NumPy and Polars raise on contents of the wrong shape.
DAMAGE = (
    *(DamageError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, SyntaxError),
    *(TokenError, FileNotFoundError, zipfile.BadZipFile, pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def require(condition: Any, fault: str) -> None:
    """Refuse a model unless something holds."""
    if not condition:
        raise DamageError(fault)


class StoredParts(ABC):
    """Arrays and tables, by name."""

    names: Collection[str]

    @abstractmethod
    def table(self, name: str) -> pl.DataFrame:
        """A table, read whole."""

    @abstractmethod
    def _array(self, name: str) -> Array: ...

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def array(
        self, name: str, dtype: Any = None, size: int | None = None, least: int = 0, below: int | None = None
    ) -> Array:
        """A flat array of numbers. With `below`, each is at least `least` and less than that."""
        array = self._array(name)
        require(array.ndim == 1 and array.dtype.kind in "iufb" and array.flags.aligned, f"{name} is not a flat array")
        require(dtype is None or array.dtype == dtype, f"{name} has the type {array.dtype}")
        require(size is None or len(array) == size, f"{name} has {len(array):,} entries, not {size}")
        in_range = below is None or not len(array) or (least <= array.min() and array.max() < below)
        require(in_range, f"{name} holds a number out of range")
        return array

    def arrays(self, prefix: str) -> dict[str, Array]:
        """The flat arrays whose names have some prefix, by the rest of their names."""
        return {name.removeprefix(prefix): self.array(name) for name in self.names if name.startswith(prefix)}

    def words(self, name: str) -> pl.Series:
        """A vocabulary."""
        words = self.table(name)["word"]
        require(words.dtype == pl.String and words.drop_nulls().n_unique() == len(words), f"{name} repeats a word")
        return words


class FolderParts(StoredParts):
    """The files that a manifest lists. Each has its stated size and checksum, and arrays are memory-mapped."""

    def __init__(self, folder: Path, files: Mapping[str, FileRecord]) -> None:
        self.names, self.paths = files.keys(), dict[str, Path]()
        for name, entry in files.items():
            file = entry.file
            require(re.fullmatch(r"([\w-]+/)?[\w-]+\.(npy|parquet)", file), f"it lists the file {file!r}")
            path = self.paths[name] = folder.resolve() / file
            require(path.is_file(), f"{file} is missing")
            size = path.stat().st_size
            require(size == entry.bytes, f"{file} is truncated or altered: {size:,} bytes, not {entry.bytes:,}")
        digests = parallel.each(sha256_of, zip(self.paths.values()), local=True)
        for entry, digest in zip(files.values(), digests, strict=True):
            require(digest == entry.sha256, f"{entry.file} does not match its checksum")

    def table(self, name: str) -> pl.DataFrame:
        """A table, read whole."""
        return pl.read_parquet(self.paths[name].read_bytes())

    def _array(self, name: str) -> Array:
        return releasable(np.lib.format.open_memmap(self.paths[name], mode="r"))

    def text(self, pages: int) -> PageTexts | None:
        """The running text, if there is any."""
        paths, first = sorted(path for name, path in self.paths.items() if name.startswith("text/")), 0
        if not paths:
            return None
        require(paths == sorted(paths[0].parent.glob("[0-9]*.parquet")), "its text has files that it does not list")
        for path in paths:
            table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            require(table.collect_schema() == {"row": pl.UInt32, "text": pl.String}, "its text lacks a column")
            rows = table.select("row").collect().to_series().to_numpy()
            require(int(path.stem) == first and np.array_equal(rows, np.arange(len(rows))), "its text skips a page")
            first += len(rows)
        require(first == pages, f"it has the text of {first:,} pages, not {pages:,}")
        return PageTexts(paths[0].parent)


class ZipParts(StoredParts):
    """The Parquet files in a zip, which has checksums of its own. An array is a table of one column."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.members = {name.removesuffix(".parquet"): name for name in archive.namelist()}
        self.names = self.members.keys()

    def table(self, name: str) -> pl.DataFrame:
        """A table, read whole."""
        return pl.read_parquet(self.archive.read(self.members[name]))

    def _array(self, name: str) -> Array:
        return self.table(name).to_series().to_numpy()


def as_table(part: Part) -> pl.DataFrame:
    """A part as Parquet holds it."""
    if isinstance(part, np.ndarray):
        return pl.DataFrame({"value": part})
    return part.to_frame("word") if isinstance(part, pl.Series) else part
