"""Why a corpus is not worth training on: it has no words, or its limits leave only a remnant."""

import numpy as np

from authorless.data.corpus import Corpus
from authorless.prepare.limits import WordLimits, adapted_min_tokens
from authorless.settings.options import flag
from authorless.settings.prepare import PAPER

LEAST_WORD_SHARE = 0.05  # of the white-space words
LEAST_TOKEN_SHARE = 0.1  # of the tokens that the default limits keep
LEAST_PAGE_SHARE = 0.25  # of the pages with any word

_OTHER_COLUMN = "If the text is in another column, name that with --text."


def refusal(corpus: Corpus, limits: WordLimits, default: WordLimits) -> str | None:
    """The message for a corpus of which too little is left. `default` has the limits that the user would have got."""
    record = corpus.preparation
    found, read, documents = record.tokens_found, record.words_read, len(corpus.documents)
    if not read:
        return f"No tokens were found: the input has {documents:,} document(s), and no text. {_OTHER_COLUMN}"
    if found < LEAST_WORD_SHARE * read:
        return (
            f"{'Almost no' if found else 'No'} tokens were found: a word has a letter, and there are {found:,} "
            f"among the {read:,} strings in the {documents:,} document(s). If numbers or codes are your tokens, give "
            f"--pretokenized. {_OTHER_COLUMN}"
        )
    pages, page_count = int(np.count_nonzero(corpus.lengths)), limits.census.page_count
    if len(corpus.word) >= max(1, LEAST_TOKEN_SHARE * default.tokens) and pages >= LEAST_PAGE_SHARE * page_count:
        return None
    losses = "; ".join(
        f"{_setting(name, record[name] if name in PAPER else None)} drops {loss.tokens:,}"
        for name, loss in record.dropped.items()
        if loss.tokens
    )
    return (
        f"Too little is left to train on: {pages:,} of {page_count:,} pages, and {len(corpus.word):,} of {found:,} "
        f"tokens ({losses}). {_remedy(corpus, limits, default)}"
    )


def _setting(name: str, value: float | None) -> str:
    if name == "function_words":
        return "the list of function words"
    return flag(name) if value is None else f"{flag(name)} {round(value, 4)}"


def _remedy(corpus: Corpus, limits: WordLimits, default: WordLimits) -> str:
    """The default value of each limit that drops more than its default would."""
    changes = {
        name: value
        for name, value in default.values.items()
        if value != limits.values[name] and (limits.dropped[name] & default.kept).any()
    }
    # With other words back, the pages' lengths are not known; a quarter of their mean is on the safe side.
    least = default.tokens // limits.census.page_count // 4 if changes else adapted_min_tokens(corpus.prepared)
    if corpus.preparation.min_tokens > max(1, least):
        changes["min_tokens"] = max(1, least)
    if changes:
        settings = " ".join(_setting(name, value) for name, value in changes.items())
        unset = "go without --preset paper" if corpus.preparation.preset == "paper" else "leave the limits unset"
        return f"Try {settings}, or {unset}, and the limits will adapt to the corpus."
    if "vocabulary" in limits.dropped:
        return "Check that the --vocabulary file has one word on each line, spelled as in the texts."
    if (grammar := corpus.preparation.dropped.get("function_words")) and grammar.tokens > default.census.tokens.sum():
        return "To train on the function words too, give --stoplist none --min-word-length 1."
    return "If short strings or codes are your tokens, give --pretokenized, or --min-word-length 1."
