"""Fuzz the readers: whatever a file holds, the result must be documents or a `UserError`, and come quickly.

    python validation/fuzz_readers.py --cases 20000 --seed 0

Each case is a small valid file with a few random changes. Files that fail are kept, and their folder is printed.
"""

import argparse
import gzip
import io
import json
import random
import re
import sys
import tarfile
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
import pyreadstat

from authorless.read import read, read_table, read_words
from authorless.runtime.errors import UserError
from authorless.runtime.processes import Processes
from authorless.settings import ReadSettings

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import written_documents as written

SLOW_SECONDS = 5
WORKBOOKS = Path(__file__).parents[1] / "tests" / "read" / "workbooks"
RECORDS = [
    {"id": "007", "author": "Zoë", "date": "3/14/1850", "text": 'The "first" con-\ntent, here'},
    {"id": "8", "author": "NA", "date": "2 July 1804 6:00 pm", "text": "*** START OF THE PROJECT GUTENBERG X ***"},
]
PAGE = {"seq": "01", "body": {"tokenPosCount": {"sea": {"NN": 2}, "n't": {"RB": 1}}}}
STRUCTURES = {
    "array.json": RECORDS,
    "nested.json": {"results": [{"meta": {"author": "a", "tags": ["x"]}, "date": 1850, "text": ["a", "b"]}]},
    "volume.json": {"id": "a.1", "metadata": {"names": ["A, B 1850-"]}, "features": {"pages": [PAGE]}},
    "opinion.json": {"resource_uri": "/opinions/1/", "plain_text": "so", "html": "<p>so <b>held</b></p>"},
    "case.json": {"id": 1, "court": {"name": "A"}, "casebody": {"opinions": [{"text": "so held"}]}},
}
LINES = ["The con-", "stitution of 1850"]
NOTE = "<text:note><text:note-body><text:p>c</text:p></text:note-body></text:note>"
PACKAGES = {
    "letter.docx": written.docx_parts(f"<w:p>{written.run('a', '<w:vanish/>')}{written.run('b')}</w:p>", footnotes=""),
    "letter.odt": written.odt_parts(f"<text:p>a<text:s/><text:span>b</text:span>{NOTE}</text:p>"),
    "book.epub": written.epub_parts("<p>a</p>", "<aside>b</aside>"),
}
EDITED = "a<gap/>b <choice><sic>c</sic><corr>d</corr></choice><app><rdg>e</rdg></app><g ref='char:EOLhyphen'/>"
PEOPLE = "<person xml:id='A'><persName><surname>A</surname></persName><affiliation ref='#p' to='1900'/></person>"
PARTS = (
    "--b\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: base64\n\nPHA+YTwvcD4=\n--b\n\n> b\n--b--"
)
MAIL = written.message(PARTS, "=?utf-8?q?Zo=C3=AB?= <z@example.org>", "Content-Type: multipart/mixed; boundary=b\n")
DOCUMENTS = {
    "edition.xml": written.tei(EDITED, author="<author><persName>A</persName></author>", source="<date>1850</date>"),
    "sittings.xml": f"<teiCorpus><teiHeader>{PEOPLE}<org xml:id='p' role='politicalParty'/></teiHeader>"
    + written.tei("<u who='#A'>so said</u>")
    + "<include href='a/b.xml'/></teiCorpus>",
    "mets.xml": "<mets><titleInfo><title>T</title></titleInfo><FLocat href='file://./a.xml'/></mets>",
    "alto.xml": written.alto(LINES),
    "page.xml": written.page_xml(LINES),
    "scan.hocr": written.hocr(LINES, LINES),
    "film.srt": written.srt(LINES),
    "film.vtt": written.vtt(LINES),
    "letter.eml": MAIL,
    "letters.mbox": written.mbox(MAIL, written.message("so")),
    "letter.rtf": r"{\rtf1\ansicpg1252{\fonttbl{\f0\fcharset204 A;}}\f0\'e9\uc1\u233?{\footnote b}{\pict\bin1 a}}",
    "cells.txt": r"<p>a&amp;amp;b \u2019\xe2\x80 _x000D_ <U+2019> con-\ntent</p>",
}
VALUES = [None, True, -1, 2**70, 1.5, float("nan"), "", "\ud83d", [], {}, [[1]], [{"a": []}], {"text": 1}]
PIECES = [*(bytes([byte]) for byte in b"\"',;|\t\r\n\0\xff\xc3[]{}<>&:\\ 9"), b"text", b"id", b"&amp;", b"^a*$"]


def saved_by(save: Callable[[pl.DataFrame, Path], object]) -> bytes:
    """A small table, as a library that needs a path writes it."""
    with tempfile.TemporaryDirectory() as folder:
        save(pl.DataFrame({"author": ["Ann", "Bo"], "text": ["sea ship", "law"]}), path := Path(folder, "table"))
        return path.read_bytes()


def samples() -> dict[str, bytes]:
    """A valid file of each format."""
    table, parquet, zipped, tarred = pl.DataFrame(RECORDS), io.BytesIO(), io.BytesIO(), io.BytesIO()
    workbook, csv = io.BytesIO(), table.write_csv().encode()
    table.write_parquet(parquet)
    table.write_excel(workbook)
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/b.csv", csv)
    with tarfile.open(fileobj=tarred, mode="w:gz") as tar:
        member = tarfile.TarInfo("a/b.csv")
        member.size = len(csv)
        tar.addfile(member, io.BytesIO(csv))
    header = "<teiHeader><titleStmt><author>A</author></titleStmt></teiHeader>"
    workbooks = {path.name: path.read_bytes() for path in sorted(WORKBOOKS.iterdir())}
    return (
        workbooks
        | {
            "table.csv": csv,
            "table.tsv": table.write_csv(separator="\t").encode(),
            "mallet.tsv": b'a#1\tAnn\t"sea ship\na#2\tBo\tlaw court"\n',
            "unicode.txt": table.write_csv(separator="\t").encode("utf-16"),
            "lines.jsonl": table.write_ndjson().encode(),
            "page.html": b"<title>T</title><p>One <b>two</b><br>&eacute;<script>x</script>",
            "tei.xml": f"<TEI>{header}<text><p>a-<lb break='no'/>b<note>c</note></p></text></TEI>".encode(),
            "table.parquet": parquet.getvalue(),
            "table.feather": saved_by(partial(pl.DataFrame.write_ipc, compression="lz4")),
            "table.dta": saved_by(pyreadstat.write_dta),
            "table.sav": saved_by(pyreadstat.write_sav),
            "opinions.csv": b'id,plain_text,html_with_citations\n"1","So \\"held\\".",""\n"2","","<p>Law</p>"\n',
            "articles.jsonl": b'{"id": "a", "creator": ["Ann"], "unigramCount": {"sea": 2, "ship": 1}}\n',
            "table.xlsx": workbook.getvalue(),
            "table.csv.gz": gzip.compress(csv, mtime=0),
            "all.zip": zipped.getvalue(),
            "all.tgz": tarred.getvalue(),
        }
        | {
            "paper.pdf": written.pdf(
                "Head 1\ncon-", "Head 2\ntent", written.PICTURE, catalog="/PageLabels<</Nums[0<</S/D>>]>>"
            )
        }
        | {name: written.zipped(parts) for name, parts in PACKAGES.items()}
        | {name: text.encode() for name, text in DOCUMENTS.items()}
        | {name: json.dumps(value).encode() for name, value in STRUCTURES.items()}
    )


def with_changed_bytes(content: bytes, rng: random.Random) -> bytes:
    """Insert, delete, overwrite or repeat a few stretches."""
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.randbytes(1), content[start : start + 30] * 2])
        content = content[:start] + piece + content[start + rng.choice([0, 1, len(piece), 10]) :]
    return content


def with_changed_value(value: object, rng: random.Random) -> object:
    """Put a value of another type somewhere in a JSON structure."""
    if not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(VALUES)
    changed = value.copy()
    place = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed[place] = with_changed_value(value[place], rng)
    return changed


def outcome(path: Path, rng: random.Random) -> str:
    """Read a file in one of the ways that the package does."""
    try:
        if (way := rng.random()) < 0.1:
            read_table(path, ("id", "author"))
        elif way < 0.15:
            read_words(path)
        else:
            reading = read(path, ReadSettings(time="date" if way > 0.7 else None))
            count = sum(len(batch.documents) for batch in reading)
            assert count == reading.catalogue().documents["id"].drop_nulls().n_unique() > 0
    except UserError:
        return "refused"
    except (Exception, pl.exceptions.PanicException):
        print(path, traceback.format_exc(limit=-3))
        return "crashed"
    return "read"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the samples whose names match")
    options = parser.parse_args()
    # A process for each PDF would take most of the time, and would turn a crash into a refusal.
    Processes.call = lambda _, function, *arguments: function(*arguments)
    rng, valid, counts = random.Random(options.seed), samples(), Counter[str]()
    folder = Path(tempfile.mkdtemp(prefix="fuzz-"))
    for case in range(options.cases):
        name = rng.choice([name for name in valid if re.search(options.only, name)])
        path = folder / f"{case}-{name}"
        if name in STRUCTURES and rng.random() < 0.7:
            path.write_text(json.dumps(with_changed_value(STRUCTURES[name], rng)))
        elif name in PACKAGES and rng.random() < 0.7:  # a change to the archive's bytes seldom passes its checksum
            part, content = rng.choice(list(PACKAGES[name].items()))
            path.write_bytes(written.zipped(PACKAGES[name] | {part: with_changed_bytes(content.encode(), rng)}))
        else:
            path.write_bytes(with_changed_bytes(valid[name], rng))
        started = time.process_time()
        result = outcome(path, rng)
        result = "slow" if time.process_time() - started > SLOW_SECONDS else result
        counts[result] += 1
        if result in ("read", "refused"):
            path.unlink()
    print(", ".join(f"{counts[result]:,} {result}" for result in ("read", "refused", "crashed", "slow")))
    if failed := counts["crashed"] + counts["slow"]:
        print(f"The files that failed are in {folder}")
    else:
        folder.rmdir()
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
