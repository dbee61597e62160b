"""A study's folder: its plan, corpus and runs, and the replacing of one study by another."""

import json
import os
import shutil
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

from authorless.run.without_text import without_text
from authorless.runtime.errors import UserError
from authorless.runtime.scratch import OUR_PREFIX
from authorless.settings.study import Plan
from authorless.store.files import claim_folder, write_text
from authorless.store.model_reader import read_model
from authorless.store.model_writer import ModelWriter
from authorless.studies.design import Design, design_of
from authorless.studies.stored_runs import StoredRuns

FINISHED, UNFINISHED, PLAN = "study", "study-unfinished", "plan.json"
SCRAP = f"{OUR_PREFIX}scrap"  # holds what is half written or half deleted
MARKERS = f"{UNFINISHED}/{PLAN}", f"{FINISHED}/{PLAN}"


def is_study(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder holds a study, finished or not."""
    return any((Path(folder).expanduser() / marker).is_file() for marker in MARKERS)


def holding(folder: str | os.PathLike[str], overwrite: bool) -> AbstractContextManager[Path]:
    """Hold a study's folder for writing."""
    return claim_folder(folder, overwrite, "a study's folder", *MARKERS)


def begin(folder: Path, design: Design) -> None:
    """Store what a study starts from. An earlier, finished study in the folder stays whole until `commit`."""
    _discard(folder / UNFINISHED)
    job = design.job
    ModelWriter(folder / SCRAP / "corpus").save(job if job.settings.prepare.passages else without_text(job))
    write_text(folder / SCRAP / PLAN, json.dumps(asdict(design.plan), indent=1), internal=True)
    (folder / SCRAP).rename(folder / UNFINISHED)


def reopen(folder: Path) -> tuple[Design, StoredRuns]:
    """The latest study in a folder, as far as it came."""
    home = folder / (UNFINISHED if (folder / UNFINISHED).exists() else FINISHED)
    try:
        plan = Plan.asked(**json.loads((home / PLAN).read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{str(home / PLAN)!r} is damaged ({error}). Restore it, or run the study again.") from error
    design = design_of(plan.kind)(plan, read_model(home / "corpus")[1])
    return design, design.stored_runs(home / "runs")


def commit(folder: Path) -> None:
    """Let a study whose runs have all finished take the place of the earlier one."""
    if (folder / UNFINISHED).exists():
        _discard(folder / FINISHED)
        (folder / UNFINISHED).rename(folder / FINISHED)


def _discard(home: Path) -> None:
    scrap = home.with_name(SCRAP)
    shutil.rmtree(scrap, ignore_errors=True)
    if home.exists():
        shutil.rmtree(home.rename(scrap), ignore_errors=True)
