from dataclasses import replace

import numpy as np
import pytest
from support import planted

import authorless
from authorless.cli.closing import say_results


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Topic 1 is one source's, 2 has five tokens of one page, and 3 is empty."""
    texts, sources = planted(sources=4, documents=10)
    model = authorless.fit(texts, sources=sources, topics=4, sweeps=1, treatment="none", pretokenized=True)
    topic = np.zeros_like(model.state.topic)
    topic[:400], topic[-5:] = 1, 2
    model = authorless.Model(replace(model.job, state=replace(model.state, topic=topic)))
    return model, model.save(tmp_path_factory.mktemp("dwindled") / "run")


def test_the_table_keeps_the_formula_and_the_terminal_explains_it(saved, capsys, monkeypatch):
    monkeypatch.setattr("authorless.cli.output.console.quiet", False)
    assert saved[0].topics["source_specific"].to_list()[:3] == [False, True, True]
    say_results(*saved)
    printed = capsys.readouterr().out
    assert "1 topic dwindled to a few tokens and 1 topic stayed empty" in printed
    assert "Author aa" in printed
    assert "Author ad" not in printed


def test_the_report_does_not_blame_a_source_for_a_dwindled_topic(saved, opened):
    reader = opened(saved[1] / "report.html")
    assert [row[-1] for row in reader.rows("#topics tbody")[1:]] == ["mostly Author aa", "dwindled", "empty"]
    text = reader.go("topic/2").text()
    assert "It has dwindled" in text
    assert "belongs mostly" not in text
