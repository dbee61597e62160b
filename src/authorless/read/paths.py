"""The paths and patterns that the user gave."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from authorless.read.archives import SUFFIXES
from authorless.read.files import split_name
from authorless.read.formats import READERS
from authorless.runtime.errors import UserError
from authorless.settings.prepare import LIST_SEPARATOR


def expanded(given: str | os.PathLike[str]) -> list[Path]:
    """The file or folder at a path, or else those that it matches as a pattern."""
    name = os.path.expanduser(given)  # noqa: PTH111
    if os.path.exists(name):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return [Path(name)]
    is_pattern = len(name) < 1000 and "\0" not in name and re.search(r"[*?[]", name)
    return sorted(map(Path, glob.glob(name, recursive=True))) if is_pattern else []  # noqa: PTH207


def existing(inputs: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """The files and folders that the inputs name, each once."""
    paths: dict[Path, Path] = {}
    for given in inputs:
        if not (matches := expanded(given)):
            hint = ' If these are texts, give them as {"text": [...]}.' * isinstance(given, str)
            raise UserError(
                f"There is no file or folder {os.fspath(given)[:200]!r} (looking from {str(Path.cwd())!r}). "
                f"Check the spelling.{hint}"
            )
        # A pattern such as books/** matches each folder as well as the files in it.
        for path in (match for match in matches if "**" not in os.fspath(given) or not match.is_dir()):
            paths.setdefault(path.resolve(), path)
    return list(paths.values())


def are_paths(items: Sequence[Any], *, may_be_words: bool) -> bool:
    """Whether a list's first items are paths: they are if half of them are meant as such, so that a typo is an error.

    Args:
        may_be_words: whether a few words can be the whole input, as they can for a trained model. Then `war` is a text
            beside a folder of that name, and so is `see notes.txt` if there is no such file.
    """

    def is_path(item: str) -> bool:
        if not 0 < len(item) < 1000 or "\n" in item or "://" in item:
            return False
        folder, slash, _ = item.replace("\\", "/").rpartition("/")
        has_suffix = split_name(item)[1] in {*READERS, *SUFFIXES} - {""}
        if may_be_words and not (slash or has_suffix):
            return False
        if item.strip("*? ") and (os.path.isdir(os.path.expanduser(folder)) or ("**" not in item and expanded(item))):  # noqa: PTH111, PTH112
            return True
        return (has_suffix or item.endswith(("/", "\\"))) and not (may_be_words and " " in item)

    if not items or not all(isinstance(item, str) for item in items):
        return any(isinstance(item, os.PathLike) for item in items)
    single_words = not may_be_words and all(re.fullmatch(r"[!-~]{1,260}", item) for item in items)
    return single_words or 2 * sum(map(is_path, items)) >= len(items)


def named_paths(*given: Any) -> Iterator[Path]:
    """The files and folders that some inputs and options name or match. Any other value is passed over."""
    for value in given:
        if isinstance(value, str) and LIST_SEPARATOR in value:
            yield from named_paths(*value.split(LIST_SEPARATOR))
        items = value if isinstance(value, list | tuple) else [value]
        matches = (expanded(item) if isinstance(item, str | os.PathLike) else [] for item in items)
        # The first item that is no path shows that the list is one of texts or words.
        yield from (path for paths in takewhile(bool, matches) for path in paths if path.exists())


def spare_inputs(outputs: Iterable[Path], *inputs: Any) -> None:
    """Refuse to write over a file that the inputs name, match or hold. Each input is whatever `read` takes."""
    for output in filter(Path.is_file, outputs):
        holders = [output, *output.resolve().parents]
        if any(path.samefile(holder) for path in named_paths(*inputs) for holder in holders):
            raise UserError(f"{str(output)!r} is an input, so it is never replaced. Choose another name with -o.")
