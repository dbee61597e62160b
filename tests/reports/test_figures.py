import base64
import errno
import re
from xml.etree import ElementTree

import polars as pl
import pytest
from support import run

from authorless.cli.reporting import FIGURES
from authorless.reports.charts import save_figure, save_figures
from authorless.reports.gallery import figure
from authorless.runtime.errors import UserError, listing

SHOWN = {
    ("map",): "Source-specific",
    ("before_after",): "Before",
    ("trace",): "Sweep",
    ("words", 0, "frex"): "Topic 0",
    ("prevalence", 0): "1904",
    ("prevalence", 0, "sent"): "Jan 2020",
    ("prevalence", 0, "paper"): "paper 1",
    ("prevalence", (5, 2)): "5 · ",
    ("prevalence", None, "sent"): "7 · ",
    ("prevalence", "5, 2", "source"): "Author ae",
    ("source", "paper 1", "paper"): "theme",
    ("word", "nameaaaa"): "cut-off",
    ("word", "nameaaaa", "paper"): "paper 1",
    ("document", "shelf/0.txt"): "Page",
    ("document", "shelf/40.txt"): "stock",
}


@pytest.fixture(scope="module")
def drawings(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    paths = save_figures({folder / f"{n}.svg": figure(model, *call) for n, call in enumerate(SHOWN)})
    return {call: path.read_text("utf-8") for call, path in zip(SHOWN, paths, strict=True)}


@pytest.mark.parametrize("call", SHOWN, ids=str)
def test_every_figure_is_valid_and_draws(drawings, call):
    assert SHOWN[call] in drawings[call]
    assert "NaN" not in drawings[call]


def test_each_panel_draws_its_own_topic(drawings):
    lines = re.findall(r'aria-roledescription="line mark" d="([^"]*)"', drawings["prevalence", None, "sent"])
    assert len(set(lines)) == len(lines) == 8


@pytest.mark.parametrize("by", ["year", "source"])
def test_several_topics_are_drawn_at_the_means_of_their_documents_weighted_by_tokens(model, by):
    rows = figure(model, "prevalence", [5, 2], by).datasets["rows"]
    for topic in 5, 2:
        mean = (pl.col(f"topic_{topic}") * pl.col("tokens")).sum() / pl.sum("tokens")
        expected = dict(model.documents.group_by(pl.col(by).cast(str)).agg(mean).iter_rows())
        assert {row["value"]: row["share"] for row in rows if row["topic"] == topic} == pytest.approx(
            expected, rel=1e-4
        )


def test_a_notebook_gets_a_picture_that_needs_no_network(model):
    data, _ = figure(model, "trace")._repr_mimebundle_(include=None, exclude=None)
    assert base64.b64decode(data.pop("image/png")).startswith(b"\x89PNG")
    assert data == {}


def test_saving_keeps_a_users_changes_to_the_look(model, tmp_path):
    changed = figure(model, "trace").configure_axis(labelColor="#123456")
    assert "#123456" in save_figure(changed, tmp_path / "new" / "a.svg").read_text("utf-8")
    assert "#123456" not in figure(model, "trace").to_json()


def test_the_command_writes_a_figure_and_replaces_it_only_when_asked(run_folder, tmp_path):
    arguments = "figure", run_folder, "prevalence", "5,2", "--by", "paper", "-o", tmp_path / "a.svg"
    assert run(*arguments).status == 0
    assert "paper 1" in (tmp_path / "a.svg").read_text("utf-8")
    assert "--overwrite" in run(*arguments).err
    assert listing(FIGURES) in run("figure", run_folder, "cloud", "-o", tmp_path / "b.svg").err


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_the_name_of_the_file_decides_its_format(model, tmp_path, name, start):
    assert save_figure(figure(model, "trace"), tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("cloud",), "The figures are 'map'"),
        (("word",), "takes 'word'"),
        (("words", 8), "no topic 8"),
        (("prevalence", [0, -1]), "no topic -1"),
        (("prevalence", []), "1 to 100 topics"),
        (("prevalence", 0, "yaer"), "'year'"),
        (("source", "Author"), "'Author a"),
    ],
)
def test_a_wrong_request_is_answered_with_what_there_is(model, call, message):
    with pytest.raises(UserError, match=message):
        figure(model, *call)


def test_a_long_name_with_a_control_character_is_drawn_whole_beside_the_axis_title(model, tmp_path):
    name = "The sea, its ships and all who sail in them,\x0bfrom the first page to the very last one"
    named, calls = (
        model.named({2: name}),
        [("map",), ("prevalence", None), ("prevalence", [2, 3]), ("source", "Author aa")],
    )
    charts = {tmp_path / f"{n}.svg": figure(named, *call) for n, call in enumerate(calls)}
    for path in save_figures(charts):
        texts = list(ElementTree.parse(path).getroot().itertext())
        assert name.replace("\x0b", " ") in " ".join(texts)
        assert ("year" in texts) == (path.stem in "12")


def test_a_full_disk_is_named_and_leaves_no_file(run_folder, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    ended = run("figure", run_folder, "trace", "-o", tmp_path / "a.png")
    assert (ended.status, list(tmp_path.iterdir())) == (1, [])
    assert f"there is no room in {str(tmp_path)!r}" in ended.err
