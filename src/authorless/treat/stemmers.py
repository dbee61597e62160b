"""The stemmers by name. Each maps a list of words to a list of stems."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from types import ModuleType

import snowballstemmer as snowball

from authorless.prepare.languages import CODES, NAMES
from authorless.runtime.errors import UserError, import_extra, listing
from authorless.treat.lovins import lovins_stem

Stems = Callable[[list[str]], list[str]]

# The stemmers that Schofield and Mimno (2016) compare, roughly from the mildest to the harshest.
STUDIED = ("s-stemmer", "lemma", "krovetz", "porter2", "porter", "lancaster", "lovins", "truncate-5", "truncate-4")
# snowballstemmer hands its work to PyStemmer, the same algorithms in C, where that is installed.
_SNOWBALL = "PyStemmer" if snowball.stemmer.__module__ == "Stemmer" else "snowballstemmer"
_OTHER_NAMES = {"porter2": "english", "snowball": "english", "s": "s-stemmer", "paice-husk": "lancaster"}
_OTHER_NAMES |= dict.fromkeys(("lemma", "lemmatize", "lemmatise", "lemmatizer", "lemmatiser"), "lemma-en")


@dataclass(frozen=True)
class Stemmer:
    """A stemmer: `load()` gives its function, and `library` is the package behind it, unless it is ours."""

    load: Callable[[], Stems]
    library: str | None = None

    @property
    def version(self) -> str | None:
        """The library and its version, or None if it is not installed. Libraries disagree on a few words."""
        library = self.library or "authorless"
        try:
            return f"{library} {metadata.version(library)}"
        except metadata.PackageNotFoundError:
            return None


def stemmer_names() -> list[str]:
    """The names to choose from. `truncate-N` takes any N, and `lemma-LANGUAGE` other languages than English."""
    return [*STUDIED, *(name for name in snowball.algorithms() if name in CODES)]


def find_stemmer(name: str) -> Stemmer:
    """The stemmer of a name, whether or not it is installed.

    >>> find_stemmer("porter").load()(["ponies", "dying"])
    ['poni', 'dy']
    """
    key = name.strip().lower().replace("_", "-")
    key = _OTHER_NAMES.get(key) or NAMES.get(key, key)
    if cut := re.fullmatch(r"truncate-?([1-9][0-9]?)", key):
        return Stemmer(lambda: _each(lambda word: word[: int(cut[1])]))
    if (algorithm := key.replace("-", "_")) in snowball.algorithms():
        return Stemmer(lambda: snowball.stemmer(algorithm).stemWords, _SNOWBALL)
    if key.startswith("lemma-"):
        return Stemmer(partial(_lemmatiser, key.removeprefix("lemma-")), "simplemma")
    if key not in _NAMED:
        raise UserError(
            f"--stem is {name!r}, but there is no such stemmer. Choose from {listing(stemmer_names(), 99)}."
        )
    return _NAMED[key]


def s_stem(word: str) -> str:
    """Harman's rules for English plurals, with the least lengths that Schofield and Mimno (2016) use.

    >>> [s_stem(word) for word in ("ponies", "flies", "trees", "glass", "was")]
    ['pony', 'flie', 'tree', 'glass', 'was']
    """
    if len(word) >= 6 and word.endswith("ies") and not word.endswith(("aies", "eies")):
        return word[:-3] + "y"
    # The rule for -es also drops just the s, and what it excludes falls under this one.
    return word[:-1] if len(word) >= 4 and word.endswith("s") and not word.endswith(("us", "ss")) else word


def _each(stem_of: Callable[[str], str]) -> Stems:
    return lambda words: [stem_of(word) for word in words]


def _library(module: str, name: str, extra: str = "stemmers") -> ModuleType:
    return import_extra(module, extra, f"--stem {name}")


def _lemmatiser(language: str) -> Stems:
    simplemma = _library("simplemma", "lemma")
    code = CODES.get(language, language)
    lemma_of = partial(simplemma.lemmatize, lang="nb" if code == "no" else code)
    try:
        lemma_of("a")
    except ValueError as error:
        raise UserError(
            f"--stem is 'lemma-{language}', but simplemma has no such language. Give a name or a code, as in lemma-de."
        ) from error
    return _each(lambda word: lemma_of(word).lower() if word.islower() else lemma_of(word))


_NAMED = {
    "s-stemmer": Stemmer(lambda: _each(s_stem)),
    "lancaster": Stemmer(lambda: _each(_library("nltk.stem", "lancaster").LancasterStemmer().stem), "nltk"),
    "lovins": Stemmer(lambda: _each(lovins_stem)),
    # An extra of its own, because it is built with a C++ compiler, which many users lack.
    "krovetz": Stemmer(
        lambda: _each(_library("krovetzstemmer", "krovetz", "krovetz").Stemmer().stem), "KrovetzStemmer"
    ),
}
