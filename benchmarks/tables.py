"""The results as Markdown: for each part its method, and a table with ratios."""

import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from benchmarks.mallet import HEAP
from benchmarks.plan import OURS, PEERS, RELEASE, SEEDS, SHAPES, Case

Results = dict[Case, dict[str, Any]]
Rows = Iterator[dict[str, Any]]


def _number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    return "" if value is None else f"{value:,.{decimals}f}{unit}"


def _times(theirs: float | None, ours: float | None) -> str:
    return _number(theirs / ours, 1, "×") if theirs and ours else ""


def _time(row: dict[str, Any]) -> str:
    return _number(row.get("seconds"), 2 if row.get("seconds", 0) < 10 else 1)


def _range(values: list[float], decimals: int, unit: str = "") -> str:
    """The median and the range. An infinite time is a goal that was not reached."""
    middle, low, high = (
        _number(value, decimals, unit) if 0 < value < math.inf else "never"
        for value in (statistics.median(values), min(values), max(values))
    )
    return middle if low == high else f"{middle} ({low} to {high})"


def _races(results: Results) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]], dict[str, dict[str, Any]]]]:
    """For each shape and K: its cells, our result with each seed, and those of the peers that ran to the end."""
    for case in (case for case in results if (case.tool, case.variant) == (OURS, SEEDS[0])):
        ours = [results[own] for seed in SEEDS if (own := replace(case, variant=seed)) in results]
        peers = {tool: results.get(replace(case, tool=tool, variant=""), {}) for tool in PEERS}
        if peers := {tool: row for tool, row in peers.items() if "seconds" in row}:
            yield {"Shape": case.shape.partition("-")[0], "K": case.topics}, ours, peers


def _to_the_same_likelihood(results: Results) -> Rows:
    for cells, ours, peers in _races(results):
        for tool, peer in sorted(peers.items(), key=lambda entry: entry[1]["seconds"]):
            reached = ([spent for _, spent, score in run["curve"] if score >= peer["held_out"]] for run in ours)
            seconds = [min(times, default=math.inf) for times in reached]
            yield cells | {
                "Peer": tool,
                "Its seconds": _time(peer),
                "Its held-out LL/token": _number(peer["held_out"], 3),
                "Our seconds to that": _range(seconds, 1),
                "Ratio": _range([peer["seconds"] / spent for spent in seconds], 0, "×"),
            }


def _equal_sweeps(results: Results) -> Rows:
    for cells, (ours, *_), peers in _races(results):
        tool, peer = min(peers.items(), key=lambda entry: entry[1]["seconds"])
        yield cells | {
            "Our seconds": _time(ours),
            "Fastest peer": tool,
            "Ratio": _times(peer["seconds"], ours["seconds"]),
            "Held-out LL/token above it": f"{ours['held_out'] - peer['held_out']:+.3f}",
            "Our default stops at": ours["default_sweeps"],
        }


def _corpora(results: Results) -> Rows:
    for shape, row in {case.shape.partition("-")[0]: row for case, row in results.items() if "tokens" in row}.items():
        sizes = {"Pages": _number(row["pages"]), "Words": _number(row["types"]), "Tokens": _number(row["tokens"])}
        yield {"Shape": shape, "Drawn from": SHAPES[shape][2]} | sizes


def _threads(results: Results) -> Rows:
    for case, row in results.items():
        one = results.get(replace(case, threads=1), {}).get("seconds")
        sizes = {"Corpus": case.shape, "K": case.topics, "Sweeps": case.sweeps, "Threads": case.threads}
        yield sizes | {"Seconds": _time(row), "Against one": _times(one, row["seconds"])}


def _fits(results: Results) -> Rows:
    for case, row in results.items():
        if case.variant == SEEDS[0]:
            runs = [results[own] for seed in SEEDS if (own := replace(case, variant=seed)) in results]
            seconds, released = [run["seconds"] for run in runs], results.get(replace(case, tool=RELEASE))
            shares = [100 * spent / released["seconds"] for spent in seconds] if released and case.tool == OURS else []
            yield {
                "Corpus": case.shape,
                "Version": "this" if case.tool == OURS else case.tool,
                "K": case.topics or "default",
                "Tokens": _number(row["tokens"]),
                "Seconds": _range(seconds, 1),
                "Of the last release's": (shares and _range(shares, 0, "%")) or "",
                "Peak MB": _number(max(run["peak_mb"] for run in runs)),
                "Seconds by stage": ", ".join(f"{stage} {spent:.1f}" for stage, spent in row["stages"].items()),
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
    "peers": (
        "Beside other samplers",
        "Equal tokens and threads. Peers have Σα = 5 and β = 0.01, optimised every 20 sweeps after 50 (tomotopy keeps "
        f"β fixed), and Mallet a heap of {HEAP.upper()}B; we have our default schedule. Start-up, loading and "
        "compilation are left out. A peer that is behind another after a tenth of its sweeps is stopped. Ranges are "
        "over three seeds of ours.",
        [_to_the_same_likelihood, _equal_sweeps, _corpora],
    ),
    "threads": ("More threads", "Training alone, as above.", [_threads]),
    "fit": (
        "A whole fit",
        "`authorless fit` on raw text, from a shell, start-up included, with kernels compiled before.",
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
    blocks += [
        "## Hardware",
        "Each figure is one run, unless a range is given.",
        *dict.fromkeys(row["machine"] for row in results.values()),
    ]
    return "\n\n".join(filter(None, blocks))
