import gc
import shutil

from hypothesis import given
from hypothesis import strategies as st

from authorless.data.text import PageTexts
from authorless.prepare import as_words, spans

PIECES = [
    "ship",
    "Sea",
    "É",
    "e\u0301",
    "İ",
    "’",
    "-",
    ".",
    ",",
    " ",
    "\r\n",
    "\v",
    "\u3000",
    "\xad",
    "😀",
    "经济",
    "1",
    "@",
    "l",
    "s",
    "ſ",
]


def written(passage):
    return [passage.text[start:end] for start, end in passage.spans]


def test_spans_are_the_prepared_tokens_as_written(unlimited):
    text = "\ufeff  “Don’t,” of 😀 http://ship.org İyi—SHIP\r\n经济发展 ship,ship"
    [passage] = spans(unlimited([text], min_word_length=3), [0])
    assert passage.text == text
    assert written(passage) == ["Don’t", "İyi", "SHIP", "经济", "发展", "ship", "ship"]
    assert passage.spans[2, 0] == text.index("SHIP")


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), min_size=1, max_size=3), st.integers(0, 4))
def test_pages_join_up_to_their_document_and_every_token_is_traced(unlimited, pages, texts, page_words):
    texts = ["enough words " * 4, *texts]
    corpus = unlimited(texts, page_words=page_words)
    passages = spans(corpus, range(corpus.page_count))
    assert [as_words(written(passage), corpus.preparation) for passage in passages] == pages(corpus)
    for number, text in enumerate(texts):
        assert "".join(p.text for p, d in zip(passages, corpus.page_document, strict=True) if d == number) == text


def test_short_pages_token_lists_and_pretokenized_text_are_traced(unlimited):
    corpus = unlimited(["Sea!"], [["New York", ",", "w1"]], min_tokens=2)
    assert [written(passage) for passage in spans(corpus, [1, 0])] == [["New_York", "w1"], ["Sea"]]
    assert written(spans(unlimited(["A, 101"], pretokenized=True), [0])[0]) == ["A,", "101"]


def test_the_texts_can_be_copied_and_outlive_the_temporary_folder(unlimited, tmp_path):
    corpus = unlimited(["one", "two"], ["three"])
    folder, copy = corpus.text.folder, shutil.copytree(corpus.text.folder, tmp_path / "a [copy] é")
    del corpus
    gc.collect()
    assert not folder.exists()
    assert PageTexts(copy).of([2, 0, 2, 1]) == ["three", "one", "three", "two"]


def test_no_text_is_kept_without_passages(unlimited):
    corpus = unlimited(["a secret"], passages=False)
    assert corpus.text is None
    assert written(spans(corpus, [0])[0]) == []
