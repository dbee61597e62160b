import json
import re
from collections import Counter

import msgspec
import numpy as np
import pytest
from support import planted

import authorless
from authorless.data.corpus import Fate
from authorless.runtime.errors import UserError
from authorless.settings.prepare import PAPER

# Some of these are function words in German, French or Dutch.
THEMES = {
    "war": "army soldier battle die",
    "car": "engine wheel road driver",
    "son": "mother father child family",
    "pain": "doctor nurse clinic cure",
    "man": "woman hat coat dress",
    "door": "window roof wall floor",
    "tax": "budget income debt bank",
    "sea": "ship sail harbour wave",
}


def posts(classics, count=4000):
    words, rng = " ".join(classics).split(), np.random.default_rng(0)
    ends = np.cumsum(rng.integers(8, 31, count))
    return [
        " ".join(words[first:end]) + " @someone http://t.co/x1" for first, end in zip([0, *ends], ends, strict=False)
    ]


def stories(classics, words):
    return [" ".join(classics[n % 11].split()[500 * n : 500 * n + words]) for n in range(12)]


def trained_share(corpus):
    return np.mean(corpus.by_document(corpus.lengths) > 0)


def test_the_preset_applies_exactly_the_papers_limits(prepared, unlimited, pages, classics):
    every = pages(unlimited(classics[:3], page_words=300, preset="paper"))
    on_pages = Counter(word for page in every for word in set(page))
    kept = {word for word, count in on_pages.items() if len(word) >= 3 and 5 <= count <= len(every) / 4}
    expected = [[word for word in page if word in kept] for page in every]
    corpus = prepared(classics[:3], preset="paper")
    assert pages(corpus) == [page if len(page) >= 20 else [] for page in expected]
    assert {name: corpus.preparation[name] for name in PAPER} == PAPER
    assert corpus.preparation.notes == ()


def test_limits_hold_at_their_bounds_and_each_reports_what_it_drops(prepared):
    texts = ["an many few most", "many few most", "many most most", "one most", *["else other"] * 4]
    texts[4] += " most"
    corpus = prepared(texts, min_word_length=3, max_doc_share=0.5, min_docs=3, min_tokens=2, stoplist="none")
    assert corpus.prepared.vocabulary.to_list() == ["many", "else", "other"]
    assert corpus.vocabulary.to_list() == ["else", "other"]
    assert corpus.fate.tolist() == [Fate.SHORT] * 3 + [Fate.KEPT] * 8
    assert json.loads(msgspec.json.encode(corpus.prepared.preparation))["dropped"] == {
        "min_word_length": {"types": 1, "tokens": 1, "pages": 0, "examples": ["an"]},
        "max_doc_share": {"types": 1, "tokens": 6, "pages": 0, "examples": ["most"]},
        "min_docs": {"types": 2, "tokens": 3, "pages": 0, "examples": ["few", "one"]},
        "min_tokens": {"types": 1, "tokens": 3, "pages": 4, "examples": []},
    }


def test_short_posts_are_trained_on_and_lose_their_function_words(prepared, classics):
    corpus = prepared(posts(classics))
    assert trained_share(corpus) > 0.9
    assert not {"the", "and", "was", "not", "that", "someone"} & set(corpus.vocabulary)
    assert "--min-tokens" in {note.split()[0] for note in corpus.preparation.notes}


@pytest.mark.parametrize("words", [150, 600, 2500])
def test_twelve_short_stories_are_all_trained_on(prepared, classics, words):
    corpus = prepared(stories(classics, words))
    assert trained_share(corpus) == 1
    assert len(corpus.word) > 0.2 * 12 * words
    assert not {"the", "and", "was"} & set(corpus.vocabulary)


def test_two_long_files_are_enough(prepared, classics):
    corpus = prepared([classics[0][:30_000], classics[-1][:30_000]])
    assert corpus.lengths.min() >= 20
    assert "the" not in corpus.vocabulary


def test_three_whole_books_are_not_asked_for_five_pages(prepared, classics):
    corpus = prepared([classics[0]] * 3, page_words=0, max_doc_share=1)
    assert (corpus.preparation["min_docs"], corpus.page_count) == (3, 3)


def test_the_preset_never_adapts(prepared, classics):
    with pytest.raises(UserError, match="go without --preset paper"):
        prepared(posts(classics, 500), preset="paper")


def test_no_word_is_dropped_for_being_common(prepared):
    themes = [f"{top} {rest}".split() for top, rest in THEMES.items()]
    rng = np.random.default_rng(0)
    texts = [" ".join([themes[n % 8][0], "survey", *rng.choice(themes[n % 8], 5)]) for n in range(800)]
    corpus = prepared(texts)
    assert set(corpus.vocabulary) == {"survey"}.union(*themes)
    assert corpus.preparation.languages == ()


def test_kept_words_pass_every_limit_and_list(prepared, pages):
    texts = ["She saw the ox and an okapi in town", *["The town of the town"] * 9]
    options = {"min_docs": 2, "max_doc_share": 0.5, "min_tokens": 1, "keep": ["She", "ox", "okapi", "town"]}
    assert pages(prepared(texts, **options))[0] == ["she", "ox", "okapi", "town"]
    assert pages(prepared(texts, vocabulary=["saw"], keep=["town"]))[0] == ["saw", "town"]


def test_a_few_books_do_not_crowd_out_many_short_texts(prepared, classics):
    assert trained_share(prepared([classics[1], *posts(classics, 100)])) > 0.75


def test_a_stock_reply_keeps_its_words(prepared, classics):
    texts = [*posts(classics, 300), *["Thank you for contacting our office regarding your enquiry"] * 150]
    assert "enquiry" in prepared(texts).vocabulary
    assert "enquiry" not in prepared(texts, max_doc_share=0.25).vocabulary


def test_limits_that_the_user_set_never_adapt(prepared, classics):
    given = {"max_doc_share": 0.6, "min_docs": 5, "min_tokens": 6}
    corpus = prepared(posts(classics, 1000), stoplist="none", **given)
    assert {name: corpus.preparation[name] for name in given} == given
    assert "the" in corpus.vocabulary
    assert corpus.lengths[corpus.lengths > 0].min() == 6
    assert corpus.preparation.notes == ()


@pytest.mark.parametrize(
    "limits",
    [
        {"min_tokens": 20},
        {"min_docs": 900},
        {"max_doc_share": 0.0001},
        {"min_word_length": 13},
        {"min_docs": 400, "min_tokens": 25},
        {"pretokenized": True, "min_tokens": 100},
    ],
)
def test_a_remnant_is_refused_with_counts_and_settings_that_work(prepared, classics, limits):
    texts = posts(classics, 2000)
    with pytest.raises(UserError, match=r"Too little is left to train on: [\d,]+ of 2,000 pages") as refusal:
        prepared(texts, **limits)
    offered = re.findall(r"--([a-z-]+) ([\d.]+)", str(refusal.value).split("Try")[1])
    mended = limits | {name.replace("-", "_"): json.loads(value) for name, value in offered}
    assert trained_share(prepared(texts, **mended)) > 0.75


def test_a_vocabulary_file_replaces_the_limits_on_words(prepared, pages, tmp_path):
    (tmp_path / "words.txt").write_text("Ship\nox\nunused\n", "utf-8")
    corpus = prepared(["ship ox sea", "SHIP sky"], vocabulary=tmp_path / "words.txt")
    assert pages(corpus) == [["ship", "ox"], ["ship"]]
    assert corpus.preparation["dropped"]["vocabulary"]["examples"] == ("sea", "sky")


def test_a_vocabulary_that_matches_nothing_is_named(prepared):
    with pytest.raises(UserError, match="--vocabulary file"):
        prepared(["ship sea"], vocabulary=["law"])


def test_two_german_files_in_different_encodings_share_their_words_and_train(tmp_path):
    for name, text, encoding in zip("ab", planted(2, 1, 6000)[0], ["cp1252", "utf-8"], strict=True):
        sentence = "Die Größe der Häuser überrascht früh. "
        (tmp_path / f"{name}.txt").write_bytes((sentence * 3 + text + " " + sentence).encode(encoding))
    model = authorless.fit(tmp_path, topics=2, sweeps=2, min_docs=2)
    prepared = model.corpus.prepared
    assert prepared.word_counts[prepared.vocabulary.index_of("größe")] == 8
    assert model.documents["status"].to_list() == ["trained"] * 2
