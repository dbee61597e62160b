"""What is said about a table of effects: warnings, and the methods paragraph."""

from collections.abc import Iterator

import polars as pl

from authorless.analysis.variables import Axis, Question, Variables
from authorless.analysis.word_counts import COUNTED_WORDS
from authorless.measure.alignment import CLOSE, FAR
from authorless.measure.significance import CONFIDENCE
from authorless.measure.words import first_words
from authorless.runtime.errors import listing
from authorless.runtime.wording import counted, series

FEW_DEGREES = 4
SIGNIFICANT = pl.col("p_adjusted") < 1 - CONFIDENCE
CONFIRMED = pl.when(pl.col("estimate") > 0).then(pl.col("count_low") > 0).otherwise(pl.col("count_high") < 0)


def _topics(table: pl.DataFrame, most: int = 20) -> str:
    numbers = table["topic"].unique(maintain_order=True).cast(pl.String).to_list()
    return series([*numbers[:most], *[f"{len(numbers) - most} more"] * (len(numbers) > most)])


def _terms(table: pl.DataFrame) -> str:
    return listing(table["term"].unique(maintain_order=True))


def _reference(table: pl.DataFrame) -> str | None:
    return next(iter(table["reference"].drop_nulls()), None)


def _unit(variables: Variables) -> str:
    column = variables.cluster_column
    return {"id": "document", "source": "source"}.get(column, f"value of {column!r}")


def overview(table: pl.DataFrame, variables: Variables, most: int) -> tuple[pl.DataFrame, str, str]:
    """The clearest effects in percentage points, ranked within each term, with a title and a caption."""
    terms, axis = table["term"].unique(maintain_order=True), variables.axis
    shown = table.sort("p", nulls_last=True, maintain_order=True).head(most)
    shown = shown.sort(pl.col("term").cast(pl.Enum(terms)), -pl.col("estimate"), nulls_last=True).select(
        "topic",
        pl.coalesce("label", first_words("words", 3)).alias("name"),
        *["term"] * (len(terms) > 1),
        pl.col("estimate", "low", "high") * 100,
        pl.col("p_adjusted").round(4).map_elements(lambda p: f"{p:.3f}" if p >= 0.001 else "<0.001", pl.String),
        count=pl.when(SIGNIFICANT).then(CONFIRMED),
    )
    reference, by = _reference(table), variables.groups or variables.axis
    assert by is not None
    title = str(terms[0] if len(terms) == 1 else by.column) + ("" if reference is None else f", against {reference}")
    per = "" if axis is None or variables.periods else f"; slopes are per {'year' if axis.is_time else 'unit'}"
    caption = (
        f"Significant after correction: {len(table.filter(SIGNIFICANT)):,} of {counted(table['p'].count(), 'test')}. "
        + f"These are the {len(shown)} clearest. " * (len(shown) < len(table))
        + f"Numbers are percentage points of a document, with {CONFIDENCE:.0%} intervals{per}. The last column says "
        "whether a plain count of words confirms a significant effect."
    )
    return shown, title, caption


def remarks(table: pl.DataFrame, variables: Variables, runs: int) -> Iterator[str]:
    """Which rows have no interval and why, and which results to distrust."""
    if runs == 1:
        yield "With one run, the intervals leave out the variation between runs, and no topic is known to recur."
    elif len(lost := table.filter(~pl.col("recurs"))):
        yield f"These topics do not recur in most of the {runs} runs, and get no interval: {_topics(lost)}."
    if len(blank := table.filter(pl.col("estimate").is_null())):
        yield f"No estimate for {_terms(blank)}: the documents cannot tell that apart from the other variables."
    lonely = pl.col("estimate").is_not_null() & (pl.col("low").is_null() & pl.col("count_low").is_null()).all().over(
        "term"
    )
    if len(single := table.filter(lonely)):
        yield f"No interval for {_terms(single)}: the estimate rests on a single {_unit(variables)}."
    if len(weak := table.filter(pl.col("degrees_of_freedom").median().over("term") < FEW_DEGREES)):
        yield (
            f"The intervals for {_terms(weak)} have under {FEW_DEGREES} degrees of freedom, so only a very large "
            "effect could be found. Where none is found, there may still be one."
            + " To describe these very texts, and no wider kind, use --cluster id."
            * (variables.cluster_column != "id")
        )
    if len(framed := table.filter(SIGNIFICANT & ~CONFIRMED.fill_null(False))):
        yield (
            f"A plain count of words does not confirm a significant effect of these topics: {_topics(framed)}. Such a "
            "topic may be one way of putting a subject that others put differently. Read its passages."
        )


def methods_paragraph(
    table: pl.DataFrame, variables: Variables, question: Question, seeds: range, own_words: bool
) -> str:
    """How the table was made, with the references."""
    tests, clusters = table["p"].count(), int(variables.cluster.max()) + 1
    chosen = f" that meet {series(question.where)}" if question.where else ""
    sentences = [
        f"For {counted(table['topic'].n_unique(), 'topic')}, we regressed the topic's share of each document's tokens "
        f"on {_predictors(table, variables)}, by least squares over {counted(len(variables.rows), 'document')}"
        f"{chosen}, each with the same weight."
    ]
    if variables.controls:
        named = (
            f"{each.column} ({'linear' if isinstance(each, Axis) else 'as groups'})" for each in variables.controls
        )
        sentences.append(f"We controlled for {series(named)}.")
    sentences += [note for note in variables.notes if note.startswith("Left out")]
    references = ["Bell and McCaffrey (2002), Survey Methodology 28(2)"]
    if clusters == len(variables.rows):
        sentences.append(
            "Documents were taken to be independent, with heteroscedasticity-robust (HC2) standard errors and "
            "Satterthwaite degrees of freedom (Bell and McCaffrey 2002)."
        )
    else:
        sentences.append(
            f"Standard errors were clustered by {variables.cluster_column} ({clusters:,} clusters), with the CR2 "
            "correction (Bell and McCaffrey 2002) and Satterthwaite degrees of freedom that allow for correlation "
            "within clusters (Imbens and Kolesár 2016)."
        )
        references.append("Imbens and Kolesár (2016), Review of Economics and Statistics 98(4)")
    if len(seeds) == 1:
        sentences.append("The estimates come from one run, and the intervals leave out the variation between runs.")
    else:
        recurring = table.filter("recurs")["topic"].n_unique()
        sentences.append(
            f"The model was trained {len(seeds)} times on the same tokens, with the seeds {seeds[0]} to {seeds[-1]}, "
            "and the other runs' topics were matched to the first's by the Jensen-Shannon divergence of their words "
            f"(at most {FAR} bits, and under {CLOSE} once the part due to chance is taken off). Topics that were found "
            f"in most runs, {recurring:,} in all, were given {CONFIDENCE:.0%} intervals. Their shares were averaged "
            "over the runs that had them, and the variance of that average between runs was added to each estimate's."
        )
    sentences.append(f"P-values were adjusted for {counted(tests, 'test')} (Holm 1979); intervals were not.")
    lists = "our own lists of words, where given, or else " * own_words
    sentences.append(
        f"As a check, the same regression was run on the rate of {lists}each topic's first {COUNTED_WORDS} words."
    )
    references.append("Holm (1979), Scandinavian Journal of Statistics 6(2)")
    return f"{' '.join(sentences)}\n\nReferences: {'; '.join(references)}."


def _predictors(table: pl.DataFrame, variables: Variables) -> str:
    groups, axis, periods = variables.groups, variables.axis, variables.periods
    reference, parts = _reference(table), []
    if groups is not None:
        parts.append(f"{groups.column} ({len(groups.names)} groups, each compared with {reference})")
    if periods is not None:
        compared = f", each compared with {reference}" if groups is None else ""
        parts.append(f"{periods.column} ({len(periods.names)} periods{compared})")
    elif axis is not None:
        centre = f"; groups are compared at its mean, {axis.values.mean():.6g}" if groups is not None else ""
        parts.append(f"{axis.column} (linear{', per year' * axis.is_time}{centre})")
    return series([*parts, *["their interaction"] * (len(parts) > 1)])
