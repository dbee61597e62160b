"""Measure authorless beside its peers, and print the results as Markdown.

Each result is appended to a file as it comes. A case that is there already is not measured again, so an interrupted
run can be read as it stands, or finished by the same command.
"""

import argparse
import json
import os
import signal
import sys
import time
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

from benchmarks import machine, mallet, plan, tables
from benchmarks.plan import Case, Places
from benchmarks.processes import Finished, measured

ROOT = Path(__file__).parents[1]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--smoke", dest="plan", action="store_const", const=plan.SMOKE, help="tiny sizes, to see that it all runs")
    add("--parts", nargs="+", choices=plan.PARTS, help="only these parts")
    add("--shapes", nargs="+", help=f"only these corpora: {', '.join(plan.SHAPES)}, novels or paper")
    add("--tokens", type=int, help=f"of each shape, beside the peers (default: {plan.FULL.tokens})")
    add(
        "--tools",
        nargs="+",
        choices=[*plan.SAMPLERS, plan.RELEASE, *plan.VARIATIONAL],
        help="only these, ours included",
    )
    add("--topics", nargs="+", type=int, help="only these numbers of topics")
    add("--threads", type=int, default=2, help="for every tool (default: 2)")
    add("--cache", type=Path, default=ROOT / "build" / "benchmarks", help="folder for the prepared inputs")
    add("--results", type=Path, help="JSON Lines file to append to (default: results.jsonl in the cache)")
    add("--shared", type=Path, default=ROOT.parent / "shared", help="folder that holds corpora/")
    add("--release", type=Path, help="the `authorless` command of the last release, to compare a whole fit with")
    add("--mallet", type=Path, help="Mallet's launcher (default: found on PATH, or installed by micromamba)")
    add("--again", action="store_true", help="measure the chosen cases anew; the latest result counts")
    add("--inputs-only", action="store_true", help="prepare the inputs, and measure nothing")
    add("--show", action="store_true", help="print the results so far, and measure nothing")
    parser.set_defaults(plan=plan.FULL)
    return parser.parse_args()


def _chosen(asked: argparse.Namespace) -> list[Case]:
    def is_chosen(case: Case) -> bool:
        own = case.part, case.shape.partition("-")[0], case.tool, case.topics
        filters = zip(own, (asked.parts, asked.shapes, asked.tools, asked.topics), strict=True)
        return all(not only or value in only for value, only in filters) and (
            asked.release or case.tool != plan.RELEASE
        )

    return list(filter(is_chosen, replace(asked.plan, tokens=asked.tokens or asked.plan.tokens).cases(asked.threads)))


def _results(path: Path) -> dict[Case, dict[str, Any]]:
    rows = map(json.loads, path.read_text("utf-8").splitlines()) if path.exists() else ()
    return {Case(**row["case"]): row for row in rows}


def _in_own_process(places: Places, threads: int, **request: Any) -> Finished:
    text = json.dumps(request | {"places": astuple(places)}, default=str)
    pools = "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"
    environment = os.environ | dict.fromkeys(pools, str(threads))
    return measured([sys.executable, "-m", "benchmarks.case", text], check=False, cwd=ROOT, env=environment)


def _limit(case: Case, chosen: plan.Plan, results: dict[Case, dict[str, Any]]) -> float | None:
    """Where a case may end early: after so many seconds or, for our further seeds, at a held-out likelihood."""
    if case.part == "variational":
        return chosen.variational[2]
    others = [results.get(replace(case, tool=tool, variant=""), {}) for tool in plan.PEERS if tool != case.tool]
    if case.tool != plan.OURS:
        return min((row["trial_seconds"] for row in others if "trial_seconds" in row), default=None)
    return None if case.variant == "0" else max((row["held_out"] for row in others if "held_out" in row), default=None)


def _measure(case: Case, places: Places, limit: float | None) -> dict[str, Any]:
    done = _in_own_process(places, case.threads, case=asdict(case), limit=limit)
    if done.status == -signal.SIGALRM:
        return {"stopped_after": limit}
    printed = [line.removeprefix("RESULT ") for _, line in done.lines if line.startswith("RESULT ")]
    return json.loads(printed[-1]) if printed else {"failed": done.tail()}


def main() -> None:
    """Run the chosen cases."""
    asked = _arguments()
    cache = asked.cache.resolve()
    path = asked.results or cache / "results.jsonl"
    results = _results(path)
    cases = [case for case in _chosen(asked) if asked.again or "failed" in results.get(case, {"failed": "not run"})]
    if cases and not asked.show:
        cache.mkdir(parents=True, exist_ok=True)
        launcher = mallet.find(asked.mallet, cache) if any(case.tool == "mallet" for case in cases) else None
        places, described = Places(cache, asked.shared.resolve(), launcher, asked.release), machine.described(launcher)
        for shape in dict.fromkeys(case.shape for case in cases):
            made = _in_own_process(places, asked.threads, make=[asdict(case) for case in cases if case.shape == shape])
            print(f"Inputs for {shape}: {made.tail() if made.status else 'ready'}", file=sys.stderr)
        if asked.inputs_only:
            return
        for number, case in enumerate(cases, 1):
            began = time.perf_counter()
            outcome = _measure(case, places, _limit(case, asked.plan, results))
            results[case] = {"case": asdict(case), **outcome, "machine": described}
            with path.open("a", encoding="utf-8") as file:
                print(json.dumps(results[case]), file=file)
            spent, label = time.perf_counter() - began, " ".join(str(value) for value in astuple(case) if value)
            print(f"[{number}/{len(cases)}] {label}: {spent:.0f} s {outcome.get('failed', '')}", file=sys.stderr)
    print(tables.markdown(results))


if __name__ == "__main__":
    main()
