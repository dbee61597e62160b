"""What a corpus shows of how it is written, before any word is counted: its languages, spellings and grammar."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array
from authorless.data.preparation import Preparation
from authorless.prepare.capitals import hidden_acronyms, hidden_nouns, mostly_capitals
from authorless.prepare.chunks import encode
from authorless.prepare.grammar import PageSample, find_contested, find_function_words, find_languages
from authorless.prepare.korean import find_nouns
from authorless.prepare.languages import UNKNOWN, function_words, language_name
from authorless.prepare.spelling import as_words, bare_forms, in_languages, usual_spellings, words_of
from authorless.prepare.words import among, in_capitals, lower_case
from authorless.runtime.errors import listing
from authorless.runtime.wording import series


@dataclass(frozen=True)
class WrittenForms:
    """The input's words as they are written.

    Attributes:
        tokens: the count of each form.
        alone: its tokens that are in capitals while their neighbours are not.
        sample: its counts on a sample of the pages.
    """

    forms: pl.Series
    tokens: Array
    alone: Array
    sample: sparse.csr_array

    def grouped(self, words: pl.Series) -> tuple[PageSample, sparse.csr_array]:
        """The sample by the word that is given for each form, and the table of forms by words that sums them."""
        code, distinct = encode(words)
        count = len(code)
        table = sparse.csr_array((np.ones(count, np.int64), code, np.arange(count + 1)), (count, len(distinct)))
        return PageSample(self.sample @ table, distinct), table

    def acronyms(self, words: pl.Series) -> pl.Series:
        """Of the words that are given for the forms, those of two characters that are mostly written in capitals."""
        short = np.flatnonzero(words.str.len_chars() == 2)
        code, distinct = encode(words[short])
        tokens, capitals = self.tokens[short], in_capitals(self.forms[short]).to_numpy()
        return distinct.filter(
            mostly_capitals(distinct, np.bincount(code, tokens), np.bincount(code, tokens * capitals))
        )


def with_spelling(written: WrittenForms, preparation: Preparation) -> Preparation:
    """The record with the languages, unless they were given, and the spellings that the corpus decides."""
    bare = bare_forms(written.forms)
    if languages := preparation.languages or find_languages(written.grouped(lower_case(bare))[0]):
        bare = in_languages(bare, languages)
    spellings = usual_spellings(bare, written.tokens)
    return preparation.changed(languages=languages, spellings=spellings, nouns=find_nouns(lower_case(bare)))


def with_function_words(written: WrittenForms, preparation: Preparation, kept: Sequence[str]) -> Preparation:
    """The record with the function words to remove, other than the `kept` entries, and a note on them."""
    sample, table = written.grouped(words_of(written.forms, preparation))
    found = find_function_words(sample, preparation.languages)
    grammar = np.any([np.zeros(len(sample.words), bool), *found.values()], axis=0)
    if preparation.folded:
        acronyms = hidden_acronyms(sample.words, written.tokens @ table, written.alone @ table, grammar)
        acronyms += hidden_nouns(written.forms, written.tokens, sample.words.filter(grammar))
        named = pl.Series(kept, dtype=pl.String)
        named = named.filter(in_capitals(named).to_numpy() & among(lower_case(named), sample.words.filter(grammar)))
        preparation = preparation.changed(spellings=preparation.spellings | {a: a for a in (*acronyms, *named)})
    spared = among(sample.words, as_words(kept, preparation))
    found = {language: mask & ~spared for language, mask in found.items()}
    contested = np.zeros(len(spared), bool)
    if len(preparation.languages) > 1:
        masks = np.stack([found[language] for language in preparation.languages])
        contested = find_contested(sample, preparation.languages, masks)
    preparation = preparation.changed(
        function_words={language: tuple(sample.words.filter(mask).sort()) for language, mask in found.items()},
        contested=tuple(sample.words.filter(contested).sort()),
    )
    return preparation.changed(notes=(*preparation.notes, *_notes(preparation, sample)))


def _notes(preparation: Preparation, sample: PageSample) -> Iterator[str]:
    """What the user should know beyond the language's name."""
    names = series([language_name(code) for code in preparation.languages]) if preparation.languages else ""
    commonest = sample.words.gather(sample.ranking)
    if guessed := preparation.function_words.get(UNKNOWN):
        yield (
            f"{f'The list for {names} fits the text poorly' if names else 'The language was not recognised'}, so "
            f"{len(guessed):,} short, common words were taken for grammar and removed: "
            f"{listing(commonest.filter(among(commonest, guessed)), 8)}. dropped.csv has them all; --keep spares any."
        )
    elif not names:
        yield (
            "No language's function words were found in the text, so none were removed. "
            "If it has them, name its language with --language, or give a --stoplist."
        )
    for code in sorted(preparation.function_words.keys() - {UNKNOWN, *preparation.languages}):
        quoted = commonest.filter(among(commonest, preparation.function_words[code]))
        yield f"Function words that stand mainly in quoted {language_name(code)} were removed: {listing(quoted, 8)}."
    if broad := [language_name(code) for code in preparation.languages if function_words(code).broad]:
        yield (
            f"The list for {series(broad)} is a general one, so its longer words were removed only if they are spread "
            "like grammar."
        )
    if len(preparation.languages) > 1:
        yield (
            f"The text is in {names}. A function word of one that is an ordinary word in another was removed only "
            "from pages in its own language."
        )
