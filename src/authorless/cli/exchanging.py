"""Working with other tools and other texts, at the command line: `audit`, `export`, `subsample` and `infer`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import SHOWN_WORDS, say_most_removed, say_read, say_results
from authorless.cli.options import Inputs, Output, Overwrite, Run, with_options
from authorless.cli.output import say, show
from authorless.runtime.wording import counted
from authorless.settings import ComputeSettings, PrepareSettings, ReadSettings, Settings, TreatSettings

State = Annotated[str | None, typer.Argument(help="The file that Mallet's --output-state wrote.", metavar="STATE")]
Corpus = Annotated[
    list[Path],
    typer.Option("--corpus", help="The documents that the model was trained on. May be given twice.", metavar="INPUT"),
]


def _file(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar="FILE", rich_help_panel="In place of a state")


@with_options(ReadSettings, "seed", "alpha_sum", "beta", ComputeSettings)
def audit(
    state: State = None,
    *,
    corpus: Corpus,
    output: Output,
    doc_topics: Annotated[str | None, _file("Mallet's --output-doc-topics.")] = None,
    topic_words: Annotated[
        str | None,
        _file(
            "Its --topic-word-weights-file or --word-topic-counts-file.",
            *("--topic-words", "--topic-word-weights", "--word-topic-counts"),
        ),
    ] = None,
    topic_keys: Annotated[str | None, _file("Its --output-topic-keys, for α.")] = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Measure a model that Mallet trained, and write a run folder for it.

    The corpus supplies the sources. --seed, --alpha-sum and --beta apply only where there is no state.

    Example: authorless audit state.gz --corpus corpus.tsv -o run
    """
    tables: dict[str, Any] = {"doc_topics": doc_topics, "topic_words": topic_words, "topic_keys": topic_keys}
    model = authorless.audit(state, corpus, output, overwrite=overwrite, **tables, **options)
    say_results(model, output)
    if model.summary["source_specific_topics"]:
        say("To train without source-specific topics, run `authorless fit` on the corpus, then `authorless compare`.")


To = Annotated[str, typer.Option("--to", help="Whose formats to write: mallet.", metavar="TOOL")]


@with_options("threads")
def export(run: Run, output: Output, to: To = "mallet", overwrite: Overwrite = False, **options: Any) -> None:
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


@with_options(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def subsample(inputs: Inputs, output: Output, overwrite: Overwrite = False, **options: Any) -> None:
    """Write the treated corpus for any other tool, as .tsv (Mallet), .jsonl, .parquet or .mtx.

    The table of removed words is written beside it. --topics sizes the pilot model of the treatment guided.

    Example: authorless subsample novels/ -o thinned.tsv
    """
    from authorless.interop.treated import Destination

    treated = authorless.subsample(inputs, output, overwrite=overwrite, **options)
    corpus = treated.corpus
    say_most_removed(treated.removed)
    for note in treated.notes:
        say(f"Note: {note}", "yellow")
    sizes = {"documents": len(corpus.documents), "pages": corpus.page_count, "sources": len(corpus.sources())}
    say_read(sizes | {"source_origin": corpus.catalogue.source_origin})
    kept, had = len(corpus.word), len(corpus.prepared.word)
    say(f"Kept {kept:,} of {had:,} tokens ({kept / had:.1%}), on {(corpus.lengths > 0).sum():,} pages.")
    say(f"Wrote {', '.join(map(str, Destination.named(output).files))}.", "bold")


SHOWN_TOPICS = 5
Rows = Annotated[str, typer.Option(help="What gets a row.", metavar="documents|pages|tokens")]


@with_options(ReadSettings, "vocabulary", ComputeSettings)
def infer(
    run: Run, inputs: Inputs, output: Output, rows: Rows = "documents", overwrite: Overwrite = False, **options: Any
) -> None:
    """Give new documents their topic shares under a trained model, as a .csv or .parquet file.

    Example: authorless infer run new-books/ -o shares.csv
    """
    from authorless.commands.exchanging import new_documents
    from authorless.runtime import parallel

    settings = Settings().changed(**options)
    with parallel.using(settings.compute):
        new = new_documents(run, inputs, output, rows, overwrite, settings)
        counts, largest = new.summary, new.largest_topics(SHOWN_TOPICS, SHOWN_WORDS)
    if len(largest):
        show(largest, "The largest topics in the new documents")
    for note in new.corpus.catalogue.notes:
        say(f"Note: {note}", "yellow")
    if counts["empty"]:
        say(f"Note: Documents with no word to go by ({counts['empty']:,}) have the status 'empty'.", "yellow")
    say(f"Read {counted(counts['documents'], 'document')}.")
    stop_words = "" if new.state.corpus.preparation.recorded else ", the other tool's stop words among them"
    say(f"The model knows {counted(counts['tokens'], 'token')}, and lacks {counts['unknown_words']:,}{stop_words}.")
    say(f"Wrote {output}.", "bold")
