"""Advice on a corpus before training. Each rule yields a sentence with the figure that set it off, and what to do."""

from collections.abc import Iterator

import polars as pl

from authorless.checks.findings import Findings
from authorless.data.batch import Catalogue
from authorless.measure.intervals import TIMES, as_ordered
from authorless.runtime.errors import listing
from authorless.settings import Settings
from authorless.settings.treatment_names import Treatment

FEW_SOURCES = 5  # the paper's gamma fit finds next to nothing among so few
SMALL_SOURCE_TOKENS = 500
TOKENS_PER_TOPIC = 1000
REPEATED_SHARE = 0.02
UNTRAINED_SHARE = 0.1
TIME_WITHIN_SOURCES = 0.02  # of its variance; presidents have 0.001, and novelists 0.18


def advise(findings: Findings, catalogue: Catalogue, settings: Settings) -> tuple[str, ...]:
    """What the user should consider before `fit`."""
    advice = list(_on_source_column(findings, catalogue, settings))
    if findings.summary["tokens"]:
        advice += [*_on_sources(findings, settings), *_on_periods(findings, catalogue)]
        advice += [*_on_duplicates(findings, settings), *_on_size(findings, settings)]
    return tuple(advice)


def _on_source_column(findings: Findings, catalogue: Catalogue, settings: Settings) -> Iterator[str]:
    documents, sources = catalogue.documents, findings.summary["sources"]
    if 2 <= sources < len(documents):
        return
    groupable = documents.select(pl.col(pl.String, pl.Int64)).drop("id", *catalogue.source_columns, strict=False)
    values = {column.name: column.drop_nulls().n_unique() for column in groupable}
    candidates = [f"{name!r} ({count:,} values)" for name, count in values.items() if 2 <= count <= len(documents) / 2]
    if candidates:
        yield f"Columns that could be the --source: {', '.join(candidates[:10])}."
    if sources >= 2 and settings.treat.treatment != "none":
        yield (
            "Every document is a source of its own, so subsampling may also thin a subject that only one document "
            "has. If several are by one author, put them in one subfolder, or name the author's column with --source."
        )


def _on_sources(findings: Findings, settings: Settings) -> Iterator[str]:
    sources, method = findings.sources.drop_nulls("source"), Treatment.named(settings.treat.treatment).method
    if len(sources) < 2:
        return
    if method != "none" and (unknown := findings.documents["source"].null_count()):
        yield f"{unknown:,} document(s) have no source. They will be trained on, but not subsampled."
    if method in ("c", "cp") and len(sources) <= FEW_SOURCES:
        treatment = settings.treat.treatment
        yield f"With {len(sources)} sources, {treatment} removes next to nothing. Use --treatment loo-05."
    largest = sources.row(0, named=True)
    if largest["share"] > max(0.5, 1.5 / len(sources)):
        yield (
            f"{largest['source']!r} has {largest['share']:.0%} of the tokens, so the topics will mostly be about its "
            "subjects. For a more even model, give only a part of its documents."
        )
    small = sources.filter(pl.col("tokens") < SMALL_SOURCE_TOKENS)["source"]
    if len(small) and method != "none":
        yield (
            f"{len(small):,} source(s) have fewer than {SMALL_SOURCE_TOKENS} tokens, too few to show which words they "
            f"over-use: {listing(small, 5)}. Check for misspelled names, or group sources more broadly."
        )


def _on_periods(findings: Findings, catalogue: Catalogue) -> Iterator[str]:
    documents = catalogue.documents
    columns = (as_ordered(column) for column in documents if column.name.lower() in TIMES)
    if not len(findings.removed) or (time := next((c for c in columns if c is not None), None)) is None:
        return
    dated = documents.select("source", time=time.to_physical()).drop_nulls().filter(pl.len().over("source") > 1)
    within, overall = dated.select((pl.col("time") - pl.mean("time").over("source")).var(), all=pl.var("time")).row(0)
    if overall and within < TIME_WITHIN_SOURCES * overall:
        yield (
            "Each source belongs to one period, so subsampling also thins the words of that period's own subjects. "
            "They still count in every share, but may get no topic of their own. To prevent that, protect them with "
            "--keep, or use --treatment none."
        )


def _on_duplicates(findings: Findings, settings: Settings) -> Iterator[str]:
    groups, tokens = findings.duplicates, findings.summary["tokens_prepared"]
    if settings.treat.dedupe != "none":
        return
    copies, passages = groups.filter(pl.col("kind") != "passages"), groups.filter(pl.col("kind") == "passages")
    if len(copies):
        level = "near" if (copies["kind"] == "near").any() else "exact"
        yield (
            f"{copies['documents'].sum() - len(copies):,} document(s) are copies of others, with "
            f"{copies['repeated_tokens'].sum() / tokens:.1%} of the tokens. A text that is repeated often takes a "
            f"topic for itself; --dedupe {level} keeps one of each."
        )
    if (share := passages["repeated_tokens"].sum() / tokens) >= REPEATED_SHARE:
        yield f"{share:.1%} of the tokens are in passages that repeat others. --dedupe passages keeps one of each."


def _on_size(findings: Findings, settings: Settings) -> Iterator[str]:
    tokens, topics = findings.summary["tokens"], settings.train.topics
    if topics and topics > (most := max(2, tokens // TOKENS_PER_TOPIC)):
        yield f"{tokens:,} tokens are few for {topics} topics. Start with --topics {most} or fewer."
    untrained = (findings.documents["tokens_trained"] == 0).sum()
    if untrained > UNTRAINED_SHARE * len(findings.documents) and settings.treat.dedupe == "none":
        yield (
            f"{untrained:,} of {len(findings.documents):,} documents are too short to train on. Those with any token "
            "will have their topics inferred; a lower --min-tokens trains on more of them."
        )
