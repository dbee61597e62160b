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
# With pronouns, auxiliaries, contractions and adverbs, it makes the fixed list that the studies compare it with.
_STUDY_LIST = (
    _SHORT_LIST
    + """
    i me myself you yours yourself yourselves he him himself she hers herself it itself we us ours ourselves they them
    theirs themselves thou thee thine thyself ye who whom whoever one oneself others none anybody anyone anything
    everybody everyone everything nobody nothing somebody someone something am is are was were be been being have has
    had having hath hast do does did doing done doth dost can cannot could may might must ought shall shalt should
    will wilt would i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'd it'll
    we're we've we'd we'll they're they've they'd they'll that's there's here's what's who's where's let's isn't
    aren't wasn't weren't ain't hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't shan't
    shouldn't mustn't needn't not again almost already also always anyhow anyway anywhere else elsewhere even ever
    everywhere further furthermore hence here hereby herein how however indeed instead just merely moreover never
    nevertheless now nowhere often only otherwise own perhaps quite rather same somehow sometimes somewhat somewhere
    still then thence there thereafter thereby therefore therein thereof thereto thus too very whence whereby wherein
    why yes
""".split()
)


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
    if fixed := {"function-words": _SHORT_LIST, "english-basic": _STUDY_LIST}.get(name):
        return WordList(tuple(fixed))
    if code := find_code(name):
        listed = function_words(code)
        return WordList(listed.sure + listed.doubtful * listed.broad)
    raise UserError(f"{flag} is {given!r}, but there is no such file, and no list of that name. Give {_KINDS}.")
