"""A type checker knows every function's options, and `settings=` carries a model's over."""

import inspect
import re
import runpy
from pathlib import Path

import pytest
from support import planted

import authorless

RIGHT = """
model = authorless.fit("books/", "run", topics=20, source=["author", "decade"], dedupe="near", stoplist=Path("a.txt"))
authorless.fit(pl.DataFrame(), settings=model.settings, seed=1).edit(stem="english").infer(["war"], threads=2).height
authorless.fit([Path("a"), Path("b")], baseline=True).topics.columns
authorless.effects(model, by="party", runs=3)
authorless.demo(sweeps=10)
authorless.TopicModel(topics=5)
"""
WRONG = """
authorless.fit(1)
authorless.fit("books/", topcs=20)
authorless.fit("books/", topics="many")
authorless.fit("books/", dedupe="all")
authorless.infer(model, "new/", topics=5)
model.edit(sweeps=5)
model.infer("new/").no_such_column
authorless.demo(topcs=20)
authorless.TopicModel(topics="many")
"""


def test_mypy_accepts_right_calls_and_refuses_each_wrong_one(tmp_path):
    mypy = pytest.importorskip("mypy.api")
    program = f"from pathlib import Path\nimport polars as pl\nimport authorless{RIGHT}{WRONG}"
    (tmp_path / "calls.py").write_text(program)
    said = mypy.run([str(tmp_path / "calls.py"), "--follow-imports=silent"])[0]
    refused = {program.splitlines()[int(line) - 1] for line in re.findall(r"calls.py:(\d+): error", said)}
    assert refused == set(WRONG.strip().splitlines()), said


def test_the_typed_options_are_up_to_date():
    generator = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "signatures.py"))
    assert generator["source"]() == generator["MODULE"].read_text("utf-8"), "run: python tools/signatures.py"


def test_a_notebook_sees_each_option_with_its_default():
    assert inspect.signature(authorless.fit).parameters["treatment"].default == "guided"


def test_a_models_settings_give_the_same_model_and_yield_to_options(tmp_path):
    texts, sources = planted(documents=10)
    model = authorless.fit(texts, sources=sources, topics=4, sweeps=20, treatment="loo-05", seed=5)
    again = authorless.fit(texts, sources=sources, settings=model.settings)
    assert again.state.sha256() == model.state.sha256()
    other = authorless.fit(texts[::-1], settings=model.settings, treatment="none")
    assert (other.settings.train.seed, other.summary["topics"], other.summary["sources"]) == (5, 4, 0)
