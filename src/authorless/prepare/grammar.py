"""A corpus's languages, and which of its words are their grammar. Both are decided on a sample of its pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, counts_in_runs, run_of_entry, tally
from authorless.data.preparation import Preparation
from authorless.prepare.languages import UNKNOWN, function_words, listed_languages
from authorless.prepare.spelling import bare_forms, variant_keys
from authorless.prepare.words import among, lengths, lower_case

LEAST_LANGUAGE_SHARE = 0.003  # of the tokens; a smaller share of the pages could hardly fill a topic
GRAMMAR_SHARE = 0.12  # of a page's tokens, for it to be in a language. Prose has from 0.2 to 0.55.
EVEN = 0.8  # a word on this share of the pages that chance would give it is spread like grammar
FEW_WORDS = 100  # different ones: too few to say which are common
VERY_EVEN = 0.88  # the same where no list speaks for the word
LONG_PAGE = 50  # tokens; on shorter pages no word repeats, and all look evenly spread


@dataclass(frozen=True)
class Grammar:
    """Which tokens of some words are removed as function words.

    Attributes:
        listed: a mask over the words for each language, the main one first.
        contested: a mask of the words that go only from pages in a language that lists them.
    """

    listed: Array
    contested: Array

    @classmethod
    def of(cls, words: pl.Series, preparation: Preparation) -> "Grammar":
        """The function words that a preparation removes, among some words."""
        listed = [among(words, removed) for removed in preparation.function_words.values() or [()]]
        return cls(np.stack(listed), among(words, preparation.contested))

    def of_words(self, index: Array) -> "Grammar":
        """The same for some of the words."""
        return Grammar(self.listed[:, index], self.contested[index])

    def tokens(self, word: Array, offsets: Array) -> Array:
        """A mask of the tokens to remove. A page's language is the one with the most words that are not contested."""
        if not self.contested.any():
            return np.logical_or.reduce(self.listed)[word]
        votes = [counts_in_runs((listed & ~self.contested)[word], offsets) for listed in self.listed]
        removed = self.listed | (self.listed.any(axis=0) & ~self.contested)
        return removed[np.argmax(votes, axis=0)[run_of_entry(offsets)], word]


@dataclass(frozen=True)
class PageSample:
    """Counts of each of some `words` on some pages, none of them empty."""

    counts: sparse.csr_array
    words: pl.Series

    @cached_property
    def lengths(self) -> Array:
        """The tokens of each page."""
        return self.counts.sum(axis=1)

    @cached_property
    def tokens(self) -> Array:
        """The tokens of each word."""
        return self.counts.sum(axis=0)

    @cached_property
    def pages(self) -> Array:
        """The number of pages that each word is on."""
        return np.bincount(self.counts.indices, minlength=len(self.words))

    @cached_property
    def ranking(self) -> Array:
        """The words that occur, the commonest first."""
        table = pl.DataFrame({"tokens": self.tokens, "word": self.words}).with_row_index().filter(pl.col("tokens") > 0)
        return table.sort("tokens", "word", descending=[True, False])["index"].to_numpy()

    @property
    def tiny(self) -> bool:
        """Whether there are only `FEW_WORDS`."""
        return len(self.ranking) < FEW_WORDS

    @cached_property
    def _listings(self) -> pl.DataFrame:
        return variant_keys(self.words).to_frame("key").with_row_index("word").join(_all_lists(), on="key")

    def listed(self, languages: Sequence[str], sure: bool | None = None) -> Array:
        """A mask over the words for each language: those on its list, or only its sure or its doubtful ones."""
        rows = self._listings if sure is None else self._listings.filter(sure=sure)
        masks = np.zeros((len(languages), len(self.words)), bool)
        for mask, language in zip(masks, languages, strict=True):
            mask[rows.filter(language=language)["word"].to_numpy()] = True
        return masks

    def hits(self, masks: Array, distinct: bool = False) -> Array:
        """For each page and each mask over the words, the tokens or the distinct words that it chooses."""
        return ((self.counts.sign() if distinct else self.counts) @ sparse.csr_array(masks).T.astype(int)).toarray()

    def of_pages(self, chosen: Array) -> "PageSample":
        """The pages that a mask chooses."""
        return PageSample(self.counts[chosen], self.words)

    def fits(self, listed: Array, least_common: int = 0) -> bool:
        """Whether a list is this language's, and not one that shares some short words with it by chance.

        A language's own list has a third of its 40 commonest words; or it has `least_common` of them, and nearly all
        the tokens of one or two letters.
        """
        short = np.flatnonzero(self.tokens)
        short = short[lengths(self.words.gather(short)).to_numpy() <= 2]
        covered = self.tokens[short] @ listed[short] >= 0.92 * self.tokens[short].sum()
        return bool(listed[self.ranking[:40]].sum() >= (least_common if covered else 14))

    def evenness(self, chosen: Array) -> Array:
        """For some words, the pages that each is on, over those that it would be on if tokens were dealt at random."""
        sizes = np.quantile(self.lengths, np.linspace(0.01, 0.99, 50))
        chance = -np.expm1(-np.outer(self.tokens[chosen] / self.tokens.sum(), sizes)).mean(axis=1)
        return self.pages[chosen] / (chance * len(self.lengths))


@cache
def _all_lists() -> pl.DataFrame:
    """A row for each `language` and the `key` of each word on its list, with whether that is `sure`."""
    lists = [(code, function_words(code)) for code in listed_languages()]
    table = pl.DataFrame(
        {
            "language": [code for code, _ in lists] * 2,
            "sure": [True] * len(lists) + [False] * len(lists),
            "key": [list(each.sure) for _, each in lists] + [list(each.doubtful) for _, each in lists],
        }
    ).explode("key", empty_as_null=False)
    return table.with_columns(key=variant_keys(lower_case(bare_forms(table["key"]))))


def find_languages(sample: PageSample) -> tuple[str, ...]:
    """The languages whose function words the pages have, the main one first."""
    codes = listed_languages()
    listed = sample.listed(codes)
    hits, found = sample.hits(listed), list[int]()
    while (language := _next_language(sample, listed, hits, found)) is not None:
        found.append(language)
    best = int(np.argmax(hits.sum(axis=0)))
    leads = not found or hits[:, best].sum() > 2 * hits[:, found[0]].sum()
    if leads and best not in found and _is_language(sample, listed[best], codes[best]):
        found.insert(0, best)
    # Headlines and notes have little grammar. These words belong to no other language, so a few are enough.
    if not found and sample.tokens @ among(sample.words, ("the", "and", "with")) > sample.tokens.sum() / 200:
        return ("en",)
    return tuple(codes[language] for language in found)


def _next_language(sample: PageSample, listed: Array, hits: Array, known: list[int]) -> int | None:
    """The language that best explains a share of the pages that the `known` ones do not."""
    claimed = _claimed(sample, listed, hits, known)
    large = sample.lengths @ claimed > LEAST_LANGUAGE_SHARE * sample.lengths.sum()
    gain = (claimed * (hits - hits[:, known].max(axis=1, initial=0)[:, None] / 2)).sum(axis=0)
    candidates = [int(language) for language in np.argsort(-gain, kind="stable") if large[language]]
    fitting = (each for each in candidates if sample.tiny or sample.of_pages(claimed[:, each]).fits(listed[each], 12))
    return next(fitting, None)


def _claimed(sample: PageSample, listed: Array, hits: Array, known: list[int]) -> Array:
    """For each page and language, whether the page has much of its grammar that no `known` language explains."""
    own = listed & ~listed[known].any(axis=0)
    share, distinct = sample.hits(own) / sample.lengths[:, None], sample.hits(own, distinct=True)
    # A close relative shares most of its list with a known language, and must only fit the page better.
    better = (hits > hits[:, known].max(axis=1, initial=0)[:, None]) & (share >= GRAMMAR_SHARE / 3) & (distinct >= 3)
    bilingual = (share >= GRAMMAR_SHARE) & (distinct >= 8)
    return (hits >= 1.5 * GRAMMAR_SHARE * sample.lengths[:, None]) & (better | bilingual)


def _is_language(sample: PageSample, listed: Array, code: str) -> bool:
    """Whether a list fits a corpus whose single pages tell too little: short ones, or ones with little grammar."""
    share, words = sample.tokens[listed].sum() / max(1, sample.tokens.sum()), sample.words.filter(listed)
    own_script = words.str.contains(r"^\P{Latin}+$").sum() > len(words) / 2
    much_of_list = (words.str.len_chars() > 3).sum() >= max(20, len(function_words(code).sure) / 10)
    much_of_text = share >= 1.5 * GRAMMAR_SHARE and len(words) >= (2 if code == "en" else 4)
    return bool(much_of_text or (share >= 0.01 and (own_script or much_of_list))) and (
        sample.tiny or sample.fits(listed)
    )


def find_function_words(sample: PageSample, languages: Sequence[str]) -> dict[str, Array]:
    """For each language, and any that is quoted, a mask of the words to remove.

    If the lists leave much grammar, `UNKNOWN` has the rest.
    """
    sure, doubtful = sample.listed(languages, sure=True), sample.listed(languages, sure=False)
    confirmed = _spread_like_grammar(sample, np.logical_or.reduce(doubtful))
    found = dict(zip(languages, sure | (doubtful & confirmed), strict=True))
    listed = np.logical_or.reduce(sure | doubtful)
    trusted = languages and not function_words(languages[0]).broad and listed[sample.ranking[:20]].sum() > 10
    if not trusted and (guessed := _short_and_everywhere(sample) & ~listed).any():
        found[UNKNOWN] = guessed
    return found | (_quoted(sample, listed) if trusted else {})


def _quoted(sample: PageSample, known: Array) -> dict[str, Array]:
    """The grammar of languages that are only quoted, which would otherwise make a topic: French in a German novel.

    A quotation is a page with six of a language's function words, if under 5% of the pages are such. A word goes if a
    third of its tokens are on those pages, which no word of the corpus's own language comes near.
    """
    codes, found = [code for code in listed_languages() if not function_words(code).broad], dict[str, Array]()
    foreign = sample.listed(codes, sure=True) & ~known
    while True:
        quoting = sample.hits(foreign, distinct=True) >= 6
        quoting &= quoting.mean(axis=0) < 0.05
        there = (sparse.csr_array(quoting.T.astype(int)) @ sample.counts).multiply(sparse.csr_array(foreign)).tocoo()
        gathered = there.data >= np.maximum(3, sample.tokens[there.col] / 3)
        words = np.bincount(there.row[gathered], minlength=len(codes))
        if words.max() < 6:
            return found
        best = int(words.argmax())
        found[codes[best]] = np.isin(np.arange(len(known)), there.col[gathered & (there.row == best)])
        foreign &= ~foreign[best]


def _spread_like_grammar(sample: PageSample, candidates: Array, least: float = EVEN) -> Array:
    """Those of some words that are common, and do not gather on certain pages as a subject's words do."""
    even = candidates & (sample.tokens >= 20) & (sample.tokens.sum() >= LONG_PAGE * len(sample.lengths))
    if even.any():
        even[even] = sample.evenness(even) >= least
    return even


def _short_and_everywhere(sample: PageSample) -> Array:
    """The likely grammar of a language without a list: frequent words that are very short, or short and even.

    There is none unless the commonest words are much shorter than the rest, as they are in running text.
    """
    length = sample.words.str.len_chars().to_numpy()
    if len(sample.ranking) < 500 or length[sample.ranking[:10]].mean() > 0.6 * length[sample.ranking].mean():
        return np.zeros(len(length), bool)
    letters = ~sample.words.str.contains(r"\d").to_numpy()
    frequent, reach = letters & (sample.tokens > sample.tokens.sum() / 1000), sample.pages / len(sample.lengths)
    shortest = (frequent & (length <= 2)) | (letters & (length <= 3) & (reach > 0.5))
    return shortest | _spread_like_grammar(sample, frequent & (length <= 5), VERY_EVEN)


def find_contested(sample: PageSample, languages: Sequence[str], removed: Array) -> Array:
    """The function words that another of the languages uses as words of its own, as English does `war` and `die`.

    `removed` has a mask for each language. Quotation puts a little of a language's grammar on the pages of others; a
    word is contested if they have over twice its part of that.
    """
    listed = sample.listed(languages)
    hits = sample.hits(listed)
    page_language = hits.argmax(axis=1)
    for later in range(1, len(languages)):
        page_language[_claimed(sample, listed, hits, list(range(later)))[:, later]] = later
    counts = (tally(page_language, np.arange(len(hits)), hits.shape[::-1]) @ sample.counts).toarray()
    sizes = counts.sum(axis=1)
    with np.errstate(all="ignore"):
        home, abroad = ((counts * where).sum(axis=0) / (sizes @ where) for where in (removed, ~removed))
        ratio = np.nan_to_num(abroad / home, nan=0, posinf=np.inf)
    quoted = np.zeros(len(ratio))
    for own in removed & (removed.sum(axis=0) == 1):
        usual = ratio[sample.ranking[own[sample.ranking]][:15]]
        quoted[own] = np.quantile(usual, 0.4, method="lower") if len(usual) else 0
    # A language that was named, but has no page, has no words of its own to tell it by.
    homeless = (sizes @ removed == 0) & ~removed[0] & (abroad > 0)
    return removed.any(axis=0) & ((ratio > 2 * quoted) | homeless)
