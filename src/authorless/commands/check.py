"""`check`: what `fit` would read, drop and remove, without training."""

from dataclasses import replace
from typing import Any

from authorless import progress
from authorless.data.corpus import Corpus, Fate
from authorless.errors import UserError
from authorless.measure.advice import advise
from authorless.measure.findings import Findings, document_sizes, limit_losses, overview, source_sizes
from authorless.prepare import attempt
from authorless.read import read
from authorless.settings import ComputeSettings, PrepareSettings, ReadSettings, Settings, TreatSettings, takes
from authorless.settings.treatment_names import Treatment
from authorless.treat.chain import check_treatments, clean, losses, without_shortened_pages
from authorless.treat.duplicates import find_duplicates
from authorless.treat.stoplist import stop_mask
from authorless.treat.subsample import NO_RATES, Subsampled, subsample


@takes(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def check(inputs: Any, *, settings: Settings) -> Findings:
    """Read, prepare and treat as `fit` would, and report on it. Nothing is trained or written.

    What would make `fit` stop, once the input is read, is listed in `problems` and not raised.

    Args:
        inputs: a path or several, a pandas or Polars frame, or texts with `sources=`.

    >>> findings = check(["the ship sailed", "the ship sank", "the judge rose"], sources=["Ann", "Ann", "Bo"])
    >>> findings.sources.select("source", "documents").rows()
    [('Ann', 2), ('Bo', 1)]
    """
    check_treatments(settings.treat)
    options = replace(settings.prepare, passages=False)
    reading = read(inputs, settings.read, vocabulary=options.vocabulary, pretokenized=options.pretokenized)
    corpus, problem = attempt(reading, options)
    treated, remarks, problems = (
        (Subsampled(corpus, NO_RATES), (), (problem,)) if problem else _treated(corpus, settings)
    )
    with progress.task("Looking for repeated text"):
        duplicates = find_duplicates(corpus).groups
    removed = corpus.by_document(treated.corpus.count_fate(Fate.DUPLICATE, Fate.STOPPED, Fate.THINNED))
    documents = document_sizes(treated.corpus)
    findings = Findings(
        summary=overview(treated.corpus, int(removed.sum()), settings.treat.treatment),
        documents=documents,
        sources=source_sizes(documents, removed, treated.rates),
        limits=limit_losses(corpus.preparation),
        removed=treated.rates,
        duplicates=duplicates,
        notes=(*corpus.catalogue.notes, *corpus.preparation["notes"], *remarks),
        problems=problems,
    )
    return replace(findings, advice=advise(findings, corpus.catalogue, settings))


def _treated(corpus: Corpus, settings: Settings) -> tuple[Subsampled, tuple[str, ...], tuple[str, ...]]:
    """The corpus as far as the treatments get, their notes, and the reason why they stop, if they do."""
    treatment, thinned = Treatment.named(settings.treat.treatment), Subsampled(corpus, NO_RATES)
    try:
        thinned = Subsampled(cleaned := clean(corpus, settings.treat), NO_RATES)
        protected = None if settings.treat.keep is None else stop_mask(cleaned, settings.treat.keep)
        thinned = subsample(cleaned, treatment, settings.train.seed, protected)
        thinned = replace(thinned, corpus=without_shortened_pages(cleaned, thinned.corpus))
        notes = losses(cleaned, thinned.corpus, settings.treat.treatment)
    except UserError as refusal:
        return thinned, (), (str(refusal),)
    if treatment.method == "guided":
        notes += ("These are the losses of the first stage of guided. Its pilot model will lead it to remove more.",)
    return thinned, notes, ()
