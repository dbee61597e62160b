import unicodedata

import pytest

from authorless.data.preparation import Preparation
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
        ("CO2 H1N1 G20 3D-printing 19th-century covid-19 CO₂", "co2 h1n1 g20 3d-printing 19th-century covid-19 co2"),
        ("1920s 3.14 1,000 1914-18 19th 2ème ½ end.12 page,3 note¹ 3.5-inch", "end page note 3.5-inch"),
        ("the king's KING’S kings' NATO's", "the king king kings nato"),
        ("l’histoire d'histoire L'Histoire qu'il aujourd'hui", "histoire histoire histoire il aujourd'hui"),
        ("dell'arte un'idea l'home απ'το jusqu'à presqu'île", "arte idea home το à presqu'île"),
        ("O'Brien D'Arcy o'clock ma'am Qur'an м'ясо", "o'brien d'arcy o'clock ma'am qur'an м'ясо"),
        ("Geſellſchaft Gesellschaft koͤnnen können Haupt⸗Stadt", "gesellschaft gesellschaft können können haupt-stadt"),
        ("مَدْرَسَة مدرسة مـدرسة ﻣﺪﺭﺳﺔ", "مدرسة مدرسة مدرسة مدرسة"),
        ("שָׁלוֹם שלום за́мок замок ёлка ёлка елка", "שלום שלום замок замок ёлка ёлка ёлка"),
        ("کتاب کتاب كتاب țară țară ţară cœur cœur coeur", "کتاب کتاب کتاب țară țară țară cœur cœur cœur"),
        ("Ｔｏｋｙｏ Tokyo ｺｰﾋｰ コーヒー น้ำ", "tokyo tokyo コーヒー コーヒー น้ำ"),
        ("STRASSE Straße Maße Masse MASSE Etat état", "straße straße maße masse masse état état"),
        ("ΟΔΟΣ οδός καλὸς καλός Işık IŞIK ışık", "οδός οδός καλός καλός ışık ışık ışık"),
        ("경제가 경제를 경제는 국가 국가의 사람들이 사람을", "경제 경제 경제 국가 국가 사람 사람"),
        ("see https://example.org/a-page?x=one (www.example.de) t.co/xYz example.com, end", "see end"),
        ("write jo.smith+tag@mail.example.org or @some_one: #Tag &amp; #two#three", "write or tag two three"),
        ("awww.that is.Come Ph.D", "awww.that is come ph.d"),
    ],
)
def test_text_becomes_these_words(unlimited, pages, text, words):
    assert pages(unlimited([text])) == [unicodedata.normalize("NFC", words).split()]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "dit-il a-t-elle D'Artagnan rendez-vous donnez-le-moi", "dit a artagnan rendez-vous donnez"),
        ("it", "D'Italia v'è", "italia è"),
        ("ca", "donar-li porta'l", "donar porta"),
        ("pt", "disse-lhe guarda-chuva", "disse guarda-chuva"),
        ("ro", "într-un s-a", "un a"),
        ("ga", "d'fhág t-uisce hÉireann", "fhág uisce éireann"),
        ("cy", "mae'r", "mae"),
        ("tr", "Türkiye'nin Türkiye’de", "türkiye türkiye"),
        ("en", "add-on Hawai'i", "add-on hawai'i"),
    ],
)
def test_what_a_language_writes_on_to_a_word_is_taken_off(unlimited, pages, language, text, words):
    assert pages(unlimited([text], language=language)) == [words.split()]


def test_acronyms_stay_and_other_short_words_go(prepared, pages):
    corpus = prepared(["the EU and the UK's MP regulate AI in 3D, says Mr Ng in part II"])
    assert pages(corpus) == [["eu", "uk", "mp", "regulate", "ai", "3d", "says", "part"]]


def test_the_preset_takes_runs_of_letters_as_the_paper_does(unlimited, pages):
    corpus = unlimited(["The king's EU 3D-printing l'histoire"], preset="paper", min_word_length=3, stoplist=None)
    assert pages(corpus) == [["the", "king's", "d-printing", "l'histoire"]]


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
    assert as_words(["Don’t", "CAFE\u0301", "İçin", "#tag"], Preparation()) == ["don't", "caf\u00e9", "için", "tag"]
    assert as_words(["The", "Mr."], Preparation(pretokenized=True)) == ["The", "Mr."]
    assert as_words([], Preparation(folded=True)) == []
