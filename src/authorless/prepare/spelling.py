"""The one word under which each written form is counted: what a reader of its script and language takes it for."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from authorless.data.arrays import Array
from authorless.data.preparation import Preparation
from authorless.prepare.korean import without_particles
from authorless.prepare.words import as_chunk, beyond_ascii, forms_of, lower_case, replaced

# Applied in NFKD, which has already turned ſ into s and taken apart ligatures, wide forms and Arabic letter shapes.
_LETTER_FORMS = {
    r"([aouAOU])\u0364": "${1}\u0308",  # the small e that became the umlaut
    "ꝛ": "r",
    "[⸗⹀]": "-",
    r"[\p{Mn}&&[\u0591-\u05c7\u0610-\u061a\u06d6-\u06ed\u0730-\u074a]]|[\u064b-\u0652\u0670]": "",  # vowel points
    r"([аеиоуыэюяіїєАЕИОУЫЭЮЯ]\u0308?)\u0301": "${1}",  # stress
    r"(\p{Greek}\p{M}?)\u0300": "${1}\u0301",  # the grave stands for an acute before another word
    "[՛՜՞]": "",
    "׳": "'",
}
# NFKD would also take apart these letters of Thai and Lao, which NFC does not put together again.
_RECOMPOSED = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3", " ": "_"}

# Letters that are written for one another. The commonest spelling in the corpus stands for the others.
_VARIANTS = (
    {"œ": "oe", "æ": "ae", "ş": "ș", "ţ": "ț", "ё": "е", "ς": "σ", "\u0901": "\u0902"}
    | {"\u06cc": "\u064a", "\u06a9": "\u0643"}  # Persian and Arabic yeh and kaf
    | dict.fromkeys("\u0622\u0623\u0625\u0671", "\u0627")  # alef, with and without its marks
    | dict.fromkeys("\u200c\u200d\u093c", "")  # joiners, and the Devanagari nukta
)

_VOWEL = "[aeiouyhàâäæéèêëìíîïòóôöœùúûü]"
_ELIDED = (
    "l|qu|j|jusqu|lorsqu|puisqu|quoiqu|dell|dall|nell|sull|coll|degl|dagl|negl|sugl|agl|gl|quell|quest|ch|anch|"
    "nessun|senz|tutt|quant|cos|dov|com|bell|mezz|sott"
)
_POSSESSIVE = {r"(?i)(\w\w)\.?'s$": "${1}"}
# The rules that hold in any language. They leave alone D'Arcy, O'Brien, ma'am, all's and d'ye.
_EVERYWHERE = {
    rf"^(?:(?i:{_ELIDED}|all|un)|[cdmnst])'((?i:[{_VOWEL}--y]|y$|yeux))": "${1}",
    rf"^[CDMNST]'([{_VOWEL}--y]|y$)": "${1}",
    r"(?i)^(?:απ|σ|τ|μ|γι|κατ|μετ|παρ|επ|υπ|αντ|δι|ν|θ)'(\w)": "${1}",
    **_POSSESSIVE,
}
_FRENCH_PRONOUNS = "je|tu|ils?|elles?|on|nous|vous|moi|toi|lui|les?|la|leur|y|en|ce|ci|là|[mt]'en"
_ROMANCE = {rf"(?i)^[cdmnstv]'({_VOWEL})": "${1}"}
_BY_LANGUAGE = {
    "fr": _ROMANCE
    | {rf"(?i)^((?:rendez|garde-à)-vous)$|(?:-t)?(?:-(?:{_FRENCH_PRONOUNS}))+$": "${1}", r"(?i)^[lcdjmnst]'": ""},
    "it": _ROMANCE,
    "ca": _ROMANCE | {r"(?i)(?:-(?:[mtsn]e|l[aoi]|l[eo]s|[nv]os|us|h[io])|'(?:[mtsnl]|[ln]s|h[io]))+$": ""},
    "pt": {r"(?i)(?:-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?))+$": ""},
    "ro": {
        r"(?i)^(?:într|dintr|printr|[slnmiv]|[mțş]i|și|[nlt]e|de)-": "",
        r"(?i)-(?:[sltn]e|[ilo]|[mțşș]i|mă|vă)$": "",
    },
    "ga": {r"^(?:[DdMmBb]'|[tnh]-)": "", r"^(?:[tnh]|mb|gc|nd|bp|dt|bh)(\p{Lu})": "${1}"},
    "cy": {r"(?i)'(?:r|n|i|u|w|m|ch|th)$": ""},
    "mt": {r"(?i)^(?:i|[tmbs]a|[fbm]i|mil|lil|għa)?[lċdnrstxżz]-|^[bfmtx]'": ""},
    "tr": {r"'.*": ""},
    "az": {r"'.*": ""},
}
_ACCENTS = "[\u0300-\u0302\u0313\u0314\u0342]"
_AS_CAPITALS = {"ß": "ss", "ı": "i"}


def words_of(forms: pl.Series, preparation: Preparation) -> pl.Series:
    """The word for each form.

    >>> words_of(pl.Series(["l'Histoire", "King's", "koͤnnen", "Geſellſchaft"]), Preparation(folded=True)).to_list()
    ['histoire', 'king', 'können', 'gesellschaft']
    """
    if preparation.pretokenized:
        return forms
    if not preparation.folded:
        return lower_case(forms)
    bare = bare_forms(forms, preparation.languages)
    words = lower_case(bare)
    if spellings := preparation.spellings:
        words = _looked_up(bare, spellings).fill_null(_looked_up(words, spellings)).fill_null(words)
    return without_particles(words, preparation.nouns)


def _looked_up(keys: pl.Series, values: Mapping[str, str]) -> pl.Series:
    return keys.replace_strict(values, default=None, return_dtype=pl.String)


def bare_forms(forms: pl.Series, languages: Sequence[str] = ()) -> pl.Series:
    """Forms in their plain letters, without possessives, elided words and attached pronouns, but in their own case."""
    rows = beyond_ascii(forms).arg_true()
    plain = replaced(forms[rows].str.normalize("NFKD"), "|".join(_LETTER_FORMS), _LETTER_FORMS)
    plain = forms.clone().scatter(rows, plain.str.replace_many(_RECOMPOSED).str.normalize("NFC"))
    return in_languages(replaced(plain, "'", _EVERYWHERE), languages)


def in_languages(forms: pl.Series, languages: Sequence[str]) -> pl.Series:
    """Bare forms without what only certain languages write on to a word."""
    bare = forms
    for language in languages:
        # The rules for hyphens would cut English words such as add-on; those for apostrophes, can't.
        if (rules := _BY_LANGUAGE.get(language)) and not (language != languages[0] == "en"):
            bare = replaced(bare, r"['\-]|^\p{Ll}+\p{Lu}", rules)
    return bare.zip_with(bare != "", forms)


def variant_keys(words: pl.Series) -> pl.Series:
    """A string for each word, which is the same for spellings that differ only in interchangeable letters."""
    rows = beyond_ascii(words).arg_true()
    return words.clone().scatter(rows, words[rows].str.replace_many(_VARIANTS))


def usual_spellings(bare: pl.Series, tokens: Array) -> dict[str, str]:
    """The corpus's usual spelling for the others of a word, and for capitals that hide its accents or letters.

    >>> usual_spellings(pl.Series(["cœur", "coeur", "Straße", "STRASSE", "état", "Etat"]), [2, 1, 1, 1, 1, 1])
    {'Etat': 'état', 'STRASSE': 'straße', 'coeur': 'cœur'}
    """
    forms = pl.DataFrame({"form": bare, "word": lower_case(bare), "tokens": tokens})
    # Only a word with a near namesake can be respelled, and those are few.
    outline = (
        variant_keys(forms["word"]).str.normalize("NFD").str.replace_all(_ACCENTS, "").str.replace_many(_AS_CAPITALS)
    )
    forms = forms.filter(outline.is_in(outline.filter(outline != forms["word"].str.normalize("NFD")).implode()))
    words = forms.group_by("word").agg(pl.sum("tokens")).sort("tokens", "word", descending=[True, False])
    words = words.with_columns(key=variant_keys(words["word"])).with_columns(usual=pl.first("word").over("key"))
    variants = words.filter(pl.col("word") != pl.col("usual")).select(form="word", usual="usual")
    word, unusual = pl.col("word"), words.filter(beyond_ascii(words["word"]))
    initial = _as_capitals(word.str.head(1)) + word.str.slice(1)
    first = _behind_capitals(forms, unusual, initial, pl.col("form") == word)
    rest = forms.join(first, on="form", how="anti")
    whole = _behind_capitals(rest, unusual, _as_capitals(word), pl.col("form") != pl.col("form").str.to_uppercase())
    return dict(pl.concat([variants, first, whole]).unique("form", keep="first").sort("form").iter_rows())


def _as_capitals(letters: pl.Expr) -> pl.Expr:
    return letters.str.to_uppercase().str.normalize("NFD").str.replace_all(_ACCENTS, "").str.normalize("NFC")


def _behind_capitals(forms: pl.DataFrame, words: pl.DataFrame, capitals: pl.Expr, plain: pl.Expr) -> pl.DataFrame:
    """The forms that are how one of `words` is written with `capitals`, unless their own word has a `plain` form."""
    attested = forms.filter(plain)
    unattested = forms.join(attested, on="word", how="anti")
    written = words.join(attested, on="word", how="semi", maintain_order="left").select("usual", form=capitals)
    found = written.unique("form", keep="first").join(unattested, on="form")
    return found.filter(pl.col("word") != pl.col("usual")).select("form", "usual")


def as_words(entries: Iterable[str], preparation: Preparation) -> list[str]:
    """The entries of a list of words, each spelled as a corpus spells it.

    >>> as_words(["Don’t", "New York", "Mr."], Preparation())
    ["don't", 'new_york', 'mr']
    """
    chunks = pl.select(as_chunk(pl.lit(pl.Series(list(entries), dtype=pl.String)))).to_series()
    if not preparation.pretokenized:
        chunks = chunks.str.replace(r"^[\p{P}\s]*(.*\w)[\p{P}\s]*$", "${1}")
    return words_of(forms_of(chunks, preparation.text_rule), preparation).to_list()
