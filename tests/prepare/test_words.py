import unicodedata

import pytest

from authorless.prepare import as_words
from authorless.runtime.errors import UserError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The U.S.A. is well-known.", "the u.s.a is well-known"),
        ("don't don’t donʼt don`t 'tis dogs’", "don't don't don't don't tis dogs"),
        ("comet,moon sun;star and/or one...two", "comet moon sun star and or one two"),
        ("word--word em—dash en–dash non\u2011breaking", "word word em dash en dash non-breaking"),
        ("_italics_ *bold* new_york", "italics bold new_york"),
        ("\ufeffhy\u00adphen hyphen\u00ad \u200fשלום\u200f", "hyphen hyphen שלום"),
        ("no\u00a0break tab\there\fpage zero\u200bwidth", "no break tab here page zero width"),
        ("می\u200cخواهم ශ්\u200dරී 👨\u200d👩 end\u200d", "می\u200cخواهم ශ්\u200dරී end"),
        ("İSTANBUL I\u0307stanbul ısı", "istanbul istanbul ısı"),
        ("ΟΔΟΣ οδος ΟΔΟΣ,ΣΟΦΙΑ", "οδος οδος οδος σοφια"),
        ("Größe Straße ﬁnal", "größe straße final"),
        ("caf\u00e9 cafe\u0301 CAFE\u0301", "caf\u00e9 caf\u00e9 caf\u00e9"),
        ("किताब पढ़ना Война мир", "किताब पढ़ना война мир"),
        ("1920s 3.14 covid19 end", "s covid end"),
        ("see https://example.org/a-page?x=one (www.example.de) t.co/xYz example.com, end", "see end"),
        ("write jo.smith+tag@mail.example.org or @some_one: #Tag &amp; #two#three", "write or tag two three"),
        ("awww.that is.Come", "awww.that is.come"),
    ],
)
def test_text_becomes_these_words(unlimited, pages, text, words):
    assert pages(unlimited([text])) == [unicodedata.normalize("NFC", words).split()]


def test_short_words_of_han_hangul_and_syllabic_scripts_survive_the_length_limit(unlimited, pages):
    corpus = unlimited(["经济 发展 水 물 घर of は мы мир"], min_word_length=3)
    assert pages(corpus) == [["经济", "发展", "水", "물", "घर", "мир"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("中国的经济发展很快，iPhone手机很贵。", {"中国", "经济", "发展", "iphone", "手机"}),
        ("私は東京でコーヒーを飲みました。", {"東京", "コーヒー"}),
        ("ประเทศไทยมีประชากรมาก", {"ประชากร", "มาก"}),
        ("请看http://t.cn/abc今天的新闻", {"今天", "新闻"}),
    ],
)
def test_unspaced_scripts_are_split_into_words(unlimited, text, expected):
    assert expected <= set(unlimited([text], min_word_length=3).vocabulary)


def test_pretokenized_splits_on_white_space_and_nothing_else(prepared, pages):
    text = "\ufeffThe 101 a,b 中国的经济 http://x.org\n" + "Again " * 1000
    assert pages(prepared([text], pretokenized=True)) == [text[1:].split()]


def test_limits_that_are_given_hold_for_pretokenized_text(prepared, pages):
    corpus = prepared(["A 101 B 205 C 307"], pretokenized=True, min_word_length=2, page_words=2)
    assert pages(corpus) == [["101"], ["205"], ["307"]]


def test_number_codes_are_refused_and_pretokenized_is_named(prepared):
    texts = ["101 205 101"] * 30
    with pytest.raises(UserError, match=r"No tokens were found.*90 strings.*--pretokenized"):
        prepared(texts)
    assert prepared(texts, pretokenized=True).word_counts.tolist() == [60, 30]


def test_a_stray_word_among_number_codes_does_not_make_a_corpus(prepared):
    with pytest.raises(UserError, match="--pretokenized"):
        prepared(["101 205 101"] * 30 + ["codes for January"])


def test_empty_texts_are_refused(prepared):
    with pytest.raises(UserError, match=r"2 document.*no text"):
        prepared(["", " \n"])


def test_a_list_of_tokens_is_lower_cased_but_never_split(unlimited, pages):
    corpus = unlimited([["New York", "w12", ",", "C++", "中国的经济", None], []])
    assert pages(corpus) == [["new_york", "w12", "c++", "中国的经济"], []]


def test_entries_of_a_word_list_are_spelled_as_tokens():
    assert as_words(["Don’t", "CAFE\u0301", "İçin", "#tag"]) == ["don't", "caf\u00e9", "için", "tag"]
    assert as_words(["The", "Mr."], pretokenized=True) == ["The", "Mr."]
    assert as_words([]) == []
