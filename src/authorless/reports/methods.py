"""A methods paragraph that is ready for a paper."""

from collections.abc import Mapping, Sized
from pathlib import PureWindowsPath
from typing import Any

from authorless.measure.sources import SOURCE_SPECIFIC
from authorless.run.edits import Edit
from authorless.run.job import Job
from authorless.run.results import Results
from authorless.runtime.wording import counted, series
from authorless.settings import TreatSettings
from authorless.settings.treatment_names import Treatment
from authorless.train.schedule import Schedule

REFERENCES = {
    "Blei et al. 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research 3, 993–1022.",
    "Griffiths and Steyvers 2004": "Griffiths, T. L. and Steyvers, M. (2004). Finding scientific topics. "
    "Proceedings of the National Academy of Sciences 101 (supplement 1), 5228–5235.",
    "Schofield et al. 2017": "Schofield, A., Magnusson, M., Thompson, L. and Mimno, D. (2017). "
    "Understanding text pre-processing for latent Dirichlet allocation. Proceedings of the 1st Workshop for Women "
    "and Underrepresented Minorities in Natural Language Processing.",
    "Thompson and Mimno 2018": "Thompson, L. and Mimno, D. (2018). Authorless topic models: biasing models away "
    "from known structure. Proceedings of the 27th International Conference on Computational Linguistics.",
    "Wallach et al. 2009": "Wallach, H. M., Mimno, D. and McCallum, A. (2009). Rethinking LDA: why priors matter. "
    "Advances in Neural Information Processing Systems 22, 1973–1981.",
}
_SUBSAMPLING = {
    "af": "words used by at most {level} sources were removed (Thompson and Mimno 2018)",
    "c": "a word was removed from each source whose rate of it exceeded the {quantile:g} quantile of a gamma "
    "distribution fitted to all sources' rates (Thompson and Mimno 2018)",
    "cp": "where a source's rate of a word exceeded the {quantile:g} quantile of a gamma distribution fitted to all "
    "sources' rates, its tokens were dropped at random down to that rate (Thompson and Mimno 2018)",
    "loo": "where a source's rate of a word exceeded the {quantile:g} quantile of a gamma distribution fitted to the "
    "other sources' rates, allowing for sampling noise and two free tokens, its tokens were dropped at random down "
    "to that rate (a leave-one-out variant of Thompson and Mimno 2018)",
    "guided": "each source's private words, such as names, were thinned at random to the other sources' rate; a pilot "
    "model was then trained for up to {pilot} sweeps, and words that a source still put into topics of its own (with "
    "a source-specific score near or above {level:g}) were thinned in steps towards the other sources' rate, the most "
    "coherent of those topics being partly spared (an extension of Thompson and Mimno 2018)",
}
_DEDUPED = {"exact": "exact copies", "near": "exact and near copies", "passages": "copies and repeated passages"}
_FILES = "metadata", "vocabulary", "stoplist", "keep"
_LISTED = 30


def shown_setting(name: str, value: Any) -> str:
    """A setting in words. A file goes by its name alone, as its folders are nobody else's business.

    >>> shown_setting("stoplist", "/home/ann/words.txt"), shown_setting("keep", ["sea", "ship"])
    ('words.txt', 'sea, ship')
    """
    if isinstance(value, list):
        more = f" and {len(value) - _LISTED:,} more" if len(value) > _LISTED else ""
        return ", ".join(value[:_LISTED]) + more or "not set"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else PureWindowsPath(value).name if name in _FILES else str(value)


def _preparation(results: Results, options: Mapping[str, Any]) -> list[str]:
    summary, applied = results.summary, results.corpus.preparation
    sources = f" from {counted(summary['sources'], 'source')} ({summary['source_origin']})" * (summary["sources"] > 0)
    if not results.corpus.ordered:
        tokens = "given as word counts"
    else:
        tokens = (
            "taken as already tokenised"
            if applied.pretokenized or not applied.recorded
            else "tokenised and lower-cased"
        )
    size = f" of about {applied.page_words:,} words" if applied.page_words and results.corpus.ordered else ""
    pages = f", in {counted(summary['pages'], 'page')}{size}" if summary["pages"] > summary["documents"] else ""
    limits = [
        text.format(applied[name])
        for name, idle, text in (
            ("min_word_length", (0, 1), "of fewer than {} characters"),
            ("max_doc_share", (1,), "on more than {:.1%} of pages"),
            ("min_docs", (0, 1), "on fewer than {} pages"),
        )
        if applied[name] not in idle
    ]
    return [
        f"We modelled {counted(summary['documents'], 'document')}{sources}, {tokens}{pages}.",
        "Frequent collocations were joined into single words." * options["phrases"],
        "Only the words of a given vocabulary were kept." * (options["vocabulary"] is not None),
        f"Words {series(limits, 'or').replace('.0%', '%')} were dropped." * bool(limits),
        f"Pages with fewer than {applied.min_tokens} tokens were not trained on, and their topics were inferred."
        * (applied.min_tokens > 1),
    ]


def treatments(options: Mapping[str, Any]) -> list[str]:
    """A clause for each treatment among some options."""
    clauses = []
    if options.get("dedupe") in _DEDUPED:
        clauses.append(f"{_DEDUPED[options['dedupe']]} were removed")
    if options.get("stoplist") is not None:
        clauses.append(f"a stop list ({shown_setting('stoplist', options['stoplist'])}) was applied")
    if options.get("stem") not in (None, "none"):
        clauses.append(f"words were stemmed ({options['stem']})")
    if (treatment := Treatment.named(options.get("treatment", "none"))).method != "none":
        pilot = options.get("pilot_sweeps", TreatSettings().pilot_sweeps)
        how = _SUBSAMPLING[treatment.method].format(level=treatment.level, quantile=1 - treatment.level, pilot=pilot)
        spared = f", sparing {shown_setting('keep', options['keep'])}" if options.get("keep") else ""
        clauses.append(f"under the treatment {treatment}, {how}{spared}")
    return clauses


def _topic(job: Job, topic: int) -> str:
    return f"{topic} (“{job.labels[topic]}”)" if topic in job.labels else str(topic)


def _edit(job: Job, edit: Edit) -> str:
    clauses = treatments(edit.options())
    for first, *others in edit.merge:
        parts = series(_topic(job, topic) for topic in others)
        clauses.append(f"topic{'s' * (len(others) > 1)} {parts} {_were(others)} merged into topic {_topic(job, first)}")
    if edit.drop:
        parts = series(_topic(job, topic) for topic in edit.drop)
        clauses.append(f"topic{'s' * (len(edit.drop) > 1)} {parts} {_were(edit.drop)} dropped")
    return "; ".join(clauses)


def _were(items: Sized) -> str:
    return "were" if len(items) > 1 else "was"


def edits(job: Job) -> list[str]:
    """What each of a job's edits did, in a clause or a few."""
    return [_edit(job, edit) for edit in job.edits]


def _editing(job: Job) -> list[str]:
    """An edit of tokens may have been followed by more sweeps. Merges and drops always apply to the final state."""
    sentences, regrouping = [], []
    for edit in job.edits:
        regrouping.append(_edit(job, Edit(merge=edit.merge, drop=edit.drop)))
        if not (done := "; ".join(treatments(edit.options()))):
            continue
        if edit.sweeps == job.trained.sweeps:
            sentences.append(f"After training, with each token keeping its topic (Schofield et al. 2017), {done}.")
        else:
            when = "Part of the way through training" if edit.sweeps is None else f"After sweep {edit.sweeps:,}"
            sentences.append(f"{when}, {done}; the later sweeps sampled the tokens that were left.")
    if job.grouping.changed:
        left = counted(len(job.grouping.live), "topic")
        sentences.append(f"After training, {'; '.join(filter(None, regrouping))}, which left {left}.")
    if any(edit.merge for edit in job.edits):
        sentences.append("A merged topic has the tokens of its parts, and the sum of their shares.")
    if any(edit.drop for edit in job.edits):
        sentences.append("The tokens of a dropped topic are left out of all counts and shares.")
    return sentences


def _training(results: Results) -> list[str]:
    train, state, summary = results.settings.train, results.job.trained, results.summary
    model = f"latent Dirichlet allocation (Blei et al. 2003) with {counted(state.topic_count, 'topic')}"
    final = f"Σα = {state.alpha.sum():.3g} and β = {state.beta:.3g}"
    if not results.corpus.preparation.recorded:
        return [f"The topics are those of {model}, with {final}; they were trained with other software."]
    priors = f"The priors were fixed at {final}."
    if state.history.updates:
        schedule, given = Schedule.of(train), train.mallet_priors
        first = "large and symmetric" if train.starts_warm else f"at Σα = {given.alpha_sum:g} and β = {given.beta:g}"
        priors = (
            f"The priors began {first}, and were optimised, with an "
            f"asymmetric α (Wallach et al. 2009), every {schedule.interval} sweeps after the first "
            f"{schedule.burn_in}, ending at {final}."
        )
    return [
        f"We fitted {model} by collapsed Gibbs sampling (Griffiths and Steyvers 2004), for "
        f"{counted(state.sweeps, 'sweep')} (seed {train.seed}, grid {train.grid}, {train.device.upper()}).",
        priors,
        *([] if summary["baseline"] is None else ["A baseline was trained in the same way without subsampling."]),
    ]


def _outcome(results: Results) -> list[str]:
    summary = results.summary
    others = [f"{name} {version}" for name, version in summary["versions"].items() if name != "authorless"]
    return [
        f"The model holds {summary['tokens']:,} tokens of {counted(summary['types'], 'word')}, with a log likelihood "
        f"of {summary['log_likelihood_per_token']:.3f} per token; treatments removed {summary['tokens_removed']:,} of "
        f"the {summary['tokens_prepared']:,} prepared tokens.",
        "Topic shares count the thinned tokens of shared words again, under the fixed topics."
        * (summary["tokens_removed_as"]["thinned"] > 0),
        "Dependence on sources was measured by author entropy and by minus-major and balanced divergence (Thompson "
        "and Mimno 2018); a topic counts as source-specific when (P(a | k) − P(a)) / (1 − P(a)) exceeds "
        f"{SOURCE_SPECIFIC} for some source a (here {summary['source_specific_topics']} of {summary['topics']})."
        * (summary["sources"] > 1),
        f"We used authorless {summary['versions']['authorless']} ({', '.join(others)}).",
    ]


def paragraph(results: Results) -> str:
    """How the model was made, with the settings that decide it, the versions and citations."""
    options = results.settings.stored()
    before = "; ".join(treatments(options))
    sentences = [
        *_preparation(results, options),
        f"Before training, {before}." * bool(before),
        *_training(results),
        *_editing(results.job),
        *_outcome(results),
    ]
    return " ".join(filter(None, sentences))


def references(text: str) -> list[str]:
    """The works that a text cites."""
    return [reference for citation, reference in REFERENCES.items() if citation in text]


def methods(results: Results) -> str:
    """The methods paragraph, followed by its references."""
    text = paragraph(results)
    return "\n\n".join([text, *references(text)])
