"""Every example in the manual runs, on a tiny synthetic corpus."""

import gzip
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from loopback import cluster
from support import planted, run

import authorless

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def write_inputs(folder):
    texts, sources = planted(sources=6, documents=40, length=60, themes=12, theme_words=40, name_share=0.1)
    texts = [f"The {text} said the whale." if n % 7 == 0 else text for n, text in enumerate(texts)]
    for start in range(0, len(texts), 10):
        author = folder / "books" / sources[start]
        author.mkdir(parents=True, exist_ok=True)
        (author / f"book {start}.txt").write_text("\n".join(texts[start : start + 10]))
    years = [1800 + n // 2 for n in range(len(texts))]
    parties = [["Whig", "Tory"][n // 40 % 2] for n in range(len(texts))]
    table = pl.DataFrame({"speaker": sources, "party": parties, "year": years, "text": texts}).with_row_index("id")
    table.write_csv(folder / "speeches.csv")
    write_old_model(folder)


def write_old_model(folder):
    """A state as Mallet writes it for a folder, in which each word's topic goes by its first letters."""
    shutil.copytree(folder / "books", folder / "opinions")
    shutil.copytree(folder / "books", folder / "new-opinions")
    lines, types, topics = [], {}, {}
    for doc, path in enumerate(sorted(folder.glob("opinions/*/*"))):
        for place, word in enumerate(path.read_text().lower().replace(".", "").split()):
            numbers = types.setdefault(word, len(types)), topics.setdefault(word[:-2], len(topics))
            lines.append(f"{doc} {path} {place} {numbers[0]} {word} {numbers[1]}\n")
    head = f"#doc source pos typeindex type topic\n#alpha : {'0.1 ' * len(topics)}\n#beta : 0.01\n"
    (folder / "topic-state.gz").write_bytes(gzip.compress("".join([head, *lines]).encode()))


def run_in_shell(script):
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("authorless "):
            result = run(*shlex.split(line, comments=True)[1:])
            assert result.status == 0, f"{line}\n{result.err}"
        elif not line.startswith("python3 -m venv"):  # the README's commands, which .ci/run calls
            subprocess.run(["sh", "-c", line], check=True)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in examples(page):
        if language == "sh":
            run_in_shell(code)
        else:
            exec(compile(code, page.name, "exec"), namespace)


def example_for_an_extra(page, start):
    """These are fenced as text, since they cannot run everywhere."""
    (code,) = re.findall(rf"^```text\n({start}.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.S | re.M)
    return code


def test_the_example_for_pyldavis_runs(tmp_path, monkeypatch):
    pytest.importorskip("pyLDAvis")
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    model = authorless.fit("books/", "run", topics=5, sweeps=20, treatment="none")
    exec(example_for_an_extra("other-tools.md", "import pyLDAvis"), {"authorless": authorless})
    assert model.top_words["word"][0] in Path("topics.html").read_text("utf-8")


def test_the_example_for_a_cluster_runs_on_loopback(tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    code, namespace = example_for_an_extra("clusters.md", "from distributed"), {"authorless": authorless}
    with cluster(1) as client:
        code, replaced = re.subn(r"tcp://[\d.:]+", client.scheduler.address, code)
        assert replaced == 1
        try:
            exec(code, namespace)
        finally:
            namespace["Client"].current().close()
    assert namespace["model"].state.sha256() == authorless.fit("books/").state.sha256()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings_that_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_is_up_to_date():
    pytest.importorskip("sklearn")
    generator = runpy.run_path(str(ROOT / "docs" / "reference.py"))
    assert generator["reference"]() == generator["PAGE"].read_text("utf-8"), "run: python docs/reference.py"
