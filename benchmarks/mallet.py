"""Find or install Mallet, and run it with a larger heap than its launcher allows."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.processes import Finished, measured

HEAP = "3g"


def find(given: Path | None, cache: Path) -> Path | None:
    """The launcher: the one given, one on PATH, or one that micromamba installs into the cache."""
    installed = cache / "mallet" / "bin" / "mallet"
    if found := given or shutil.which("mallet"):
        return Path(found).resolve()
    if not installed.exists() and shutil.which("micromamba"):
        command = ["micromamba", "create", "--yes", "--quiet", "--prefix", cache / "mallet"]
        subprocess.run([*command, "--override-channels", "--channel", "conda-forge", "mallet"], check=True)
    return installed if installed.exists() else None


def run(launcher: Path | None, *arguments: Any) -> Finished:
    """Run one of Mallet's commands."""
    if launcher is None:
        raise RuntimeError("Mallet was not found. Put it or micromamba on PATH, or give --mallet.")
    # conda-forge's Java lies beside the launcher, and _JAVA_OPTIONS overrides the launcher's 1 GB.
    path = os.pathsep.join([str(launcher.parent), os.environ["PATH"]])
    return measured([launcher, *arguments], env=os.environ | {"PATH": path, "_JAVA_OPTIONS": f"-Xmx{HEAP}"})
