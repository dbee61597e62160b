import polars as pl
import pytest
from support import planted, run

import authorless

TEXTS, _ = planted(sources=4, themes=3, name_share=0)
OPTIONS = {"treatment": "none", "topics": 3, "sweeps": 60, "pretokenized": True}


@pytest.fixture(scope="module")
def models():
    return [authorless.fit(TEXTS, seed=seed, **OPTIONS) for seed in (0, 1)]


def themes(found, run):
    return dict(found.tables["topics"].filter(run=run).select("topic", pl.col("words").str.head(7)).iter_rows())


def test_planted_themes_are_linked_across_seeds(models):
    found = authorless.compare(dict(zip("ab", models, strict=True)))
    links = found.tables["alignment"].filter(run="a")
    assert [themes(found, "a")[k] for k in links["topic"]] == [themes(found, "b")[k] for k in links["nearest"]]
    assert found.summary["stability"] > 0.95
    assert found.tables["pairs"]["variation_of_information"].max() < 0.2


def test_runs_with_different_vocabularies_are_matched_by_word(models):
    others = ["tide reef gull mast " * 20] * 30
    wider = authorless.fit([*others, *reversed(TEXTS)], **OPTIONS | {"topics": 4, "sweeps": 150})
    pair = authorless.compare([models[0], wider]).tables["pairs"].row(0, named=True)
    assert (pair["persists"], pair["appears"], pair["variation_of_information"]) == (3, 1, None)


def test_the_command_writes_a_folder_and_replaces_it_only_when_asked(models, tmp_path):
    folders = [model.save(tmp_path / f"run é {n}") for n, model in enumerate(models)]
    arguments = "compare", *folders, "-o", tmp_path / "out"
    assert run(*arguments).status == 0
    assert pl.read_csv(tmp_path / "out" / "overview.csv")["run"].to_list() == list(map(str, folders))
    assert (tmp_path / "out" / "figures" / "stability.png").read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in run(*arguments).err
    assert "never replaced" in run("compare", *folders, "-o", folders[0], "--overwrite").err


def test_one_run_or_the_same_run_twice_is_refused(models):
    with pytest.raises(authorless.UserError, match="two runs or more"):
        authorless.compare(models[0])
    with pytest.raises(authorless.UserError, match="given twice"):
        authorless.compare([models[0], models[0]])


def test_the_fate_of_each_source_specific_topic_is_told(tmp_path):
    texts, sources = planted(sources=4, themes=3)
    options = OPTIONS | {"sources": sources, "topics": 7, "sweeps": 150}
    old, new = (authorless.fit(texts, **options | {"treatment": name}) for name in ("none", "af-1"))
    found = authorless.compare({"old": old, "new": new})
    names = found.tables["source_specific"].filter(pl.col("words").str.starts_with("name"))
    assert len(names) >= 2
    assert (names["words"].str.slice(4, 2) == names["source"].str.tail(2)).all()
    assert not names["nearest_words"].str.contains("name").any()
    assert names["words"][0] in found._repr_html_()


def test_an_edit_a_continuation_and_a_copy_are_no_independent_runs(models, tmp_path):
    first = models[0]
    longer = authorless.resume(first.save(tmp_path / "run"), sweeps=70)
    found = authorless.compare({"first": first, "stemmed": first.edit(stem="english"), "longer": longer})
    assert (found.summary["independent_runs"], found.summary["recurring"]) == (1, None)
    assert "cannot show which topics recur" in found.recommendation
    assert "argument" not in found.recommendation


def test_adding_an_edit_changes_nothing_about_what_recurs():
    rough = [authorless.fit(TEXTS, seed=seed, **OPTIONS | {"topics": 12, "sweeps": 2}) for seed in (0, 1)]
    two, three = authorless.compare(rough), authorless.compare([*rough, rough[0].edit(stem="english")])
    assert three.recommendation == two.recommendation
    assert three.summary["stability"] == pytest.approx(two.summary["stability"])
    assert three.notes == ("model 3 comes from the same training as model 1, so the two count as one run.",)


def test_a_stemmed_run_is_matched_by_the_words_as_they_were(models):
    found = authorless.compare([models[0], models[1].edit(stem="truncate-5")])
    assert found.summary["stability"] == pytest.approx(authorless.compare(models).summary["stability"])


def test_where_nothing_recurs_no_argument_is_advised_and_the_cause_is_given(models):
    other = authorless.fit([text.replace("theme", "motif") for text in TEXTS], seed=5, **OPTIONS)
    advice = authorless.compare([models[0], other]).recommendation
    assert "0 of the 3 topics" in advice
    assert "No theme recurs" in advice
    assert "model 1 had 60" in advice
    assert "build an argument" not in advice


@pytest.mark.parametrize(("kind", "advised"), [("theme", True), ("general", False)])
def test_only_themes_are_recommended(models, kind, advised):
    first = authorless.Model(models[0].job)
    vars(first)["topics"] = first.topics.with_columns(kind=pl.lit(kind))
    advice = authorless.compare([first, models[1]]).recommendation
    assert "3 of the 3 topics" in advice
    assert ("build an argument" in advice) == advised


def test_the_page_shows_which_topic_matches_which_by_name(models):
    named = [
        model.named({k: f"{words[:7]} {n}" for k, words in model.topics["topic", "words"].rows()})
        for n, model in enumerate(models)
    ]
    found = authorless.compare(dict(zip("ab", named, strict=True)))
    for mine, theirs in found.tables["matches"].select("topic", "in b").rows():
        assert mine.split()[1:] == [theirs.split()[1], "0"]
        assert theirs in found.page().html()
