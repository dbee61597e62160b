"""Temporary files and folders. Each is named after its process, so that a later one can clear up after a kill."""

import os
import re
import shutil
import socket
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import psutil

OUR_PREFIX = ".authorless-"  # of every lock and unfinished file

# A process's number means nothing on another machine, or in another container, that shares the folder.
_PLACE = f"{zlib.crc32(os.fsencode(socket.gethostname() + Path('/proc/self/ns/pid').resolve().name)):08x}"


def own_prefix() -> str:
    """How the names of this process's temporary files begin."""
    return f"{OUR_PREFIX}{_PLACE}-{os.getpid()}-"


def clear_leftovers(folder: Path) -> None:
    """Delete the temporary files and folders of processes that have ended."""
    for path in folder.glob(f"{OUR_PREFIX}{_PLACE}-*"):
        owner = re.match(rf"{OUR_PREFIX}{_PLACE}-([0-9]{{1,9}})-", path.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.unlink()


def scratch_folder() -> TemporaryDirectory[str]:
    """A folder among the system's temporary ones."""
    clear_leftovers(Path(gettempdir()))
    return TemporaryDirectory(prefix=own_prefix(), ignore_cleanup_errors=True)
