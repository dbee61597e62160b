"""What holds for every command, and for the package in a script or a notebook."""

import os
import subprocess
import sys

import polars as pl
import pytest
from support import planted, run

import authorless
from authorless.cli.app import COMMANDS


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, sources = planted(sources=4, documents=10)
    pl.DataFrame({"text": texts, "source": [f"<b>{source}" for source in sources]}).write_csv("texts.csv")
    return "texts.csv"


def python(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, encoding="utf-8", env=os.environ | variables
    )


@pytest.mark.parametrize("name", [command.__name__ for group in COMMANDS.values() for command in group])
def test_every_command_has_an_example_and_a_function_of_its_name(name):
    shown = run(name, "--help").out
    assert f"Example: authorless {name}" in shown
    assert "<bool>" not in shown
    assert callable(getattr(authorless, name))


def test_help_loads_no_numerical_library():
    imports = python("-X", "importtime", "-m", "authorless", "fit", "--help").stderr.split()
    assert "typer" in imports
    assert not {"numpy", "polars", "numba", "scipy", "altair"} & set(imports)


def test_the_version_is_printed():
    assert run("--version").out == f"authorless {authorless.__version__}\n"


@pytest.mark.parametrize(("typed", "offered"), [("dem", "demo"), ("fit --topi", "--topics"), ("study ste", "stemming")])
def test_the_shell_completes_commands_options_and_kinds(typed, offered):
    asked = {"COMP_WORDS": f"authorless {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert python("-m", "authorless", _AUTHORLESS_COMPLETE="complete_bash", **asked).stdout.split() == [offered]


def test_quiet_prints_nothing_but_errors(texts):
    arguments = "fit", texts, "-o", "run", "--topics", 4, "--sweeps", 5, "--treatment", "none", "--quiet"
    assert vars(run(*arguments)) == {"status": 0, "out": "", "err": ""}
    assert "already exists" in run(*arguments).err


def test_a_mistyped_path_is_not_taken_for_a_text():
    assert "no file or folder 'my boks'" in run("check", "my boks").err


def test_the_library_prints_nothing_and_warns_of_nothing(texts):
    script = f"""import authorless
model = authorless.fit({texts!r}, "run", topics=4, sweeps=5, pilot_sweeps=5, stoplist=["absent"], baseline=True)
model.edit(stem="english").infer(["no word known"])"""
    done = python("-c", script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_notebook_shows_progress_and_findings_without_a_warning(texts):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    cells = [
        f"import authorless; authorless.check({texts!r}, progress=True)",
        """from authorless.runtime import progress
from rich.table import Table
from threading import Event
drawn, draw = Event(), Table._repr_mimebundle_
Table._repr_mimebundle_ = lambda *given, **named: (draw(*given, **named), drawn.set())[0]
with progress.shown(), progress.task("Counting sheep", 2):
    drawn.wait()""",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    client, updates = nbclient.NotebookClient(notebook, timeout=120), []
    process = client.process_message
    client.process_message = lambda message, *rest: (updates.append(str(message["content"])), process(message, *rest))[
        1
    ]
    client.execute()
    cleared, findings = notebook.cells[0].outputs
    assert cleared.data == {"text/plain": ""}
    assert "&lt;b&gt;Author aa" in findings.data["text/html"]
    assert any("Counting sheep" in update and "text/html" in update for update in updates)


@pytest.mark.parametrize("twice", [("--by", "year", "--by=party"), ("-o", "b.svg")])
def test_an_option_of_one_value_is_refused_if_given_twice(twice):
    refused = run("figure", "run", "prevalence", "--output", "a.svg", *twice)
    assert refused.status == 2
    assert "is given 2 times, but takes one value" in refused.err


def test_a_name_that_the_terminals_encoding_lacks_is_spelled_out(texts):
    pl.read_csv(texts).with_columns(pl.col("source").str.replace("<b>Author aa", "Čapek")).write_csv(texts)
    command = [sys.executable, "-m", "authorless", "check", texts]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert rb"\u010capek" in done.stdout


FORKING = """
import multiprocessing, authorless

def fit(_):
    return authorless.fit("texts.csv", topics=2, sweeps=1, treatment="none").state.topic_count

def in_a_fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map_async(fit, [0]).get(120)

assert in_a_fork() == [2]
fit(0)
try:
    in_a_fork()
except authorless.UserError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_fork_works_until_polars_has_threads_and_then_names_the_cure(texts):
    done = python("-c", FORKING)
    assert 'get_context("spawn")' in done.stdout, done.stderr
