"""The stemmer of Lovins (1968), "Development of a stemming algorithm": its endings, conditions and respellings."""

import re

# For each of the paper's conditions, a pattern that the rest of the word must hold, and the endings that it governs.
_CONDITIONS = {
    "": """
        arizability antialness arisations arizations entialness antaneous antiality arisation arization ativeness
        entations entiality entialize entiation ionalness istically itousness izability izational ableness arizable
        entation entially eousness ibleness icalness ionalism ionality ionalize iousness izations lessness ability
        aically alities aristic arizing ateness atingly atively ativism encible entally entials entiate entness fulness
        ibility icalism icalist icality icalize icianry ination ingness ionally isation ishness istical iteness iveness
        ivistic ivities izement oidally ousness aceous alness ancial ancies ariser arized arizer atable atives efully
        encies encing ential entist eously ialist iality ialize ically icance icians icists ifully ionals ioning ionist
        iously istics lessly nesses oidism acies acity aical alist ality alize arial aries arily arize aroid ately ative
        ators atory ehood eless elily ement enced ences ental ently fully ially icant ician icide icism icist icity
        iedly ihood inate iness ional ioned ished istic ities itous ively ivity oidal oides otide ously able ably aric
        ates ator eful eity ence ency eous hood ials ians ible ibly ical iers iful ious ists less lily ness ogen ward
        wise yish acy aic ata ate ese ful ial ian ics ied ier ily ist ity ium ive oid ous ae ia ic is 's s' a e i o
    """,
    "...": """
        alistically izationally ationally alistic ational acious ancing ations aging alism anced ances arity ation ingly
        ages ally ance ancy ants atic ions isms ying age ant ism as ly y
    """,
    "....": "allically enting antic ented ish ent",
    ".....": "ionate",
    "[^e]$": "eableness ariness elihood izable ature eness ening edly ened enly ely ene ery ed es",
    ".{2}[^e]$": "ization izers izing ized izer ary ize en",
    ".{2}f$": "ication action",
    "(?:t|ll)$": "itic",
    "[^oe]$": "idine ating ated",
    "[^ae]$": "inism",
    "(?:..[li]|u.e)$": "arly",
    "(?:[^uxs]|os)$": "ides ide",
    "[^acem]$": "ine ines",
    "(?:[^s]..|.s..)$": "ings ing",
    "[li]$": "ars",
    "[^c]$": "ies",
    "..[^ln]$": "ion",
    "[nr]$": "one yl",
    "(?:dr|[^t]t)$": "on",
    "(?:s|[^o]t)$": "or",
    "[lmnr]$": "um",
    "c$": "us",
    "[^su]$": "s",
    "(?:[li]|u.e)$": "ar",
    "in$": "early ealy eal ear",
    "[^f]$": "eature",
    "(?:[dflt]|[pt]h|[eo]r|es)$": "ite",
    "^(?!.*(?:met|ryst)$)...": "allic als al",
    "l$": "inity",
}
_ENDINGS = {ending: re.compile(condition) for condition, endings in _CONDITIONS.items() for ending in endings.split()}
_LONGEST, _LEAST_STEM = max(map(len, _ENDINGS)), 2

_RESPELLINGS = [
    (re.compile(rule.split(">")[0] + "$"), rule.split(">")[1])
    for rule in """
        iev>ief uct>uc umpt>um rpt>rb urs>ur istr>ister metr>meter olv>olut (?<![aio])ul>l bex>bic dex>dic pex>pic
        tex>tic ax>ac ex>ec ix>ic lux>luc uad>uas vad>vas cid>cis lid>lis erid>eris pand>pans (?<!s)end>ens ond>ons
        lud>lus rud>rus (?<![pt])her>hes mit>mis (?<!m)ent>ens ert>ers (?<!n)et>es yt>ys yz>ys
    """.split()
]
_DOUBLED = re.compile(r"([bdglmnprst])\1$")


def lovins_stem(word: str) -> str:
    """Take off the longest ending whose condition holds, undouble the last consonant, and respell the stem's end.

    >>> [lovins_stem(word) for word in ("nationally", "absorption", "absorbing", "sitting")]
    ['nat', 'absorb', 'absorb', 'sit']
    """
    for cut in range(max(_LEAST_STEM, len(word) - _LONGEST), len(word)):
        if (condition := _ENDINGS.get(word[cut:])) and condition.search(word[:cut]):
            word = word[:cut]
            break
    word = _DOUBLED.sub(r"\1", word)
    for pattern, respelled in _RESPELLINGS:
        if found := pattern.search(word):
            return word[: found.start()] + respelled
    return word
