"""The methods paragraph says what was computed, and nothing else."""

import pytest

import authorless


@pytest.mark.parametrize(("sweeps", "optimised"), [(55, False), (60, True)])
def test_priors_are_said_to_be_optimised_only_if_they_were(tiny, sweeps, optimised):
    model = tiny.fit(sweeps=sweeps, burn_in=50, optimize_interval=20)
    assert (model.state.beta != 0.01, "were optimised" in model.methods) == (optimised, optimised)
    assert ("fixed at Σα = 5 and β = 0.01" in model.methods) != optimised


def test_an_edit_that_is_trained_further_no_longer_keeps_each_tokens_topic(tiny, tmp_path):
    edited = authorless.edit(tiny.fit(), tmp_path, stoplist=["themeaaaa"])
    assert "After training, with each token keeping its topic" in edited.methods
    methods = authorless.resume(tmp_path, sweeps=9).edit(stem="english").methods
    assert "for 9 sweeps" in methods
    assert "After 6 sweeps, a stop list (themeaaaa) was applied; the later sweeps" in methods
    assert "keeping its topic (Schofield et al. 2017), words were stemmed (english)." in methods


def test_function_words_are_counted_and_lists_go_by_their_names(tiny, tmp_path):
    (tmp_path / "mine.txt").write_text("themeaaaa\n")
    texts = [f"The ship and the storm of it {text}" for text in tiny.texts]
    methods = tiny.fit(
        inputs=texts, sources=tiny.sources, language="en", stoplist=f"top-1 + {tmp_path}/mine.txt"
    ).methods
    assert f"The function words of English were removed (4 words, {5 / 57:.0%} of the tokens)." in methods
    assert "a stop list (top-1, mine.txt)" in methods
    methods = tiny.fit(inputs=texts, sources=tiny.sources, stoplist="none").methods
    assert "function words" not in methods
    assert "stop list" not in methods


def test_a_treatment_that_did_nothing_is_not_described(tiny):
    methods = tiny.fit(inputs=[tiny.texts[0]] * 24, sources=tiny.sources, thin_common=0).methods
    assert "(the treatment loo-05) removed no token" in methods
    assert not any(
        unsaid in methods for unsaid in ("gamma", "Thinned tokens", "commonest", "Mikolov", "not trained on")
    )


def test_the_sweeps_of_a_run_that_stopped_by_itself_are_given_with_the_reason(tiny):
    model = tiny.fit(sweeps=None, burn_in=None, optimize_interval=None, treatment="guided")
    assert f"pilot model and then for {model.state.sweeps} sweeps" in model.methods
    assert "until the log likelihood had levelled off" in model.methods


def test_keywords_are_listed_and_their_topics_can_be_merged(tiny, tmp_path):
    tiny.fit(tmp_path, keywords={"Sea": ["themeaaaa", "themeaaab"], "Law": ["themeabaa"]})
    model = authorless.load(tmp_path).edit(merge=[2, 0])
    assert "The first 2 topics had keywords (Sea: themeaaaa, themeaaab; Law: themeabaa)" in model.methods
    assert model.topics.select("topic", "label").rows() == [(1, "Law"), (2, "Sea"), (3, None)]
