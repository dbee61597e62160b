import numpy as np
import polars as pl
import pytest
from support import run

import authorless
from authorless import UserError
from authorless.run.conditions import chosen_documents
from authorless.run.passages import PassageFinder, PassageQuery
from authorless.run.quotations import LONGEST, REACH

SEA = "Mr. Starbuck saw the white whale\nbeside the {} ship. The sailors of the U.S. Navy hauled anchor at dawn! "
LAW = "The court heard the {} witness. Was the judge's verdict upheld on appeal? "
PLAIN = {"treatment": "none", "thin_common": 0, "min_docs": 1, "min_tokens": 1, "topics": 2, "sweeps": 30}


@pytest.fixture(scope="module")
def books():
    def text(n):
        rng = np.random.default_rng(n)
        ways = ["old", "new", "tall", "grey", "proud", "lone"]
        return "".join(
            (SEA if rng.random() < (0.9, 0.7, 0.6, 0)[n] else LAW).format(rng.choice(ways)) for _ in range(40)
        )

    table = {"id": list("abcd"), "author": ["Ann", "Bo", "Cy", "Di"], "title": ["One", "Two", "Three", "Four"]}
    texts = [text(n) + "The whale was white, said the quokka." * (n == 3) for n in range(4)]
    return pl.DataFrame(table | {"year": [1850, 1860, 1870, 1880], "share": list("wxyz"), "text": texts})


@pytest.fixture(scope="module")
def read(books):
    return authorless.fit(books, source="author", page_words=50, **PLAIN)


@pytest.fixture(scope="module")
def sea(read):
    return int(read.state.topic_word.toarray()[:, read.corpus.vocabulary.index_of("whale")].argmax())


def test_passages_are_whole_sentences_as_written_with_what_cites_them(books, read, sea):
    found, texts = authorless.passages(read, topic=sea, top=12), dict(books["id", "text"].rows())
    assert found.columns == ["topic", "id", "source", "page", "share", "text", "citation", "title", "year", "share_"]
    assert len(found.unique(["id", "page"])) == 12
    assert found["share"].is_sorted(descending=True)
    for passage in found.rows(named=True):
        assert passage["text"] in texts[passage["id"]]
        assert passage["text"].startswith(("Mr. Starbuck", "The ", "Was "))
        assert passage["text"].endswith(("ship.", "!", "witness.", "?"))
        assert passage["citation"] == "{source}, {title} ({year}), page {page}".format(**passage)
        assert passage["share"] == pytest.approx(
            read.pages.filter(id=passage["id"], page=passage["page"])[f"topic_{sea}"][0]
        )


def test_passages_are_spread_over_the_sources_that_have_the_topic(read, sea):
    assert set(authorless.passages(read, topic=sea, top=3)["source"]) == {"Ann", "Bo", "Cy"}
    best = authorless.passages(read, topic=sea, top=8, spread=False)
    assert best["share"].min() > authorless.passages(read, topic=sea, top=8)["share"].min()


def test_asking_for_more_goes_on_where_the_last_ended(read, sea):
    finder, query = PassageFinder(read), PassageQuery(sea)
    parts = [finder.find(query, 7, start) for start in range(0, finder.count(query), 7)]
    assert pl.concat(parts).equals(finder.find(query, 10_000))


def test_words_are_found_in_any_case_even_if_dropped_and_a_phrase_comes_first(read):
    assert authorless.passages(read, containing="QUOKKA said", top=99)["id"].to_list() == ["d"]
    assert authorless.passages(read, containing="whale was white", top=1)["text"].str.contains("quokka").all()
    assert authorless.passages(read, containing="quok*")["id"].to_list() == ["d"]
    assert authorless.passages(read, containing="quok").is_empty()
    phrase = authorless.passages(read, containing='"whale beside"', top=99)
    assert set(phrase["id"]) == set("abc")
    assert phrase["text"].str.contains("whale\nbeside").all()


def test_without_a_filter_each_topic_gets_its_own(read):
    assert authorless.passages(read, top=2)["topic"].to_list() == [0, 0, 1, 1]
    assert set(authorless.passages(read, where=["year>1855", "author != cy|Di"], top=99)["id"]) == {"b"}


def test_a_long_page_is_cut_to_the_words_and_a_copy_comes_last():
    text = "Plain filler here. " * 300 + "Then came the Whale at last. " + "More filler there. " * 300
    whole = authorless.fit([text, text, "whale " + "unending filler " * 400], ids=list("abc"), page_words=0, **PLAIN)
    found = authorless.passages(whole, containing="whale")
    assert found["id"].to_list() == list("acb")
    assert "Then came the Whale at last." in found["text"][0]
    assert found["text"].str.len_chars().max() <= LONGEST + 2 * REACH


TABLE = pl.DataFrame(
    {
        "sent": ["1900-03-01", "1900-12-31", "n.d.", "1901-01-01"],
        "time": [1900.0, 1900.5, None, 1901.25],
        "date": ["3 March 1900", "1 June 1900", None, "5 May 1901"],
        "n": ["9", "10", " ", "10.0"],
        "a note": ["x=y", "Ünï", None, "a|b"],
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("sent<=1900", [0, 1]),
        ("sent=1900-12", [1]),
        ("time>=1900-06-01", [1, 3]),
        ("time=1900", [0, 1]),
        ("date<1900-04", [0]),
        ("n>9", [1, 3]),
        ("N == 10", [1, 3]),
        ("n!=10", [0]),
        ("n=", [2]),
        ("a note='x=y'", [0]),
        ("a note=a|b", [3]),
        ("a note~üN", [1]),
    ],
)
def test_conditions_compare_text_numbers_and_dates(condition, rows):
    assert np.flatnonzero(chosen_documents(TABLE, [condition])).tolist() == rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "year"}, "no condition"),
        ({"where": "yaer>1"}, "Did you mean 'year'"),
        ({"where": "year>soon"}, "needs a number"),
        ({"where": "title=Five"}, "holds 'Four', 'One'"),
        ({"where": "title>3"}, "numbers or dates"),
        ({"containing": "*"}, "must be words"),
        ({"topic": 2}, "from 0 to 1"),
        ({"top": 0}, "--top is 0"),
    ],
)
def test_mistakes_are_named(read, options, message):
    with pytest.raises(UserError, match=message):
        authorless.passages(read, **options)


def test_a_run_without_text_is_refused(books):
    with pytest.raises(UserError, match="no running text"):
        authorless.passages(authorless.fit(books, passages=False, **PLAIN))


def test_the_command_prints_or_writes(read, sea, tmp_path):
    folder = read.named({sea: "=Sea"}).save(tmp_path / "run")
    assert "Ann, One (1850), page" in run("passages", folder, "--topic", sea).out
    assert (
        run("passages", folder, "--topic", sea, "--where", "year<1865", "--top", 4, "-o", tmp_path / "p.csv").status
        == 0
    )
    written = pl.read_csv(tmp_path / "p.csv")
    assert (len(written), set(written["source"]), set(written["label"])) == (4, {"Ann", "Bo"}, {"'=Sea"})
