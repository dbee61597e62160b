import csv
import json
import subprocess
import sys

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest
from support import planted, run, spelled

import authorless
from authorless.measure.kinds import KINDS

QUICK = "--topics", 14, "--sweeps", 150
TOPICS = cs.starts_with("topic_")


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """Planted texts, then a long one, one too short to train on, and an empty one."""
    texts, sources = planted()
    extra = [" ".join(texts[:13]), " ".join(spelled(spelled("theme", 0), n) for n in range(6)), ""]
    frame = pl.DataFrame({"text": texts + extra, "Author": sources + sources[:3]}).with_row_index("id")
    path = tmp_path_factory.mktemp("café été") / "my books.csv"
    frame.with_columns(id=pl.col("id").cast(pl.String).str.zfill(3), title=pl.lit("=1+1"), tokens=7).write_csv(path)
    return path


@pytest.fixture(scope="module")
def fitted(books):
    folder = books.with_name("première run")
    result = run("fit", books, "-o", folder, *QUICK, "--baseline", "--max-doc-share", 1)
    assert result.status == 0, result.err
    return folder, result, json.loads((folder / "summary.json").read_text("utf-8"))


def test_the_default_treatment_removes_the_source_specific_topics(fitted):
    folder, result, summary = fitted
    before = json.loads((folder / "baseline" / "summary.json").read_text("utf-8"))
    assert before["tokens_removed_as"]["thinned"] == 0
    # Topics that the corpus has no use for dwindle to a few tokens, which may well be one source's.
    real = pl.col("source_specific") & (pl.col("tokens") > 50)
    assert len(pl.read_csv(folder / "baseline" / "topics.csv").filter(real)) >= 6
    assert len(pl.read_csv(folder / "topics.csv").filter(real)) == 0
    assert f"{summary['source_specific_topics']} of 14, against {before['source_specific_topics']} with" in result.out


def test_every_document_has_its_row_in_input_order(fitted):
    rows = table(fitted[0] / "documents.csv")
    assert [row["id"] for row in rows] == [f"{n:03}" for n in range(243)]
    assert [(row["tokens"], row["status"]) for row in rows[-3:]] == [
        ("1040", "trained"),
        ("6", "inferred"),
        ("0", "empty"),
    ]
    assert (rows[0]["meta_tokens"], rows[0]["title"], rows[-1]["topic_0"]) == ("7", "'=1+1", "")


def test_a_document_too_short_to_train_on_gets_its_theme(fitted):
    row = table(fitted[0] / "documents.csv")[-2]
    best = max(range(14), key=lambda k: float(row[f"topic_{k}"]))
    assert table(fitted[0] / "topics.csv")[best]["words"].startswith(spelled("theme", 0))


def test_documents_and_sources_are_means_of_pages_weighted_by_tokens(fitted):
    pages = pl.read_parquet(fitted[0] / "pages.parquet").filter(pl.col("tokens") > 0)
    assert pages.select(pl.sum_horizontal(TOPICS)).to_numpy() == pytest.approx(1, abs=1e-5)
    assert set(pages["title"]) == {"=1+1"}
    for name, key in ("documents.csv", "id"), ("sources.csv", "source"):
        expected = pages.group_by(key).agg((TOPICS * pl.col("tokens")).sum() / pl.sum("tokens")).sort(key)
        written = pl.read_csv(fitted[0] / name, schema_overrides={key: pl.String}).filter(pl.col("tokens") > 0)
        assert written.select(TOPICS).to_numpy() == pytest.approx(expected.select(TOPICS).to_numpy(), abs=1e-6)


def test_the_counts_of_all_files_agree(fitted):
    folder, _, summary = fitted

    def total(name, column):
        return sum(int(row[column]) for row in table(folder / name))

    assert summary["tokens_removed"] == total("sources.csv", "tokens_removed")
    assert summary["tokens_removed_as"]["thinned"] == total("removed.csv", "removed") > 0
    assert summary["tokens"] == total("topics.csv", "tokens")
    assert total("documents.csv", "tokens") == summary["tokens"] + summary["tokens_removed"] + 6
    assert (summary["documents"], summary["pages"], summary["sources"], summary["topics"]) == (243, 245, 8, 14)


def test_python_the_command_line_and_a_loaded_model_agree_on_any_threads(books, fitted):
    loaded = authorless.load(fitted[0])
    for threads in 1, 7:
        model = authorless.fit(books, topics=14, sweeps=150, max_doc_share=1, threads=threads)
        assert model.summary["state_sha256"] == fitted[2]["state_sha256"]
        assert model.topics.equals(loaded.topics)
        assert model.documents.equals(loaded.documents)


def test_the_library_prints_nothing(books, capfd):
    authorless.fit(books, topics=2, sweeps=2)
    assert capfd.readouterr() == ("", "")


def test_the_sum_of_alpha_and_each_topics_alpha_are_kept_apart(books):
    summary = authorless.fit(books, topics=4, sweeps=2, alpha_sum=2, treatment="none").summary
    assert (summary["settings"]["alpha_sum"], summary["priors"]["alpha_sum"]) == (2, 2)
    assert summary["priors"]["alpha"] == [0.5] * 4


@pytest.mark.parametrize("treatment", ["none", "cp-05", "loo-05", None])
def test_a_source_that_writes_five_times_as_much_on_a_theme_is_reported_so(treatment):
    appetite = [[50, *[10] * 5]] + [[10, *[18] * 5]] * 7
    texts, sources = planted(documents=150, appetite=appetite, name_share=0.1)
    options = {"treatment": treatment} if treatment else {}
    model = authorless.fit(texts, sources=sources, topics=14, sweeps=200, max_doc_share=1, **options)
    theme = model.topics.filter(pl.col("words").str.starts_with(spelled("theme", 0)))["topic"]
    shares = model.sources.select(pl.sum_horizontal(f"topic_{k}" for k in theme)).to_numpy()[:, 0]
    drawn = np.array([text.count(spelled("theme", 0)) for text in texts]).reshape(8, -1).sum(axis=1)
    assert drawn[0] / drawn[1:].mean() == pytest.approx(5, rel=0.2)
    # The prior lends every page a little of every theme, which narrows the ratio somewhat.
    assert shares[0] / shares[1:].mean() == pytest.approx(drawn[0] / drawn[1:].mean(), rel=0.15)


@pytest.mark.parametrize("sources", [None, ["Ann"] * 240])
def test_a_corpus_without_two_sources_trains_without_subsampling_and_says_so(sources):
    model = authorless.fit(planted()[0], sources=sources, topics=3, sweeps=5)
    assert (model.summary["settings"]["treatment"], len(model.removed)) == ("none", 0)
    assert "nothing is subsampled by source" in model.notes[-1]


@pytest.mark.parametrize(("documents", "options", "topics"), [(1, {}, 5), (10, {}, 11), (10, {"preset": "paper"}, 50)])
def test_a_small_corpus_gets_fewer_topics(documents, options, topics):
    texts, sources = planted(documents=documents, theme_words=60)
    assert len(authorless.fit(texts, sources=sources, sweeps=0, treatment="none", **options).topics) == topics


def test_the_terminal_lists_topics_by_rank_with_their_first_words(fitted):
    rows = sorted(table(fitted[0] / "baseline" / "topics.csv"), key=lambda row: int(row["rank"]))
    assert [row["kind"] for row in rows] == sorted((row["kind"] for row in rows), key=KINDS.index)
    rows = sorted(table(fitted[0] / "topics.csv"), key=lambda row: int(row["rank"]))
    places = [
        " ".join(fitted[1].out.split()).index(" ".join([row["topic"], *row["words"].split()[:3]])) for row in rows[:6]
    ]
    assert places == sorted(places)


def test_a_second_source_column_is_thinned_and_measured_too(tmp_path):
    texts, works = planted()
    frame = pl.DataFrame({"text": texts, "work": works, "author": np.repeat(["a", "b"], 120)})
    model = authorless.fit(frame, tmp_path / "run", source=["author", "work"], topics=8, sweeps=50, max_doc_share=1)
    assert {"author_entropy", "author_entropy_work", "source_specific_work"} <= set(model.topics.columns)
    assert model.topics["author_entropy"].max() <= 1 < model.topics["author_entropy_work"].max()
    assert model.summary["source_specific_topics_work"] == 0
    assert [row["source"] for row in table(tmp_path / "run" / "other_sources.csv")] == sorted(set(works))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "input.csv"),
        ("title,year\nEmma,1815\n", [], "'title'"),
        ("author,text\n" + "Ann,the ship sailed across the sea\n" * 3, ["--treatment", "loo-05"], "only one source"),
        ("id,text\n1,the ship sailed across the sea\n2,a judge heard the case\n", ["--treatment", "cp-05"], "'text'"),
        ("author,text\nAnn,the ship sailed\nBo,a judge heard\n", ["--min-docs", 99], "--min-docs"),
        ("author,text\nAnn,the ship sailed\nBo,a judge heard\n", ["--topics", 0], "--topics is 0"),
        ("author,text\nAnn,the ship sailed\nBo,a judge heard\n", ["--treatment", "af-5"], "leaves only 0"),
        ("author,text\nAnn,the ship sailed\nBo,a judge heard\n", ["--treatment", "cp"], "no treatment 'cp'"),
    ],
)
def test_bad_input_gets_a_clear_error_and_leaves_no_folder(tmp_path, content, options, message):
    if content:
        (tmp_path / "input.csv").write_text(content)
    result = run("fit", tmp_path / "input.csv", "-o", tmp_path / "run", *options)
    assert result.status == 2
    assert message in result.err
    assert not (tmp_path / "run").exists()


def test_a_misspelt_option_is_named():
    with pytest.raises(authorless.UserError, match="Did you mean 'topics'"):
        authorless.fit(["text"], topic=3)


def test_the_demo_runs_on_the_bundled_sample(tmp_path):
    done = run("demo", "-o", tmp_path / "demo", "--sweeps", 5, "--pilot-sweeps", 0, "--no-passages")
    assert (done.status, "Before:" in done.out, "After:" in done.out) == (0, True, True)
    model = authorless.load(tmp_path / "demo")
    assert (len(model.documents), len(model.sources), model.documents["time"].max() < 1930) == (96, 33, True)
    assert model.baseline.summary["tokens"] > model.summary["tokens"]


def test_help_loads_no_numerical_library():
    code = "import sys, authorless.cli.app; sys.exit(any(m in sys.modules for m in ('numpy', 'numba', 'polars')))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_word_that_is_stopped_later_is_no_longer_listed_as_thinned(fitted):
    model = authorless.load(fitted[0])
    word = model.removed["word"][0]
    edited = model.edit(stoplist=[word])
    assert word not in edited.removed["word"]
    assert edited.removed["removed"].sum() == edited.summary["tokens_removed_as"]["thinned"]
