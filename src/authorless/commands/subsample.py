"""`subsample`: the treated corpus, for any other tool."""

import os
from pathlib import Path
from typing import Any

from authorless.errors import UserError
from authorless.interop.treated import Destination, TreatedCorpus
from authorless.settings import ComputeSettings, PrepareSettings, ReadSettings, Settings, TreatSettings, takes


@takes(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def subsample(
    inputs: Any, output: str | os.PathLike[str] | None = None, *, overwrite: bool = False, settings: Settings
) -> TreatedCorpus:
    """Read, prepare and treat exactly as `fit` does, and stop before training.

    Args:
        inputs: a path or several, a pandas or Polars frame, or texts with `sources=`.
        output: a `.tsv`, `.jsonl`, `.parquet` or `.mtx` file to write, with the table of removed words beside it.
        overwrite: replace those files if they exist.

    >>> texts = ["ahab " * 20 + "sea ship " * 20, "sea ship " * 20]
    >>> subsample(texts, sources=["Melville", "Conrad"], treatment="af-1", pretokenized=True).vocabulary
    ['sea', 'ship']
    """
    if output is not None:
        destination = Destination.named(output)
        given = inputs if isinstance(inputs, list | tuple) else [inputs]
        _spare(destination, [*given[:1000], settings.prepare.vocabulary, settings.read.metadata])
        destination.claim(overwrite)
    treated = TreatedCorpus.of(inputs, settings)
    if output is not None:
        treated.save(output, overwrite=overwrite)
    return treated


def _spare(destination: Destination, inputs: list[Any]) -> None:
    """Subsampling loses words, so its output never takes the place of its input."""
    # `os.path.isfile`, unlike `Path.is_file`, takes a text of any length for no file.
    read = [name for name in inputs if isinstance(name, str | os.PathLike) and os.path.isfile(name)]  # noqa: PTH113
    for file in filter(Path.exists, destination.files):
        if any(map(file.samefile, read)):
            raise UserError(f"{str(file)!r} is an input, so it is never replaced. Choose another name with -o.")
