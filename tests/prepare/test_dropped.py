from collections import Counter

import polars as pl
import pytest
from support import planted, run, spelled

import authorless
from authorless.data.corpus import Fate

STOPPED = spelled("themeaa", 0)


@pytest.fixture(scope="module")
def texts():
    texts, sources = planted(sources=4, documents=12)
    texts = [f"the peace of the {text} and peace peace peace" for text in texts]
    return [*texts, texts[0], "peace ox okapi"], [*sources, *sources[:2]]


def test_every_token_of_every_word_is_accounted_for_after_loading(texts, tmp_path):
    options = {
        "dedupe": "exact",
        "stoplist": [STOPPED],
        "treatment": "loo-05",
        "min_docs": 2,
        "min_word_length": 3,
        "min_tokens": 5,
    }
    authorless.fit(texts[0], tmp_path / "run", sources=texts[1], topics=2, sweeps=2, **options)
    model = authorless.load(tmp_path / "run")
    assert pl.read_csv(tmp_path / "run" / "dropped.csv").equals(model.dropped)
    rows = {word: rest for word, *rest in model.dropped.iter_rows()}
    corpus, found = model.corpus, Counter(" ".join(texts[0]).split())
    unlisted = Counter(corpus.prepared.vocabulary.gather(corpus.prepared.word[corpus.fate == Fate.THINNED]))
    unlisted.update(corpus.vocabulary.gather(corpus.word))
    assert {word: rows[word][1] if word in rows else 0 for word in found} == {w: found[w] - unlisted[w] for w in found}
    assert all(count == found[word] for word, (count, _, _) in rows.items())
    assert [rows[word][2] for word in ("the", "ox", "okapi")] == ["function word", "too short", "too rare"]
    assert rows[STOPPED][2].startswith("stop list")
    assert rows["peace"][2] == "common, so thinned; repeated text; on a short page"
    assert "peace" in corpus.vocabulary
    assert model.edit(stoplist=["peace"]).dropped.filter(word="peace")["removed"].item() == found["peace"]


def test_check_lists_the_same_words_and_keep_spares_them(texts):
    options = {"sources": texts[1], "treatment": "none", "stoplist": [STOPPED], "min_tokens": 1}
    findings = authorless.check(texts[0], **options)
    assert findings.dropped.equals(authorless.fit(texts[0], topics=2, sweeps=1, **options).dropped)
    kept = ["the", "peace", "ox", "okapi", STOPPED]
    assert set(kept) <= set(findings.dropped["word"])
    assert not set(kept) & set(authorless.check(texts[0], keep=kept, **options).dropped["word"])


def test_repeated_stop_lists_add_to_the_function_words_and_none_turns_those_off(tmp_path):
    (tmp_path / "texts.csv").write_text("source,text\n" + "a,the ship and the whale und sea\n" * 9, "utf-8")
    (tmp_path / "mine.txt").write_text("whale\n", "utf-8")
    lists = "--stoplist", "german", "--stoplist", tmp_path / "mine.txt"
    added, alone = (run("check", tmp_path / "texts.csv", *lists, *more).out for more in ([], ["--stoplist", "none"]))
    assert "of 2 words" in " ".join(added.split())
    assert "of 4 words" in " ".join(alone.split())
    in_python = authorless.check(tmp_path / "texts.csv", stoplist=["german", str(tmp_path / "mine.txt")])
    assert in_python.summary["types"] == 2
