"""Words a second in reading each format, beside a plain loop over its library; and memory at ten times the files.

The loop takes the text out of each file and hands it to `read`, as a user would without our reader, so that both end
at the same cleaned batches. The library's time alone is given too. Ours includes the start of its processes. The
`peers` and `stata` extras have the libraries. Memory is the peak of the sum over all processes.
"""

import argparse
import csv
import email
import io
import json
import mailbox
import multiprocessing
import os
import tempfile
import threading
from collections import Counter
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
from benchmarks.processes import Stopwatch
from tests import written_documents as written

LINE, PAGE, LINES = 10, 50, 500  # words of a line, lines of a page, lines of a file
DISTINCT = 8  # files of each format; the others are links to these
MEMORY = {"PDF": 200, "DOCX": 600, "mbox": 300}  # files, which are enough to start the processes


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

    return ["\f".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))]


def _python_docx(path: Path) -> Any:
    import docx

    return ["\n".join(paragraph.text for paragraph in docx.Document(str(path)).paragraphs)]


def _zipped_text(path: Path) -> Any:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xhtml", "content.xml", "document.xml"))]
        return ["\n".join(" ".join(etree.fromstring(archive.read(name)).itertext()) for name in names)]


def _striprtf(path: Path) -> Any:
    from striprtf.striprtf import rtf_to_text

    return [rtf_to_text(path.read_text())]


def _webvtt(path: Path) -> Any:
    import webvtt

    return ["\n".join(cue.text for cue in (webvtt.from_srt if path.suffix == ".srt" else webvtt.read)(str(path)))]


def _mail(content: bytes) -> Any:
    message = email.message_from_bytes(content, policy=policy.default)
    columns = {"author": str(message["from"]), "date": str(message["date"]), "subject": str(message["subject"])}
    return columns | {"text": message.get_body().get_content()}


def _mailbox(path: Path) -> Any:
    box = mailbox.mbox(path)
    return [_mail(box.get_bytes(key)) for key in box.iterkeys()]


def _pyreadstat(path: Path) -> Any:
    import pyreadstat

    return getattr(pyreadstat, f"read_{path.suffix[1:]}")(path, output_format="dict")[0]["text"]


def _courtlistener(lines: list[str]) -> str:
    rows = [("id", "plain_text", "html_with_citations", "author_str", "type")]
    rows += [(n, "", _paragraphs(lines, '<p class="a">{}</p>'), "Ann", "010combined") for n in range(10)]
    csv.writer(content := io.StringIO(), quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\").writerows(rows)
    return content.getvalue()


def _csv_and_lxml(path: Path) -> Any:
    with path.open(newline="") as file:
        rows = csv.DictReader(file, doublequote=False, escapechar="\\")
        return [str(html.fromstring(row["html_with_citations"]).text_content()) for row in rows]


def _constellate(lines: list[str]) -> str:
    counts = Counter(" ".join(lines).split())
    return "".join(json.dumps({"id": f"a{n}", "creator": ["Ann"], "unigramCount": counts}) + "\n" for n in range(10))


def _json(path: Path) -> Any:
    counts = (json.loads(line)["unigramCount"] for line in path.read_text().splitlines())
    return ["".join(f"{word} " * count for word, count in each.items()) for each in counts]


class Format(NamedTuple):
    """How to write a file, how many make a few seconds' work, and how a library alone gets its documents."""

    suffix: str
    files: int
    content: Callable[[list[str]], str | bytes]
    library: str
    plain: Callable[[Path], Any]


FORMATS = {
    "PDF": Format(".pdf", 400, _pdf, "pypdfium2", _pypdfium2),
    "DOCX": Format(
        ".docx",
        400,
        lambda lines: written.zipped(
            written.docx_parts(_paragraphs(lines, "<w:p>{}</w:p>", lambda x: written.run(x + " ")))
        ),
        "python-docx",
        _python_docx,
    ),
    "ODT": Format(
        ".odt",
        3000,
        lambda lines: written.zipped(written.odt_parts(_paragraphs(lines, "<text:p>{}</text:p>"))),
        "lxml",
        _zipped_text,
    ),
    "EPUB": Format(
        ".epub",
        2500,
        lambda lines: written.zipped(written.epub_parts(*(_paragraphs(c, "<p>{}</p>") for c in _grouped(lines, 250)))),
        "lxml",
        _zipped_text,
    ),
    "RTF": Format(".rtf", 250, lambda lines: r"{\rtf1 " + _paragraphs(lines, "{}\\par\n") + "}", "striprtf", _striprtf),
    "ALTO": Format(".xml", 200, written.alto, "lxml", lambda path: [" ".join(etree.parse(path).xpath("//@CONTENT"))]),
    "hOCR": Format(
        ".hocr",
        400,
        lambda lines: written.hocr(*_grouped(lines, PAGE)),
        "lxml",
        lambda p: [str(html.parse(p).xpath("string()"))],
    ),
    "SRT": Format(".srt", 350, written.srt, "webvtt-py", _webvtt),
    "VTT": Format(".vtt", 350, written.vtt, "webvtt-py", _webvtt),
    "e-mail": Format(
        ".eml", 4000, lambda lines: written.message("\n".join(lines[:PAGE])), "email", lambda p: [_mail(p.read_bytes())]
    ),
    "mbox": Format(
        ".mbox",
        400,
        lambda lines: written.mbox(*(written.message("\n".join(page)) for page in _grouped(lines, PAGE))),
        "mailbox",
        _mailbox,
    ),
    "Stata": Format(".dta", 50, _table("dta"), "pyreadstat", _pyreadstat),
    "SPSS": Format(".sav", 50, _table("sav"), "pyreadstat", _pyreadstat),
    "Feather": Format(".feather", 50, _table("feather"), "Polars", lambda path: pl.read_ipc(path.read_bytes())["text"]),
    "CourtListener": Format(".csv", 200, _courtlistener, "csv and lxml", _csv_and_lxml),
    "Constellate": Format(".jsonl", 200, _constellate, "json", _json),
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


def _plain_seconds(name: str, folder: Path) -> tuple[float, float]:
    """The seconds in the library, and in all."""
    paths, library = sorted(folder.iterdir()), Stopwatch()
    FORMATS[name].plain(paths[0])  # which imports the library

    def documents() -> Iterator[Any]:
        for path in paths:
            with library:
                found = FORMATS[name].plain(path)
            yield from found

    seconds = _our_seconds(documents())
    return library.seconds, seconds


def _our_seconds(inputs: Any) -> float:
    with Stopwatch() as watch:
        for _ in read(inputs, ReadSettings()):
            pass
    return watch.seconds


def _words(folder: Path) -> int:
    batches = list(read(folder, ReadSettings()))
    counted = sum(batch.counts["count"].sum() for batch in batches if batch.counts is not None)
    return counted + sum(len(text.split()) for batch in batches if batch.text is not None for text in batch.text)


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

        print("| Format | Files | Library | M words/s: the library alone | The loop | Ours | Ours to the loop |")
        print("| --- " * 7 + "|")
        for name in asked.formats:
            count = round(FORMATS[name].files * asked.scale)
            words, folder = _words(folder_of(name, 1)) * count / 1e6, folder_of(name, count)
            alone, loop, ours = (words / seconds for seconds in (*_plain_seconds(name, folder), _our_seconds(folder)))
            speeds = f"{alone:.2f} | {loop:.2f} | {ours:.2f} | {ours / loop:.2f}×"
            print(f"| {name} | {count:,} | {FORMATS[name].library} | {speeds} |", flush=True)
        if measured := [name for name in MEMORY if name in asked.formats and not asked.no_memory]:
            print("\n| Format | Files | Peak MB | With ten times the files |\n| --- | --- | --- | --- |")
        for name in measured:
            count = round(MEMORY[name] * asked.scale)
            few, many = (_afresh(_peak_mb, folder_of(name, count * times)) for times in (1, 10))
            print(f"| {name} | {count:,} | {few:.0f} | {many:.0f} |")


if __name__ == "__main__":
    main()
