"""HathiTrust Extracted Features and court opinions."""

import bz2
import json
from collections import Counter

import polars as pl
import pytest

from authorless.runtime.errors import UserError


def volume(pages, htid="uc2.ark:/13960/t1", contributor=None):
    pages = [
        {"seq": f"{n:08}", "header": {"tokenPosCount": {"HEAD": {"NN": 1}}}, "body": body and {"tokenPosCount": body}}
        for n, body in enumerate(pages, 1)
    ]
    return json.dumps({"htid": htid, "metadata": {"contributor": contributor}, "features": {"pages": pages}})


def test_a_full_page_and_an_empty_one_keep_the_files_counts(read_all, write):
    full = {f"word{n}": {"NN": n + 1} for n in range(5000)} | {"the": {"DT": 70_000}}
    counts = read_all(write("v.json", volume([full, None, {"run": {"NN": 2, "VB": 3}}]))).batches[0].counts
    expected = [(1, word, *reversed(*tags.items())) for word, tags in full.items()]
    expected += [(2, None, 0, None), (3, "run", 2, "NN"), (3, "run", 3, "VB")]
    assert counts.select("page", "word", "count", "tag").rows() == expected


def test_escapes_and_clitics_are_not_words(read_all, write):
    page = {word: {"MD": 1} for word in ("-LRB-", "-rsb-", "n't", "'s", "’ll", "ca", "Wo", "o'clock", "and\\/or")}
    counts = read_all(write("v.json", volume([page | {"wo": {"PWAV": 1}}]))).batches[0].counts
    assert counts["word"].to_list() == ["o'clock", "and/or", "wo"]


def test_small_volumes_share_a_batch_and_keep_their_own_pages(read_all, write):
    volumes = [[{"sea": {"NN": 2}}, {"'s": {"POS": 1}}], [], [{"law": {"NN": 1}}]]
    (batch,) = read_all([write(f"{n}.json", volume(pages, f"v{n}")) for n, pages in enumerate(volumes)]).batches
    expected = [(0, 1, "sea", 2), (0, 2, None, 0), (1, 1, None, 0), (2, 1, "law", 1)]
    assert batch.counts.select("document", "page", "word", "count").rows() == expected


def test_the_catalogues_mark_for_an_unknown_year_is_no_time(read_all, write):
    dated = [json.loads(volume([{}], f"v{year}")) | {"metadata": {"pubDate": year}} for year in (1850, 9999, "9999")]
    result = read_all(write("v.jsonl", "\n".join(map(json.dumps, dated))), time="year")
    assert result.table["time"].to_list() == [1850, None, None]


def test_the_spellings_of_an_author_are_united(read_all, write):
    spellings = [["Wells, H. G. (Herbert George) 1866-1946 "], {"name": "Wells, H. G. (Herbert George), 1866-1946."}]
    spellings += [[{"name": "Orr, John, 1815-1887, illus."}, {"name": "Wells, H.G., [from old catalog]"}]]
    paths = [write(f"{n}.json", volume([{}], f"v{n}", name)) for n, name in enumerate(spellings)]
    assert read_all(paths).sources == ["Wells, H. G."] * 3


@pytest.mark.parametrize("spelling", ["uc2.ark:/13960/t1", "uc2.ark+=13960=t1", "uc2.ark+=13960=t1.json.bz2"])
def test_metadata_names_the_author_by_an_id_in_either_spelling(read_all, write, spelling):
    paths = [
        write(f"{n}.json", volume([{}], htid, ["Own, Name"])) for n, htid in enumerate(["uc2.ark:/13960/t1", "x.2"])
    ]
    metadata = write("m.tsv", f"HathiTrust ID\tAuthor\tVolume Title\n{spelling}\tLem, Stanisław\tSolaris\n")
    assert read_all(paths, metadata=metadata).sources == ["Lem, Stanisław", "Own, Name"]


@pytest.mark.parametrize(
    ("name", "htid", "author"),
    [
        ("ef1.0/loc.ark+=13960=t33208m70", "loc.ark:/13960/t33208m70", None),
        ("ef1.2/hvd.hwrqs8.basic", "hvd.hwrqs8", None),
        ("ef1.5/hvd.hwrqs8", "hvd.hwrqs8", "Warner, Susan"),
        ("ef2.0/osu.32435001924323", "osu.32435001924323", "Zech, Paul"),
    ],
)
def test_every_release_gives_the_words_of_each_pages_body(read_all, shared, name, htid, author):
    path = shared / "formats" / "htrc" / f"{name}.json.bz2"
    pages = json.loads(bz2.decompress(path.read_bytes()))["features"]["pages"]
    expected = Counter()
    for page in pages:
        body = page["body"] or {}
        for word, tags in body.get("tokenPosCount", body.get("tokens", {})).items():
            expected[int(page["seq"]), word] += sum(tags.values()) * (
                word.isascii() and word.isalpha() and len(word) > 3
            )
    result = read_all(path)
    counts = result.batches[0].counts
    words = counts.filter(pl.col("word").str.contains("^[A-Za-z]{4,}$")).group_by("page", "word").agg(pl.sum("count"))
    assert {(page, word): count for page, word, count in words.rows()} == +expected
    assert counts["page"].n_unique() == len(pages)
    assert (result.ids, result.sources) == ([htid], [author])


def test_the_advanced_half_of_a_volume_is_skipped_and_named(read_all, shared):
    result = read_all(shared / "formats" / "htrc" / "ef1.2")
    assert result.ids == ["hvd.hwrqs8"]
    assert "advanced" in result.notes


def test_the_papers_metadata_is_not_a_corpus(read_all, shared):
    with pytest.raises(UserError, match="'Opinion ID', 'State', 'Date'"):
        read_all(shared / "formats" / "courtlistener" / "state_courts-metadata.tsv")


def test_courtlistener_takes_its_courts_from_metadata(read_all, write, shared):
    ids = ["175121", "176415", "194777", "195209", "237584"]
    metadata = write("m.tsv", "Opinion ID\tState\tDate\n" + "".join(f"{n}\tS{n[1]}\t2015-01-01\n" for n in ids[::-1]))
    result = read_all(shared / "formats" / "courtlistener", metadata=metadata, time="date")
    assert (result.ids, result.sources) == (ids, ["S7", "S7", "S9", "S9", "S3"])
    assert "Walter HILDEBRAND" in result.texts[-1]
    assert all(len(text) > 500 and "</" not in text for text in result.texts)


def test_caselaw_gives_all_opinions_without_head_matter_under_their_court(read_all, shared):
    result = read_all(shared / "formats" / "cap", time="date")
    assert Counter(result.sources) == {"Illinois Appellate Court": 10, "Alaska District Court": 4}
    assert "WICKERSHAM" in result.texts[-1]
    assert "On the Merits." in result.texts[-1]
    assert result.texts[0].startswith("JUSTICE SCHMIDT")
    assert "*923" not in result.texts[0]
    assert result.table["time"].null_count() == 0
