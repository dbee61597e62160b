"""Years and dates as people write them, as decimal years."""

import calendar
import re
import unicodedata
from datetime import date

import polars as pl

from authorless.read.values import as_text
from authorless.runtime.errors import UserError, listing

# In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents. The first three letters suffice.
_MONTH_NAMES = """january januari janner janvier enero gennaio janeiro,february februari fevrier febrero febbraio
fevereiro,march marz mars marzo marco maart mrz mrt,april avril abril aprile,mayo maio maggio mei,june juni juin junio
giugno junho,july juli juillet julio luglio julho,augustus aout agosto,september septembre septiembre settembre
setembro,october oktober octobre octubre ottobre outubro,november novembre noviembre novembro,december dezember
decembre diciembre dicembre dezembro""".split(",")
_MONTHS = {name[:n]: m for m, row in enumerate(_MONTH_NAMES, 1) for name in row.split() for n in range(3, 11)}
_CLOCK = r"(?i)(?:T|\b)(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?\s*([ap]\.?m\b\.?)?\s*(?:Z|UTC|GMT)?(?:[+-]\d\d:?\d\d)?"
_YEAR_LAST = re.compile(r"(\d{1,2}) ?([-/.]) ?(\d{1,2}) ?[-/.] ?(\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2})(?: ?[-/.月] ?(\d{1,2})日?|月)?|(\d{4})(\d\d)(\d\d)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_Y, _M, _D = r"(?:1\d|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
# After the day come an hour and minute, or the number of a newspaper's edition.
_DIGITS_ONLY = rf"^({_Y}{_M}{_D})(?:\d\d|T?([01]\d|2[0-3])([0-5]\d)(?:[0-5]\d)?Z?)$"
_IN_NAME = re.compile(
    rf"(?<!\d)(?:{_Y}[-_./]\d\d?[-_./]\d\d?|\d\d?[-_.]\d\d?[-_.]{_Y}|{_Y}-(?:{_Y}|\d\d)|{_Y}{_M}{_D}(?=(?:\d\d)*(?!\d))"
    rf"|{_Y})(?:(?<=\d{{8}})|(?!\d))"
)
_UNKNOWN = re.compile(r"-?\d\d?|-9+|000.*")  # among modern years, a code for none, or a year without its century
LAST_YEAR = 2200
YEARS_THAT_SUFFICE = 10  # over this many years, the month makes little difference


def decimal_years(column: pl.Series, notes: list[str]) -> pl.Series:
    """The start of each year, month, day or minute as a decimal year. What cannot be read is added to the notes.

    >>> decimal_years(pl.Series("when", ["c. 1850", "2 July 1804", "44 BC", None]), []).to_list()
    [1850.0, 1804.5, -44.0, None]
    """
    where = f"In the column {column.name!r},"
    written = _spelled_out(as_text(column).str.normalize("NFKC").str.strip_chars(), where)
    days = written.str.replace(_CLOCK, "").str.strip_chars(" ,").replace("", None)
    values = days.drop_nulls().unique(maintain_order=True).to_list()
    day_first = _is_day_first(values, where, notes)
    spans = _spans(values)
    if not column.dtype.is_float():
        _check_decimals(values, where)
    read = ((value, _year(value[:4] if value in spans else value, day_first)) for value in values)
    years = {value: float(year) for value, year in read if year is not None and year < LAST_YEAR}
    if 2 * sum(year > 1000 for year in years.values()) >= len(years):
        years = {value: year for value, year in years.items() if not _UNKNOWN.fullmatch(value)}
    if unread := [value for value in values if value not in years]:
        count = int(days.is_in(unread).sum())
        complaint = f"{where} {count:,} of {days.count():,} values are no year or date: {listing(unread)}."
        if 2 * count > days.count():
            raise UserError(
                f"{complaint} Write them as 1850 or 1850-03-14, with the year in full. "
                "Numbers of five digits may be a spreadsheet's count of days: format that column as dates."
            )
        notes.append(f"{complaint} Those documents have no time.")
    hour, minute, half = written.str.extract_groups(_CLOCK).struct.unnest()
    hour, minute = hour.cast(pl.Int32, strict=False), minute.cast(pl.Int32, strict=False)
    hour = (hour % 12 + 12 * half.str.contains("(?i)p").cast(pl.Int32)).fill_null(hour)
    part_of_day = (hour * 60 + minute).clip(0, 1439).fill_null(0) / 1440
    return (days.replace_strict(years, default=None, return_dtype=pl.Float64) + part_of_day / 366).alias("time")


def dates_in_names(files: pl.Series, notes: list[str]) -> pl.Series:
    """The one date in each file's name, or else in its folders' names.

    >>> dates_in_names(pl.Series(["1789-Washington.txt", "1850/03/14/a.txt", "sn830_1905010101.txt"]), []).to_list()
    ['1789', '1850-03-14', '19050101']
    """

    def dated(path: str) -> str | None:
        found = {*(_IN_NAME.findall(path.rpartition("/")[2]) or _IN_NAME.findall(path))}
        if len(found) > 1:
            raise UserError(
                f"--time file finds several dates in {path!r}: {listing(sorted(found))}. Rename such files, or give "
                "the dates in a column of --metadata."
            )
        return re.sub("[_/]", "-", found.pop()) if found else None

    dates = {path: dated(path) for path in files.drop_nulls().unique(maintain_order=True)}
    undated = [path for path, found in dates.items() if found is None]
    if not dates or 2 * len(undated) > len(dates):
        raise UserError(f"--time file needs a year in the files' names, and finds none in {listing(undated) or 'any'}.")
    if undated:
        notes.append(f"Files without a year in their names ({len(undated):,}) have no time: {listing(undated)}.")
    return files.replace_strict(dates, default=None, return_dtype=pl.String).alias("file")


def _spelled_out(written: pl.Series, where: str) -> pl.Series:
    """Long runs of digits as a date and a time of day. They are Unix time unless most are dates as they stand."""
    compact = written.filter(written.str.contains(_DIGITS_ONLY))
    stamps = written.str.contains(r"^(?:\d{9,10}|\d{12,13})(?:\.\d+)?$")
    if 2 * len(compact) <= stamps.sum() and 2 * stamps.sum() > written.count():
        seconds = written.cast(pl.Float64, strict=False).set(~stamps.fill_null(False), None)
        moments = (seconds * 1000).zip_with(seconds < 1e11, seconds).cast(pl.Int64).cast(pl.Datetime("ms"))
        return moments.dt.strftime("%Y-%m-%d %H:%M").fill_null(written)
    if 0 < compact.n_unique() < 3 and compact.str.contains(r"^1[0-7]\d{8}$").all():
        raise UserError(f"{where} {compact[0]!r} could be a date or Unix time. Write it as 1850-03-14.")
    return written.str.replace(_DIGITS_ONLY, "$1 $2:$3").str.strip_suffix(" :")


def _spans(values: list[str]) -> set[str]:
    """Such values as `2003-04` are spans of years if another can be no month, or if all are a year and the next."""
    pairs = {v: (int(v[9 - len(v) : 4]), int(v[5:])) for v in values if re.fullmatch(r"\d{4}[-/]\d\d?", v)}
    next_years = [value for value, (start, end) in pairs.items() if end in (start + 1, 0)]
    proven = any(end > 12 for _, end in pairs.values()) or any(re.match(r"\d{4}[-/]\d{4}", value) for value in values)
    if proven or len(next_years) == len(pairs) > 1:
        return {value for value, (start, end) in pairs.items() if end > start}
    return set()


def _check_decimals(values: list[str], where: str) -> None:
    """Refuse `1816.12` unless another value shows that the column has decimal years."""
    dotted = [value for value in values if re.fullmatch(r"\d{4}\.\d+", value)]
    months = [value for value in dotted if re.fullmatch(_M, value[5:])]
    if months and all(value in months or len(value) == 6 for value in dotted):
        raise UserError(f"{where} {months[0]!r} could be a month or a decimal year. Write 1816-12, or 1816.120.")


def _is_day_first(values: list[str], where: str, notes: list[str]) -> bool | None:
    """Whether such dates as 03/04/1850 put the day first, going by those that can be read in only one way."""
    dates = [(match, int(match[1]), int(match[3])) for value in values if (match := _YEAR_LAST.fullmatch(value))]
    day_first, month_first = any(first > 12 for _, first, _ in dates), any(second > 12 for _, _, second in dates)
    doubtful = [match[0] for match, first, second in dates if first != second and max(first, second) <= 12]
    # No country writes month.day.year.
    if not doubtful or day_first != month_first or (not month_first and all(match[2] == "." for match, *_ in dates)):
        return not month_first
    doubt = f"{where} such dates as {doubtful[0]!r} could have the day or the month first."
    years = [int(year) for value in values for year in _YEAR.findall(value) if int(year) < LAST_YEAR]
    if max(years, default=0) - min(years, default=0) < YEARS_THAT_SUFFICE:
        raise UserError(f"{doubt} Write them as year-month-day, as in 1850-03-14.")
    notes.append(f"{doubt} Only their years were used.")
    return None


def _year(value: str, day_first: bool | None) -> float | None:
    text = "".join(c for c in unicodedata.normalize("NFD", value[:100].lower()) if not unicodedata.combining(c))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if first > 12 or second > 12 or first == second:
            return _decimal(year, min(first, second), max(first, second))
        return year if day_first is None else _decimal(year, *((second, first) if day_first else (first, second)))
    if re.fullmatch(r"-?\d{1,4}(?:\.0)?|\d{4}\.\d+", text):
        return float(text)
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, *day = (int(number) for number in match.groups() if number)
        # 1850-5 may be a span of years, and catalogues write 1850-00-00 for a year alone.
        return year if not month or (month > 12 and not day) else _decimal(year, month, max([1, *day]))
    if match := re.fullmatch(r"(\d{1,2})[-/.](\d{4})", text):
        return _decimal(int(match[2]), int(match[1]), 1)
    if re.fullmatch(r"[12][,. ]\d{3}", text):
        return int(text[0] + text[2:])
    if match := re.search(r"(\d{1,4}) ?(?:b\.? ?c|v\. ?chr|av\. ?j)", text):
        return -int(match[1])
    if match := re.fullmatch(r"(?:ca?\.? ?|a\.?d\.? ?)(\d{1,3})|(\d{1,3}) ?(?:a\.?d|c\.?e)\.?", text):
        return int(match[1] or match[2])
    if not (match := _YEAR.search(text)):
        return None
    # Such as `March 14th, 1850`, `[1850?]`, `1850s` and `1850–1855`, of which the first year counts.
    months = [_MONTHS[word] for word in re.findall("[a-z]+", text) if word in _MONTHS]
    number = re.search(r"(?<!\d)\d{1,2}(?!\d)", text)
    return _decimal(int(match[0]), months[0], int(number[0]) if number else 1) if months else int(match[0])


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
