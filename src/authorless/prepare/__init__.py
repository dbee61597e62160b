"""From documents to a corpus: words, pages, phrases and limits."""

from authorless.prepare.build import attempt, prepare
from authorless.prepare.like import prepare_like
from authorless.prepare.spelling import as_words
from authorless.prepare.tracing import Passage, spans

__all__ = ["Passage", "as_words", "attempt", "prepare", "prepare_like", "spans"]
