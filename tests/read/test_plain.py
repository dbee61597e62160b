"""Plain text is prose, unless it is a table throughout or no text at all."""

import base64
import random

import pytest

from authorless.runtime.errors import UserError

STORY = "It was late, and the ship had not left.\nNobody spoke.\n\nThe tide turned, at last.\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Notes\n\n| Date | Author | Content |\n|---|---|---|\n| 1850 | Ann | a letter |\n\n" + STORY),
        ("a.md", "Date, Author, Content\n1850, Ann, a letter\n"),
        ("a.txt", "Date, Author, Content\n1850, Ann, a letter\n\n" + STORY),
        ("a.txt", "Title\tEmma\nType\tText\nAuthor\tAusten\n\n" + STORY),
        ("a.txt", STORY * 2 + "id\tauthor\ttext\n1\tAnn\tone\n2\tBo\ttwo\n"),
        ("a.txt", "\t\tThe first verse\n\t\tThe second verse\n"),
    ],
)
def test_prose_with_a_table_in_it_is_prose(read_all, write, name, text):
    assert read_all(write(name, text)).texts == [text]


@pytest.mark.parametrize("gap", "\t,;")
def test_a_text_file_that_is_a_table_throughout_is_one(read_all, write, gap):
    path = write("f/t.txt", "Letters\n\nauthor\tText\nAnn\tone\nBo\ttwo\n".replace("\t", gap))
    write("f/u.txt", STORY)
    assert read_all(path.parent).texts == ["one", "two", STORY]


@pytest.mark.parametrize("encoding", [None, "utf-8"])
@pytest.mark.parametrize("line", ["Die Größe des Hauses überraschte die Gäste. ", "It is a truth — so she said. "])
def test_a_stray_byte_in_utf8_costs_no_other_letter(read_all, write, line, encoding):
    result = read_all(write("a.txt", (line * 100).encode() + b"it\x92s " + (line * 100).encode()), encoding=encoding)
    assert result.texts == [f"{line * 100}it’s {line * 100}"]
    assert "stray bytes" in result.notes


@pytest.mark.parametrize("encode", [base64.encodebytes, base64.b64encode])
def test_base64_is_left_out_and_noted(read_all, write, encode):
    data = encode(random.Random(0).randbytes(2000)).decode()
    result = read_all(write("a.txt", f"Dear Ann,\n\n{data}\n\nYours"))
    assert result.texts[0].split() == ["Dear", "Ann,", "Yours"]
    assert "base64 data was left out (1): 'a.txt'" in result.notes


@pytest.mark.parametrize(
    ("content", "suffix"), [("{\\rtf1 words}", "rtf"), ('<?xml version="1.0"?><a/>', "xml"), ('{"a": "b"}', "json")]
)
def test_another_format_under_the_name_of_plain_text_is_refused(read_all, write, content, suffix):
    with pytest.raises(UserError, match=f"Rename it to end in .{suffix}"):
        read_all(write("a.txt", content))
