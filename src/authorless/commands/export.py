"""`export`: a trained model, in another tool's files."""

import os
from pathlib import Path

from authorless import progress
from authorless.errors import UserError
from authorless.interop.corpus_files import left_out
from authorless.interop.mallet_writer import MalletWriter
from authorless.model import Model, load
from authorless.settings import ComputeSettings, Settings, takes
from authorless.store.files import claim_folder, write_text

# Mallet's own output may have the same names as ours, and is never replaced.
MARKER = ".exported-by-authorless"


@takes(ComputeSettings)
def export(
    run: str | os.PathLike[str] | Model,
    output: str | os.PathLike[str],
    *,
    to: str = "mallet",
    overwrite: bool = False,
    settings: Settings,
) -> Path:
    """Write the state, corpus, topic keys, doc-topics, word-topic counts, topic-word weights and diagnostics.

    Args:
        run: a run folder or a model.
        output: the folder to write.
        to: whose formats to write: `mallet`.
        overwrite: replace an earlier export in `output`.
    """
    if str(to).lower() != "mallet":
        raise UserError(f"--to is {to!r}, but the only format is 'mallet'. For pyLDAvis, call `model.to_pyldavis()`.")
    state = (run if isinstance(run, Model) else load(run)).state
    with claim_folder(output, overwrite, "an export", MARKER) as folder:
        files = MalletWriter(state).files()
        write_text(folder / MARKER, "")
        # An export that is cut short must not leave one model's state beside another's corpus.
        for name in files:
            (folder / name).unlink(missing_ok=True)
        for name, write in files.items():
            write(folder / name)
    for note in left_out(state.corpus):
        progress.say(f"Note: {note}")
    return folder
