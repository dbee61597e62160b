"""Years and dates as people write them, as decimal years."""

import calendar
import re
import unicodedata
from datetime import date

import polars as pl

from authorless.read.values import as_text
from authorless.runtime.errors import UserError, listing

# How each month starts in English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "jan|ene|genn", "fe[bv]", "mar|maar|mrz", "apr|avr|abr", "ma[iy]|magg|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "se[pt]", "o[ck]t|ott|out", "nov", "de[cz]|dic",
)  # fmt: skip
_MONTH = re.compile(r"\b(?:" + "|".join(f"({starts})" for starts in _MONTHS) + ")")
_WEEKDAY = re.compile(r"\bmar(?:di|tes|tedi)\b")
_CLOCK = r"(?i)(?:T|\b)(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?\s*([ap]\.?m\b\.?)?\s*(?:Z|UTC|GMT)?(?:[+-]\d\d:?\d\d)?"
_YEAR_LAST = re.compile(r"(\d{1,2}) ?([-/.]) ?(\d{1,2}) ?[-/.] ?(\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2})(?: ?[-/.月] ?(\d{1,2})日?|月)?|(\d{4})(\d\d)(\d\d)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
YEARS_THAT_SUFFICE = 10  # over this many years, the month makes little difference


def decimal_years(column: pl.Series) -> tuple[pl.Series, list[str]]:
    """The start of each year, month, day or minute as a decimal year, and notes on what could not be read.

    >>> decimal_years(pl.Series("when", ["c. 1850", "2 July 1804", "44 BC", None]))[0].to_list()
    [1850.0, 1804.5, -44.0, None]
    """
    if column.dtype == pl.Datetime:
        column = column.dt.strftime("%Y-%m-%d %H:%M")
    written = as_text(column).str.normalize("NFKC").str.strip_chars()
    days = written.str.replace(_CLOCK, "").str.strip_chars(" ,").replace("", None)
    if (stamps := days.str.contains(r"^(?:\d{9,10}|\d{12,13})(?:\.\d+)?$")).any() and stamps.all():
        seconds = days.cast(pl.Float64, strict=False)
        milliseconds = (seconds * 1000).zip_with(seconds < 1e11, seconds).cast(pl.Int64)
        return decimal_years(milliseconds.cast(pl.Datetime("ms")).alias(column.name))
    values = days.drop_nulls().unique(maintain_order=True).to_list()
    day_first, notes = _order(values, column.name)
    years = {value: _year(value, day_first) for value in values}
    if unread := [value for value, year in years.items() if year is None]:
        notes.append(_unread(unread, days, column.name))
    start = days.replace_strict(years, default=None, return_dtype=pl.Float64)
    return (start + _part_of_day(written) / 366).alias("time"), notes


def _part_of_day(written: pl.Series) -> pl.Series:
    hour, minute, half = written.str.extract_groups(_CLOCK).struct.unnest()
    hour, minute = hour.cast(pl.Int32, strict=False), minute.cast(pl.Int32, strict=False)
    hour = (hour % 12 + 12 * half.str.contains("(?i)p").cast(pl.Int32)).fill_null(hour)
    return (hour * 60 + minute).clip(0, 1439).fill_null(0) / 1440


def _unread(unread: list[str], days: pl.Series, name: str) -> str:
    count = int(days.is_in(unread).sum())
    complaint = f"In the column {name!r}, {count:,} of {days.count():,} values are no year or date: {listing(unread)}."
    if 2 * count > days.count():
        raise UserError(
            f"{complaint} Write them as 1850 or 1850-03-14, with the year in full. "
            "Numbers of five digits may be a spreadsheet's count of days: format that column as dates."
        )
    return f"{complaint} Those documents have no time."


def _order(values: list[str], name: str) -> tuple[bool | None, list[str]]:
    """Whether such dates as 03/04/1850 put the day first, going by those that can be read in only one way."""
    dates = [match for value in values if (match := _YEAR_LAST.fullmatch(value))]
    day_first = [match[0] for match in dates if int(match[1]) > 12]
    month_first = [match[0] for match in dates if int(match[3]) > 12]
    doubtful = [
        match[0] for match in dates if int(match[1]) != int(match[3]) and max(int(match[1]), int(match[3])) <= 12
    ]
    if not doubtful or bool(day_first) != bool(month_first):
        return not month_first, []
    if not month_first and all(match[2] == "." for match in dates):
        return True, []  # no country writes month.day.year
    doubt = f"In the column {name!r}, such dates as {doubtful[0]!r} could have the day or the month first."
    years = [int(year) for value in values for year in _YEAR.findall(value)]
    if max(years) - min(years) < YEARS_THAT_SUFFICE:
        raise UserError(f"{doubt} Write them as year-month-day, as in 1850-03-14.")
    return None, [f"{doubt} Only their years were used."]


def _year(value: str, day_first: bool | None) -> float | None:
    text = "".join(c for c in unicodedata.normalize("NFD", value[:100].lower()) if not unicodedata.combining(c))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if first > 12 or second > 12 or first == second:
            return _decimal(year, min(first, second), max(first, second))
        return (
            float(year) if day_first is None else _decimal(year, *((second, first) if day_first else (first, second)))
        )
    if re.fullmatch(r"-?\d{1,4}|\d{4}\.(?:\d|\d{3,}|[2-9]\d|00)", text):
        return float(text)
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, *day = (int(number) for number in match.groups() if number)
        # 1850-55 is a span of years, and catalogues write 1850-00-00 for a year alone.
        return float(year) if not month or (month > 12 and not day) else _decimal(year, month, max([1, *day]))
    if match := re.fullmatch(r"(\d{1,2})[-/.](\d{4})", text):
        return _decimal(int(match[2]), int(match[1]), 1)
    if match := re.fullmatch(r"[12][,. ]\d{3}", text):
        return float(re.sub(r"\D", "", text))
    return _year_among_words(text)


def _year_among_words(text: str) -> float | None:
    """Such as `March 14th, 1850`, `[1850?]`, `1850s`, `1850–1855` (its first year) and `44 BC`."""
    if match := re.search(r"(\d{1,4}) ?(?:b\.? ?c|v\. ?chr|av\. ?j)", text):
        return -float(match[1])
    if match := re.fullmatch(r"(?:ca?\.? ?|a\.?d\.? ?)(\d{1,3})|(\d{1,3}) ?(?:a\.?d|c\.?e)\.?", text):
        return float(match[1] or match[2])
    if not (year := _YEAR.search(text)):
        return None
    if not (month := _MONTH.search(_WEEKDAY.sub("", text))):
        return float(year[0])
    day = re.search(r"(?<!\d)\d{1,2}(?!\d)", text)
    return _decimal(int(year[0]), month.lastindex or 1, int(day[0]) if day else 1)


def _decimal(year: int, month: int, day: int) -> float | None:
    try:
        return year + (date(year, month, day).timetuple().tm_yday - 1) / (365 + calendar.isleap(year))
    except ValueError:
        return None


def period(time: pl.Series, name: str) -> pl.Series:
    """The `year`, `decade` or `century` of each time, as the name of a source.

    >>> period(pl.Series([1859.9, None]), "decade").to_list()
    ['1850s', None]
    """
    length = {"year": 1, "decade": 10, "century": 100}[name]
    start = (time.floor().cast(pl.Int64) // length * length).cast(pl.String)
    return start if length == 1 else start + "s"
