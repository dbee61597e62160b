import json

import polars as pl
import pytest
from support import planted, run

import authorless
from authorless.reports.methods import methods
from authorless.reports.notebook import model_html
from authorless.runtime.errors import UserError


def test_labels_are_stored_and_later_ones_add_to_them(own_run, tmp_path):
    digest = authorless.load(own_run).state.sha256()
    authorless.report(own_run, labels={0: "Sea", 1: "Law"})
    (tmp_path / "labels.csv").write_text("Topic;Label\n0;\n1;-\n2;Café\n", "utf-8")
    assert run("report", own_run, "--labels", tmp_path / "labels.csv").status == 0
    assert pl.read_csv(own_run / "topics.csv")["label"][:4].to_list() == ["Sea", None, "Café", None]
    assert "Café" in (own_run / "report.html").read_text("utf-8")
    assert authorless.load(own_run).job.labels == {0: "Sea", 2: "Café"}
    assert authorless.load(own_run).state.sha256() == digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topic,label\n8,Sea\n", "from 0 to 7"),
        ("topic,label\n-1,Sea\n", "'-1'"),
        ("topic,label\n1,Sea\n1,Law\n", "both 'Sea' and 'Law'"),
        ("topic,name,size\n1,Sea,3\n", "'topic', 'name', 'size'"),
    ],
)
def test_bad_labels_are_refused_and_nothing_changes(own_run, tmp_path, text, message):
    before = (own_run / "topics.csv").read_bytes()
    (tmp_path / "labels.csv").write_text(text)
    result = run("report", own_run, "--labels", tmp_path / "labels.csv")
    assert result.status == 2
    assert message in result.err
    assert (own_run / "topics.csv").read_bytes() == before


def test_no_passages_holds_for_the_baseline_and_for_later_reports(own_run):
    def running_text():
        return ["stockaa stockab" in (f / "report.html").read_text("utf-8") for f in (own_run, own_run / "baseline")]

    assert running_text() == [True, True]
    assert run("report", own_run, "--no-passages").status == 0
    assert running_text() == [False, False]
    authorless.report(own_run, labels={0: "Sea"})
    assert running_text() == [False, False]
    authorless.report(own_run, passages=True)
    assert running_text() == [True, True]


def test_a_fit_without_passages_leaves_out_repeated_words_and_columns_of_prose(tmp_path):
    texts, sources = planted(sources=3, documents=8)
    table = pl.DataFrame({"text": texts + texts[:1] * 5, "source": sources + sources[:5]})
    authorless.fit(table.with_columns(abstract="text"), tmp_path, topics=3, sweeps=5, passages=False, treatment="none")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Exact copies" in page
    assert not any(" ".join(text.split()[:3]) in page for text in texts)
    with pytest.raises(UserError, match="kept none"):
        authorless.report(tmp_path, passages=True)


def test_the_methods_give_settings_versions_and_citations_but_no_folder(model, run_folder, tmp_path):
    (tmp_path / "mine.txt").write_text("themeaaab\n")
    text = methods(model.edit(stoplist=tmp_path / "mine.txt", stem="english"))
    versions = json.loads((run_folder / "summary.json").read_text("utf-8"))["versions"]
    for fact in ("52 documents", "8 topics", "100 sweeps", "seed 0", "loo-05", "0.95 quantile", "about 50 words"):
        assert fact in text
    assert all(f"{name} {version}" in text for name, version in versions.items())
    assert "a stop list (mine.txt) was applied; words were stemmed (english)" in text
    assert "Authorless topic models" in text
    assert str(tmp_path) not in text


def test_a_model_shows_its_topics_in_a_notebook_as_text():
    model = authorless.fit(
        ["<b>sea ship", "ship law"], sources=["a", "b"], topics=1, sweeps=1, pretokenized=True, treatment="none"
    )
    assert "ship law &lt;b&gt;sea" in model_html(model)


def sent(model, path, labels, notes=None):
    """The file that a colleague would download from a model's report."""
    table = model.named(labels, notes=notes or {1: ""}).topics
    table.select("topic", "words", pl.selectors.by_name("label", "note", require_all=False)).write_csv(path)
    return path


def test_a_colleagues_names_and_notes_are_merged_with_ones_own(model, tmp_path):
    own = model.named({0: "Sea", 1: "Law"}, notes={0: "mine", 1: "agreed"})
    merged = own.named(sent(model, tmp_path / "labels.csv", {1: "Courts", 2: "War"}, {0: "theirs", 1: "agreed"}))
    assert merged.job.labels == {0: "Sea", 1: "Courts", 2: "War"}
    assert merged.job.annotations == {0: "mine\ntheirs", 1: "agreed"}
    assert (own.job.labels[1], authorless.load(model.folder).job.labels) == ("Law", {})


def test_names_fit_an_edited_copy_but_not_a_run_whose_topics_differ(model, tmp_path):
    names = {topic: f"Name {topic}" for topic in model.topics["topic"]}
    path, stopped = sent(model, tmp_path / "labels.csv", names), model.shown_words.filter(rank=1)["word"]
    assert model.edit(stoplist=stopped, merge=[0, 1]).named(path).job.labels == names
    with pytest.raises(UserError, match="made for another run"):
        model.named(shifted(model, path, names))


def shifted(model, path, names):
    pl.read_csv(sent(model, path, names)).with_columns((pl.col("topic") + 1) % len(names)).write_csv(path)
    return path


def test_a_model_needs_no_folder_for_a_report_or_a_figure(model, tmp_path):
    edited = authorless.report(model.edit(drop=1), tmp_path / "alone.html", labels={0: "Sea"}, passages=False)
    assert [path.name for path in tmp_path.iterdir()] == ["alone.html"]
    assert "Sea" in (tmp_path / "alone.html").read_text("utf-8")
    assert "Sea" in str(authorless.figure(edited, "words", 0).title)


def test_a_named_model_is_reported_in_its_own_folder(own_run):
    authorless.report(authorless.load(own_run).named({0: "Sea"}))
    assert pl.read_csv(own_run / "topics.csv")["label"][0] == "Sea"
    result = run("edit", own_run, "-o", own_run.with_name("edited"), "--drop", 1)
    assert "Sea" in result.out
