import bz2
import csv
import datetime
import gzip
import io
import lzma
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from authorless.read import read
from authorless.runtime.errors import UserError
from authorless.settings import ReadSettings

HEADER = ("id", "author", "text")
ROWS = [
    ("007", "Zoë Müller", 'Größe, the "first" café; it’s open'),
    ("008", "NA", "A second text\nwith two lines, and more"),
    ("NA", "Lee, Ann", "The third is about the sea | and ships"),
]


def saved(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


CLEAN = saved([HEADER, *ROWS])
AS_SAVED = {
    "clean.csv": CLEAN,
    "UPPER CASE é.CSV": CLEAN,
    "semicolons.csv": saved([HEADER, *ROWS], delimiter=";"),
    "pipes.csv": saved([HEADER, *ROWS], delimiter="|"),
    "tabs.csv": saved([HEADER, *ROWS], delimiter="\t"),
    "commas.tsv": CLEAN,
    "all-quoted.tsv": saved([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "old-mac.csv": saved([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "header-case.csv": saved([(" ID", "Author ", "TEXT"), *ROWS]),
    "titled.csv": 'sep=,\n"Letters, 1850"\nSource:,The archive\n\n' + CLEAN,
    "titled.tsv": '"Letters" of 1850\nSource:\tThe archive\n' + saved([HEADER, *ROWS], delimiter="\t"),
    "quoted-title.csv": '"Letters" of 1850\n' + CLEAN,
    "blank-rows.csv": saved([(), HEADER, ROWS[0], ("", "", ""), (" ",), *ROWS[1:], ()]),
    "trailing-separator.csv": saved([(*row, "") for row in (HEADER, *ROWS)]),
    "joined.csv": saved([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "headless.csv": saved(ROWS),
    "headless.tsv": saved(ROWS, delimiter="\t"),
    "headless-semicolons.csv": saved(ROWS, delimiter=";"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "unicode-text.txt": saved([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.csv.bz2": bz2.compress(CLEAN.encode()),
    "packed.csv.xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read_all, write, name):
    result = read_all(write(name, AS_SAVED[name]))
    assert result.rows == ROWS
    assert result.table.columns == ["id", "source"]


def test_mallets_corpus_is_id_source_and_text(read_all, mallet_files):
    lines = (mallet_files / "corpus.tsv").read_text("utf-8").splitlines()
    assert read_all(mallet_files / "corpus.tsv").rows == [tuple(line.split("\t")) for line in lines]


@pytest.mark.parametrize("name", ["corpus.tsv", "corpus.txt", "corpus"])
@pytest.mark.parametrize(
    "rows",
    [
        [("a#1", "author", "sea ship sail"), ("a#2", "court", "text"), ("b", "source", "body of the law")],
        [("1", "x", "sea"), ("2", "y", "ship sail mast rope deck anchor"), ("3", "y", "ship sail mast rope deck")],
        [("mdp.39015000146798#1", "Le Guin, Ursula K.", "sea ship"), ("mdp.39015000146798#2", "Lem, S.", "star")],
        [("d1", "a", "sea"), ("d2", "b", "ship")],
        [("emma", "austen", "It was late."), ("kim", "kipling", "Give your name, date, title, author, text, and go")],
    ],
)
def test_a_corpus_without_a_header_loses_no_row(read_all, write, name, rows):
    assert read_all(write(name, "".join("\t".join(row) + "\n" for row in rows))).rows == rows


def test_names_that_we_escaped_for_mallet_come_back(read_all, write):
    path = write("t.tsv", "my%20book#1\tJane%20Austen\tsea ship\nb\t-\tlaw court\n")
    assert read_all(path).rows == [("my book#1", "Jane Austen", "sea ship"), ("b", None, "law court")]


@pytest.mark.parametrize("header", ["", "id\tsource\ttext\n"])
def test_stray_quotes_in_a_tsv_swallow_no_rows(read_all, write, header):
    rows = [("1", "a", '"Hello, she said'), ("2", "b", "and then nothing"), ("3", "a", 'a pipe of 5"')]
    rows += [("4", '"Bo" Li', '"Yes," he said, "no"'), ("5", "b", '"never closed')]
    assert read_all(write("t.tsv", header + "\n\n".join(map("\t".join, rows)))).rows == rows


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("t.csv", "id,author,text\n1,a,one\n2,b,one, two\n", "line 3 has 4 cells"),
        ("t.csv", "id,author,text\n1,a,one\nand its second line\n", "line 3 has 1 cell"),
        ("t.tsv", "id\tauthor\ttext\n1\ta\tone\n2\tb\tone\ttwo\n", "line 3 has 4 cells"),
        ("t.csv", 'id,author,text\n1,a,"open\n2,b,two\n', "line 2 has a quotation mark"),
        ("t.csv", 'id,author,text\n1,a,"open\n2,b,"two"\n', "line 2 has a quotation mark"),
        ("t.csv", "id,author,title\n1,a,Emma\n", "no column named 'text'.*'id', 'author', 'title'.*--metadata"),
        ("t.csv", "doc,who,speech\nx,a,one two three four\ny,b,five six seven\n", "'doc', 'who', 'speech'.*--text"),
        ("t.csv", "id,author,tokens\n1,a,5000\n", "no column named 'text'"),
        ("t.csv", "Respondent,Group,Open answer\n1,a,yes sir\n2,b,no way\n", "'Open answer'.*--text"),
        ("t.csv", "source,author,text\na,b,c\n", "'source' and 'author'.*--source"),
        ("t.csv", "author,body,text\na,b,c\n", "'text' and 'body'.*--text"),
        ("t.csv", "author,text,text\na,b,c\n", "'text' and 'text.*--text"),
        ("t.csv", "id,author,text\n", "no documents"),
        ("t.csv", "", "empty"),
        ("t.xlsx", "not a workbook", "t.xlsx.*damaged"),
        ("t.parquet", "PAR1 not Parquet", "t.parquet.*damaged"),
    ],
)
def test_a_faulty_table_is_refused_at_the_first_batch_with_the_cause(write, name, content, complaint):
    with pytest.raises(UserError, match=complaint):
        next(iter(read(write(name, content), ReadSettings())))


@pytest.mark.parametrize("option", ["text", "source", "id", "time"])
def test_an_option_that_names_no_column_is_refused_at_the_first_batch(write, option):
    with pytest.raises(UserError, match=f"--{option} is 'nope'.*'author'"):
        next(iter(read(write("t.csv", CLEAN), ReadSettings(**{option: "nope"}))))


def test_a_quoted_cell_of_a_tsv_may_hold_lines_that_look_like_rows(read_all, write):
    rows = [("1", "Prices\nwheat\trye\toats\nwere high", "a"), ("2", "Day\tDate\nand more", "b")]
    for order in ((0, 1, 2), (0, 2, 1)):
        table = [[row[n] for n in order] for row in [("id", "text", "author"), *rows]]
        assert read_all(write("t.tsv", saved(table, delimiter="\t"))).texts == [text for _, text, _ in rows]


def test_options_choose_among_columns_and_the_rest_are_kept(read_all, write):
    path = write("t.csv", "Nr,Source,Author,Speech,text,Tokens,topic_3\n1,x,a,hello there,no,5,z\n")
    result = read_all(path, id="nr", source="author", text="SPEECH")
    assert result.rows == [("1", "a", "hello there")]
    assert result.table.columns == ["id", "source", "meta_Source", "text", "meta_Tokens", "meta_topic_3"]


def test_a_table_of_one_column_keeps_its_commas(read_all, write):
    assert read_all(write("t.csv", 'Text\none, two\n"three\nfour"\n')).texts == ["one, two", "three\nfour"]


def test_cells_missing_after_the_text_are_blank_and_noted(read_all, write):
    result = read_all(write("t.csv", "author,text,year\na,one,1850\nb,two\n"))
    assert result.table["year"].to_list() == ["1850", None]
    assert "left blank (1): '3'" in result.notes


def test_a_cell_may_hold_a_whole_book(read_all, write):
    book = 'He said, "no".\n' * 40_000
    assert read_all(write("t.csv", saved([HEADER, ("1", "a", book), ("2", "b", "end")]))).texts == [book, "end"]


def test_the_apostrophe_before_a_formula_is_taken_off_once(read_all, write):
    rows = [("'=1+1", "'@ann", "''-dash"), ("'tis", "'+x", "'plain")]
    assert read_all(write("t.csv", saved([HEADER, *rows]))).rows == [
        ("=1+1", "@ann", "'-dash"),
        ("'tis", "+x", "'plain"),
    ]


def test_a_large_table_comes_in_batches_and_a_late_accent_is_decoded(read_all, write, small_batches):
    rows = [(str(n), "a", "plain words\nin two lines") for n in range(100)] + [("x", "b", "Die Größe des Hauses")]
    for encoding in ("cp1252", "utf-8", "utf-16"):
        result = read_all(write("t.csv", saved([HEADER, *rows]).encode(encoding)))
        assert result.rows == rows
        assert len(result.batches) > 5


def test_a_workbook_keeps_ids_as_typed_and_names_the_sheets_that_it_skips(read_all, tmp_path):
    rows = [("Letters",), (), (*HEADER, "date"), (*ROWS[0], datetime.date(1950, 1, 1)), (8, "NA", "two", 1851)]
    result = read_all(workbook(tmp_path / "t.xlsx", About=[("made by", "me")], Data=rows), time="date")
    assert result.rows == [ROWS[0], ("8", "NA", "two")]
    assert result.table["time"].to_list() == [1950, 1851]
    assert "'About'" in result.notes


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_row_of_totals_is_no_document_but_one_with_a_text_is(read_all, write, tmp_path, name):
    rows = [(*HEADER, "words"), ("1", "Total", "an oil firm", 3), ("total", "b", "two", 1), ("Total:", "", "", 4)]
    result = read_all(write(name, saved(rows)) if name == "t.csv" else workbook(tmp_path / name, Data=rows))
    assert result.rows == [("1", "Total", "an oil firm"), ("total", "b", "two")]
    assert "rows of totals were left out" in result.notes


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_other_kinds_of_workbook_keep_ids_lines_and_dates(read_all, suffix):
    # Written by xlwt, pyxlsbwriter and odfpy. The last pads its sheet with empty cells, as LibreOffice does.
    result = read_all(Path(__file__).parent / "workbooks" / f"letters.{suffix}", time="date")
    assert result.rows == [("007", "Zoë Müller", "Größe, the first\nof  two lines"), ("8", "NA", "two")]
    assert result.table["time"].to_list() == [1950, 1851]


def test_a_workbook_that_lost_its_first_bytes_is_refused(read_all, write):
    content = (Path(__file__).parent / "workbooks" / "letters.ods").read_bytes()
    for lost in (10, 1000):
        with pytest.raises(UserError, match="damaged"):
            read_all(write("t.ods", content[lost:]))


def test_far_cells_that_are_only_formatted_do_no_harm(read_all, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "one"])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert read_all(tmp_path / "t.xlsx").texts == ["one"]


def test_every_sheet_with_text_is_read(read_all, tmp_path):
    result = read_all(workbook(tmp_path / "t.xlsx", A=[HEADER, ROWS[0]], B=[HEADER, *ROWS[1:]]), source="sheet")
    assert result.sources == ["A", "B", "B"]


def test_parquet_has_nested_fields_and_numbers_as_ids(read_all, tmp_path):
    table = pl.DataFrame({"id": [1.0, 2.0], "meta": [{"author": "a", "year": 1850}] * 2, "text": ["one", None]})
    table.write_parquet(tmp_path / "t[1].parquet")
    result = read_all(tmp_path / "t[1].parquet")
    assert result.rows == [("1", "a", "one"), ("2", "a", "")]
    assert result.table["meta.year"].to_list() == [1850, 1850]


def test_parquet_is_read_in_slices_without_loss(read_all, tmp_path, small_batches):
    texts = [f"text number {n}" for n in range(500)]
    pl.DataFrame({"text": texts}).write_parquet(tmp_path / "t.parquet", row_group_size=70)
    result = read_all(tmp_path / "t.parquet")
    assert result.texts == texts
    assert len(result.batches) > 2


@pytest.mark.parametrize("columns", [["author", "text"], ["id", "author", "text"], ["text", "id", "author"]])
@pytest.mark.parametrize("interview", ["Interview\nQ:\tWhy?\nA:\tBecause.", "Interview\nQ:\tWho\tis it?\nA:\tMe\ttoo"])
def test_a_tsv_from_pandas_keeps_a_cell_with_lines_and_tabs_whole(read_all, tmp_path, columns, interview):
    rows = [("1", "a", interview), *((str(n), "b", 'a "plain" one') for n in range(2, 300))]
    table = pd.DataFrame(rows, columns=HEADER)
    table[columns].to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    assert read_all(tmp_path / "t.tsv").rows == rows


def test_two_stray_quotes_do_not_join_the_numbered_rows_between_them(read_all, write):
    rows = [("1", "a", '"Hello, she said'), ("2", "b", "and then nothing"), ("3", "a", 'a pipe of 5"')]
    assert read_all(write("t.tsv", "\n".join(map("\t".join, [HEADER, *rows])))).rows == rows


PROSE = "It was late, and the ship had not yet left the harbour for the open sea."


@pytest.mark.parametrize("name", ["t.tsv", "t.txt"])
@pytest.mark.parametrize(
    "rows",
    [
        [("Austen", "1815", PROSE), ("Conrad", "1900", PROSE)],
        [("Austen", "Emma", PROSE), ("Austen", "Persuasion", PROSE)],
        [("V1", "V2", "V3"), ("d1", "Austen", PROSE), ("d2", "Conrad", PROSE)],
        [("author1", "1815", PROSE), ("author2", "1900", PROSE)],
        [("nr", "party", "Say what you think."), ("1", "Whig", PROSE), ("2", "Tory", PROSE)],
        [("V1", "V2", "V3"), ("1", "d1", "Austen", PROSE), ("2", "d2", "Conrad", PROSE)],
        [("0", "1", "2"), ("1", "Austen", PROSE), ("2", "Conrad", PROSE)],
        [("d1", PROSE, "Austen"), ("d2", PROSE, "Austen")],
        [("d1", "Austen", "1815", PROSE), ("d2", "Austen", "1817", PROSE)],
    ],
)
def test_columns_without_known_names_are_asked_for(read_all, write, name, rows):
    with pytest.raises(UserError, match=r"--text.*--source column_1 --text column_3"):
        read_all(write(name, saved(rows, delimiter="\t")))


@pytest.mark.parametrize("name", ["t.tsv", "t.txt", "t.csv"])
def test_the_options_name_columns_by_their_place_or_as_r_does(read_all, write, name):
    rows, gap = [("Austen", "1815", PROSE), ("court", "1900", "text")], "," if name == "t.csv" else "\t"
    for top, column in (([], "column_"), ([("V1", "V2", "V3")], "V")):
        path = write(name, saved([*top, *rows], delimiter=gap))
        result = read_all(path, source=f"{column}1", time=f"{column}2", text=f"{column}3")
        assert result.table.select("source", "time").rows() == [("Austen", 1815), ("court", 1900)]
        assert result.texts == [PROSE, "text"]


@pytest.mark.parametrize("name", ["t.tsv", "t.txt"])
def test_rs_write_table_has_no_heading_for_row_names_and_escapes_quotes(read_all, write, name):
    content = '"author"\t"text"\n"1"\t"Ann"\t"He said \\"no\\" twice"\n"2"\t"Bo"\t"two"\n'
    assert read_all(write(name, content)).rows == [("1", "Ann", 'He said "no" twice'), ("2", "Bo", "two")]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx"])
def test_the_further_header_rows_of_qualtrics_are_no_documents(read_all, write, tmp_path, name):
    rows = [("StartDate", "ResponseId", "Q1", "Q2"), ("Start Date", "Response ID", "Your party?", "Why, in a word?")]
    if name != "t.xlsx":  # which has only the questions
        rows.append(tuple(f'{{"ImportId":"{each}"}}' for each in ("startDate", "_recordId", "QID1", "QID2_TEXT")))
    rows += [("2020-01-01 10:00:00", "R_1", "Whig", "trade"), ("2020-01-02 10:00:00", "R_2", "Tory", "land")]
    content = saved(rows) if name == "t.csv" else saved(rows, delimiter="\t").encode("utf-16")
    path = workbook(tmp_path / name, Sheet0=rows) if name == "t.xlsx" else write(name, content)
    result = read_all(path, id="ResponseId", source="Q1", text="Q2")
    assert result.rows == [("R_1", "Whig", "trade"), ("R_2", "Tory", "land")]


@pytest.mark.parametrize("dialect", [{"doublequote": False, "escapechar": "\\"}, {"quotechar": "`"}])
def test_courtlisteners_bulk_table_gives_its_opinions(read_all, write, small_batches, dialect):
    rows = [(n, "Holmes", 'The "plain", text\\', "") for n in range(1, 20)]
    rows += [(20, "", "not this", '<p class="x">So "held",\nhere.</p>')]
    top = "id,author_str,plain_text,html_with_citations\n"
    result = read_all(write("o.csv.bz2", bz2.compress((top + saved(rows, quoting=csv.QUOTE_ALL, **dialect)).encode())))
    assert result.texts == ['The "plain", text\\'] * 19 + ['So "held",\nhere.']
    assert result.table.select("id", "judge").row(0) == ("1", "Holmes")


def test_a_backslash_in_an_ordinary_csv_is_text(read_all, write):
    rows = [("1", "a", 'in C:\\new, \\"quoted\\" too'), ("2", "b", "ends, in \\")]
    assert read_all(write("t.csv", saved([HEADER, *rows]))).rows == rows


def test_reading_a_long_cell_leaves_pythons_limit_as_it_was(read_all, write):
    before = csv.field_size_limit(1000)
    try:
        assert len(read_all(write("t.csv", "text\n" + "word " * 50_000)).texts[0]) == 250_000
    finally:
        assert csv.field_size_limit(before) == 1000


@pytest.mark.parametrize("odd", ["^x.*$", "*", "^.*$"])
@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_a_column_may_be_named_like_a_pattern(read_all, write, tmp_path, odd, suffix):
    table = pl.DataFrame({"id": ["1", "2"], odd: ["a", "b"], "xy": ["c", "d"], "text": ["one", "two"]})
    path = tmp_path / f"t.{suffix}"
    {"csv": table.write_csv, "parquet": table.write_parquet, "jsonl": table.write_ndjson}[suffix](path)
    assert read_all(path).table.columns == ["id", "source", f"meta_{odd}", "xy"]
    assert read_all(path, source=odd).sources == ["a", "b"]
    assert read_all({"id": [2, 1], "text": ["x", "y"]}, metadata=path, source=odd).sources == ["b", "a"]


@pytest.mark.parametrize("suffix", ["dta", "sav", "zsav", "feather"])
def test_stata_spss_and_feather_give_labels_dates_and_long_texts(read_all, tmp_path, suffix):
    path, long, days = tmp_path / f"t.{suffix}", "Größe " * 600 + "end", [datetime.date(1950, 1, 1), None]
    table = pl.DataFrame({"id": [7.0, 8.0], "author": [1, 2], "date": days, "text": [long, "two"]})
    if suffix == "feather":
        table.with_columns(author=pl.Series(["Whig", "2"], dtype=pl.Categorical)).write_ipc(path, compression="lz4")
    else:
        library = pytest.importorskip("pyreadstat")
        save = library.write_dta if suffix == "dta" else partial(library.write_sav, compress=suffix == "zsav")
        save(table, path, variable_value_labels={"author": {1: "Whig"}})
    result = read_all(path, time="date")
    assert result.rows == [("7", "Whig", long), ("8", "2", "two")]
    assert result.table["time"].to_list() == [1950, None]
    assert read_all({"id": [8, 7], "body": ["x", "y"]}, metadata=path).sources == ["2", "Whig"]
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match="damaged"):
        read_all(path)


def test_stata_without_its_extra_names_it(read_all, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(UserError, match=r"authorless\[stata\]"):
        read_all(write("t.dta", "x"))


def test_the_second_header_row_of_surveymonkey_is_no_document(read_all, write):
    path = write("t.csv", "Respondent ID,Party,Why?\n,Response,Open-Ended Response\n7,Whig,trade\n")
    assert read_all(path, source="party", text="Why?").rows == [("1", "Whig", "trade")]
