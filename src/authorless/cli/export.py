"""`authorless export`."""

import shlex
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.options import Output, Overwrite, Run, with_options
from authorless.cli.output import say

To = Annotated[str, typer.Option("--to", help="Whose formats to write: mallet.", metavar="TOOL")]


@with_options("threads")
def command(run: Run, output: Output, to: To = "mallet", overwrite: Overwrite = False, **options: Any) -> None:
    """Write a model as Mallet's state, corpus and other text outputs.

    Example: authorless export run --to mallet -o for-mallet
    """
    from authorless.interop.mallet_writer import IMPORT_OPTIONS

    model = authorless.load(run)
    folder = authorless.export(model, output, to=to, overwrite=overwrite, **options)
    say(f"Wrote Mallet's files to {folder}. To load the model in Mallet, run these in that folder:", "bold")
    say(f"mallet import-file --input corpus.tsv --output corpus.mallet {shlex.join(IMPORT_OPTIONS)}")
    say(
        f"mallet train-topics --input corpus.mallet --input-state state.gz --num-topics {model.state.topic_count} "
        "--no-inference --output-model model.mallet"
    )
