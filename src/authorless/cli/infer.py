"""`authorless infer`."""

from typing import Annotated, Any

import typer

from authorless.cli.options import Inputs, Output, Overwrite, Run, with_options
from authorless.cli.output import say
from authorless.settings import ComputeSettings, ReadSettings

Rows = Annotated[str, typer.Option(help="What gets a row.", metavar="documents|pages|tokens")]


@with_options(ReadSettings, "vocabulary", ComputeSettings)
def command(
    run: Run, inputs: Inputs, output: Output, rows: Rows = "documents", overwrite: Overwrite = False, **options: Any
) -> None:
    """Give new documents their topic shares under a trained model, as a .csv or .parquet file.

    Example: authorless infer run new-books/ -o shares.csv
    """
    from authorless.commands.infer import infer_to_file

    new = infer_to_file(run, inputs, output, rows=rows, overwrite=overwrite, **options)
    for note in new.corpus.catalogue.notes:
        say(note)
    counts = new.summary
    say(
        "Read {documents:,} document(s), {of_known_source:,} from a source that the model knows, "
        "with {tokens:,} tokens and {unknown_words:,} unknown words.".format_map(counts)
    )
    if counts["empty"]:
        say(f"{counts['empty']:,} document(s) have no word to go by. Their status is 'empty'.", "yellow")
    say(f"Wrote {output}")
