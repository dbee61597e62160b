"""A methods paragraph that is ready for a paper. It says only what was computed, with this run's own numbers."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from authorless.data.preparation import Preparation
from authorless.measure.sources import SOURCE_SPECIFIC
from authorless.prepare.languages import language_name
from authorless.run.edits import Edit
from authorless.run.guided import RATIOS
from authorless.run.job import Job
from authorless.run.results import Results
from authorless.runtime.wording import counted, series
from authorless.settings.prepare import LIST_SEPARATOR
from authorless.settings.treatment_names import Treatment
from authorless.store import format_1
from authorless.train.schedule import Schedule

REFERENCES = {
    "Blei et al. 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research 3, 993–1022.",
    "Griffiths and Steyvers 2004": "Griffiths, T. L. and Steyvers, M. (2004). Finding scientific topics. "
    "Proceedings of the National Academy of Sciences 101 (supplement 1), 5228–5235.",
    "Mikolov et al. 2013": "Mikolov, T., Sutskever, I., Chen, K., Corrado, G. and Dean, J. (2013). Distributed "
    "representations of words and phrases and their compositionality. Advances in Neural Information Processing "
    "Systems 26, 3111–3119.",
    "Schofield et al. 2017": "Schofield, A., Magnusson, M., Thompson, L. and Mimno, D. (2017). "
    "Understanding text pre-processing for latent Dirichlet allocation. Proceedings of the 1st Workshop for Women "
    "and Underrepresented Minorities in Natural Language Processing.",
    "Sievert and Shirley 2014": "Sievert, C. and Shirley, K. (2014). LDAvis: a method for visualizing and "
    "interpreting topics. Proceedings of the Workshop on Interactive Language Learning, Visualization, and "
    "Interfaces, 63–70.",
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
    "guided": "words that tied topics to single sources were thinned at random in those sources, in steps, to no less "
    f"than {min(RATIOS):g} times the other sources' rate: "
    "names, if the sources had many to themselves, and the words that a source put into topics of its own (with a "
    "source-specific score near or above {level:g}) in a pilot model, if such topics were widespread (an extension of "
    "Thompson and Mimno 2018)",
}
_FIRST_GUIDED = (
    "each source's private words, such as names, were thinned at random to the other sources' rate; a pilot "
    "model was then trained for up to {pilot} sweeps, and words that a source still put into topics of its own (with "
    "a source-specific score near or above {level:g}) were thinned in steps towards the other sources' rate, the most "
    "coherent of those topics being partly spared (an extension of Thompson and Mimno 2018)"
)
_UNGUIDED = "words that a source had nearly to itself, such as names, were thinned at random, without a pilot model"
_DEDUPED = {"exact": "exact copies", "near": "exact and near copies", "passages": "copies and repeated passages"}
_FILES = "metadata", "vocabulary", "stoplist", "keep"
_LISTED = 30


def shown_setting(name: str, value: Any) -> str:
    """A setting in words. A file goes by its name alone, as its folders are nobody else's business.

    >>> shown_setting("stoplist", "german + /home/ann/words.txt"), shown_setting("keep", ["sea", "ship"])
    ('german, words.txt', 'sea, ship')
    """
    if isinstance(value, Mapping):
        return "; ".join(f"{label}: {shown_setting(name, words)}" for label, words in value.items())
    if isinstance(value, list | tuple):
        more = f" and {len(value) - _LISTED:,} more" if len(value) > _LISTED else ""
        return ", ".join(value[:_LISTED]) + more or "not set"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is not None and name in _FILES:
        return ", ".join(PureWindowsPath(each).name for each in os.fspath(value).split(LIST_SEPARATOR))
    return "not set" if value is None else str(value)


def _input(results: Results) -> str:
    summary, applied, ordered = results.summary, results.corpus.preparation, results.corpus.ordered
    sources = f" from {counted(summary['sources'], 'source')} ({summary['source_origin']})" * (summary["sources"] > 0)
    tokens = "tokenised and lower-cased"
    if not ordered:
        tokens = "given as word counts"
    elif applied.pretokenized or not applied.recorded:
        tokens = "taken as already tokenised"
    size = f" of about {applied.page_words:,} words" if applied.page_words and ordered else ""
    pages = f", in {counted(summary['pages'], 'page')}{size}" if summary["pages"] > summary["documents"] else ""
    return f"We modelled {counted(summary['documents'], 'document')}{sources}, {tokens}{pages}."


def _function_words(applied: Preparation) -> Iterator[str]:
    if (lost := applied.dropped.get("function_words")) and lost.tokens:
        languages = series(language_name(code) for code, words in applied.function_words.items() if words)
        yield (
            f"The function words of {languages} were removed ({counted(lost.types, 'word')}, "
            f"{lost.tokens / applied.tokens_found:.0%} of the tokens)."
        )


def _preparation(results: Results) -> Iterator[str]:
    applied, settings = results.corpus.preparation, results.settings
    yield _input(results)
    if applied.preset == "paper":
        yield "Words were made by published rules (Thompson and Mimno 2018)."
    elif applied.folded:
        yield "Variant letter forms were unified, and any possessive endings and elided words were taken off."
    yield from _function_words(applied)
    if applied.phrases:
        yield f"Frequent collocations ({len(applied.phrases):,}) were joined into single words."
    if "vocabulary" in applied.dropped:
        yield "Only the words of a given vocabulary were kept."
    limits = [
        *[f"of fewer than {applied.min_word_length} characters"] * (applied.min_word_length > 1),
        *[f"on more than {applied.max_doc_share * 100:.3g}% of pages"] * (applied.max_doc_share < 1),
        *[f"on fewer than {applied.min_docs} pages"] * (applied.min_docs > 1),
    ]
    if limits:
        acronyms = " (an acronym counts as three characters)" * (applied.folded and applied.min_word_length > 2)
        yield f"Words {series(limits, 'or')} were dropped{acronyms}."
    if keep := settings.stored()["keep"]:
        spared = "subsampling" if results.job.release == format_1.RELEASE else "every limit, list and treatment"
        yield f"Some words were spared from {spared} ({shown_setting('keep', keep)})."
    if results.summary["tokens_on_short_pages"]:
        yield f"Pages with fewer than {applied.min_tokens} tokens were not trained on, and their topics were inferred."


def _cleaning(options: Mapping[str, Any]) -> Iterator[str]:
    if options.get("dedupe") in _DEDUPED:
        yield f"{_DEDUPED[options['dedupe']]} were removed"
    lists = options.get("stoplist")
    if isinstance(lists, str):  # `none` only turns off the function words
        lists = LIST_SEPARATOR.join(name for name in lists.split(LIST_SEPARATOR) if name.lower() != "none")
    if lists:
        yield f"a stop list ({shown_setting('stoplist', lists)}) was applied"
    if options.get("stem") not in (None, "none"):
        yield f"words were stemmed ({options['stem']})"


def _subsampling(treatment: Treatment, pilot: object, how: str | None = None) -> str:
    how = how or _SUBSAMPLING[treatment.method]
    level = treatment.level
    return f"under the treatment {treatment}, {how.format(level=level, quantile=1 - level, pilot=pilot)}"


def _treatments(results: Results) -> Iterator[str]:
    """What was done to the tokens before training."""
    job, removed = results.job, results.summary["tokens_removed_as"]
    options, treatment = job.settings.treat, Treatment.named(job.settings.treat.treatment)
    if cleaning := list(_cleaning(job.settings.stored())):
        yield f"Before training, {'; '.join(cleaning)}."
    if removed["common"]:
        yield (
            f"The commonest words were thinned at random: a word with n tokens kept each with probability √(t/n), "
            f"where n exceeded t, which was {options.thin_common:g} times the count of the median token's word "
            "(after Mikolov et al. 2013)."
        )
    if treatment.method == "none":
        return
    if not removed["thinned"]:
        yield f"Subsampling by source (the treatment {treatment}) removed no token."
    elif treatment.method != "guided":
        yield f"Before training, {_subsampling(treatment, None)}."
    elif not options.pilot_sweeps:
        yield f"Before training, {_subsampling(treatment, None, _UNGUIDED)}."
    elif job.release == format_1.RELEASE:
        yield f"Before training, {_subsampling(treatment, options.pilot_sweeps, _FIRST_GUIDED)}."
    else:
        yield f"Next, {_subsampling(treatment, None)}."


def _sweeps(job: Job) -> str:
    history = job.trained.history
    sweeps = f"for {counted(history.sweeps, 'sweep')}"
    if history.pilot_sweeps:
        sweeps = f"for {counted(history.pilot_sweeps, 'sweep')} as the treatment's pilot model and then {sweeps}"
    if history.stop == "settled":
        return f"{sweeps}, until the log likelihood had levelled off"
    return f"{sweeps}, by when the log likelihood had not levelled off" if history.stop == "limit" else sweeps


def _training(results: Results) -> Iterator[str]:
    job, train, state = results.job, results.settings.train, results.job.trained
    model = f"latent Dirichlet allocation (Blei et al. 2003) with {counted(state.topic_count, 'topic')}"
    final = f"Σα = {state.priors.alpha_sum:.3g} and β = {state.priors.beta:.3g}"
    sampling = (
        f"by collapsed Gibbs sampling (Griffiths and Steyvers 2004), {_sweeps(job)} (seed {train.seed}, grid "
        f"{train.grid}, {train.device.upper()})"
    )
    if job.corpus.preparation.recorded:
        yield f"We fitted {model} {sampling}."
    elif state.history.sweeps:
        yield f"The topics are those of {model}. They were trained with other software, and then {sampling}."
    else:
        yield f"The topics are those of {model}, with {final}; they were trained with other software."
        return
    if (keywords := state.priors.keywords) is not None:
        yield (
            f"The first {counted(len(train.keywords), 'topic')} had keywords "
            f"({shown_setting('keywords', job.settings.stored()['keywords'])}), held by {keywords.sum():,} fixed "
            "pseudo-counts in the prior on those topics' words."
        )
    if state.history.updates:
        schedule, given = Schedule.of(train), train.mallet_priors
        counting = " (the pilot's included)" * (state.history.pilot_sweeps > 0)
        first = "large and symmetric" if train.starts_warm else f"at Σα = {given.alpha_sum:g} and β = {given.beta:g}"
        yield (
            f"The priors began {first}, and were optimised, with an asymmetric α (Wallach et al. 2009), every "
            f"{schedule.interval} sweeps after the first {schedule.burn_in}{counting}, ending at {final}."
        )
    else:
        yield f"The priors were fixed at {final}."
    if results.baseline is not None:
        yield "A baseline was trained in the same way without subsampling by source."


def _were(items: Sequence[object]) -> str:
    return "were" if len(items) > 1 else "was"


def _topics(job: Job, topics: Sequence[int]) -> str:
    named = (f"{topic} (“{job.labels[topic]}”)" if topic in job.labels else str(topic) for topic in topics)
    return f"topic{'s' * (len(topics) > 1)} {series(named)}"


def _regrouping(job: Job, edit: Edit) -> Iterator[str]:
    for first, *others in edit.merge:
        yield f"{_topics(job, others)} {_were(others)} merged into {_topics(job, [first])}"
    if edit.drop:
        yield f"{_topics(job, edit.drop)} {_were(edit.drop)} dropped"


def _retreating(edit: Edit) -> Iterator[str]:
    yield from _cleaning(edit.options())
    if edit.treatment is not None:
        treatment = Treatment.named(edit.treatment)
        brief = "each source's over-used words were thinned at random (an extension of Thompson and Mimno 2018)"
        yield _subsampling(treatment, None, brief if treatment.method == "guided" else None)
    if edit.keep:
        yield f"some words were spared from this ({shown_setting('keep', edit.keep)})"


def edits(job: Job) -> list[str]:
    """What each of a job's edits did, in a clause or a few."""
    return list(filter(None, ("; ".join([*_retreating(edit), *_regrouping(job, edit)]) for edit in job.edits)))


def _editing(job: Job) -> Iterator[str]:
    """An edit of tokens may have been followed by more sweeps. Merges and drops always apply to the final state."""
    history = job.trained.history
    for edit in job.edits:
        if not (done := "; ".join(_retreating(edit))):
            continue
        if edit.sweeps == history.sweeps:
            yield f"After training, with each token keeping its topic (Schofield et al. 2017), {done}."
        elif edit.sweeps is None:
            yield f"Part of the way through training, {done}; the later sweeps sampled the tokens that were left."
        else:
            yield f"After {counted(edit.sweeps, 'sweep')}, {done}; the later sweeps sampled the tokens that were left."
    if steps := [clause for edit in job.edits for clause in _regrouping(job, edit)]:
        yield f"After training, {'; '.join(steps)}, which left {counted(len(job.grouping.live), 'topic')}."
    if any(edit.merge for edit in job.edits):
        yield "A merged topic has the tokens of its parts, and the sum of their shares."
    if any(edit.drop for edit in job.edits):
        yield "The tokens of a dropped topic are left out of all counts and shares."


def _outcome(results: Results) -> Iterator[str]:
    summary, release = results.summary, results.job.release
    removed, versions = summary["tokens_removed_as"], dict(summary["versions"])
    treated = (
        f"; treatments removed {summary['tokens_removed']:,} of the {summary['tokens_prepared']:,} prepared tokens"
    )
    yield (
        f"The model holds {summary['tokens']:,} tokens of {counted(summary['types'], 'word')}, with a log likelihood "
        f"of {summary['log_likelihood_per_token']:.3f} per token{treated * (summary['tokens_removed'] > 0)}."
    )
    if removed["thinned"] or removed["common"]:
        yield "Thinned tokens were given topics after training, and count in all topic shares."
    yield (
        "Each topic is shown by words chosen for their relevance (Sievert and Shirley 2014) and for how often they "
        "occur together."
    )
    if summary["sources"] > 1:
        yield (
            "Dependence on sources was measured by author entropy and by minus-major and balanced divergence (Thompson "
            "and Mimno 2018); a topic counts as source-specific when (P(a | k) − P(a)) / (1 − P(a)) exceeds "
            f"{SOURCE_SPECIFIC} for some source a (here {summary['source_specific_topics']} of {summary['topics']})."
        )
    ours = versions.pop("authorless")
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items())
    earlier = f"authorless {release} to make the model, and for all later work " * (release != ours)
    yield f"We used {earlier}authorless {ours} ({libraries})."


def paragraph(results: Results) -> str:
    """How the model was made, with the settings that decide it, the versions and citations."""
    parts = _preparation(results), _treatments(results), _training(results), _editing(results.job), _outcome(results)
    return " ".join(sentence for part in parts for sentence in part)


def references(text: str) -> list[str]:
    """The works that a text cites."""
    return [reference for citation, reference in REFERENCES.items() if citation in text]


def methods(results: Results) -> str:
    """The methods paragraph, followed by its references."""
    text = paragraph(results)
    return "\n\n".join([text, *references(text)])
