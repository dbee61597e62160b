import codecs
import json
import lzma

import pytest

from authorless.prepare import prepare_like, spans
from authorless.prepare.languages import function_words, listed_languages
from authorless.runtime.errors import UserError

# One sentence in each language, and a subject of it that must stay.
SENTENCES = {
    "en": ("The king hath said that he would not go to war with them", "war"),
    "de": ("Die Frau muß sich nicht fürchten, daß er ihr bey dem Kriege fehlt", "frau"),
    "fr": ("Elle ne savoit pas qu'il avoit perdu la guerre dans les montagnes", "guerre"),
    "es": ("El rey no sabía que su pueblo estaba en guerra con los otros", "guerra"),
    "pt": ("O rei não sabia que o seu povo estava em guerra com os outros", "povo"),
    "it": ("Il re non sapeva che il suo popolo era in guerra con gli altri", "re"),
    "ca": ("El rei no sabia que el seu poble era en guerra amb els altres", "poble"),
    "ro": ("Regele nu știa că poporul său este în război cu toți și pentru ce", "război"),
    "la": ("Rex enim nesciebat quod populus eius cum illis in bello esset", "rex"),
    "nl": ("De koning wist niet dat zijn volk met hen in oorlog was, maar hij ging", "oorlog"),
    "sv": ("Kungen visste inte att hans folk var i krig och att de hade flytt", "krig"),
    "da": ("Kongen vidste ikke hvad nogle af dem havde gjort efter denne krig", "krig"),
    "fi": ("Kuningas ei tiennyt, että hänen kansansa oli sodassa, mutta hän lähti", "kuningas"),
    "hu": ("A király nem tudta, hogy az egész nép már a háború ellen van", "háború"),
    "tr": ("Kral bu savaş için çok su ve bir ev gibi şeyler istedi ama", "su"),
    "pl": ("Król nie wiedział, że jego lud jest już na wojnie i się boi", "król"),
    "cs": ("Král nevěděl, že jeho lid už je ve válce a že se to stalo", "král"),
    "ru": ("Царь не знал, что его народ был на войне и что они ещё там", "царь"),
    "uk": ("Король не знав, що його народ вже був на війні і як це сталося", "король"),
    "el": ("Ο βασιλιάς δεν ήξερε ότι ο λαός του ήταν σε πόλεμο με τους άλλους", "λαός"),
    "ar": ("لم يعرف الملك أن الشعب كان في حرب مع هذه الدولة", "حرب"),
    "he": ("המלך לא ידע כי העם שלו היה במלחמה עם כל אלה", "המלך"),
    "hi": ("राजा को यह पता नहीं था कि उसकी प्रजा युद्ध में है", "युद्ध"),
    "id": ("Raja tidak tahu bahwa rakyat itu sedang dalam perang dengan mereka karena ini", "perang"),
    "zh": ("国王不知道他的人民在战争中已经没有粮食了", "战争"),
    "ja": ("王は国民が戦争をしていることを知りませんでした", "戦争"),
    "ko": ("그러나 그 전쟁은 우리 경제를 위해 할 수 있는 것이 아니다", "경제"),
}


@pytest.mark.parametrize("code", SENTENCES)
def test_the_language_is_found_and_its_grammar_goes(prepared, code):
    sentence, subject = SENTENCES[code]
    corpus = prepared([sentence])
    assert corpus.preparation.languages == (code,)
    assert subject in corpus.vocabulary
    assert corpus.preparation.dropped["function_words"].tokens >= corpus.preparation.tokens_found / 3


def test_over_fifty_languages_have_a_list_of_grammar_only():
    lists = [function_words(code) for code in listed_languages()]
    assert sum(not each.broad for each in lists) > 50
    assert not [word for each in lists if not each.broad for word in each.sure if set(word) & set("{},?#")]


def test_old_spellings_go(prepared, pages):
    assert pages(prepared(["Thou hast the crown, and he hath it vpon him"])) == [["crown"]]
    assert pages(prepared(["Er muß ſeyn, daß ſie bey dem Koͤnig ſind"])) == [["könig"]]


def test_a_given_language_holds_and_none_turns_its_list_off(prepared, pages):
    assert pages(prepared(["the war und Frieden"], language="German")) == [["the", "frieden"]]
    assert pages(prepared(["the war and the peace"], stoplist="none")) == [["the", "war", "and", "the", "peace"]]
    assert pages(prepared(["The war"], pretokenized=True, language="de")) == [["The"]]
    with pytest.raises(UserError, match=r"'klingon'.*lists for"):
        prepared(["text"], language="klingon")


@pytest.mark.parametrize("language", [(), ("en", "de")])
def test_grammar_of_one_language_stays_where_it_is_a_subject_of_another(prepared, reading, pages, language):
    english = "The man went to the war and he did not die in it"
    german = "Die Frau war nicht mit dem Kinde, und man sah sie"
    corpus = prepared([english] * 30 + [german] * 10, language=language)
    assert corpus.preparation.languages == ("en", "de")
    assert [pages(corpus)[n] for n in (0, -1)] == [["man", "went", "war", "die"], ["frau", "kinde", "sah"]]
    assert [len(passage.spans) for passage in spans(corpus, [0, 39])] == [4, 3]
    assert pages(prepare_like(reading(["die war", "sie war nicht die Frau"]), corpus)[0]) == [["die", "war"], ["frau"]]
    assert "English and German" in corpus.preparation.notes[0]


def test_a_named_language_that_the_corpus_lacks_takes_no_subject(prepared):
    assert "war" in prepared(["The war of the roses was a long one"] * 9, language=["en", "de"]).vocabulary


def test_capitals_tell_an_acronym_or_a_name_from_a_function_word(prepared, pages):
    texts = ["The US and the WHO told us who may see May, AND TOLD THEM TO"] * 6
    assert pages(prepared(texts))[0] == ["US", "WHO", "told", "see", "May", "told"]


def test_capitals_for_emphasis_make_no_acronym(prepared):
    texts = ["you told us and me that he is the one", "YOU told US and ME that HE is the one"] * 5
    assert prepared(texts).vocabulary.to_list() == ["told"]


def test_an_acronym_can_be_kept_without_its_function_word(prepared, pages):
    assert pages(prepared(["the AS is as good as the rest"], keep=["AS"])) == [["AS", "good", "rest"]]


def test_a_doubtful_word_goes_only_where_it_is_spread_like_grammar(prepared, classics):
    text = " ".join(classics[:2])
    assert "well" not in prepared([text]).vocabulary
    assert "well" in prepared([text, *["The well was dug, and the well ran dry. " * 30] * 6]).vocabulary


def test_an_unknown_language_loses_its_grammar_and_the_run_says_so(prepared, classics):
    corpus = prepared([codecs.encode(classics[0][:200_000], "rot13")])
    left = {codecs.decode(word, "rot13") for word in corpus.vocabulary}
    assert corpus.preparation.languages == ()
    assert not {"the", "and", "was", "that", "with", "not", "for"} & left
    assert {"house", "father", "morning"} <= left
    assert "not recognised" in corpus.preparation.notes[0]


@pytest.mark.parametrize(
    ("name", "code", "grammar", "subjects"),
    [
        ("german", "de", "muß daß wäre hätte ihm schon würde", "frau gott mann"),
        ("french", "fr", "était qu'il c'est avait elle lui très", "homme femme histoire aujourd'hui"),
        ("un", "en", "would upon which must also its", "peace war world"),
    ],
)
def test_real_corpora_lose_their_grammar_and_keep_their_subjects(prepared, shared, name, code, grammar, subjects):
    with lzma.open(shared / "corpora" / f"{name}.jsonl.xz") as file:
        corpus = prepared([json.loads(line)["text"][:4000] for line in file], passages=False)
    assert corpus.preparation.languages == (code,)
    assert not set(grammar.split()) & set(corpus.vocabulary)
    assert set(subjects.split()) <= set(corpus.vocabulary)


def test_english_subjects_that_are_german_grammar_make_no_german(prepared):
    corpus = prepared(["The man in the hat went to war to die"] * 9)
    assert (corpus.preparation.languages, corpus.vocabulary.to_list()) == (("en",), "man hat went war die".split())


def test_the_grammar_of_quotations_goes_but_not_its_english_namesakes(prepared, classics):
    texts = [f"{text[n : n + 1500]} The son had a car." for text in classics for n in range(0, 45_000, 1500)]
    texts[:4] = [f"{text} Elle est dans les bras de son frère, et je ne sais pas." for text in texts[:4]]
    corpus = prepared(texts, min_docs=2)
    assert corpus.preparation.languages == ("en",)
    assert not {"elle", "est", "dans", "les", "pas"} & set(corpus.vocabulary)
    assert {"son", "car", "frère"} <= set(corpus.vocabulary)
    assert "quoted French" in corpus.preparation.notes[0]
