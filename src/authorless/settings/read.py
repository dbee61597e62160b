"""Settings for reading the input."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any, Protocol

from authorless.settings.options import StageSettings, option


class _Frame(Protocol):
    @property
    def columns(self) -> Any: ...


class _Matrix(Protocol):
    def tocsr(self) -> Any: ...


Inputs = str | PathLike[str] | Iterable[Any] | _Frame | _Matrix


@dataclass(frozen=True, kw_only=True)
class ReadSettings(StageSettings):
    """Reading"""

    text: str | None = option(None, "Column that holds the text. Found by name if not given.", metavar="COLUMN")
    source: tuple[str, ...] = option(
        (),
        "Column that holds the source to see past, such as the author, or `decade`. May be repeated.",
        metavar="COLUMN",
    )
    id: str | None = option(None, "Column that identifies a document. Found by name if not given.", metavar="COLUMN")
    time: str | None = option(None, "Column that holds a year or a date, or `file` for file names.", metavar="COLUMN")
    metadata: Any = option(None, "Table of further columns, joined by id or file name.", metavar="FILE")
    encoding: str | None = option(None, "Encoding of the files. Detected if not given.", metavar="NAME")
    skip_bad_files: bool = option(False, "List files that cannot be read and go on, instead of stopping.")
    sources: Any = option(None, "The source of each text in a list or row in a matrix.", python_only=True)
    ids: Any = option(None, "The id of each text in a list or row in a matrix.", python_only=True)
