"""The source that a file's place suggests."""

from collections.abc import Sequence
from dataclasses import replace

from authorless.read.files import File, split_name

SUBFOLDERS, FOLDERS, FILE_NAMES = "subfolders", "the folders given", "file names"
PLACES = (SUBFOLDERS, FOLDERS, FILE_NAMES)


def placed(files: Sequence[File], folder: str | None = None) -> list[File]:
    """Give the files of one folder their sources: its subfolders, or else its files.

    A file that lies beside the subfolders has no source. `folder` is the folder's name if it is one of several: it
    then starts each file's name, and is the source if there are no subfolders.
    """
    nested = any("/" in file.name for file in files)
    origin = SUBFOLDERS if nested else FOLDERS if folder else FILE_NAMES

    def source(name: str) -> str | None:
        if nested:
            return name.partition("/")[0] if "/" in name else None
        return folder or split_name(name)[0]

    prefix = f"{folder}/" if folder else ""
    return [replace(file, name=prefix + file.name, source=source(file.name), origin=origin) for file in files]
