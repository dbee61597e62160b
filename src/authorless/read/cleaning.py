"""Taking out of a text what an export, a publisher or a printer put in. Form feeds stay, since they count pages."""

import re
from collections.abc import Callable
from functools import cache
from html import unescape
from html.entities import html5
from itertools import count

import polars as pl

INLINE_HTML = (
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small span "
    "strike strong sub sup time tt u var wbr"
).split()
UNSPACED = "[\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff]"  # a letter of Chinese or Japanese

_ESCAPE = (
    r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});"
    r"|(?:\\{1,2}u[0-9a-fA-F]{4})+|(?:\\x[0-9a-f]{2})+|_x00[01][0-9A-F]_|<U\+[0-9A-F]{4,8}>"
)
_WRITTEN_NEWLINE = r"(?:\\{1,2}r)?\\{1,2}n(?:\\{1,2}t)*"
_OWN_BACKSLASH = re.compile(r"\n|\b[A-Z]:\\|\$\\|\\[a-mo-qsv-zA-Z]")  # as in code, a path or TeX
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|\s+(?:controls|hidden|nowrap|allow\w+))*\s*/?>"""
_SURE_TAG = rf"""</[a-zA-Z][\w:-]*>|<(?i:br|p|hr|li){_ATTRIBUTES}|<\w+ [\w:-]+=["']"""
_FORUM_TAGS = "b|i|u|s|url|img|quote|code|color|size|font|list|spoiler"

_GUTENBERG_START = re.compile(
    r"\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,500}\*{3,}|\*END\* ?THE SMALL PRINT![^\r\n]{0,200}", re.I
)
_GUTENBERG_END = re.compile(
    r"[\r\n\f][ \t]{0,20}(?:\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
    r"|End of (?:the |this )?Project Gutenberg(?:['’]s| E-?book| E-?text))",
    re.I,
)
_GUTENBERG_HEADER = re.compile(
    r"\A\W*+(?:\Z|(?:The )?Project Gutenberg(?:['’]s| E-?book| E-?text))|is for the use of anyone anywhere", re.I
)
_GUTENBERG_LICENCE = re.compile(r"This file should be named|Updated editions will replace|FULL LICENSE")
_GUTENBERG_CREDIT = re.compile(r"\s*+(?:Produced|E-?text prepared|Transcribed) (?:by|from).{0,600}?\n\s*\n", re.S)

_HYPHENS = "‐‑⸗⹀=¬֊\u00ad\ufffe\x02-"  # those of printers and typists, and what OCR and PDF tools make of them
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"  # `\w` leaves out accents and Indic vowels
_NEWLINE = r"[ \t]{0,200}(?:\r\n|[\r\n\v\x85\u2028\u2029])"
_NEW_PAGE = r"\s{0,200}?(?:\d{1,4}\s{0,200}?)?\f\s{0,200}(?:\d{1,4}[ \t]*[\r\n]\s{0,200})?"
# One blank line may follow, as in double-spaced typescript. Polish and Portuguese repeat the hyphen.
_AFTER_HYPHEN = rf"({_NEW_PAGE}|(?:{_NEWLINE}){{1,2}}[ \t]*| |(?<=[\ufffe\x02]))(-?)({_LETTER}+)([.,;:!?]*)"
_MAY_BE_DIVIDED = rf"[\p{{L}}\p{{M}}][{_HYPHENS}]\s+[\p{{L}}\d-]|[\ufffe\x02]"
_SUSPENDED = re.compile(r"(?:und|oder|bzw|sowie|och|eller)\b|(?:and|or|to|en|of|og) \w+-")  # as in "pre- and post-war"
_WORD = re.compile(rf"(?:\d|{_LETTER})+")
_COMPOUND = re.compile(rf"-(?=({_LETTER}+))")


def cleaned(texts: pl.Series) -> pl.Series:
    """Texts without escapes, tags and Project Gutenberg's wrapping, and with divided words rejoined."""
    # Each step has a test that is as quick as a search for a few bytes, and then one that is exact.
    text, tag = pl.col("text"), rf"{_SURE_TAG}|\[/(?i:{_FORUM_TAGS})\]"
    steps = (
        (text.str.contains(_ESCAPE), None, _each(_unescaped)),
        (text.str.contains(r"\\n"), None, _each(_with_newlines)),
        (text.str.contains(r"<|\[/"), tag, _without_tags),
        (text.str.contains("Gutenberg|GUTENBERG"), None, _each(without_gutenberg)),
        (text.str.contains(rf"[{_HYPHENS}]\s|[\ufffe\x02]"), _MAY_BE_DIVIDED, _each(rejoined)),
        (text.str.len_bytes() > 1.2 * text.str.len_chars(), UNSPACED, _with_full_lines_joined),
    )
    for quick, exact, mend in steps:
        rows = texts.to_frame("text").select(quick).to_series().arg_true()
        if exact and len(rows):
            rows = rows.filter(texts.gather(rows).str.contains(exact))
        if len(rows):
            texts = texts.clone().scatter(rows, mend(texts.gather(rows)))
    return texts


def _each(mend: Callable[[str], str]) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: pl.Series([mend(text) for text in texts], dtype=pl.String)


def _with_full_lines_joined(texts: pl.Series) -> pl.Series:
    """Chinese and Japanese are divided anywhere, without a hyphen. A short line is a heading or a verse."""
    return texts.str.replace_all(rf"(\S{{12}}{UNSPACED}) ?\r?\n({UNSPACED})", "${1}${2}")


def _unescaped(text: str) -> str:
    r"""Read the escapes of HTML, JSON, Python, Excel and R.

    >>> _unescaped(r"R&amp;amp;D caf\u00e9 caf\xc3\xa9 caf<U+00E9> AT&T;")
    'R&D café café café AT&T;'
    """

    def character(escape: re.Match[str]) -> str:
        written, entity = escape[0], escape[1]
        if entity:
            return unescape(f"&{entity};") if entity[0] == "#" or f"{entity};" in html5 else f"&{entity};"
        digits = re.sub("[^0-9a-fA-F]", "", written)
        if written[0] in "_<":
            return bytes.fromhex(digits.zfill(8)).decode("utf-32-be", "replace")
        if written[1] == "x":
            return bytes.fromhex(digits).decode(errors="ignore") or bytes.fromhex(digits).decode("latin-1")
        return bytes.fromhex(digits).decode("utf-16-be", "replace")

    return re.sub(_ESCAPE, character, text)


def _with_newlines(text: str) -> str:
    return text if _OWN_BACKSLASH.search(text) else re.sub(rf"(?<!\\){_WRITTEN_NEWLINE}", "\n", text)


def _without_tags(texts: pl.Series) -> pl.Series:
    """Only whole tags go. A parser of HTML would take a lone `<` for the start of one, and lose what follows."""
    for pattern, replacement in (
        (r"<!--[^\f]*?-->|<[!?](?:doctype|xml)[^<>]*>", ""),
        (r"((?m:^)|>)(?: *<(?:script|style)\b[^\f]*?</(?:script|style)>)+", "${1}"),  # not where a sentence names one
        (r"<sup>([\d\[<])", " ${1}"),
        (rf"</?(?:{'|'.join(INLINE_HTML)}){_ATTRIBUTES}", ""),
        (rf"</?[a-z][\w:-]*{_ATTRIBUTES}", "\n"),
        (rf"\[/?(?:{_FORUM_TAGS})(?:=[^\]\n]*)?\]", " "),
    ):
        texts = texts.str.replace_all(f"(?i){pattern}", replacement)
    return texts.str.strip_chars(" \n")


def without_gutenberg(text: str) -> str:
    """The book between Project Gutenberg's header and its licence; each of them, if several books were joined.

    A text may only quote the marker at a book's start. So it takes two more signs of three: the header's own words,
    the marker at the end, and more text after the marker than before it.
    """
    header, *books = _GUTENBERG_START.split(text)
    if not books:
        book, *rest = _GUTENBERG_END.split(text, maxsplit=1)
        return book if rest and (len(rest[0]) < 200 or _GUTENBERG_LICENCE.search(rest[0])) else text
    kept = [_GUTENBERG_END.split(book, maxsplit=1)[0] for book in books]
    if sum([bool(_GUTENBERG_HEADER.search(header[:2000])), kept[0] != books[0], len(kept[0]) > len(header)]) < 2:
        return text
    credits = (_GUTENBERG_CREDIT.match(book) for book in kept)
    return _form_feeds(header) + "\n".join(
        _form_feeds(credit[0]) + book[credit.end() :] if credit else book
        for book, credit in zip(kept, credits, strict=True)
    )


def _form_feeds(text: str) -> str:
    return "\f" * text.count("\f")


def rejoined(text: str) -> str:
    r"""Join each word that the end of a line or page divides. It then stands on the page where it starts.

    The hyphen stays before a capital, after a digit, and if the same text has the word with a hyphen inside a line.
    Where the line's end has become a space, the halves are joined only if the text also has the whole word.

    >>> rejoined("a well-known pub-\nlic house, well-\nknown to Anglo-\nSaxons")
    'a well-known public house, well-known to Anglo-Saxons'
    """

    @cache
    def compounds() -> set[str]:
        plain = text.replace("‐", "-").replace("‑", "-").replace("⸗", "-")
        return {f"{_word_before(text, match.start())}-{match[1]}".lower() for match in _COMPOUND.finditer(plain)}

    @cache
    def words() -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    def has_word(word: str) -> bool:
        return (next(searches) > 100 or word[1:] in text) and word.lower() in words()  # a few are quicker than the set

    def whole(match: re.Match[str]) -> str:
        hyphen, gap, repeated, tail, stop = match.groups()
        head = _word_before(text, match.start())
        if not head or head.isdigit() or (hyphen == "=" and len(head) < 2) or _SUSPENDED.match(text, match.start(4)):
            return match[0]
        if gap == " " and hyphen not in "¬\u00ad" and (repeated or not has_word(head + tail)):
            return match[0]
        is_compound = (
            repeated
            or any(map(str.isdigit, head))
            or (tail[0].isupper() and not head.isupper())
            or f"{head}-{tail}".lower() in compounds()
        )
        return "-" * bool(is_compound and hyphen != "\u00ad") + tail + stop + _form_feeds(gap)

    # Most texts have one kind of hyphen, and a search for one character is many times quicker.
    searches, hyphens = count(), "".join(hyphen for hyphen in _HYPHENS if hyphen in text)
    return re.sub(f"([{hyphens or '-'}]){_AFTER_HYPHEN}", whole, text)


def _word_before(text: str, end: int) -> str:
    backwards = _WORD.match(text[max(0, end - 40) : end][::-1])
    return backwards[0][::-1] if backwards else ""
