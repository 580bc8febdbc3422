"""Dates as people write them: alone in a cell or a field, or anywhere in a line of a page."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from invoice_assets.values.months import month_named

MONTH = r"(?P<name>[^\W\d_]{3,12}|0ct|N0v|Ju1)\.?"
# "5 stycznia" and "5 studenoga" have no ordinal.
DAY = r"(?P<day>[0-3]?\d)(?: ?(?:st(?![yu])|nd|rd|th)|er|º|°)?"
YEAR = r"(?P<year>(?:19|20)\d\d|\d\d(?![.,:]\d))(?!\d)"
NAMED = (
    re.compile(
        rf"(?<![\d,]){DAY}[ .,/-]{{0,3}}(?:de |(?:day )?of )?{MONTH}[ ,./'-]{{0,3}}(?:del? ?)?{YEAR}", re.IGNORECASE
    ),
    re.compile(rf"{MONTH}[ ./-]?{DAY}(?: ?[,.] ?'?| de | ?'|[ /-]|(?=20\d\d)){YEAR}", re.IGNORECASE),
    re.compile(rf"(?<!\d)(?P<year>20\d\d)(?: m)?[ .,/-]{{1,2}}{MONTH}[ ./-]{DAY}(?!\d)"),
    re.compile(rf"(?<!\d)(?P<year>20\d\d)\. ?gada {DAY}\. ?{MONTH}"),
)
YEAR_FIRST = re.compile(
    r"(?<![\d/])(?<!\w-)((?:19|20)\d\d) ?[-./年년] ?([01]?\d) ?[-./月월] ?([0-3]?\d)(?![-/]?\d(?!\d:))"
)
# Japan counts years from 2019, the first of Reiwa, and writes 末 for the last day of a month.
JAPANESE = re.compile(r"(?:令和 ?(\d\d?|元)|(20\d\d)) ?年 ?([01]?\d) ?月 ?([0-3]?\d|末)")
YEAR_LAST = re.compile(
    r"(?<!\d)(?<!/(?!\d\d?\.\d\d?\.))(?<!\d[.,])([0-3]?\d) ?([-./]) ?([0-3]?\d) ?"
    r"(?:\2 ?'?(\d\d)(?![-./,]?\d)|[-./] ?((?:19|20)\d\d)(?!\d(?!\d:)))"
)
# Without separators these could be any number, so they count only where a label asks for a date.
COMPACT = re.compile(r"(20\d\d) ?([01]\d) ?([0-3]\d)")
SPACED = re.compile(r"([0-3]?\d)[ /.-]([0-3]?\d) (20\d\d|\d\d)")
# OCR takes a slash for a one and a dot for a comma, or loses them.
MISREAD = re.compile(r"([0-3]\d)[/1:|,]?([0-3]\d)[/1:|,]?(20\d\d)")
PLAIN_MARKS = str.maketrans("–‐‑−\\’", "----/'")
SHORTEST = 6
# A date that stands alone may have any year: an ERP writes 9999 or 99 for "never".
ALONE_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)|(\d{4})(\d\d)(\d\d)")
ALONE_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", re.IGNORECASE)
ENDING = re.compile(r"(?<=\d)(?:[T ,]+\d{1,2}:\d\d.*|\.|日| ?[rгd]\.?)$")

# What a text means with the day first and with the month first. None where it cannot be written so.
DateReadings = tuple[date | None, date | None]


class PrintedDate(NamedTuple):
    start: int
    end: int
    day_first: date | None
    month_first: date | None
    """The same as `day_first` where the print leaves no choice of order, as with a month's name."""
    separator: str = ""
    """Set only where day and month are both figures that come before the year."""

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.day_first and self.month_first and self.day_first != self.month_first)


def parse_date(text: str) -> DateReadings:
    """The whole text is the date, but for a weekday or a time."""
    return _parse_day(ENDING.sub("", text))


@lru_cache(maxsize=20_000)
def _parse_day(text: str) -> DateReadings:
    if found := ALONE_YEAR_LAST.fullmatch(text):
        first, separator, second, year = found.groups()
        year = year if len(year) == 4 else f"20{year}"
        day_first, month_first = _date(year, second, first), _date(year, first, second)
        # Wherever dates are written with dots, the day comes first.
        return day_first, None if separator == "." and day_first else month_first
    text, day = WEEKDAY.sub("", text), None
    if found := ALONE_YEAR_FIRST.fullmatch(text):
        day = _date(*filter(None, found.groups()))
    elif found := next(filter(None, (pattern.fullmatch(text) for pattern in NAMED)), None):
        day = _date(found["year"], _month(found, is_on_page=False) or 0, found["day"])
    return day, day


@lru_cache(maxsize=20_000)
def find_dates(text: str) -> tuple[PrintedDate, ...]:
    if len(text) < SHORTEST or not re.search(r"\d\d", text):
        return ()
    text = text.translate(PLAIN_MARKS)
    dates = [_fixed(found, *found.groups()) for found in YEAR_FIRST.finditer(text)]
    dates += [_either(found, found[1], found[3], found[4] or found[5], found[2]) for found in YEAR_LAST.finditer(text)]
    dates += map(_japanese, JAPANESE.finditer(text))
    if re.search(r"[^\W\d_]{2}", text):
        for pattern in NAMED:
            for found in pattern.finditer(text):
                if month := _month(found, is_on_page=True):
                    dates.append(_fixed(found, found["year"], month, found["day"]))
    distinct: list[PrintedDate] = []
    for printed in sorted(dates, key=lambda printed: (printed.start, -printed.end)):
        if (printed.day_first or printed.month_first) and (not distinct or printed.start >= distinct[-1].end):
            distinct.append(printed)
    return tuple(distinct)


def bare_date(text: str, start: int) -> PrintedDate | None:
    """A date without separators that fills `text` from `start`."""
    printed = None
    if found := COMPACT.fullmatch(text, start):
        printed = _fixed(found, *found.groups())
    elif found := MISREAD.fullmatch(text, start):
        printed = _either(found, found[1], found[2], found[3], "/")
    elif found := SPACED.fullmatch(text, start):
        printed = _either(found, found[1], found[2], found[3], " ")
    return printed if printed and (printed.day_first or printed.month_first) else None


def _japanese(found: re.Match[str]) -> PrintedDate:
    era_year, year, month, day = found.groups()
    year = year or str(2018 + int(era_year.replace("元", "1")))
    last = next((last for last in ("31", "30", "29") if _date(year, month, last)), "28")
    return _fixed(found, year, month, day.replace("末", last))


def _month(found: re.Match[str], is_on_page: bool) -> int | None:
    """Where a name means two months, the dot that Czech and Croatian put after the day tells them from Polish."""
    is_dotted = found.string.startswith(". ", found.end("day"))
    return month_named(found["name"], ("cs", "hr") if is_dotted else ("pl",), is_on_page=is_on_page)


def _fixed(found: re.Match[str], year: str, month: str | int, day: str) -> PrintedDate:
    value = _date(year, month, day)
    return PrintedDate(found.start(), found.end(), value, value)


def _either(found: re.Match[str], first: str, second: str, year: str, separator: str) -> PrintedDate:
    return PrintedDate(found.start(), found.end(), _date(year, second, first), _date(year, first, second), separator)


def _date(year: str, month: str | int, day: str) -> date | None:
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    try:
        return date(full_year, int(month), int(day))
    except ValueError:
        return None
