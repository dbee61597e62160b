"""Whole commands, as a user runs them: from a shell, start-up included, or from a running Python."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.plan import OURS, Case, Places
from benchmarks.processes import Stopwatch, measured, own_peak_mb

Call = tuple[str, list[Any], dict[str, Any]]

PROGRAM = sys.executable, "-m", "authorless"


def measure(case: Case, places: Places, limit: float) -> dict[str, Any]:
    """For one `fit`, its time by stage and its memory; or `commands`, the time of each. A fit's folder is kept."""
    text = _text(case, places)
    if case.part == "fit":
        run = places.cache / case.shape / ("run" if case.tool == OURS else "released-run")
        options = {"output": run, "overwrite": True, "seed": case.variant, "topics": case.topics}
        done = _in_shell(("fit", [text], options), case.threads, _program(case, places))
        summary = json.loads((run / "summary.json").read_text("utf-8"))
        return done | {"stages": summary["seconds"], "tokens": summary["tokens_prepared"]}
    with TemporaryDirectory() as scratch:
        way, calls = _in_shell if case.variant == "shell" else _in_python, _calls(case, text, Path(scratch))
        return {"commands": {name: way(call, case.threads) for name, call in calls.items()}}


def compile_for(case: Case, places: Places) -> None:
    """Fit a small corpus, so that the kernels are in their cache as after any first run."""
    with TemporaryDirectory() as scratch:
        options = {"output": Path(scratch) / "run", "topics": case.topics, "sweeps": 5, "pilot_sweeps": 10}
        _in_shell(("fit", [places.shared / "corpora" / "un.jsonl.xz"], options), case.threads, _program(case, places))


def _program(case: Case, places: Places) -> Sequence[Any]:
    return PROGRAM if case.tool == OURS else [places.release]


def _text(case: Case, places: Places) -> Path:
    """The input's path, found without loading a library, which would count towards the command's memory."""
    corpus = places.shared / "corpora" / f"{case.shape}.jsonl.xz"
    return corpus if corpus.exists() else places.cache / case.shape / "books"


def _calls(case: Case, text: Path, folder: Path) -> dict[str, Call]:
    """Each command with its arguments and options, in an order in which each finds its input."""
    run, edited, exported = folder / "run", folder / "edited", folder / "exported"
    training = {"topics": case.topics, "sweeps": case.sweeps}
    pilot = {"pilot_sweeps": case.sweeps}
    theirs = {"corpus": exported / "corpus.tsv"}
    tables = {"doc_topics": exported / "doc-topics.txt", "topic_words": exported / "topic-word-weights.txt"}
    (keywords := folder / "keywords.csv").write_text("label,word\nfirst,beba\nfirst,bebe\nsecond,bebi\n")
    study = {"runs": 2, "treatment": "loo-05", **training}
    return {
        "check": ("check", [text], {}),
        "fit": ("fit", [text], {"output": run, "metadata": _metadata(text, folder), **training, **pilot}),
        "fit --keywords": (
            "fit",
            [text],
            {"output": folder / "other", "keywords": keywords, "seed": 1, **training, **pilot},
        ),
        "subsample": ("subsample", [text], {"output": folder / "thinned.tsv", "topics": case.topics, **pilot}),
        "infer": ("infer", [run, text], {"output": folder / "inferred.csv"}),
        "edit": ("edit", [run], {"output": edited, "stem": "english"}),
        "edit --merge": ("edit", [run], {"output": folder / "merged", "merge": "1,2"}),
        "passages": ("passages", [run], {"output": folder / "passages.csv", "topic": 1}),
        "effects": ("effects", [run], {"output": folder / "effects.csv", "by": "half", "runs": 3}),
        "export": ("export", [run], {"output": exported}),
        "audit": ("audit", [exported / "state.gz"], {"output": folder / "audited", **theirs}),
        "audit of θ and φ": ("audit", [], {"output": folder / "estimated", **theirs, **tables}),
        "compare": ("compare", [run, folder / "other"], {"output": folder / "compared"}),
        "report": ("report", [run], {}),
        "resume": ("resume", [run], {"sweeps": 2 * case.sweeps}),
        "study": ("study", ["authorless", text], {"output": folder / "study", **study}),
    }


def _metadata(books: Path, folder: Path) -> Path:
    """A table that puts every other source in one of two groups."""
    halves = {book.stem: "ab"[int(book.parent.name.removeprefix("author")) % 2] for book in books.rglob("*.txt")}
    (table := folder / "metadata.csv").write_text("file,half\n" + "".join(f"{k}.txt,{v}\n" for k, v in halves.items()))
    return table


def _in_shell(call: Call, threads: int, program: Sequence[Any] = PROGRAM) -> dict[str, Any]:
    name, arguments, options = call
    given = {key: value for key, value in (options | {"threads": threads}).items() if value}
    flags = [_flag(key) if value is True else f"{_flag(key)}={value}" for key, value in given.items()]
    done = measured([*program, name, *arguments, *flags, "--quiet"])
    return {"seconds": done.seconds, "peak_mb": done.peak_mb}


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _in_python(call: Call, threads: int) -> dict[str, Any]:
    import authorless

    name, arguments, options = call
    function = getattr(authorless, name)
    with Stopwatch() as watch:
        function(*([arguments] if name == "compare" else arguments), **options, threads=threads)
    return {"seconds": watch.seconds, "peak_mb": own_peak_mb()}
