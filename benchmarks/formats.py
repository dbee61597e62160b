"""The same text in every input format, and the time from each to a pruned corpus."""

import gzip
import json
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from authorless import pipeline
from authorless.interop.corpus_files import lines
from authorless.settings import Settings
from benchmarks.plan import Case, Places
from benchmarks.processes import Stopwatch

WORDS_OF_A_TEXT = 3000  # within what a spreadsheet's cell holds


def write_all(books: Path, folder: Path) -> None:
    """Cut some books into texts, and write those in each format, under a name that describes it."""
    rows = []
    for book in sorted(books.rglob("*.txt")):
        words = book.read_text("utf-8").split()
        for start in range(0, len(words), WORDS_OF_A_TEXT):
            text = " ".join(words[start : start + WORDS_OF_A_TEXT])
            rows.append({"id": f"text{len(rows)}", "source": book.parent.name, "text": text})
    table = pl.DataFrame(rows)
    table.write_csv(folder / "CSV.csv")
    (folder / "Mallet's TSV.tsv").write_bytes(lines(table, "\t"))
    table.write_json(folder / "JSON.json")
    table.write_ndjson(folder / "JSON Lines.jsonl")
    (folder / "JSON Lines, gzip.jsonl.gz").write_bytes(gzip.compress(table.write_ndjson().encode()))
    table.write_parquet(folder / "Parquet.parquet")
    table.write_excel(folder / "Excel.xlsx")
    for name, (suffix, render) in _FILES.items():
        for row in rows:
            (shelf := folder / name / row["source"]).mkdir(parents=True, exist_ok=True)
            (shelf / f"{row['id']}{suffix}").write_text(render(**row), "utf-8")
    shutil.make_archive(str(folder / "text files, zip"), "zip", folder / "text files")
    shutil.make_archive(str(folder / "text files, tar"), "gztar", folder / "text files")


def _tei(id: str, source: str, text: str) -> str:
    header = f"<teiHeader><fileDesc><titleStmt><author>{source}</author></titleStmt></fileDesc></teiHeader>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text><body><p>{text}</p></body></text></TEI>'


def _extracted_features(id: str, source: str, text: str) -> str:
    words = text.split()
    counts = (Counter(words[start : start + 300]) for start in range(0, len(words), 300))
    pages = [
        {"seq": f"{number:08}", "body": {"tokenPosCount": {word: {"NN": count} for word, count in page.items()}}}
        for number, page in enumerate(counts, 1)
    ]
    return json.dumps({"htid": f"x.{id}", "metadata": {"contributor": {"name": source}}, "features": {"pages": pages}})


def _opinion(id: str, source: str, text: str) -> str:
    body = {"opinions": [{"type": "majority", "text": text}]}
    return json.dumps({"id": id, "name": id, "decision_date": "1900", "court": {"name": source}, "casebody": body})


_FILES: dict[str, tuple[str, Callable[..., str]]] = {
    "text files": (".txt", lambda id, source, text: text),
    "HTML files": (".html", lambda id, source, text: f"<!doctype html><title>{id}</title><p>{text}</p>"),
    "TEI files": (".xml", _tei),
    "Extracted Features": (".json", _extracted_features),
    "Caselaw Access Project": (".json", _opinion),
}


def _in_memory(folder: Path) -> dict[str, tuple[Any, dict[str, Any]]]:
    import pandas as pd

    table = pl.read_parquet(folder / "Parquet.parquet")
    texts, sources = table["text"].to_list(), {"sources": table["source"].to_list()}
    pages = pipeline.prepared(table, Settings().changed(min_word_length=0, max_doc_share=1, min_docs=0)).corpus
    columns = {"vocabulary": pages.vocabulary.to_list(), "sources": pages.documents["source"][pages.page_document]}
    return {
        "Polars frame": (table, {}),
        "pandas frame": (pd.DataFrame(table.to_dict(as_series=False)), {}),
        "list of texts": (texts, sources),
        "lists of tokens": ([text.split() for text in texts], sources),
        "sparse matrix": (pages.page_word(), columns),
    }


def measure(case: Case, places: Places, limit: float) -> dict[str, Any]:
    """`formats`: for each, the better of two times, and the words read and tokens kept."""
    folder, results = places.cache / case.shape / "formats", {}
    files = {path.name.split(".")[0]: (path, {}) for path in sorted(folder.iterdir())}
    for name, (given, options) in (files | _in_memory(folder)).items():
        watches = Stopwatch(), Stopwatch()
        for watch in watches:
            with watch:
                corpus = pipeline.prepared(given, Settings().changed(**options)).corpus
        seconds = min(watch.seconds for watch in watches)
        results[name] = {"seconds": seconds, "words": corpus.preparation["words_read"], "tokens": len(corpus.word)}
    return {"formats": results}
