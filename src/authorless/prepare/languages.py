"""Languages: their names, their codes, and their lists of function words.

The lists in `function_words/` hold grammar only. In them, `mein{,e}` stands for `mein` and `meine`, and a word with a
`?` is also a word with a meaning, such as `mine?`. Languages without such a list have that of `stopwordsiso`.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import product

import stopwordsiso

from authorless.runtime.errors import UserError, listing

_PAIRS = """
    afrikaans af albanian sq arabic ar armenian hy azerbaijani az basque eu bengali bn breton br bulgarian bg
    catalan ca chinese zh croatian hr czech cs danish da dutch nl english en esperanto eo estonian et finnish fi
    french fr galician gl georgian ka german de greek el gujarati gu hausa ha hebrew he hindi hi hungarian hu
    icelandic is indonesian id irish ga italian it japanese ja korean ko kurdish ku latin la latvian lv lithuanian lt
    macedonian mk malay ms maltese mt marathi mr nepali ne norwegian no persian fa polish pl portuguese pt romanian ro
    russian ru serbian sr sesotho st slovak sk slovenian sl somali so spanish es swahili sw swedish sv tagalog tl
    tamil ta thai th turkish tr ukrainian uk urdu ur vietnamese vi welsh cy yiddish yi yoruba yo zulu zu
""".split()

CODES = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
NAMES = {code: name for name, code in CODES.items()}
UNKNOWN = "und"
_OTHER_CODES = {"nb": "no", "nn": "no", "bs": "hr", "fil": "tl", "iw": "he"}
_LISTS = resources.files("authorless.prepare") / "function_words"


@dataclass(frozen=True)
class FunctionWords:
    """A language's list.

    Attributes:
        sure: the words that are grammar wherever they stand.
        doubtful: those that are removed only where a corpus confirms it.
        broad: whether the list was merged from general stop lists, and so is not known to be complete or clean.
    """

    sure: tuple[str, ...]
    doubtful: tuple[str, ...]
    broad: bool = False


@cache
def listed_languages() -> tuple[str, ...]:
    """The codes of the languages that have a list. English comes first, and so wins a tie."""
    ours = sorted(file.name.removesuffix(".txt") for file in _LISTS.iterdir() if file.name.endswith(".txt"))
    return tuple(dict.fromkeys(["en", *ours, *sorted(stopwordsiso.langs())]))


def find_code(language: str) -> str | None:
    """The code of a language with a list, from its name, its code, or a tag such as pt-BR."""
    key = language.strip().lower()
    key = CODES.get(key) or re.sub(r"^([a-z]{2,3})[-_](?:[a-z]{2}|[a-z]{4})$", r"\1", key)
    key = _OTHER_CODES.get(key, key)
    return key if key in listed_languages() else None


def language_codes(given: tuple[str, ...]) -> tuple[str, ...]:
    """The codes for `--language`.

    >>> language_codes(("German", "en-GB,fr"))
    ('de', 'en', 'fr')
    """
    codes = {name: find_code(name) for entry in given for name in entry.split(",")}
    for name in (name for name, code in codes.items() if code is None):
        raise UserError(
            f"--language is {name!r}, for which there is no list of function words. Leave it out, and they are told "
            f"by their spread; or give your own with --stoplist. There are lists for "
            f"{listing(sorted(listed_languages()), 99)}."
        )
    return tuple(dict.fromkeys(filter(None, codes.values())))


def language_name(code: str) -> str:
    """A language's English name."""
    return "an unknown language" if code == UNKNOWN else NAMES.get(code, code).capitalize()


@cache
def function_words(code: str) -> FunctionWords:
    """The list of one of `listed_languages`."""
    if not (file := _LISTS / f"{code}.txt").is_file():
        words = sorted(word for word in stopwordsiso.stopwords(code) if len(word.split()) == 1)
        return FunctionWords(tuple(w for w in words if len(w) <= 2), tuple(w for w in words if len(w) > 2), broad=True)
    words = [word for entry in re.sub("#.*", "", file.read_text("utf-8")).split() for word in _expanded(entry)]
    return FunctionWords(tuple(w for w in words if w[-1] != "?"), tuple(w[:-1] for w in words if w[-1] == "?"))


def _expanded(entry: str) -> list[str]:
    if "{" not in entry:
        return [entry]
    return ["".join(choice) for choice in product(*(part.split(",") for part in re.split("[{}]", entry)))]
