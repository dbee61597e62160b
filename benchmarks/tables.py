"""The results as Markdown: for each part its method, and a table with ratios."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from benchmarks.mallet import HEAP
from benchmarks.plan import OURS, SAMPLERS, SHAPES, Case

Results = dict[Case, dict[str, Any]]
Rows = Iterator[dict[str, Any]]
PEERS = "mallet", "tomotopy", "topica"


def _number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    return "" if value is None else f"{value:,.{decimals}f}{unit}"


def _times(theirs: float | None, ours: float | None) -> str:
    return _number(theirs / ours, 2, "×") if theirs and ours else ""


def _time(row: dict[str, Any]) -> str:
    return f"over {row['stopped_after']:.1f}" if "stopped_after" in row else _number(row.get("seconds"), 2)


def _ratios(results: Results) -> Rows:
    for case, ours in results.items():
        if case.tool == OURS:
            rows = {tool: results.get(replace(case, tool=tool), {}) for tool in SAMPLERS}
            fastest = min(
                (tool for tool in PEERS if "seconds" in rows[tool]), key=lambda t: rows[t]["seconds"], default=""
            )
            gain = ours["ll_per_token"] - rows["mallet"]["ll_per_token"] if rows["mallet"] else None
            yield {
                "Corpus": case.shape,
                "K": case.topics,
                "Sweeps": case.sweeps,
                "Seconds": _time(ours),
                "M tokens/s": _number(ours["tokens"] * case.sweeps / ours["seconds"] / 1e6),
                "Fastest peer": fastest,
                "Against it": _times(rows.get(fastest, {}).get("seconds"), ours["seconds"]),
                "Against Mallet": _times(rows["mallet"].get("seconds"), ours["seconds"]),
                "Against the study": _times(rows["study"].get("seconds"), ours["seconds"]),
                "LL/token above Mallet's": "" if gain is None else f"{gain:+.3f}",
            }


def _samplers(results: Results) -> Rows:
    for case, row in results.items():
        sizes = {"Corpus": case.shape, "K": case.topics, "Sweeps": case.sweeps, "Threads": case.threads}
        measures = {"Peak MB": _number(row.get("peak_mb")), "LL/token": _number(row.get("ll_per_token"), 3)}
        yield sizes | {"Tool": case.tool, "Seconds": _time(row)} | measures


def _corpora(results: Results) -> Rows:
    for shape, row in {case.shape: row for case, row in results.items() if "tokens" in row}.items():
        sizes = {name.title(): _number(row[name]) for name in ("pages", "types", "tokens")}
        yield {"Corpus": shape, "What it is": SHAPES[shape]} | sizes


def _threads(results: Results) -> Rows:
    for case, row in results.items():
        one = results.get(replace(case, threads=1), {}).get("seconds")
        sizes = {"Corpus": case.shape, "K": case.topics, "Sweeps": case.sweeps, "Threads": case.threads}
        yield sizes | {"Seconds": _time(row), "Against one": _times(one, row["seconds"])}


def _fits(results: Results) -> Rows:
    for case, row in results.items():
        options = {"--topics": case.topics, "--sweeps": case.sweeps, "--treatment": case.variant}
        yield {
            "Corpus": case.shape,
            "Options": " ".join(f"{flag} {value}" for flag, value in options.items() if value) or "defaults",
            "Tokens": _number(row["tokens"]),
            "Seconds": _time(row),
            "Not training": f"{1 - (row['stages']['train'] + row['stages'].get('pilot', 0)) / row['seconds']:.0%}",
            "Peak MB": _number(row["peak_mb"]),
            "Seconds by stage": ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in row["stages"].items()),
        }


def _steps(results: Results) -> Rows:
    for case, row in results.items():
        mallet = results.get(replace(case, tool="mallet", threads=1), {}).get("seconds")
        yield {
            "Work": case.variant,
            "Corpus": case.shape,
            "Tokens": _number(row.get("tokens")),
            "Tool": case.tool,
            "Threads": case.threads,
            "Seconds": _time(row),
            "Against Mallet": _times(mallet, row["seconds"]),
            "Peak MB": _number(row["peak_mb"]),
            "LL/token": _number(row.get("ll_per_token"), 3),
        }


def _variational(results: Results) -> Rows:
    for case, row in results.items():
        seconds, best = max(row["curve"], key=lambda point: point[1])
        curve = results.get(replace(case, tool=OURS), {}).get("curve", []) if case.tool != OURS else []
        ours = next((spent for spent, score in curve if score >= best), None)
        yield {
            "Corpus": case.shape,
            "K": case.topics,
            "Tool": case.tool,
            "Best held-out LL/token": _number(best, 3),
            "Seconds to it": _number(seconds, 1),
            "Ours to the same": "not reached" if curve and ours is None else _number(ours, 2),
            "Ratio": _times(seconds, ours),
        }


def _formats(results: Results) -> Rows:
    for name, row in (entry for result in results.values() for entry in result["formats"].items()):
        speed = _number(row["words"] / row["seconds"] / 1e6, 1)
        yield {"Format": name, "Words": _number(row["words"]), "Seconds": _time(row), "M words/s": speed}


def _commands(results: Results) -> Rows:
    ordered = sorted(results.items(), key=lambda entry: int(entry[0].shape))
    for name in dict.fromkeys(name for _, row in ordered for name in row["commands"]):
        cells = {"Command": name}
        for way in ("shell", "python"):
            runs = {int(case.shape): row["commands"][name] for case, row in ordered if case.variant == way}
            cells |= {f"{way.title()}, {size:,}": _time(run) for size, run in runs.items()}
            if len(runs) > 1:
                cells[f"{way.title()} growth"] = _times(runs[max(runs)]["seconds"], runs[min(runs)]["seconds"])
            if runs and way == "shell":
                cells["Peak MB"] = _number(runs[max(runs)]["peak_mb"])
        yield cells


SECTIONS: dict[str, tuple[str, str, list[Callable[[Results], Rows]]]] = {
    "train": (
        "Training",
        "Equal tokens, sweeps and threads; Σα = 5 and β = 0.01, optimised every 20 sweeps after 50 (tomotopy keeps β "
        "fixed). Start-up, loading and compilation are left out for all. The time to set up the first counts is in "
        f"ours and topica's, and not in the others'. Mallet has a heap of {HEAP.upper()}B; topica runs its exact "
        "sampler. LL/token is Mallet's formula, the collapsed joint log likelihood. Peak memory is that of the "
        "whole process. A peer marked 'over' was stopped once it was behind another.",
        [_ratios, _samplers, _corpora],
    ),
    "threads": ("More threads", "Training alone, as above.", [_threads]),
    "fit": (
        "A whole fit",
        "`authorless fit` on raw text, from a shell, start-up included. The pilot counts as training.",
        [_fits],
    ),
    "prepare": (
        "Raw text to a pruned corpus",
        "From one file with a page on each line to a corpus on disk, with the paper's limits on words; for Mallet, "
        "`import-file` and `prune`, which have one thread. Start-up is left out for both.",
        [_steps],
    ),
    "infer": (
        "Inference and left-to-right likelihood",
        "Both tools get the same model, with 250 topics, and the same held-out pages: 100 sweeps, or 10 particles "
        "without resampling. Start-up and loading the model are left out; Mallet's time includes its input and output.",
        [_steps],
    ),
    "variational": (
        "Variational tools",
        "Each tool's φ and α are scored by one formula: the probability of every second token of held-out pages, given "
        "the others. A tool trains until it passes a time limit. gensim is `LdaMulticore`; scikit-learn learns online.",
        [_variational],
    ),
    "formats": ("Input formats", "From generated text to a pruned corpus; the better of two runs.", [_formats]),
    "commands": (
        "Every command",
        "Seconds on generated books of two sizes, in tokens, with 20 topics and 50 sweeps, the pilot's too. From a "
        "shell, start-up is included; in Python, the commands run one after another in one process.",
        [_commands],
    ),
}


def table(rows: Iterable[dict[str, Any]]) -> str:
    rows = list(rows)
    columns = [
        name for name in dict.fromkeys(name for row in rows for name in row) if any(row.get(name) for row in rows)
    ]
    cells = [columns, ["---"] * len(columns), *([row.get(name, "") for name in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in cells) if rows else ""


def markdown(results: Results) -> str:
    """Every part that has a result, then the cases that failed, and the hardware."""
    blocks = []
    for part, (title, method, tables) in SECTIONS.items():
        if rows := {case: row for case, row in results.items() if case.part == part and "failed" not in row}:
            blocks += [f"## {title}", method, *(table(make(rows)) for make in tables)]
    failed = [
        f"- {case}: {row['failed'].strip().splitlines()[-1:]}" for case, row in results.items() if "failed" in row
    ]
    blocks += ["## Not measured", "\n".join(failed)] * bool(failed)
    blocks += ["## Hardware", "Each figure is one run.", *dict.fromkeys(row["machine"] for row in results.values())]
    return "\n\n".join(filter(None, blocks))
