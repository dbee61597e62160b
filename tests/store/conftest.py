from types import SimpleNamespace

import pytest
from support import planted

import authorless
from authorless.store.files import write_text


@pytest.fixture(scope="module", autouse=True)
def _without_charts():
    """A real report takes longer than all else in a small run, and has tests of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("authorless.reports.write_report", lambda _, path: write_text(path, "report"))
        yield


@pytest.fixture(scope="session")
def tiny():
    """A small corpus, and `fit` with options that suit it."""
    texts, sources = planted(sources=4, documents=6, length=50, themes=3, theme_words=12)
    options = {"topics": 4, "sweeps": 6, "burn_in": 1, "optimize_interval": 4, "treatment": "loo-05", "threads": 1}
    options |= {"max_doc_share": 1, "min_docs": 1}

    def fit(output=None, inputs=None, **changes):
        given = {"sources": sources} if inputs is None else {}
        return authorless.fit(texts if inputs is None else inputs, output, **given | options | changes)

    def write(path):
        path.write_text("author,text\n" + "".join(f"{s},{t}\n" for s, t in zip(sources, texts, strict=True)))
        return path

    return SimpleNamespace(texts=texts, sources=sources, fit=fit, write=write)


@pytest.fixture(scope="session")
def files_in():
    """The names of the files under a folder."""
    return lambda folder: {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
