"""What release 0.1 stored, restated in today's format so that it says what was done then."""

from typing import Any

from authorless.settings import Settings
from authorless.train.schedule import Schedule

RELEASE, JOURNAL = "0.1", "0" * 16

# Options that came later, with the values that do what was done without them.
LATER_OPTIONS: dict[str, Any] = {"preset": "paper", "language": [], "thin_common": 0, "keywords": None}


def manifest(old: dict[str, Any]) -> dict[str, Any]:
    """A manifest of format 1, in format 2."""
    settings, described, files = LATER_OPTIONS | old["settings"], old["state"], old["files"]
    # An edit cleared what the sampler carries from sweep to sweep, so a state that has it was trained afterwards.
    edited_at = None if described is None or any(name.startswith("carry_") for name in files) else described["sweeps"]
    return old | {
        "release": RELEASE,
        "imported": None if old["corpus"]["preparation"] else files["topic"]["sha256"],
        "settings": settings,
        "state": described and state(described, Settings().changed(**settings)),
        "edits": [edit | {"sweeps": edited_at} for edit in old["edits"]],
        "annotations": {},
        "journal": JOURNAL,
        # The pilot of `guided` worked differently, so an unfinished one begins again.
        "files": {name: entry for name, entry in files.items() if not name.startswith("pilot_")},
    }


def state(old: dict[str, Any], settings: Settings | None = None) -> dict[str, Any]:
    """The record of a state. Without its settings, it is not known how often the priors were optimised."""
    sweeps = old["sweeps"]
    updates = 0 if settings is None else Schedule.of(settings.train).updates_by(sweeps)
    history = {"sweeps": sweeps, "trace": old.get("trace", ()), "updates": updates}
    return {"alpha": old["alpha"], "beta": old["beta"], "history": history}
