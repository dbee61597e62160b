"""The file in which a large run keeps what follows from its trained state. It can be deleted at any time."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from authorless import __version__
from authorless.data.arrays import Array
from authorless.run.job import Job
from authorless.store.files import replacing
from authorless.store.manifest import Manifest, checksum_of

CACHE = "derived"  # a folder in `model`
LEAST_TOKENS = 1_000_000


class _Arrays(Mapping[str, Array]):
    """The arrays of an .npz file, each read when it is asked for. If the file has gone or is damaged, it is missing."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Array:
        try:
            with np.load(self.path) as arrays:
                return arrays[name]
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise KeyError(name) from error

    def __iter__(self) -> Iterator[str]:
        with np.load(self.path) as arrays:
            return iter(arrays.files)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _path(model_folder: Path, manifest: Manifest) -> Path:
    decisive = {"files": manifest.files, "state": manifest.state, "release": __version__}
    return model_folder / CACHE / f"trained-{checksum_of(msgspec.to_builtins(decisive))[:16]}.npz"


def restore(model_folder: Path, manifest: Manifest, job: Job) -> None:
    """Give a stored job what was kept for it, if anything was."""
    with suppress(KeyError):
        job.derived.restore(_Arrays(_path(model_folder, manifest).absolute()))


def keep(model_folder: Path, manifest: Manifest, job: Job) -> None:
    """Keep what follows from a stored job's state, if the job is large."""
    path = _path(model_folder, manifest)
    if len(job.corpus.prepared.word) >= LEAST_TOKENS and not path.exists():
        path.parent.mkdir(exist_ok=True)
        for old in path.parent.glob("trained-*.npz"):
            old.unlink(missing_ok=True)
        with replacing(path, internal=True) as temporary:
            np.savez(temporary, allow_pickle=False, **job.derived.arrays())
