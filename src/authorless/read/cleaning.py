"""Taking out of a text what its printer or its publisher put in."""

import re

import polars as pl

_GUTENBERG_START = re.compile(
    r"\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,500}\*{3,}|\*END\* ?THE SMALL PRINT![^\r\n]{0,200}", re.I
)
_GUTENBERG_END = re.compile(
    r"[\r\n][ \t]{0,20}(?:\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG"
    r"|End of (?:the |this )?Project Gutenberg(?:['’]s| E-?book| E-?text))",
    re.I,
)
_GUTENBERG_CREDIT = re.compile(r"\s*+(?:Produced|E-?text prepared|Transcribed) (?:by|from).{0,600}?\n\s*\n", re.S)

# A hyphen at the end of a line, with at most one blank line after it, as in double-spaced typescript.
_BREAK = r"[-‐¬\u00ad][ \t]*(?:\r\n|\r|\n)(?:[ \t]*(?:\r\n|\r|\n))?[ \t]*"
_BREAK_IN_WORD = re.compile(rf"({_BREAK})(?=([^\W\d_]+))")
_LAST_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(r"-(?=([^\W\d_]+))")


def cleaned(texts: pl.Series) -> pl.Series:
    """Texts without Project Gutenberg's wrapping, and with hyphenated words rejoined."""
    for pattern, mend in (("Gutenberg|GUTENBERG", without_gutenberg), (rf"{_BREAK}\p{{L}}", rejoined)):
        rows = texts.str.contains(pattern).arg_true()
        if len(rows):
            texts = texts.clone().scatter(rows, [mend(text) for text in texts.gather(rows)])
    return texts


def without_gutenberg(text: str) -> str:
    """The book between Project Gutenberg's header and its licence; each of them, if several books were joined."""
    first, *books = _GUTENBERG_START.split(text)
    kept = [_GUTENBERG_END.split(book, maxsplit=1)[0] for book in books or [first]]
    return "\n".join(
        book[credit.end() :] if books and (credit := _GUTENBERG_CREDIT.match(book)) else book for book in kept
    )


def rejoined(text: str) -> str:
    """Join each word that a line's end divides.

    The hyphen stays before a capital, and if the same text has the word with a hyphen inside a line.

    >>> rejoined("a well-known pub-\\nlic house, well-\\nknown to Anglo-\\nSaxons")
    'a well-known public house, well-known to Anglo-Saxons'
    """
    compounds = {(_word_before(text, match.start()) + "-" + match[1]).lower() for match in _COMPOUND.finditer(text)}

    def joint(match: re.Match[str]) -> str:
        head, tail = _word_before(text, match.start()), match[2]
        if not head:
            return match[0]
        is_compound = f"{head}-{tail}".lower() in compounds or (tail[0].isupper() and not head.isupper())
        return "-" if is_compound and match[0][0] != "\u00ad" else ""

    return _BREAK_IN_WORD.sub(joint, text)


def _word_before(text: str, end: int) -> str:
    backwards = _LAST_WORD.match(text[max(0, end - 40) : end][::-1])
    return backwards[0][::-1] if backwards else ""
