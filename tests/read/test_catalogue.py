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
