"""The names and two-letter codes of the languages that have a stop list, a stemmer or a lemmatiser."""

_PAIRS = """
    afrikaans af albanian sq arabic ar armenian hy basque eu bengali bn breton br bulgarian bg catalan ca chinese zh
    croatian hr czech cs danish da dutch nl english en esperanto eo estonian et finnish fi french fr galician gl
    georgian ka german de greek el gujarati gu hausa ha hebrew he hindi hi hungarian hu icelandic is indonesian id
    irish ga italian it japanese ja korean ko kurdish ku latin la latvian lv lithuanian lt macedonian mk malay ms
    marathi mr nepali ne norwegian no persian fa polish pl portuguese pt romanian ro russian ru serbian sr sesotho st
    slovak sk slovenian sl somali so spanish es swahili sw swedish sv tagalog tl tamil ta thai th turkish tr
    ukrainian uk urdu ur vietnamese vi welsh cy yiddish yi yoruba yo zulu zu
""".split()

CODES = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
NAMES = {code: name for name, code in CODES.items()}
