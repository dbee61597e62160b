"""The manifest of a `model` folder: everything about a job that is not an array or a table."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import msgspec

from authorless.data.preparation import Preparation
from authorless.data.state import History
from authorless.run.edits import Edit

FORMAT_VERSION = 2


class FileRecord(msgspec.Struct, frozen=True):
    """Where a part is, from the manifest's folder, with its size and checksum."""

    file: str
    bytes: int
    sha256: str


class CorpusRecord(msgspec.Struct, frozen=True):
    """The fields of a `Corpus` that have these names."""

    ordered: bool
    preparation: Preparation
    tag_names: tuple[str, ...]


class CatalogueRecord(msgspec.Struct, frozen=True):
    """A `Catalogue` without its table."""

    source_columns: tuple[str, ...]
    source_origin: str
    columns: tuple[str, ...]
    notes: tuple[str, ...]


class StateRecord(msgspec.Struct, frozen=True):
    """A `State` without its arrays."""

    alpha: list[float]
    beta: float
    history: History


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The fields of a `Job` that have these names, and the files of its other parts.

    Attributes:
        journal: the name of the run's journal. It stays while the run is trained further, and no later run has it.
    """

    format_version: int = FORMAT_VERSION
    release: str
    imported: str | None = None
    settings: dict[str, Any]
    corpus: CorpusRecord
    catalogue: CatalogueRecord
    state: StateRecord | None
    edits: tuple[Edit, ...]
    notes: tuple[str, ...]
    labels: dict[int, str]
    annotations: dict[int, str]
    journal: str
    seconds: dict[str, float]
    files: dict[str, FileRecord]

    def text(self) -> str:
        """The manifest as JSON, with its checksum."""
        contents = msgspec.to_builtins(self, str_keys=True)
        return json.dumps(contents | {"sha256": checksum_of(contents)}, indent=1)


def checksum_of(contents: Mapping[str, Any]) -> str:
    """The checksum of a JSON object's contents apart from `sha256`, however they are laid out."""
    rest = {key: value for key, value in contents.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()
