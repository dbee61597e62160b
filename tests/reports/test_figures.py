import pytest

from authorless.errors import UserError
from authorless.reports.charts import save_figure
from authorless.reports.gallery import figure


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        (("map",), "Source-specific"),
        (("before_after",), "Before"),
        (("trace",), "Sweep"),
        (("words", 0, "frex"), "Topic 0"),
        (("prevalence", 0), "1904"),
        (("prevalence", 0, "sent"), "March"),
        (("prevalence", 0, "paper"), "paper 1"),
        (("source", "paper 1", "paper"), "theme"),
        (("word", "themeaaab"), "cut-off"),
        (("document", "shelf/0.txt"), "Page"),
        (("document", "shelf/40.txt"), "stock"),
    ],
)
def test_every_figure_is_valid_and_draws(model, tmp_path, call, shown):
    drawing = save_figure(figure(model, *call), tmp_path / "figure.svg").read_text("utf-8")
    assert shown in drawing
    assert "NaN" not in drawing


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_the_name_of_the_file_decides_its_format(model, tmp_path, name, start):
    assert save_figure(figure(model, "trace"), tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("cloud",), "The figures are 'map'"),
        (("word",), "takes 'word'"),
        (("words", 8), "no topic 8"),
        (("prevalence", 0, "yaer"), "'year'"),
        (("source", "Author"), "'Author a"),
    ],
)
def test_a_wrong_request_is_answered_with_what_there_is(model, call, message):
    with pytest.raises(UserError, match=message):
        figure(model, *call)
