"""Korean nouns without the particles that are written on to them. The corpus itself shows which strings are nouns."""

from collections.abc import Sequence

import polars as pl

from authorless.prepare.words import among

_AFTER_VOWEL = """
    가 를 는 와 와의 와는 와도 로 로는 로도 로의 로서 로써 로부터 나 라 라는 라고 란 랑 며 다 였다 예요
""".split()
_AFTER_CONSONANT = """
    이 을 은 과 과의 과는 과도 으로 으로는 으로도 으로의 으로서 으로써 으로부터 이나 이라 이라는 이라고 이란
    이랑 이며 이고 이었다 이에요
""".split()
# With the copula, the plural, and the verbs that are made from nouns.
_AFTER_EITHER = """
    의 에 에는 에도 에만 에서 에서는 에서도 에서의 에게 에게는 에게도 에게서 께서 한테 도 만 만을 만이 만의
    까지 까지는 까지도 부터 부터는
    보다 보다는 처럼 마다 조차 마저 밖에 이다 입니다 인
    들 들이 들을 들은 들의 들과 들도 들에 들에게 들로 적 적인 적으로
    하다 한다 했다 하였다 합니다 했습니다 하는 하고 하며 하여 해 해서 해야 하기 하게 하지 하면 하도록 했고
    했으며 했던 한 할 함
    되다 된다 됐다 되었다 됩니다 되는 되고 되어 돼 되지 되면 된 될
""".split()
_ENDINGS = (*_AFTER_VOWEL, *_AFTER_CONSONANT, *_AFTER_EITHER)
# Next to no noun ends in these, so one form is evidence enough.
_SURE = "를 을 에서 에게 에는 에서는 으로 까지 부터 처럼 들이 들을 들은 입니다".split()
_CASES = "가 이 를 을 의 에 에서 에게 으로 와 과".split()  # which no verb takes

_FIRST_SYLLABLE, _FINALS, _RIEUL = 0xAC00, 28, 8


def find_nouns(words: pl.Series) -> tuple[str, ...]:
    """The stems that occur with a particle of case, and with another ending or alone.

    >>> find_nouns(pl.Series(["경제가", "경제는", "국가", "먹는"]))
    ('경제',)
    """
    if not words.str.contains(r"\p{Hangul}").any():
        return ()
    readings = _readings(words)
    long = pl.col("stem").str.len_chars() > 1
    stems = readings.group_by("stem").agg(
        forms=pl.col("ending").n_unique(),
        cases=pl.col("ending").is_in(_CASES).sum(),
        sure=pl.col("ending").is_in(_SURE).any(),
    )
    alone = pl.lit(pl.Series(among(stems["stem"], words), dtype=pl.Boolean))
    attested = (pl.col("forms") + alone >= 2) & ((pl.col("cases") > 0) | alone)
    nouns = stems.filter(pl.when(long).then(pl.col("sure") | attested).otherwise(pl.col("cases") >= 3))["stem"]
    # 사람들이 and 사람들을 do not make 사람들 a noun: their endings are those of the shorter 사람.
    explained = readings.filter(among(readings["stem"], nouns)).filter(
        pl.col("stem").str.len_chars() == pl.col("stem").str.len_chars().min().over("word")
    )
    return tuple(explained["stem"].unique().sort())


def without_particles(words: pl.Series, nouns: Sequence[str]) -> pl.Series:
    """Each word that is one of the nouns with an ending, as that noun. The longest ending goes."""
    if not nouns:
        return words
    readings = _readings(words)
    readings = readings.filter(among(readings["stem"], nouns) & ~among(readings["word"], nouns))
    shortest = readings.sort(pl.col("stem").str.len_chars()).unique("word", keep="first")
    return words.replace(shortest["word"], shortest["stem"])


def _readings(words: pl.Series) -> pl.DataFrame:
    """Every way to read a `word` as a `stem` and an `ending` that suits the stem's last sound."""
    korean = words.filter(words.str.contains(r".\p{Hangul}$")).unique().to_frame("word")
    word = pl.col("word")
    readings = pl.concat(
        korean.filter(word.str.len_chars() > size, word.str.tail(size).is_in(_ENDINGS)).with_columns(
            stem=word.str.head(-size), ending=word.str.tail(size)
        )
        for size in range(1, max(map(len, _ENDINGS)) + 1)
    )
    suits = [_suits(stem[-1], ending) for stem, ending in readings.select("stem", "ending").iter_rows()]
    return readings.filter(pl.Series(suits, dtype=pl.Boolean))


def _suits(last: str, ending: str) -> bool:
    if not "가" <= last <= "힣":
        return True
    final = (ord(last) - _FIRST_SYLLABLE) % _FINALS
    if final == 0 or (final == _RIEUL and ending.startswith("로")):
        return ending not in _AFTER_CONSONANT
    return ending not in _AFTER_VOWEL
