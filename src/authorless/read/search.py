"""Which files to read, in folders and archives."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import polars as pl

from authorless.read import archives
from authorless.read.files import FILE_NAMES, FOLDERS, SUBFOLDERS, File, split_name
from authorless.read.formats import READERS
from authorless.read.limits import BadFileError
from authorless.read.reader import Request
from authorless.runtime.scratch import scratch_folder

_ABOUT_THE_TEXTS = re.compile(r"readme|licen[cs]e|copying|(?:volume|cases|reporter|volumes)?metadata", re.IGNORECASE)
_NEEDS_CONVERTING = (".doc", ".msg", ".pst", ".pages", ".wpd", ".pptx", ".mobi", ".djvu")
_OURS = "what authorless wrote"
# A folder with all the entries of one of these is a run, a model, a study, a comparison or an export.
_OUR_FOLDERS = (
    {"model", "summary.json"}, {"report.html", "summary.json"}, {"authorless.json"},
    {"study-unfinished"}, {".comparison"}, {".exported-by-authorless"},
)  # fmt: skip
_BESIDE_SUBSAMPLED = (".removed.csv", ".rows.csv", ".vocabulary.txt")
_SUBSAMPLED = re.compile(rb'[^\t ]+\t[^\t ]+\t(?!text$)[^\t,]+$|\{"id":".*?","document_id":|id,document_id,')
_OUR_TABLE = re.compile(rb",page,share,text,citation\b|,unknown_words,")


class Search:
    """Finds the files to read, and keeps account of those left out."""

    def __init__(self, request: Request) -> None:
        self.skipped: dict[str, list[str]] = defaultdict(list)  # names, by the reason
        self.bad: list[tuple[File, BadFileError]] = []
        self.scratch: tempfile.TemporaryDirectory[str] | None = None
        self.seen: set[str] = set()
        given = request.metadata
        self.metadata = str(Path(given).expanduser().resolve()) if isinstance(given, str | os.PathLike) else None

    def files(self, paths: Sequence[Path]) -> list[File]:
        """The files to read, in the order given; those of a folder or an archive in the order of their names."""
        folders = {path for path in paths if path.is_dir() or split_name(path.name)[1] in archives.SUFFIXES}
        contents = self._loose([path for path in paths if path not in folders], alone=len(paths) == 1)
        contents |= {p: self._folder(p) if p.is_dir() else self._archive(p) for p in paths if p in folders}
        repeats = self._repeats({_slashed(file): file for files in contents.values() for file in files})
        kept = ((path, [file for file in files if _slashed(file) not in repeats]) for path, files in contents.items())
        contents = {path: files for path, files in kept if files}
        # Files that were named one by one count as a folder together.
        names = _below_common_folder([path for path in contents if path not in folders])
        placed = _placed([replace(contents[path][0], name=name) for path, name in names.items()])
        contents |= {path: [file] for path, file in zip(names, placed, strict=True)}
        labels = _below_common_folder([path for path in contents if path in folders])
        for path, label in labels.items():
            label = label if path.is_dir() else split_name(label)[0]
            contents[path] = _placed(contents[path], label if len(labels) > 1 else None)
        return [file for path in paths for file in contents.get(path, ())]

    def close(self) -> None:
        """Delete what was unpacked."""
        if self.scratch:
            self.scratch.cleanup()

    def _loose(self, paths: list[Path], *, alone: bool) -> dict[Path, list[File]]:
        """The files that were named or matched, without those in our own folders."""
        names = _below_common_folder(paths)
        below = {path.absolute().parents[n] for path, name in names.items() for n in range(name.count("/"))}
        ours = {folder for folder in below if _is_ours({entry.name for entry in folder.iterdir()})}
        self.skipped[_OURS] += sorted(map(str, ours))
        files = {path: File.at(path) for path in paths if not ours or ours.isdisjoint(path.absolute().parents)}
        trusted = alone and all(file.suffix not in _NEEDS_CONVERTING for file in files.values())
        return {p: [file] for p, file in files.items() if trusted or self._keeps(file, str(p.resolve()), p.name)}

    def _repeats(self, files: dict[str, File]) -> set[str]:
        """The files that only repeat others' texts."""
        ours, copies = files.keys() & _our_files(files), files.keys() & _copies_of_cases(files)
        if len(ours) == len(files):  # then they are what is meant
            ours = {path for path in ours if path.endswith(_BESIDE_SUBSAMPLED)}
        self.skipped[_OURS] += sorted(ours)
        self.skipped["copies of the cases in JSON"] += sorted(copies)
        return ours | copies

    def _folder(self, folder: Path) -> list[File]:
        return sorted(self._walk(str(folder), str(folder.resolve()), ""), key=lambda file: file.name.split("/"))

    def _walk(self, folder: str, real: str, prefix: str) -> Iterator[File]:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            self.bad.append((File(folder, folder, prefix, 0), BadFileError(f"it cannot be opened ({error}).")))
            return
        if _is_ours({entry.name for entry in entries}):
            self.skipped[_OURS].append(folder)
            return
        for entry in entries:
            target = os.path.realpath(entry) if entry.is_symlink() else real + os.sep + entry.name
            name = prefix + _printable(entry.name)
            if not entry.is_dir():
                size = entry.stat().st_size if entry.is_file() else 0
                path = entry.path if entry.is_file() or not os.path.exists(target) else ""  # noqa: PTH110
                file = File(path, _printable(entry.path), name, size, found=True)
                if self._keeps(file, target, entry.name):
                    yield from self._inside(file) if file.suffix in archives.SUFFIXES else [file]
            elif _is_hidden(entry.name):
                self.skipped["hidden files"].append(_printable(entry.path))
            elif target in self.seen or (real + os.sep).startswith(target + os.sep):
                self.skipped["what was already read"].append(_printable(entry.path))
            else:
                self.seen.add(target)
                yield from self._walk(entry.path, target, name + "/")

    def _inside(self, archive: File) -> list[File]:
        """An archive in a folder counts as a subfolder, unless it only compresses one file."""
        members, stem = self._members(archive), split_name(archive.name)[0]
        folder, slash, base = stem.rpartition("/")
        if len(members) == 1 and base in (members[0].name, split_name(members[0].name)[0]):
            return [replace(members[0], name=folder + slash + members[0].name)]
        return [replace(member, name=f"{stem}/{member.name}") for member in members]

    def _archive(self, path: Path) -> list[File]:
        members = self._members(File.at(path))
        return [replace(members[0], found=False)] if len(members) == 1 else members

    def _members(self, archive: File) -> list[File]:
        """An archive's files, without the one folder that may wrap them all."""
        self.scratch = self.scratch or scratch_folder()
        try:
            members = archives.Unpacker(archive, Path(self.scratch.name)).members(archive, _is_readable)
        except BadFileError as error:
            self.bad.append((archive, error))
            return []
        listed: dict[str, set[str]] = defaultdict(set)
        for member in members:
            parts = member.name.split("/")
            for depth in range(max(0, len(parts) - 2), len(parts)):
                listed["/".join([*parts[:depth], ""])].add(parts[depth])
        runs = tuple(folder for folder, names in listed.items() if _is_ours(names))
        self.skipped[_OURS] += [f"{archive.shown}/{folder}" for folder in runs]
        kept = [file for file in members if not file.name.startswith(runs) and self._keeps(file, file.path, file.name)]
        if len({file.name.partition("/")[0] for file in kept}) == 1:
            kept = [replace(file, name=file.name.split("/", 1)[-1]) for file in kept]
        return sorted(kept, key=lambda file: file.name.split("/"))

    def _keeps(self, file: File, real_path: str, name: str) -> bool:
        stem = split_name(name.rpartition("/")[2])[0]
        if any(map(_is_hidden, name.split("/"))):
            why = "hidden files"
        elif not file.path or not _is_readable(name):
            why = "files that are in no format that can be read as text"
        elif real_path == self.metadata or (file.found and _ABOUT_THE_TEXTS.fullmatch(stem)):
            why = "files that describe the texts"
        elif real_path in self.seen:
            why = "what was already read"
        else:
            self.seen.add(real_path)
            return True
        self.skipped[why].append(file.shown)
        return False


def _slashed(file: File) -> str:
    return file.shown.replace(os.sep, "/")


def _is_readable(name: str) -> bool:
    suffix = split_name(name)[1]
    return (suffix in READERS or suffix in archives.SUFFIXES) and not any(map(_is_hidden, name.split("/")))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "_SUCCESS", "_metadata", "_common_metadata")


def _is_ours(entries: set[str]) -> bool:
    return any(marks <= entries for marks in _OUR_FOLDERS)


def _our_files(files: dict[str, File]) -> Iterator[str]:
    """The tables of `passages` and `infer`; and `NAME.removed.csv`, with what `subsample` wrote beside it."""
    for path, file in files.items():
        if path.endswith((".csv", ".parquet")) and _OUR_TABLE.search(_first_line(file)):
            yield path
        elif (name := path.removesuffix(".removed.csv")) != path:
            yield from (name + ending for ending in _BESIDE_SUBSAMPLED)
            named = (name + end + packed for end in (".tsv", ".txt", ".jsonl", ".parquet") for packed in ("", ".gz"))
            yield from (each for each in named if each in files and _SUBSAMPLED.match(_first_line(files[each])))


def _copies_of_cases(files: dict[str, File]) -> Iterator[str]:
    """The Caselaw Access Project has each case of a volume in JSON, HTML and PDF, and the volume in PDF too."""
    for path in files:
        if path.endswith(".json") and (case := re.fullmatch(r"(.*/|)(?:cases|json)/([^/]+)\.json", path)):
            copies = [f"{case[1]}html/{case[2]}.html", f"{case[1]}case-pdfs/{case[2]}.pdf", f"{case[1][:-1]}.pdf"]
            if files.keys() & copies and re.search(b'"(?:casebody|decision_date)"', _start(files[path])):
                yield from copies


def _start(file: File) -> bytes:
    with suppress(BadFileError):  # which is reported when the file is read
        return file.start()
    return b""


def _first_line(file: File) -> bytes:
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        if file.suffix == ".parquet":
            return ",".join(pl.scan_parquet(file.path, glob=False).collect_schema()).encode()
    return _start(file).partition(b"\n")[0]


def _printable(name: str) -> str:
    """A name that is not valid in the system's encoding cannot be stored as it is."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def _below_common_folder(paths: Sequence[Path]) -> dict[Path, str]:
    """Each path from the deepest folder that holds them all."""
    parts = [Path(os.path.abspath(path)).parts for path in paths]  # noqa: PTH100 (`resolve` would follow links)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*(each[:-1] for each in parts), strict=False))))
    return {path: _printable("/".join(each[shared:])) for path, each in zip(paths, parts, strict=True)}


def _placed(files: Sequence[File], folder: str | None = None) -> list[File]:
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
