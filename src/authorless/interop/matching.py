"""Which of the corpus's pages is each document of a model from elsewhere? And are its words really there?"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions, tally
from authorless.data.corpus import Corpus
from authorless.data.mallet_names import unescaped
from authorless.interop.documents import Documents
from authorless.runtime import progress
from authorless.runtime.errors import UserError, listing

WORDS_CHECKED = 3_000_000  # in all; but of each page, at least and at most:
LEAST_CHECKED, MOST_CHECKED = 12, 200
STEM_LETTERS = 4
_SAME_CORPUS = "Give --corpus the very documents that the model was trained on, in the same order."


def pages_by_number(numbers: Array, page_of_row: Array) -> Array:
    """The pages on some rows of the input, counted from 0."""
    rows = len(page_of_row)
    if numbers.max() >= rows:
        raise UserError(
            f"The model has at least {numbers.max() + 1:,} documents, but the corpus has {rows:,}. {_SAME_CORPUS}"
        )
    return page_of_row[numbers]


def _parts(path: str) -> tuple[str, ...]:
    path = unquote(path[5:]) if path.startswith("file:") else path
    return tuple(part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part not in ("", "."))


def pages_by_path(paths: Sequence[str], documents: Documents) -> Array:
    """The page of each file. The two paths may start in different folders, and an id may lack the extension."""
    ids = [_parts(name) for name in documents.names]
    whole = {parts: page for page, parts in enumerate(ids)}
    ending = [(parts[start:], page) for page, parts in enumerate(ids) for start in range(1, len(parts))]
    uses = Counter(parts for parts, _ in ending)
    inner = {parts: page for parts, page in ending if uses[parts] == 1}

    def find(path: str) -> int:
        parts, bare = _parts(path), _parts(re.sub(r"\.[^./\\]*$", "", path))
        tails = (tail for start in range(len(parts)) for tail in (parts[start:], bare[start:]))
        return next((whole[tail] for tail in tails if tail in whole), inner.get(parts, -1))

    pages = np.array([find(path) for path in paths])
    unclear = (pages < 0) | (np.bincount(pages + 1)[pages + 1] > 1)
    if unclear.any():
        raise UserError(
            f"{unclear.sum():,} of the model's files match no document of the corpus, or match the same one: "
            f"{listing(np.array(paths)[unclear], 5)}. The corpus has {listing(documents.names, 3)}. "
            "Give --corpus the folder that Mallet imported."
        )
    return pages


def pages_by_name(names: Sequence[str] | None, count: int, documents: Documents) -> Array:
    """The page of each row of θ: by its file or name if it has one, and else by its place."""
    if names and names[0].startswith("file:"):
        return pages_by_path(names, documents)
    if names and documents.names.is_unique().all():
        given = pl.Series(names)
        pages = np.maximum(positions(given, documents.names), positions(unescaped(given), documents.names))
        found = pages[pages >= 0]
        if len(found) == len(set(found.tolist())) == (given != "").sum() > 0:
            # Names that are row numbers may count from 0 in one place and from 1 in the other; then not all are found.
            return pages
    if count != (rows := len(documents.page_of_row)):
        raise UserError(f"θ has {count:,} documents, but the corpus has {rows:,}. {_SAME_CORPUS}")
    if names and documents.labels is not None:
        for name, page in zip(names, documents.page_of_row.tolist(), strict=True):
            if page >= 0 and name != "null-source" and not documents.names[page].startswith(name.split(",")[0]):
                raise UserError(f"θ has {name!r} in the place of {documents.where(page)}. {_SAME_CORPUS}")
    return documents.page_of_row


def _folded(texts: pl.Series) -> pl.Series:
    """Text without the differences of case, accents and apostrophes that preparation often removes."""
    texts = texts.str.to_lowercase()
    unusual = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    plain = texts[unusual].str.normalize("NFKD").str.replace_all(r"[\p{M}\p{Cf}]", "")
    return texts.scatter(unusual, plain.str.replace_many({"’": "'", "‘": "'", "ß": "ss", "ς": "σ"}))


def _absences(corpus: Corpus, documents: Documents) -> Iterator[tuple[int, int, int, list[str]]]:
    """For each page with tokens: how many words were sought, how many are not there as spelled, and which in no form.

    Its rarest words are sought, since they tell it from other pages best. A stem, lemma or phrase counts as there
    if its first letters are.
    """
    rarest = np.argsort(corpus.word_counts, kind="stable")
    rank, words = np.argsort(rarest), corpus.vocabulary.gather(rarest)
    spelled = _folded(words)
    exact, stems = spelled.to_list(), spelled.str.extract(rf"([^\W_]{{1,{STEM_LETTERS}}})").fill_null("").to_list()
    most = int(np.clip(WORDS_CHECKED // corpus.page_count, LEAST_CHECKED, MOST_CHECKED))
    for pages, texts in documents.chunks():
        shard, lines = corpus.shard(pages.start, pages.stop), pl.Series(texts, dtype=pl.String)
        if documents.labels is not None:
            lines = documents.names[shard.pages] + " " + documents.labels[shard.pages] + " " + lines
        table = tally(shard.page_of_token(), rank[corpus.word[shard.tokens]], (len(pages), len(words)))
        edges = table.indptr.tolist()
        for page, text, start, end in zip(pages, _folded(lines), edges, edges[1:], strict=False):
            if sought := table.indices[start : min(end, start + most)].tolist():
                respelled = [word for word in sought if exact[word] not in text]
                yield page, len(sought), len(respelled), [words[w] for w in respelled if stems[w] not in text]


def require_words(corpus: Corpus, documents: Documents) -> None:
    """Refuse a model whose words are not in the documents that they were matched with.

    However the text was prepared, most of a page's words must be there in some form. If nearly all lines of a file
    hold their words exactly, then nothing was respelled, and one missing word is enough.
    """
    with progress.task("Checking the model against the corpus"):
        found = list(_absences(corpus, documents))
    page, sought, respelled, absent = np.array([(*counts, len(words)) for *counts, words in found]).T
    if documents.labels is not None and np.mean(respelled == 0) >= 0.9:
        wrong = absent > 0
    else:
        # A few irregular lemmas can be most of a short page, so the bar rises with their share elsewhere.
        usual = min(float(np.median(absent / sought)), 0.1) + 0.02 * respelled.sum() / sought.sum()
        wrong = (absent > sought / 2) & (absent > 2 + 40 * usual)
        if absent.sum() > sought.sum() / 4:
            wrong |= absent > sought / 4
    if wrong.any():
        first = int(wrong.argmax())
        raise UserError(
            f"The model's words are not in this corpus: {documents.where(int(page[first]))} lacks "
            f"{listing(found[first][-1], 6)}, which the model has there. {wrong.sum():,} of {len(wrong):,} documents "
            f"differ so. {_SAME_CORPUS} If it was subsampled or lemmatised first, give that version."
        )
