"""Input past a limit is refused with the reason, before it has taken much memory or time."""

import gzip
import io
import json
import random
import re
import struct
import subprocess
import sys
import tarfile
import zipfile
from functools import reduce
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from authorless.runtime.errors import UserError

MB = 1 << 20
WORKBOOKS = Path(__file__).parent / "workbooks"
# Reads each path on its input, with 1 GB more than its libraries take, and 10 s of processor time for each.
CAPPED = """
import resource, sys, time, psutil
from authorless import UserError
from authorless.runtime import parallel
from authorless.read import read
from authorless.settings import ComputeSettings, ReadSettings

read(["Start the threads"], ReadSettings()).catalogue()
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
for path in sys.stdin:
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 10, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    try:
        with parallel.using(ComputeSettings(threads=2)):
            print("Read", len(read(path.strip(), ReadSettings()).catalogue().documents), flush=True)
    except UserError as error:
        print(ascii(str(error)), flush=True)
"""


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def nested(depth):
    return reduce(lambda inner, _: zipped({"a.zip": inner}), range(depth - 1), zipped({"a.txt": "found"}))


def bomb(start=b"", megabytes=4000):
    """A gzip file may be a series of them."""
    return gzip.compress(start) + gzip.compress(b"a" * MB) * megabytes


def endless(start):
    """2 GB without a line break, packed less tightly than a bomb."""
    letters = "".join(random.Random(0).choices("abcdefgh ", k=8192)).encode()
    return gzip.compress(start.encode()) + gzip.compress(letters * (MB // 8192)) * 2000


def tar_bomb(kind):
    member = tarfile.TarInfo("a.txt")
    member.size, member.type = 4000 * MB, kind
    return bomb(member.tobuf())


def parquet(column):
    pl.select(text=column).write_parquet(out := io.BytesIO())
    return out.getvalue()


def feather(column):
    pl.select(text=column).write_ipc(out := io.BytesIO(), compression="zstd")
    return out.getvalue()


def stata():
    """Stata stores a long text once, however many rows have it."""
    pd.DataFrame({"text": ["a " * 50_000] * 6000}).to_stata(out := io.BytesIO(), version=118, convert_strl=["text"])
    return out.getvalue()


def changed(name, member, change):
    with zipfile.ZipFile(WORKBOOKS / name) as book:
        members = {name: book.read(name) for name in book.namelist()}
    return zipped(members | {member: change(members[member])})


def xlsx(cells):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for place, value in cells.items():
            sheet.write(place, value)
    return out.getvalue()


def stray_cell_in_ods(content):
    row = '<table:table-row><table:table-cell table:number-columns-repeated="16383"/>'
    row += '<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    return content.replace(b"</table:table>", row.encode())


def stray_cell_in_xlsb(sheet):
    size, end = b"\x94\x01\x10", b"\x92\x01\0"
    row, cell = b"\0\x19" + struct.pack("<I21x", 1048575), b"\5\x10" + struct.pack("<IId", 16383, 0, 1)
    return sheet.replace(size + bytes(16), size + struct.pack("<4I", 0, 1048575, 0, 16383)).replace(
        end, row + cell + end
    )


def wide(columns):
    return "id,text" + "".join(f",c{n}" for n in range(columns - 2)) + "\n"


def fields(count):
    return json.dumps({"text": "a"} | dict.fromkeys(map(str, range(count - 1)), 1)) + "\n"


def volume(count):
    return json.dumps({"id": "a", "features": {"pages": [{"seq": 1, "body": {"tokens": {"sea": {"NN": count}}}}]}})


def entities():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>&e10;</a>'


UNPACKS, LONG, FAR = (
    r"unpack to at least [\d,]+, more than",
    "over 256 MB. Split it",
    r"rows and [\d,]+ columns.*Delete",
)
PAST_A_LIMIT = {
    "bomb.txt.gz": (bomb, UNPACKS),
    "bomb.csv.gz": (lambda: bomb(b"id,text\n1,"), UNPACKS),
    "bomb.tgz": (lambda: tar_bomb(tarfile.REGTYPE), UNPACKS),
    "long-name.tgz": (lambda: tar_bomb(tarfile.GNUTYPE_LONGNAME), UNPACKS),
    "bomb.zip": (lambda: zipped({"a.txt": b"a" * 85 * MB}), UNPACKS),
    "inner-bomb.zip": (lambda: zipped({"a.txt.gz": bomb(megabytes=30)}), UNPACKS),
    "bomb.xlsx": (lambda: zipped({"a.xml": b"a" * 90 * MB}), UNPACKS),
    "repeats.parquet": (lambda: parquet(pl.repeat("a " * 100_000, 20_000).cast(pl.Categorical)), UNPACKS),
    "blanks.parquet": (lambda: parquet(pl.repeat(None, 10_000_000)), UNPACKS),
    "repeats.feather": (lambda: feather(pl.repeat("a " * 100_000, 20_000).cast(pl.Categorical)), UNPACKS),
    "blanks.feather": (lambda: feather(pl.repeat(None, 10_000_000)), UNPACKS),
    "repeats.dta": (stata, UNPACKS),
    "articles.json": (lambda: json.dumps({"unigramCount": {"sea": 4_000_000_000}}), LONG),
    "long.txt.gz": (lambda: endless(""), LONG),
    "long.jsonl.gz": (lambda: endless('{"text": "'), LONG),
    "long.json.gz": (lambda: endless('[{"text": "'), LONG),
    "long.csv.gz": (lambda: endless("id,text\n1,"), LONG),
    "counts.json": (lambda: volume(4_000_000_000), LONG),
    "wide.csv": (lambda: wide(30_000), "30,000 columns.*Keep only"),
    "wide.jsonl": (lambda: fields(30_000), "30,000 columns.*Keep only"),
    "sparse.csv": (lambda: wide(2000) + "1,a\n" * 300_000, FAR),
    "sparse.jsonl": (lambda: fields(2000) + fields(1) * 50_000, FAR),
    "stray.xlsx": (lambda: xlsx({"A1": "text", "XFD1048576": "stray"}), "1,048,576 rows and 16,384 columns"),
    "stray.xlsb": (lambda: changed("letters.xlsb", "xl/worksheets/sheet1.bin", stray_cell_in_xlsb), FAR),
    "stray.ods": (lambda: changed("letters.ods", "content.xml", stray_cell_in_ods), FAR),
    "deep.zip": (lambda: nested(4), "more than 3 deep"),
    "deep.json": (lambda: '{"text": "x", "a":' + '{"a":' * 33 + "1" + "}" * 34, "more than 32 deep"),
    "deeper.json": (lambda: "[" * 1_000_000, "nested too deeply"),
    "deep.xml": (lambda: "<div>" * 500_000 + "</div>" * 500_000, "2,048 deep"),
    "deep.html": (lambda: "<div>" * 500_000 + "</div>" * 500_000, "2,048 deep"),
    "entities.xml": (entities, "amplification"),
}


@pytest.fixture(scope="module")
def read_under_caps():
    """What another process says of a file. One serves for all, unless a cap ends it."""
    running = []

    def answer(path):
        if not running or running[-1].poll() is not None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            running.append(subprocess.Popen([sys.executable, "-c", CAPPED], **pipes))
        print(path, file=running[-1].stdin, flush=True)
        return running[-1].stdout.readline() or f"Ended with status {running[-1].wait()}"

    yield answer
    for process in running:
        process.communicate()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_under_caps_on_memory_and_time_a_file_past_a_limit_is_refused(read_under_caps, write, name):
    make, reason = PAST_A_LIMIT[name]
    said = read_under_caps(path := write(name, make()))
    path.unlink()
    assert re.search(f"Cannot read .*{name}.*{reason}", said), said


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("three.zip", nested(3)),
        ("a.xml", "<div>" * 2000 + "found" + "</div>" * 2000),
        ("a.html", "<div>" * 2000 + "found" + "</div>" * 2000),
        ("a.json", '{"text": "found", "a":' + '{"a":' * 32 + "1" + "}" * 33),
        ("a.csv", wide(2000) + "1,found"),
    ],
    ids=range(5),
)
def test_a_file_just_within_a_limit_is_read(read_all, write, name, content):
    assert read_all(write(name, content)).texts == ["found"]


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY x SYSTEM "{secret}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % d SYSTEM "{dtd}"> %d;]'],
)
def test_xml_loads_nothing_from_another_file(read_all, write, doctype):
    files = {"secret": write("secret.txt", "secret").as_uri(), "dtd": write("a.dtd", '<!ENTITY x "secret">').as_uri()}
    with pytest.raises(UserError, match="never loaded"):
        read_all(write("a.xml", f"<!DOCTYPE a {doctype.format(**files)}><a>&x;</a>"))
