from dataclasses import replace

import numpy as np
import pytest

from authorless import UserError, pipeline
from authorless.data.corpus import Corpus, Fate
from authorless.measure.parts_of_speech import loss_by_part_of_speech
from authorless.prepare.tagger import load_tagger, tagged
from authorless.settings import Settings
from authorless.settings.prepare import NO_LIMITS


def test_loss_is_counted_in_each_group_among_tagged_tokens():
    corpus = Corpus.from_tokens([["ahab", "ahab", "whale", "whales", "swam", "very", "untagged"]])
    corpus = replace(corpus, tag=np.uint8([1, 1, 2, 3, 4, 5, 0]), tag_names=("", "NNP", "NN", "NNS", "VBD", "RB"))
    thinned = corpus.drop(np.array([1, 1, 0, 1, 0, 0, 1], bool), Fate.THINNED)
    expected = [("proper nouns", 2, 2), ("common nouns", 2, 1), ("verbs", 1, 0), ("other", 1, 0)]
    assert loss_by_part_of_speech(corpus, thinned).rows() == expected


def test_a_corpus_without_tags_has_no_rows():
    corpus = Corpus.from_tokens([["sea"]])
    assert loss_by_part_of_speech(corpus, corpus).is_empty()


def prepared(**options):
    texts = ["Then Elizabeth opened the heavy door.", "Well, the old sailor watched London."]
    return pipeline.prepared(texts, Settings().changed(**NO_LIMITS | {"min_word_length": 4} | options)).corpus


def tags_of(corpus):
    corpus = corpus.prepared
    return {corpus.vocabulary[int(w)]: corpus.tag_names[t] for w, t in zip(corpus.word, corpus.tag, strict=True)}


@pytest.fixture(scope="module")
def by_rule(tmp_path_factory):
    """A real spaCy pipeline in a folder, which knows two words."""
    pipeline = pytest.importorskip("spacy").blank("en")
    ruler = pipeline.add_pipe("attribute_ruler")
    ruler.add([[{"TEXT": "London"}]], {"POS": "PROPN"})
    ruler.add([[{"TEXT": "door"}]], {"POS": "NOUN"})
    pipeline.to_disk(folder := tmp_path_factory.mktemp("tagger"))
    return load_tagger(str(folder))


def test_tags_land_on_the_tokens_that_preparation_kept(by_rule):
    tags = tags_of(tagged(prepared(), by_rule))
    assert {word: tag for word, tag in tags.items() if tag} == {"london": "PROPN", "door": "NOUN"}


def test_tagging_without_the_running_text_is_refused(by_rule):
    with pytest.raises(UserError, match="running text"):
        tagged(prepared(passages=False), by_rule)


@pytest.mark.usefixtures("by_rule")
def test_a_missing_pipeline_says_how_to_get_one():
    with pytest.raises(UserError, match=r"'no_such_pipeline'.*spacy download"):
        load_tagger("no_such_pipeline")


def test_the_english_pipeline_tags_plain_sentences():
    pytest.importorskip("en_core_web_sm")
    tags = tags_of(tagged(prepared(), load_tagger("en_core_web_sm")))
    assert [tags[word] for word in ("elizabeth", "opened", "heavy", "sailor")] == ["PROPN", "VERB", "ADJ", "NOUN"]
