"""Words a second in reading each format, beside a plain loop over its library; and memory at ten times the files.

The plain loop only takes the text out, on one core. Ours uses every core, and its time includes the start of its
processes, the removal of running heads and quoted replies, and the rejoining of words. The `peers` extra has the
libraries. Memory is the peak of the sum over all processes.
"""

import argparse
import email
import mailbox
import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from email import policy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import psutil
from lxml import etree, html

from authorless.read import read
from authorless.settings import ReadSettings
from benchmarks.generated import FUNCTION_WORDS, SYLLABLES
from tests import written_documents as written

LINE, PAGE, LINES = 10, 50, 500  # words of a line, lines of a page, lines of a file
DISTINCT = 8  # files of each format; the others are links to these
MEMORY = "PDF", "DOCX", "mbox"


def _lines(seed: int, count: int = LINES) -> list[str]:
    rng = np.random.default_rng(seed)
    words = [*FUNCTION_WORDS, *("".join(rng.choice(SYLLABLES, 3)) for _ in range(3000))]
    chances = 1 / np.arange(1, len(words) + 1)
    return [" ".join(line) for line in rng.choice(words, (count, LINE), p=chances / chances.sum()).tolist()]


def _grouped(lines: list[str], size: int) -> list[list[str]]:
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def _paragraphs(lines: list[str], around: str, line: Callable[[str], str] = "{} ".format) -> str:
    return "".join(around.format("".join(map(line, group))) for group in _grouped(lines, 5))


def _pdf(lines: list[str]) -> bytes:
    return written.pdf(*("\n".join(["A History", *page, str(n)]) for n, page in enumerate(_grouped(lines, PAGE), 1)))


def _table(kind: str) -> Callable[[list[str]], bytes]:
    def content(lines: list[str]) -> bytes:
        import pyreadstat

        table = pl.DataFrame({"author": "Ann", "text": [" ".join(group) for group in _grouped(lines * 40, 10)]})
        with tempfile.TemporaryDirectory() as folder:
            save = pl.DataFrame.write_ipc if kind == "feather" else getattr(pyreadstat, f"write_{kind}")
            save(table, f"{folder}/table")
            return Path(folder, "table").read_bytes()

    return content


def _pypdfium2(path: Path) -> Any:
    import pypdfium2

    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def _python_docx(path: Path) -> Any:
    import docx

    return [paragraph.text for paragraph in docx.Document(str(path)).paragraphs]


def _zipped_text(path: Path) -> Any:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xhtml", "content.xml", "document.xml"))]
        return [" ".join(etree.fromstring(archive.read(name)).itertext()) for name in names]


def _striprtf(path: Path) -> Any:
    from striprtf.striprtf import rtf_to_text

    return rtf_to_text(path.read_text())


def _webvtt(path: Path) -> Any:
    import webvtt

    return [cue.text for cue in (webvtt.from_srt if path.suffix == ".srt" else webvtt.read)(str(path))]


def _mail(content: bytes) -> Any:
    message = email.message_from_bytes(content, policy=policy.default)
    return message["from"], message["date"], message["subject"], message.get_body().get_content()


def _mailbox(path: Path) -> Any:
    box = mailbox.mbox(path)
    return [_mail(box.get_bytes(key)) for key in box.iterkeys()]


def _pyreadstat(path: Path) -> Any:
    import pyreadstat

    return getattr(pyreadstat, f"read_{path.suffix[1:]}")(path, output_format="dict")


class Format(NamedTuple):
    """How to write a file, how many make a few seconds' work, and how a library alone reads one."""

    suffix: str
    files: int
    content: Callable[[list[str]], str | bytes]
    library: str
    plain: Callable[[Path], Any]


FORMATS = {
    "PDF": Format(".pdf", 250, _pdf, "pypdfium2", _pypdfium2),
    "DOCX": Format(
        ".docx",
        600,
        lambda lines: written.zipped(
            written.docx_parts(_paragraphs(lines, "<w:p>{}</w:p>", lambda x: written.run(x + " ")))
        ),
        "python-docx",
        _python_docx,
    ),
    "ODT": Format(
        ".odt",
        1500,
        lambda lines: written.zipped(written.odt_parts(_paragraphs(lines, "<text:p>{}</text:p>"))),
        "lxml",
        _zipped_text,
    ),
    "EPUB": Format(
        ".epub",
        1000,
        lambda lines: written.zipped(written.epub_parts(*(_paragraphs(c, "<p>{}</p>") for c in _grouped(lines, 250)))),
        "lxml",
        _zipped_text,
    ),
    "RTF": Format(".rtf", 200, lambda lines: r"{\rtf1 " + _paragraphs(lines, "{}\\par\n") + "}", "striprtf", _striprtf),
    "ALTO": Format(".xml", 200, written.alto, "lxml", lambda path: etree.parse(path).xpath("//@CONTENT")),
    "hOCR": Format(
        ".hocr",
        200,
        lambda lines: written.hocr(*_grouped(lines, PAGE)),
        "lxml",
        lambda p: html.parse(p).xpath("string()"),
    ),
    "SRT": Format(".srt", 300, written.srt, "webvtt-py", _webvtt),
    "VTT": Format(".vtt", 300, written.vtt, "webvtt-py", _webvtt),
    "e-mail": Format(
        ".eml", 5000, lambda lines: written.message("\n".join(lines[:PAGE])), "email", lambda p: _mail(p.read_bytes())
    ),
    "mbox": Format(
        ".mbox",
        500,
        lambda lines: written.mbox(*(written.message("\n".join(page)) for page in _grouped(lines, PAGE))),
        "mailbox",
        _mailbox,
    ),
    "Stata": Format(".dta", 50, _table("dta"), "pyreadstat", _pyreadstat),
    "SPSS": Format(".sav", 50, _table("sav"), "pyreadstat", _pyreadstat),
    "Feather": Format(".feather", 50, _table("feather"), "Polars", lambda path: pl.read_ipc(path.read_bytes())),
}


def _write(name: str, count: int, folder: Path) -> None:
    kind = FORMATS[name]
    folder.mkdir()
    for number in range(count):
        path = folder / f"{number}{kind.suffix}"
        if number < DISTINCT:
            content = kind.content(_lines(number))
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            os.link(folder / f"{number % DISTINCT}{kind.suffix}", path)


def _plain_seconds(name: str, folder: Path) -> float:
    paths = sorted(folder.iterdir())
    FORMATS[name].plain(paths[0])  # which imports the library
    began = time.perf_counter()
    for path in paths:
        FORMATS[name].plain(path)
    return time.perf_counter() - began


def _texts(folder: Path) -> Iterator[pl.Series]:
    return (batch.text for batch in read(folder, ReadSettings()))


def _our_seconds(folder: Path) -> float:
    began = time.perf_counter()
    for _ in _texts(folder):
        pass
    return time.perf_counter() - began


def _words(folder: Path) -> int:
    return sum(len(text.split()) for texts in _texts(folder) for text in texts)


def _peak_mb(folder: Path) -> float:
    this, peak = psutil.Process(), 0
    reading = threading.Thread(target=_our_seconds, args=[folder])
    reading.start()
    while reading.is_alive():
        with suppress(psutil.Error):
            peak = max(peak, sum(process.memory_info().rss for process in [this, *this.children()]))
        reading.join(0.1)
    return peak / 1e6


def _afresh(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.documents", description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS), help=f"any of {', '.join(FORMATS)}")
    parser.add_argument("--scale", type=float, default=1, help="times as many files")
    parser.add_argument("--no-memory", action="store_true", help="measure only the speed")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:

        def folder_of(name: str, count: float) -> Path:
            if not (folder := Path(scratch, f"{name}-{round(count)}")).exists():
                _write(name, round(count), folder)
            return folder

        print("| Format | Files | Library | Its M words/s | Ours | Ratio |\n| --- | --- | --- | --- | --- | --- |")
        for name in asked.formats:
            count = round(FORMATS[name].files * asked.scale)
            words, folder = _words(folder_of(name, 1)) * count / 1e6, folder_of(name, count)
            plain, ours = words / _plain_seconds(name, folder), words / _our_seconds(folder)
            print(f"| {name} | {count:,} | {FORMATS[name].library} | {plain:.1f} | {ours:.1f} | {ours / plain:.2f}× |")
        if measured := [name for name in MEMORY if name in asked.formats and not asked.no_memory]:
            print("\n| Format | Files | Peak MB | With ten times the files |\n| --- | --- | --- | --- |")
        for name in measured:
            count = round(FORMATS[name].files * asked.scale)
            few, many = (_afresh(_peak_mb, folder_of(name, count * times)) for times in (1, 10))
            print(f"| {name} | {count:,} | {few:.0f} | {many:.0f} |")


if __name__ == "__main__":
    main()
