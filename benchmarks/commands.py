"""Whole commands, as a user runs them: from a shell, start-up included, or from a running Python."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.plan import Case, Places
from benchmarks.processes import Stopwatch, measured, own_peak_mb

Call = tuple[str, list[Any], dict[str, Any]]


def measure(case: Case, places: Places, limit: float) -> dict[str, Any]:
    """For one `fit`, its time by stage and its memory; or `commands`, the time of each."""
    with TemporaryDirectory() as scratch:
        folder, text = Path(scratch), _text(case, places)
        if case.part == "fit":
            given = {"topics": case.topics, "sweeps": case.sweeps, "treatment": case.variant}
            done = _in_shell(("fit", [text], {"output": folder} | {k: v for k, v in given.items() if v}), case.threads)
            summary = json.loads((folder / "summary.json").read_text("utf-8"))
            return done | {"stages": summary["seconds"], "tokens": summary["tokens_prepared"]}
        run = _in_shell if case.variant == "shell" else _in_python
        return {"commands": {name: run(call, case.threads) for name, call in _calls(case, text, folder).items()}}


def _text(case: Case, places: Places) -> Path:
    """The input's path, found without loading a library, which would count towards the command's memory."""
    sample = Path(__file__).parents[1] / "src" / "authorless" / "sample"
    files = (folder / f"{case.shape}.jsonl.xz" for folder in (sample, places.shared / "corpora"))
    return next(filter(Path.exists, files), places.cache / case.shape / "books")


def _calls(case: Case, text: Path, folder: Path) -> dict[str, Call]:
    """Each command with its arguments and options, in an order in which each finds its input."""
    run, edited, exported = folder / "run", folder / "edited", folder / "exported"
    training = {"topics": case.topics, "sweeps": case.sweeps}
    pilot = {"pilot_sweeps": case.sweeps}
    theirs = {"corpus": exported / "corpus.tsv"}
    tables = {"doc_topics": exported / "doc-topics.txt", "topic_words": exported / "topic-word-weights.txt"}
    study = {"runs": 2, "treatment": "loo-05", **training}
    return {
        "check": ("check", [text], {}),
        "fit": ("fit", [text], {"output": run, **training, **pilot}),
        "subsample": ("subsample", [text], {"output": folder / "thinned.tsv", "topics": case.topics, **pilot}),
        "infer": ("infer", [run, text], {"output": folder / "inferred.csv"}),
        "edit": ("edit", [run], {"output": edited, "stem": "english"}),
        "export": ("export", [run], {"output": exported}),
        "audit": ("audit", [exported / "state.gz"], {"output": folder / "audited", **theirs}),
        "audit of θ and φ": ("audit", [], {"output": folder / "estimated", **theirs, **tables}),
        "compare": ("compare", [run, edited], {"output": folder / "compared"}),
        "report": ("report", [run], {}),
        "resume": ("resume", [run], {"sweeps": 2 * case.sweeps}),
        "study": ("study", ["authorless", text], {"output": folder / "study", **study}),
    }


def _in_shell(call: Call, threads: int) -> dict[str, Any]:
    name, arguments, options = call
    flags = [part for key, value in (options | {"threads": threads}).items() for part in (_flag(key), value)]
    done = measured([sys.executable, "-m", "authorless", name, *arguments, *flags, "--quiet"])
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
