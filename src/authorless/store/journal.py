"""A run's journal: the names, notes, merges, drops and stopped words that are laid over its stored model.

It is one small file with a lock of its own, so it can change while a command holds the run. The model is not touched.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

import msgspec

from authorless.run.edits import Step
from authorless.runtime.errors import UserError
from authorless.runtime.scratch import clear_leftovers
from authorless.store.files import write_text
from authorless.store.locks import locked

JOURNALS = "journal"  # a folder in `model`
_PATIENCE_SECONDS = 30


class Entry(msgspec.Struct, frozen=True):
    """A step, with a number that no other step of its journal has ever had."""

    number: int
    step: Step


class Journal(msgspec.Struct, frozen=True):
    """The steps that stand, in order. `version` rises with every step that is added or undone."""

    version: int = 0
    entries: tuple[Entry, ...] = ()

    @property
    def steps(self) -> list[Step]:
        """The steps without their numbers."""
        return [entry.step for entry in self.entries]

    def after(self, steps: Iterable[Step]) -> Self:
        """This journal with more steps."""
        added = [Entry(number, step) for number, step in enumerate(steps, self.version + 1)]
        return type(self)(self.version + len(added), (*self.entries, *added))

    def without(self, number: int | None = None) -> Self:
        """This journal with a step undone: the last, unless its number is given."""
        numbers = [entry.number for entry in self.entries]
        if not numbers or (number is not None and number not in numbers):
            raise UserError("There is no such step to undo. It may have been undone already.")
        undone = numbers[-1] if number is None else number
        return type(self)(self.version + 1, tuple(entry for entry in self.entries if entry.number != undone))


class JournalFile:
    """The journal of a given name in a `model` folder."""

    def __init__(self, model_folder: Path, name: str) -> None:
        self.path = model_folder / JOURNALS / f"{name}.json"
        self._shown = self.path.with_suffix(".shown")

    def read(self) -> Journal:
        """The journal as it stands."""
        try:
            return msgspec.convert(json.loads(self.path.read_bytes()), Journal)
        except FileNotFoundError:
            return Journal()
        except ValueError as error:
            raise self.damaged(error) from error

    def damaged(self, fault: Exception) -> UserError:
        """The error for a journal that cannot be read or applied."""
        return UserError(
            f"The journal {str(self.path)!r} is damaged ({fault}). Restore it from a copy, or delete it to get the "
            "model without its names, merges and other steps."
        )

    def change(self, changed: Callable[[Journal], Journal]) -> Journal:
        """Replace the journal with a function of it. Other threads and processes wait, so no step is lost."""
        self.path.parent.mkdir(exist_ok=True)
        with locked(self.path.parent, patience=_PATIENCE_SECONDS):
            clear_leftovers(self.path.parent)
            journal = changed(self.read())
            write_text(self.path, json.dumps(msgspec.to_builtins(journal), indent=1), internal=True)
        return journal

    def mark_shown(self, journal: Journal) -> None:
        """Record that the run's tables show this version."""
        if journal.version:
            write_text(self._shown, str(journal.version), internal=True)

    def is_shown(self, journal: Journal) -> bool:
        """Whether the run's tables were last written for this version."""
        return str(journal.version).encode() == (self._shown.read_bytes() if self._shown.exists() else b"0")
