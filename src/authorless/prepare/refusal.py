"""Why a corpus is not worth training on: it has no words, or its limits leave only a remnant."""

from typing import Any

import numpy as np

from authorless.data.corpus import Corpus
from authorless.prepare.limits import WordLimits, adapted_min_tokens
from authorless.settings.options import flag

LEAST_WORD_SHARE = 0.05  # of the white-space words
LEAST_TOKEN_SHARE = 0.1  # of the tokens that the default limits keep
LEAST_PAGE_SHARE = 0.25  # of the pages with any word


def refusal(corpus: Corpus, limits: WordLimits, default: WordLimits) -> str | None:
    """The message for a corpus of which too little is left. `default` has the limits that the user would have got."""
    found, chunks = int(limits.census.tokens.sum()), corpus.preparation["words_read"]
    documents = f"{len(corpus.documents):,} document{'s' * (len(corpus.documents) != 1)}"
    if not chunks:
        return f"No tokens were found: the text of the {documents} is empty. If it is in another column, name that with --text."
    if found < LEAST_WORD_SHARE * chunks:
        return (
            f"{'Almost no' if found else 'No'} tokens were found: of the {chunks:,} strings between white space in the "
            f"{documents}, {found or 'none':{',' * bool(found)}} are words, which are made of letters. If numbers or "
            "codes are your tokens, give --pretokenized. If the text is in another column, name that with --text."
        )
    pages = int(np.count_nonzero(corpus.lengths))
    enough_tokens = len(corpus.word) >= max(1, LEAST_TOKEN_SHARE * default.tokens)
    if enough_tokens and pages >= LEAST_PAGE_SHARE * limits.census.page_count:
        return None
    losses = "; ".join(
        f"{_setting(name, corpus.preparation.get(name))} drops {loss['tokens']:,} tokens"
        for name, loss in corpus.preparation["dropped"].items()
        if loss["tokens"]
    )
    return (
        f"Too little is left to train on: {len(corpus.word):,} of {found:,} tokens, on {pages:,} of "
        f"{limits.census.page_count:,} pages. {losses}. {_remedy(corpus, limits, default)}"
    )


def _setting(name: str, value: Any) -> str:
    return (
        flag(name)
        if value is None
        else f"{flag(name)} {value:.3g}"
        if name == "max_doc_share"
        else f"{flag(name)} {value}"
    )


def _remedy(corpus: Corpus, limits: WordLimits, default: WordLimits) -> str:
    changes = {
        name: value
        for name, value in default.values.items()
        if value != limits.values[name] and (limits.dropped[name] & default.kept).any()
    }
    lengths = corpus.prepared.lengths
    if changes or np.count_nonzero(corpus.lengths) < np.count_nonzero(lengths):
        usual = (
            default.tokens // max(1, limits.census.page_count) // 4 if changes else adapted_min_tokens(corpus.prepared)
        )
        if corpus.preparation["min_tokens"] > max(1, usual):
            changes["min_tokens"] = max(1, usual)
    if changes:
        settings = " ".join(_setting(name, value) for name, value in changes.items())
        return f"Try {settings}, or leave the limits unset, and they will adapt to the corpus."
    if "vocabulary" in limits.dropped:
        return "Check that the --vocabulary file has one word on each line, spelled as in the texts."
    return "If short strings or codes are your tokens, give --pretokenized, or --min-word-length 1 --max-doc-share 1."
