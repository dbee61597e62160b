"""What `--stoplist` and `--keep` name: files, languages, the commonest words, or words given in Python."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from authorless.prepare.languages import find_code, function_words
from authorless.read import read_words
from authorless.runtime.errors import UserError
from authorless.settings.prepare import LIST_SEPARATOR

_KINDS = "a file of words, a language such as english or de, top-N for the N commonest words, or function-words"
# The short list of Schofield, Magnusson and Mimno (2017): English determiners, conjunctions and prepositions.
_SHORT_LIST = """
    a an the this that these those my your his her its our their thy whose which whichever what whatever
    all another any both each either enough every few fewer less least many more most much neither no other several
    some such
    and but nor or so yet although as because if lest once than though unless when whenever where whereas wherever
    whether while whilst
    aboard about above across after against along amid amidst among amongst around at before behind below beneath
    beside besides between beyond by despite down during except for from in inside into near of off on onto out
    outside over per since through throughout till to toward towards under underneath unlike until unto up upon via
    with within without
""".split()


@dataclass(frozen=True)
class WordList:
    """All that an option names.

    Attributes:
        words: as the user or the list spelled them.
        commonest: the N of `top-N`.
        none: whether `none` was given, which turns off the function words.
    """

    words: tuple[str, ...] = ()
    commonest: int = 0
    none: bool = False


def word_list(given: Any, flag: str = "--stoplist") -> WordList:
    """Read the value of an option, which `flag` names in an error.

    >>> word_list("none + top-5")
    WordList(words=(), commonest=5, none=True)
    """
    if given is None:
        return WordList()
    if not isinstance(given, str | os.PathLike):
        if not isinstance(given, Iterable):
            raise UserError(f"{flag} is {given!r}, but it must be {_KINDS}; in Python, also a list of words.")
        return WordList(tuple(map(str, given)))
    whole = os.fspath(given)
    lists = [_named(name, flag) for name in ([whole] if _is_file(whole) else whole.split(LIST_SEPARATOR))]
    words = tuple(word for each in lists for word in each.words)
    return WordList(words, max(each.commonest for each in lists), any(each.none for each in lists))


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113 (unlike Path, these accept any string)


def _named(given: str, flag: str) -> WordList:
    # The user's own file wins over a list of ours of the same name.
    if _is_file(given):
        return WordList(tuple(read_words(os.path.expanduser(given))))  # noqa: PTH111
    name = given.strip().lower().replace("_", "-")
    if top := re.fullmatch(r"top-?([0-9]{1,9})", name):
        return WordList(commonest=int(top[1]))
    if name == "none":
        return WordList(none=True)
    if name == "function-words":
        return WordList(tuple(_SHORT_LIST))
    if code := find_code(name):
        listed = function_words(code)
        return WordList(listed.sure + listed.doubtful * listed.broad)
    raise UserError(f"{flag} is {given!r}, but there is no such file, and no list of that name. Give {_KINDS}.")
