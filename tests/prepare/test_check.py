import polars as pl
import pytest
from support import planted, run, spelled

import authorless


@pytest.fixture
def books(tmp_path):
    texts, sources = planted(sources=4, documents=12)
    for number, (text, source) in enumerate(zip(texts, sources, strict=True)):
        (tmp_path / source).mkdir(exist_ok=True)
        (tmp_path / source / f"{number:02}.txt").write_text(text, "utf-8")
    return tmp_path


def test_check_foretells_what_fit_trains_on_and_removes():
    texts, sources = planted()
    options = {"sources": sources, "seed": 3, "stoplist": [spelled("themeaa", 0)], "min_tokens": 55}
    findings, model = authorless.check(texts, **options), authorless.fit(texts, topics=2, sweeps=1, **options)
    for name in ("documents", "pages", "sources", "tokens", "types", "tokens_removed"):
        assert findings.summary[name] == model.summary[name]
    assert findings.removed.equals(model.removed)
    assert findings.problems == ()


def test_each_source_would_lose_its_own_names_most():
    texts, sources = planted()
    table = authorless.check(texts, sources=sources).sources.sort("source")
    assert table["documents"].to_list() == [30] * 8
    for number, words in enumerate(table["words"]):
        assert all(word.startswith(spelled("name", number)) for word in words.split()[:5])


def test_the_command_shows_sources_limits_and_skipped_files(books):
    (books / "Author aa" / "cover.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    before = sorted(books.rglob("*"))
    result = run("check", books)
    assert result.status == 0
    for expected in ("48 documents", "4 sources", "subfolders", "Author ad", "namead", "would train on", "cover.png"):
        assert expected in result.out
    assert sorted(books.rglob("*")) == before


def test_one_source_is_a_problem_for_a_named_treatment_and_a_better_column_is_offered():
    texts, sources = planted(sources=3, documents=10)
    findings = authorless.check(pl.DataFrame({"text": texts, "author": "Anon", "paper": sources}), treatment="loo-05")
    assert "at least two" in findings.problems[0]
    assert "'paper' (3 values)" in findings.advice[0]
    assert findings.sources["documents"].to_list() == [30]


def test_number_codes_are_a_problem_that_names_pretokenized(tmp_path):
    (tmp_path / "codes.csv").write_text("source,text\na,101 205 101\nb,205 307\n", "utf-8")
    result = run("check", tmp_path / "codes.csv")
    assert result.status == 0
    assert "fit would stop: No tokens were found" in result.out
    assert "--pretokenized" in result.out


def test_copies_are_listed_with_their_ids_until_dedupe_is_given():
    texts, sources = planted()
    texts[40] = texts[77] = texts[5]
    options = {"sources": sources, "ids": [f"doc{n}" for n in range(len(texts))]}
    findings = authorless.check(texts, **options)
    assert findings.duplicates.select("kind", "ids").rows() == [("exact", ["doc5", "doc40", "doc77"])]
    assert any("--dedupe exact" in advice for advice in findings.advice)
    assert not any("--dedupe" in advice for advice in authorless.check(texts, dedupe="exact", **options).advice)


@pytest.mark.parametrize(
    ("sources", "options", "expected"),
    [
        (["a", "b", "c"] * 80, {"treatment": "cp-05"}, "Use --treatment loo-05"),
        (["a"] * 200 + ["b", "c"] * 20, {}, "'a' has 8"),
        (["a", "b"] * 119 + ["c", None], {}, "1 document(s) have no source"),
        (["a", "b"] * 119 + ["c", "c"], {}, "fewer than 500 tokens"),
        ([str(n) for n in range(240)], {}, "Every document is a source"),
        (["a", "b"] * 120, {"topics": 100}, "few for 100 topics"),
    ],
)
def test_advice_fits_the_corpus(sources, options, expected):
    assert any(expected in advice for advice in authorless.check(planted()[0], sources=sources, **options).advice)


def test_many_short_documents_are_pointed_out():
    texts, sources = planted()
    texts[::5] = [text[:40] for text in texts[::5]]
    assert any("48 of 240 documents are too short" in each for each in authorless.check(texts, sources=sources).advice)


def test_a_sound_corpus_gets_no_advice():
    texts, sources = planted()
    assert authorless.check(texts, sources=sources, topics=6).advice == ()


@pytest.mark.parametrize(
    ("year_of", "treatment", "advised"),
    [(lambda n: n // 3, "guided", True), (lambda n: n // 3, "none", False), (lambda n: n % 10, "guided", False)],
    ids=["sources follow one another", "nothing is thinned", "sources overlap"],
)
def test_sources_that_are_periods_are_pointed_out(year_of, treatment, advised):
    texts, sources = planted(sources=10, documents=10)
    table = pl.DataFrame({"text": texts, "speaker": sources, "Year": [1800 + year_of(n) for n in range(100)]})
    assert any("one period" in advice for advice in authorless.check(table, treatment=treatment).advice) == advised
