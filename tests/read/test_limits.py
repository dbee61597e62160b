import gzip
import io
import zipfile

import pytest
import xlsxwriter

from authorless.errors import UserError


def zipped(name, content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        archive.writestr(name, content)
    return out.getvalue()


def test_a_decompression_bomb_is_refused(read_all, write):
    megabyte = gzip.compress(b"a" * (1 << 20))
    with pytest.raises(UserError, match="more than 200 times"):
        read_all(write("bomb.txt.gz", megabyte * 500))


@pytest.mark.parametrize("name", ["bomb.zip", "bomb.xlsx"])
def test_a_zip_is_refused_by_the_sizes_that_it_declares(read_all, write, name):
    with pytest.raises(UserError, match="more than 200 times"):
        read_all(write(name, zipped("a.txt", b"a" * (90 << 20))))


def test_archives_may_be_three_deep_and_no_more(read_all, write):
    three = zipped("b.zip", zipped("c.zip", zipped("a.txt", "found")))
    assert read_all(write("three.zip", three)).texts == ["found"]
    with pytest.raises(UserError, match="more than 3 deep"):
        read_all(write("four.zip", zipped("a.zip", three)))


@pytest.mark.parametrize(
    ("name", "start"), [("a.txt", ""), ("a.html", ""), ("a.jsonl", '{"text": "'), ("a.csv", "id,text\n1,")]
)
def test_a_document_past_the_limit_is_refused(read_all, write, monkeypatch, name, start):
    monkeypatch.setattr("authorless.read.limits.DOCUMENT_BYTES", 1 << 20)
    with pytest.raises(UserError, match="over 1 MB"):
        read_all(write(name, start + "word " * (3 << 20)))


def test_a_table_of_thousands_of_columns_is_refused(read_all, write):
    with pytest.raises(UserError, match="3,001 columns"):
        read_all(write("t.csv", "text" + "".join(f",c{n}" for n in range(3000))))


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(read_all, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(UserError, match="1,048,576 rows and 16,384 columns"):
        read_all(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY x SYSTEM "{secret}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % d SYSTEM "{dtd}"> %d;]'],
)
def test_xml_loads_nothing_from_another_file(read_all, write, doctype):
    files = {"secret": write("secret.txt", "secret").as_uri(), "dtd": write("a.dtd", '<!ENTITY x "secret">').as_uri()}
    with pytest.raises(UserError, match="never loaded"):
        read_all(write("a.xml", f"<!DOCTYPE a {doctype.format(**files)}><a>&x;</a>"))


def test_entities_that_multiply_are_refused(read_all, write):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(UserError, match="not well-formed XML"):
        read_all(write("a.xml", f"<!DOCTYPE a [{entities}]><a>&e10;</a>"))


@pytest.mark.parametrize("name", ["a.xml", "a.html"])
def test_markup_nested_too_deeply_is_refused_rather_than_cut(read_all, write, name):
    assert read_all(write(name, "<div>" * 1000 + "deep" + "</div>" * 1000)).texts == ["deep"]
    with pytest.raises(UserError, match="depth"):
        read_all(write(name, "<div>" * 5000 + "deep" + "</div>" * 5000))
