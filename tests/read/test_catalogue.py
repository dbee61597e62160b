"""Ids, sources, times and metadata."""

import polars as pl
import pytest

from authorless.runtime.errors import UserError
from authorless.settings import ReadSettings


def frame(**columns):
    return pl.DataFrame(columns).with_columns(text=pl.lit("some words"))


def test_sources_that_differ_in_case_spacing_or_form_are_united_and_blanks_are_none(read_all):
    result = read_all(frame(author=["zoë  lee", "Zoë Lee", "Zoe\u0308\u00a0Lee ", "Zoë Lee", " ", None, "NA"]))
    assert result.sources == ["Zoë Lee"] * 4 + [None, None, "NA"]
    assert "united" in result.notes
    assert "'5', '6'" in result.notes


def test_ids_are_made_unique_and_supplied_where_missing(read_all):
    result = read_all(frame(id=["a", "a", None, "a~2"]))
    assert result.ids[:3] == ["a", "a~2", "3"]
    assert len(set(result.ids)) == 4
    assert "Repeated ids (1)" in result.notes


def test_without_a_source_the_columns_seen_are_known(read_all):
    result = read_all(frame(party=["x"]))
    assert (result.sources, result.catalogue.columns) == ([None], ("party", "text"))


def test_a_second_source_may_be_the_decade_of_the_time(read_all):
    result = read_all(frame(author=["a", "b"], time=["1859-12-31", "1860"]), source=["author", "decade"], time="time")
    assert result.catalogue.source_columns == ("source", "decade")
    assert result.table.columns == ["id", "source", "time", "decade", "meta_time"]
    assert result.table["decade"].to_list() == ["1850s", "1860s"]


def test_a_trained_models_columns_apply_only_where_the_table_has_them(read_all):
    like = ReadSettings(text="speech", source="party", time="when")
    assert read_all(pl.DataFrame({"speech": ["a b"], "party": ["x"], "author": ["y"]}), like=like).sources == ["x"]
    assert read_all(frame(author=["y"]), like=like).rows == [("1", "y", "some words")]
    assert read_all(["A new text"], like=like).sources == [None]


JULY_2 = 1804.5  # day 184 of 366


@pytest.mark.parametrize(
    ("written", "year"),
    [
        *((text, 1850) for text in ("1850", " 1850.0", "c. 1850", "[1850?]", "1850s", "1850-55", "1850–1855", "1,850")),
        *(
            (text, JULY_2)
            for text in ("1804-07-02", "1804/7/2", "18040702", "2.7.1804", "July 2nd, 1804", "2-Jul-1804")
        ),
        *(
            (text, JULY_2)
            for text in ("2 juillet 1804", "Montag, 2. Juli 1804", "1804年7月2日", "1804-07-02T00:00:00Z")
        ),
        *((text, 1804 + 182 / 366) for text in ("1804-07", "7/1804", "July 1804")),
        ("1804-07-02 6:00 PM", JULY_2 + 0.75 / 366),
        ("Mon Jul 02 12:00:00 +0000 1804", JULY_2 + 0.5 / 366),
        ("1609459200", 2021),
        ("44 BC", -44),
        ("AD 800", 800),
    ],
)
def test_times_are_read_as_people_write_them(read_all, written, year):
    assert read_all(frame(when=[written]), time="when").table["time"][0] == pytest.approx(year, abs=1e-7)


def test_the_order_of_day_and_month_comes_from_the_other_dates(read_all):
    for dates in (["02/07/1804", "25/12/1804"], ["07/02/1804", "12/25/1804"]):
        assert read_all(frame(when=dates), time="when").table["time"][0] == JULY_2


def test_an_order_in_doubt_is_never_guessed(read_all):
    with pytest.raises(UserError, match=r"'02/07/1804'.*day or the month first"):
        read_all(frame(when=["02/07/1804", "03/04/1805"]), time="when")
    result = read_all(frame(when=["02/07/1804", "03/04/1890"]), time="when")
    assert result.table["time"].to_list() == [1804, 1890]
    assert "Only their years" in result.notes


def test_values_that_are_no_time_are_named(read_all):
    result = read_all(frame(when=["1850", "n.d.", "1851", None]), time="when")
    assert result.table["time"].to_list() == [1850, None, 1851, None]
    assert "'n.d.'" in result.notes
    with pytest.raises(UserError, match="'3/4/50'"):
        read_all(frame(when=["3/4/50"]), time="when")


@pytest.fixture
def letters(write):
    paths = [write(f"letters/box/{name}.txt", name) for name in ("a", "b", "c")]
    return paths[0].parents[1]


@pytest.mark.parametrize("key", ["box/{}.txt", "{}.txt", "{}", "C:\\letters\\box\\{}.TXT"])
@pytest.mark.parametrize("heading", ["File name", "which"])
def test_metadata_is_joined_by_name_and_never_by_position(read_all, write, letters, key, heading):
    rows = "".join(f"{year};{key.format(name)};{name.upper()}\n" for year, name in enumerate("cab", 1850))
    result = read_all(letters, metadata=write("letters/about.csv", f"Year;{heading};Author\n{rows}"), time="year")
    assert (result.sources, result.table["time"].to_list()) == (["A", "B", "C"], [1851, 1852, 1850])


def test_missing_extra_and_repeated_rows_are_each_named(read_all, letters):
    result = read_all(letters, metadata=pl.DataFrame({"id": ["a", "a", "b", "z"], "author": ["A", "A", "B", "Z"]}))
    assert result.sources == ["A", "B", None]
    for fault in ("without a row in the metadata (1): 'box/c.txt'", "no document (1): 'z'", "more than once (1): 'a'"):
        assert fault in result.notes


@pytest.mark.parametrize(
    ("ids", "complaint"), [(["a", "a"], "disagree for 'a'.*'box/b.txt'"), (["1", "2"], "No row of --metadata matches")]
)
def test_metadata_that_cannot_be_joined_is_an_error(read_all, letters, ids, complaint):
    with pytest.raises(UserError, match=complaint):
        read_all(letters, metadata=pl.DataFrame({"id": ids, "author": ["A", "B"]}))


def test_a_file_name_that_two_files_have_matches_neither(read_all, write, letters):
    write("letters/other/a.txt", "another")
    result = read_all(letters, metadata=pl.DataFrame({"file": ["a.txt", "b.txt"], "author": ["A", "B"]}))
    assert result.sources == [None, "B", None, None]


def test_documents_without_ids_take_no_metadata(read_all):
    with pytest.raises(UserError, match="have no ids"):
        read_all(frame(n=[1, 2]), metadata=pl.DataFrame({"id": [1, 2], "author": ["A", "B"]}))


def test_subsampled_pages_get_their_documents_metadata(read_all):
    result = read_all(frame(id=["a#1", "a#2", "b"]), metadata=pl.DataFrame({"id": ["b", "a"], "year": [2, 1]}))
    assert result.table["year"].to_list() == ["1", "1", "2"]


@pytest.fixture
def numbered(write):
    paths = [write(f"numbered/{n}.txt", f"text {n}") for n in range(1, 5)]
    return paths[0].parent


@pytest.mark.parametrize("heading", ["filename", "document"])
def test_file_names_outrank_a_running_number_and_the_key_is_named(read_all, numbered, heading):
    about = pl.DataFrame({"id": [1, 2, 3, 4], heading: ["3.txt", "1.txt", "4.txt", "2.txt"], "author": [*"CADB"]})
    result = read_all(numbered, metadata=about)
    assert result.sources == [*"ABCD"]
    assert f"joined on its column {heading!r}" in result.notes


@pytest.mark.parametrize(
    "keys",
    [
        {"id": [1, 2, 3, 4], "file": [3, 1, 4, 2]},
        {"id": [1, 2, 3, 4], "letter": [3, 1, 4, 2]},
        {"id": ["1.txt", "2.txt", "3.txt", "4.txt"], "file": ["3.txt", "1.txt", "4.txt", "2.txt"]},
    ],
)
def test_keys_that_disagree_are_an_error_that_the_option_settles(read_all, numbered, keys):
    about, (_, right) = pl.DataFrame(keys | {"author": [*"CADB"]}), keys
    with pytest.raises(UserError, match=f"'id' and '{right}'.*different rows.*--id"):
        read_all(numbered, metadata=about)
    assert read_all(numbered, metadata=about, id=right).sources == [*"ABCD"]


def test_keys_that_agree_and_numbers_that_repeat_do_no_harm(read_all, numbered):
    about = pl.DataFrame({"id": [4, 3, 2, 1], "file": [4, 3, 2, 1], "box_id": [1, 1, 2, 2], "author": [*"DCBA"]})
    assert read_all(numbered, metadata=about).sources == [*"ABCD"]


def test_the_metadatas_key_need_not_be_called_as_the_documents_ids_are(read_all):
    about = pl.DataFrame({"id": [1, 2], "letter": [2, 1], "author": ["B", "A"]})
    assert read_all(frame(id=[1, 2]), metadata=about, id="letter").sources == ["A", "B"]


@pytest.mark.parametrize(
    ("written", "years"),
    [
        (["1905010101", "1804070202"], [1905, JULY_2]),  # a day and an edition, as in Chronicling America
        ([202001011200, 180407020000], [2020 + 0.5 / 366, JULY_2]),
        (["20200101120000", "20200101T120000Z"], [2020 + 0.5 / 366] * 2),
        (["1609459200", "1609459200000", "n/a"], [2021, 2021, None]),
        (["2003-04", "2012-13"], [2003, 2012]),
        (["2003/04", "2004/05", "1999/00"], [2003, 2004, 1999]),
        (["1904-5", "1907-8"], [1904, 1907]),
        (["1999-2000", "2003-04"], [1999, 2003]),
        (["85", "1985", "1990"], [None, 1985, 1990]),
        ([0, 1, 2], [0, 1, 2]),
        (["2003-04", "2003-01"], [2003 + 90 / 365, 2003]),
        (["1816.12", "1816.75"], [1816.12, 1816.75]),
        ([1816.12], [1816.12]),
        (["1850", "1851", "1852", "9999", "0", "-99", "1853"], [1850, 1851, 1852, None, None, None, 1853]),
        (["1850-01-01", "9999-12-31"], [1850, None]),
        (["maybe 1850", "marked 1850", "a decade after 1850", "novel, 1850"], [1850] * 4),
    ],
)
def test_a_time_is_read_in_the_light_of_its_column(read_all, written, years):
    assert read_all(frame(when=written), time="when").table["time"].to_list() == pytest.approx(years, abs=1e-7)


@pytest.mark.parametrize(
    ("written", "cause"),
    [(["1816.12", "1817.1"], "month or a decimal year"), (["1609010101"], "date or Unix"), (["9999"], "no year")],
)
def test_a_time_that_stays_in_doubt_is_an_error(read_all, written, cause):
    with pytest.raises(UserError, match=f"'{written[0]}'.*{cause}|{cause}.*'{written[0]}'"):
        read_all(frame(when=written), time="when")


def test_dates_may_come_from_file_names(read_all, write, tmp_path):
    years = {"1789-Washington": 1789, "diary_1804_07_02": JULY_2, "sn83030214_1905010101": 1905, "undated_17": None}
    years |= {"1804/07/02/letter": JULY_2, "1900s/Kim (1901)": 1901, "02.07.1804": JULY_2, "report 1850-55": 1850}
    for name in years:
        write(f"f/{name}.txt", "some words")
    result = read_all(tmp_path / "f", time="file", source="decade")
    assert dict(result.table.select("id", "time").iter_rows()) == {f"{name}.txt": y for name, y in years.items()}
    assert "1780s" in result.sources
    assert "without a year in their names (1) have no time: 'undated_17.txt'" in result.notes


@pytest.mark.parametrize(("name", "cause"), [("Orwell_1984_1949", "several dates"), ("emma", "needs a year")])
def test_file_names_with_two_years_or_none_are_an_error(read_all, write, name, cause):
    with pytest.raises(UserError, match=f"--time file.*{cause}.*{name}"):
        read_all(write(f"{name}.txt", "some words"), time="file")
