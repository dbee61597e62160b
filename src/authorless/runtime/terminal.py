"""Users' text, made safe for a terminal."""

import re

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    r"""Spell out the characters that a terminal would obey, and keep line breaks.

    >>> print(plain("red\x1b[31m"))
    red\x1b[31m
    """
    return _CONTROLS.sub(lambda match: ascii(match.group())[1:-1], str(text))
