"""What the report says about a run, in plain sentences."""

from typing import Any

from authorless.data.fates import THINNED_FATES, Fate
from authorless.measure.convergence import trend
from authorless.measure.dwindled import dwindled
from authorless.reports.word_tables import thinning
from authorless.run.results import Results, column_suffix
from authorless.runtime.wording import counted, series
from authorless.treat.duplicates import LEVELS


def title(results: Results) -> str:
    """The report's title."""
    summary = results.summary
    by = f" from {counted(summary['sources'], 'source')}" if summary["sources"] else ""
    return f"{counted(summary['topics'], 'topic')} in {counted(summary['documents'], 'document')}{by}"


def _what_was_read(summary: dict[str, Any]) -> str:
    pages = f", in {counted(summary['pages'], 'page')}" if summary["pages"] > summary["documents"] else ""
    sources = f"{counted(summary['sources'], 'source')} ({summary['source_origin']})" if summary["sources"] else ""
    untrained = summary["documents"] - summary["documents_trained"]
    left = f" The topics were learned without {untrained:,} that were too short, or copies." if untrained else ""
    return (
        f"The model read {counted(summary['documents'], 'document')}{pages}, from {sources or 'no known source'}.{left}"
    )


def _what_was_removed(results: Results) -> str:
    whole, removed = results.summary["tokens_prepared"], results.summary["tokens_removed_as"]
    reasons = {
        Fate.COMMON: "were thinned from very common words",
        Fate.THINNED: "were thinned where a source uses a word far more than the others do",
        Fate.STOPPED: "were on a stop list",
        Fate.DUPLICATE: "were removed as repeated text",
        Fate.DROPPED_TOPIC: "went with dropped topics",
    }
    counts = {fate: count for fate in reasons if (count := removed[fate.name.lower()])}
    opening = f"Preparation kept {whole:,} tokens (a token is one use of a word)."
    if not counts:
        return f"{opening} None was removed by a treatment."
    parts = series(f"{count:,} ({count / whole:.1%}) {reasons[fate]}" for fate, count in counts.items())
    thinned = " Thinned tokens do not shape the topics, but count in every share." * bool(counts.keys() & THINNED_FATES)
    return f"{opening} Of these, {parts}.{thinned}"


def _what_was_found(results: Results, column: str) -> str:
    summary, key = results.summary, f"source_specific_topics{column_suffix(column)}"
    flagged, kind = summary[key], "source" if column == "source" else f"value of {column}"
    some = f"{flagged:,} of the {counted(summary['topics'], 'topic')}" if flagged else "No topic"
    found = f"{some} {'belong' if flagged > 1 else 'belongs'} mostly to a single {kind}"
    if not summary["baseline"]:
        return f"{found}."
    before = summary["baseline"][key]
    return f"{found}, {f'against {before:,} without' if before != flagged else 'with or without'} subsampling."


def spare_topics(results: Results) -> list[str]:
    """What to make of the topics that have dwindled or stayed empty, if there are any."""
    small, topics = dwindled(results.state)[results.job.grouping.live], results.topics
    fates = (small.sum(), "dwindled to a few tokens"), ((topics["tokens"] == 0).sum(), "stayed empty")
    parts = [f"{counted(int(number), 'topic')} {fate}" for number, fate in fates if number]
    sentences = [f"{series(parts)}: the text needs fewer topics."] if parts else []
    if flagged := int(topics["source_specific"].filter(small).sum()):
        sentences.append(
            f"Dwindled topics account for {flagged:,} of the source-specific ones, and may be so by chance."
        )
    return sentences


def findings(results: Results) -> list[str]:
    """What was found, a sentence each."""
    corpus, topics = results.corpus, results.topics
    found = [_what_was_found(results, c) for c in corpus.catalogue.source_columns if len(corpus.sources(c)) > 1]
    if taken := int(topics["taken_over"].sum()):
        found.append(f"Repeated text has taken over {counted(taken, 'topic')}.")
    return found + spare_topics(results)


def opening(results: Results) -> list[str]:
    """What was read and removed, a short paragraph each."""
    return [_what_was_read(results.summary), _what_was_removed(results)]


def training_advice(results: Results) -> str:
    """Whether to train further, and how."""
    state = results.job.trained
    further = f"To go on from here, run: authorless resume RUN --sweeps {max(2 * state.sweeps, 1000)}"
    after = f"after {counted(state.sweeps, 'sweep')}"
    return {
        None: f"It is too early to tell, {after}, whether the topics have settled. {further}",
        "rising": f"The fit was still climbing {after}, so the topics may yet improve. {further}",
        "falling": f"The fit was falling {after}, so the topics had not settled. {further}",
        "level": f"The fit had levelled off {after}. More training is unlikely to change the topics much.",
    }[trend(state, results.settings.train)]


def repeats_advice(results: Results) -> str:
    """What became of the repeated text, and the option that would remove what is left of it."""
    groups = results.repeats.groups
    removed = results.summary["tokens_removed_as"]["duplicate"]
    done = f"De-duplication removed {counted(removed, 'token')}. " * bool(removed)
    if (left := groups.filter(groups["trained_tokens"] > 0)).is_empty():
        return f"{done}No text below was trained on more than once."
    level = max(left["kind"], key=LEVELS.index)
    return (
        f"{done}Text that occurs many times can take a topic for itself. To keep one copy of "
        f"{'the rest' if removed else 'each'}, fit again with --dedupe {level}."
    )


def rate_captions(results: Results) -> tuple[str, str]:
    """What the curve and the dashed line are in the figure of a word's rates."""
    treatment = thinning(results)
    fitted = "all sources" if treatment.method in ("cp", "c", "af") else "the sources other than the highest"
    cutoffs = dict.fromkeys(("cp", "c"), "Rates past the cut-off were thinned.")
    cutoffs["loo"] = "Each source has its own cut-off; the dashed one is the highest source’s."
    cutoff = cutoffs.get(treatment.method, "The cut-off is the rate left to the highest of the thinned sources.")
    if not results.summary["tokens_removed_as"]["thinned"]:
        cutoff = f"Nothing was thinned: the cut-off is where {treatment} would begin."
    return f"The grey curve is the gamma distribution fitted to {fitted}.", cutoff
