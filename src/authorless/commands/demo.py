"""`demo`: `fit --baseline` on the bundled sample."""

import os
from importlib import resources
from typing import Any

from authorless.commands.fit import fit
from authorless.model import Model


def demo(output: str | os.PathLike[str] | None = None, **options: Any) -> Model:
    """Model eleven English classics by seven authors, with and without subsampling. Takes the options of `fit`."""
    with resources.as_file(resources.files("authorless.sample") / "classics.jsonl.xz") as sample:
        return fit(sample, output, **{"baseline": True} | options)
