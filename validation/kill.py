"""Kill `authorless fit` at random moments, and count how often `resume` then gives the files of an unbroken run.

usage: python validation/kill.py [KILLS]

Half the signals are SIGKILL, and the rest SIGINT and SIGTERM. Every third run is an --overwrite of another. The input
is deleted before resuming. Moments are drawn over the run's processor time, after its imports. This needs Linux.
"""

import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from authorless.store.ledger import LEDGER

SIGNALS = signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM
OPTIONS = {"topics": 8, "threads": 1}
PRELOADED = [
    "authorless.cli.app",
    "authorless.commands.fitting",
    "authorless.reports.run",
    "authorless.train.cpu.phases",
]
CHECKPOINT_SECONDS, CHECKPOINT_SHARE = 0.02, 0.5  # far more often than usual, so that many kills hit a checkpoint


def write_corpus(path: Path) -> None:
    """Six authors who share five themes, each with names of their own."""
    rng, rows = random.Random(0), ["author,text"]
    for author in "abcdef" * 20:
        themes = [*rng.sample("ghijk", 2) * 2, author]
        rows.append(f"{author},{' '.join(rng.choice(themes) * 3 + rng.choice('lmnopqrstuvwxyz') for _ in range(60))}")
    path.write_text("\n".join(rows))


def fit(corpus: Path, run: Path, log: Path, begun) -> None:
    """The command line, in a process of its own."""
    from authorless.cli.app import main
    from authorless.run import checkpoints

    checkpoints.LEAST_SECONDS, checkpoints.MOST_SHARE = CHECKPOINT_SECONDS, CHECKPOINT_SHARE
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    sys.argv = ["authorless", "fit", str(corpus), "-o", str(run), "--baseline", "--overwrite", "-q", *flags]
    try:
        begun.set()
        main()
    except KeyboardInterrupt:  # the interpreter ends so, where multiprocessing would give status 1
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)


def processor_seconds(process) -> float:
    """Unlike time on the clock, this does not depend on what else the machine is doing."""
    try:
        return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
    except OSError:
        return 0.0


def run_until(moment: float, number: int, *paths: Path) -> tuple[float, float, int]:
    """Signal a run after some processor seconds. Returns those it took, the seconds to its end, and its status."""
    context = multiprocessing.get_context("forkserver")
    process = context.Process(target=fit, args=[*paths, begun := context.Event()])
    process.start()
    begun.wait()
    spent = 0.0
    while process.is_alive() and (spent := max(spent, processor_seconds(process))) < moment:
        time.sleep(0.005)
    sent = time.perf_counter()
    if process.is_alive():
        os.kill(process.pid, number)
    process.join()
    return spent, time.perf_counter() - sent, process.exitcode


def contents(run: Path) -> dict[str, object]:
    """Every file, apart from the timings in it. The report and the ledger depend on those, and need only exist."""
    found: dict[str, object] = {}
    for path in filter(Path.is_file, run.rglob("*")):
        if path.suffix == ".json":
            value = json.loads(path.read_bytes()) | {"seconds": None, "sha256": None, "journal": None}
        else:
            value = path.suffix == ".html" or path.name == LEDGER or path.read_bytes()
        found[str(path.relative_to(run))] = value
    return found


def is_trained(manifest: Path) -> bool:
    """Whether a manifest is there, and its training has ended."""
    contents = json.loads(manifest.read_bytes()) if manifest.exists() else {"state": None}
    return bool(contents["state"] and contents["state"]["history"]["stop"] and "pilot_look" not in contents["files"])


def stage(run: Path) -> str | None:
    """How far the new run had been saved, or None if not at all."""
    for name in ("authorless-next.json", "authorless.json"):
        path = run / "model" / name
        if path.exists() and (manifest := json.loads(path.read_bytes()))["settings"]["topics"] == OPTIONS["topics"]:
            if manifest["state"] is None or "pilot_look" in manifest["files"]:
                return "in subsampling or the pilot"
            if not is_trained(path):
                return "in training"
            baseline = run / "baseline/model" / name
            return "in the baseline" if baseline.exists() and not is_trained(baseline) else "in tables or reports"
    return None


def trials(kills: int, folder: Path) -> bool:
    """Print the counts, and say whether every kill was harmless."""
    import authorless

    paths = corpus, run, log = folder / "corpus.csv", folder / "run", folder / "log"
    write_corpus(corpus)
    authorless.fit(corpus, folder / "old", topics=3, sweeps=5)
    for _ in range(2):  # the first may compile
        duration, _, status = run_until(float("inf"), 0, *paths)
        assert status == 0, log.read_text()
    expected, old, rng = contents(run), contents(folder / "old"), random.Random(0)
    killed, sound, answers = Counter[str](), Counter[str](), [0.0]
    while (trial := killed.total()) < kills:
        shutil.rmtree(run)
        if overwriting := trial % 3 == 2:
            shutil.copytree(folder / "old", run)
        number = SIGNALS[trial % len(SIGNALS)]
        _, answer, status = run_until(rng.uniform(0, duration), number, *paths)
        if status == 0:  # it finished first
            continue
        answers += [answer] * (number != signal.SIGKILL)
        where = stage(run)
        # The other signals can end it without a word only at the very start, before it listens for them.
        silent = status == -number and (number == signal.SIGKILL or not where)
        answered = silent or (status == 128 + number and "Interrupted." in log.read_text())
        if where:
            corpus.unlink()
            authorless.resume(run, threads=1)
            write_corpus(corpus)
        else:
            answered &= not overwriting or old.items() <= contents(run).items()
            authorless.fit(corpus, run, baseline=True, overwrite=overwriting, **OPTIONS)
        label = f"{where}, and resumed" if where else "before anything was saved, and run again"
        found = contents(run)
        wrong = [name for name in sorted({*found, *expected}) if found.get(name) != expected.get(name)]
        killed[label] += 1
        sound[label] += answered and not wrong
        if wrong or not answered:
            print(f"Kill {trial}, {number.name} {label}: status {status}, {wrong}\n{log.read_text()}", flush=True)
    for label, count in killed.most_common():
        print(f"Killed {label}: {sound[label]} of {count} identical")
    print(f"SIGINT and SIGTERM ended the process within {max(answers):.2f} s")
    return sound.total() == kills


if __name__ == "__main__":
    multiprocessing.set_forkserver_preload(PRELOADED)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not trials(int(sys.argv[1]) if sys.argv[1:] else 100, Path(scratch)))
