"""Settings for cutting text into pages and tokens."""

from dataclasses import dataclass
from typing import Any

from authorless.settings.options import StageSettings, option


@dataclass(frozen=True, kw_only=True)
class PrepareSettings(StageSettings):
    """Preparation"""

    page_words: int | None = option(None, "Words in a page; 0 keeps documents whole.", least=0)
    min_word_length: int | None = option(None, "Drop shorter words.", least=0)
    max_doc_share: float | None = option(None, "Drop words on more than this share of pages.", least=0, most=1)
    min_docs: int | None = option(None, "Drop words on fewer pages.", least=0)
    min_tokens: int | None = option(None, "Do not train on shorter pages.", least=0)
    pretokenized: bool = option(False, "Split on white space only; no lower-casing, paging or limits unless given.")
    phrases: bool = option(False, "Join collocations, such as new_york.")
    vocabulary: Any = option(
        None, "Keep only the words in this file; in Python, also a matrix's columns.", metavar="FILE"
    )
    passages: bool = option(True, "Keep the running text, to show passages in the report.")
