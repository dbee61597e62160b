"""What the report says about a run, in plain sentences."""

from typing import Any

import polars as pl

from authorless.measure.convergence import trend
from authorless.measure.dwindled import dwindled
from authorless.run.results import Results
from authorless.runtime.wording import counted, series

_LIMITS = {
    "function_words": "Function words",
    "vocabulary": "Not in the given vocabulary",
    "min_word_length": "Words of fewer than {} characters",
    "max_doc_share": "Words on more than {:.0%} of pages",
    "min_docs": "Words on fewer than {} pages",
}
_EXAMPLES = 8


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
    summary = results.summary
    whole, removed = summary["tokens_prepared"], summary["tokens_removed_as"]
    reasons = {
        "thinned": "were thinned out, where a source uses a word far more than the others do",
        "stopped": "were on a stop list",
        "duplicate": "were removed as repeated text",
    }
    parts = [
        f"{removed[name]:,} ({removed[name] / whole:.1%}) {reason}" for name, reason in reasons.items() if removed[name]
    ]
    opening = f"Preparation kept {whole:,} tokens (a token is one use of a word)."
    if not parts:
        return f"{opening} None was removed by a treatment."
    return f"{opening} Of these, {series(parts)}."


def _what_was_found(results: Results, column: str) -> str:
    summary, key = results.summary, f"source_specific_topics{results.suffix(column)}"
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
    sweeps, climbing = results.state.sweeps, trend(results.state, results.settings.train)
    further = f"To go on from here, run: authorless resume RUN --sweeps {max(2 * sweeps, 1000)}"
    if climbing is None:
        return f"{counted(sweeps, 'sweep')} are too few to tell whether the topics have settled. {further}"
    if climbing == "falling":
        return f"The fit was falling after {sweeps:,} sweeps, so the topics had not settled. {further}"
    if climbing == "rising":
        return f"The fit was still climbing after {sweeps:,} sweeps, so the topics may yet improve. {further}"
    return f"The fit had levelled off after {sweeps:,} sweeps. More training is unlikely to change the topics much."


def ledger(results: Results) -> list[tuple[str, int, list[str]]]:
    """What became of the tokens that were found: each step, how many it took, and some of the words."""
    summary, preparation = results.summary, results.corpus.preparation
    steps = [
        (
            _LIMITS.get(limit, limit).format(getattr(preparation, limit, None)),
            lost.tokens,
            list(lost.examples[:_EXAMPLES]),
        )
        for limit, lost in preparation.dropped.items()
        if limit != "min_tokens"
    ]
    removed = summary["tokens_removed_as"]
    thinned = results.removed.group_by("word").agg(pl.sum("removed")).sort(-pl.col("removed"), "word")
    steps += [
        ("Repeated text", removed["duplicate"], []),
        ("On the stop list", removed["stopped"], []),
        ("Thinned from sources that over-use them", removed["thinned"], thinned["word"].head(_EXAMPLES).to_list()),
        ("On pages too short to train on", summary["tokens_on_short_pages"], []),
    ]
    return [*(step for step in steps if step[1]), ("Left in the model", summary["tokens"], [])]
