"""The record of how a corpus was prepared."""

from enum import StrEnum
from typing import Annotated, Any

import msgspec

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**63 - 1)]


class Rule(StrEnum):
    """How a chunk of text between white space becomes words."""

    TERMS = "terms"  # its runs of letters and digits
    LETTERS = "text"  # its runs of letters, as in the first paper
    WHOLE = "whole"  # itself, if it has a letter: for tokens that the user made
    VERBATIM = "verbatim"  # itself: for --pretokenized

    @property
    def splits(self) -> bool:
        """Whether the rule is one for running text."""
        return self in (Rule.TERMS, Rule.LETTERS)


class _Indexed(msgspec.Struct, frozen=True):
    """A record whose fields can also be chosen by name, as an option's name chooses its limit."""

    def __getitem__(self, name: str) -> Any:
        if name not in self.__struct_fields__:
            raise KeyError(name)
        return getattr(self, name)


class Loss(_Indexed, frozen=True):
    """What one limit dropped. `examples` are its commonest words."""

    types: Count = 0
    tokens: Count = 0
    pages: Count = 0
    examples: tuple[str, ...] = ()


class Preparation(_Indexed, frozen=True, kw_only=True):
    """The limits as applied, what each dropped, and all that it takes to prepare new text in the same way.

    `msgspec.to_builtins` gives its JSON values, and `msgspec.convert` checks and restores them. The defaults describe
    a corpus from another tool, to which nothing is known to have been done.

    Attributes:
        rules: the rules by which words were made.
        folded: whether letter forms were unified, and possessives and elided words taken off.
        languages: the codes of the languages, given or found, the main one first.
        spellings: the word for each form whose spelling the corpus decided, such as an acronym's.
        nouns: the Korean nouns from which particles were taken off.
        function_words: for each language, those that the corpus had and that were removed. `und` is an unknown one.
        contested: the function words that were removed only from pages in their language.
        common_words: the words that `max_doc_share` dropped.
        words_read, tokens_found, types_found: strings between white space, and the words in them, before any limit.
        dropped: what each step dropped, in order, by its option's name or as `function_words`.
        notes: a sentence on the language, and on each limit that adapted.
    """

    preset: str = "default"
    pretokenized: bool = False
    page_words: Count = 0
    min_word_length: Count = 0
    max_doc_share: float = 1.0
    min_docs: Count = 0
    min_tokens: Count = 0
    rules: tuple[Rule, ...] = ()
    folded: bool = False
    languages: tuple[str, ...] = ()
    spellings: dict[str, str] = {}
    nouns: tuple[str, ...] = ()
    function_words: dict[str, tuple[str, ...]] = {}
    contested: tuple[str, ...] = ()
    phrases: tuple[tuple[str, str], ...] = ()
    common_words: tuple[str, ...] = ()
    words_read: Count = 0
    tokens_found: Count = 0
    types_found: Count = 0
    dropped: dict[str, Loss] = {}
    notes: tuple[str, ...] = ()

    @property
    def recorded(self) -> bool:
        """Whether this package prepared the corpus."""
        return bool(self.rules or self.dropped)

    @property
    def text_rule(self) -> Rule:
        """The rule for running text."""
        return Rule.VERBATIM if self.pretokenized else Rule.TERMS if self.folded else Rule.LETTERS

    def changed(self, **values: Any) -> "Preparation":
        """A copy with some fields set to new values."""
        return msgspec.structs.replace(self, **values)
