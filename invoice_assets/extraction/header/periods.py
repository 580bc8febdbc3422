"""The period that an invoice bills, as printed and as days."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from invoice_assets.extraction.layout.phrases import find_phrases
from invoice_assets.extraction.layout.places import places_for
from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.values.dates import find_dates
from invoice_assets.values.months import month_named

Days = tuple[date, date]
TOKEN = re.compile(r"\d+|[^\W\d_]+")
RANGE_MARK = re.compile(r"[-–—~]|[^\W\d_]|t/m|\.\.")
ASIDE = re.compile(r"\(.*|\b\d\d?:\d\d(?::\d\d)?")
ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4"}
LONGEST_TEXT = 60
LONGEST_DAYS = 5 * 366
# What the figures (n), a year (Y) and a month's name (M) stand for at one end, with the day first and the month first.
SHAPES = {
    "nnY": ("dmy", "mdy"), "nnn": ("dmy", "mdy"), "Ynn": ("ymd", "ymd"), "nn": ("dm", "md"),
    "nMY": ("dmy", "dmy"), "nMn": ("dmy", "dmy"), "MnY": ("mdy", "mdy"), "Mnn": ("mdy", "mdy"), "YMn": ("ymd", "ymd"),
    "nM": ("dm", "dm"), "Mn": ("md", "md"), "MY": ("my", "my"), "YM": ("ym", "ym"), "nY": ("my", "my"),
    "Yn": ("ym", "ym"), "M": ("m", "m"), "n": ("d", "d"), "Y": ("y", "y"),
}  # fmt: skip


class Token(NamedTuple):
    shape: str
    value: int
    start: int
    end: int


def find_period(sheet: Sheet, day_first: bool | None, near: date | None) -> tuple[str | None, Days | None]:
    """Its end may stand in the next cells, or on the next line."""
    for cell, label in sheet.labelled("period"):
        for place in places_for(sheet, cell, label):
            text = place.cell.text[place.start :]
            further = [other.text for other in sheet.beside(place.cell) if other.box.left > place.cell.box.right]
            below = sheet.under(place.cell, lines=1)
            longer = [further[:1], further[:2], [below.text] if below else []]
            is_open = len(place.cell.dates) == 1
            for reading in (text, *(" ".join((text, *more)) for more in longer if is_open)):
                if days := parse_period(reading, sheet.label_languages, day_first, near):
                    return reading, days
            if re.search(r"\d\d", text) and len(text) < LONGEST_TEXT:
                return text, None
    return None, None


def parse_period(text: str, languages: frozenset[str], day_first: bool | None, near: date | None = None) -> Days | None:
    """None unless it has one meaning. A missing year is the one that puts it nearest to `near`."""
    text = ASIDE.sub("", text)
    if len(text) > LONGEST_TEXT:
        return None
    if part := next((p for p in find_phrases(text, languages) if p.concepts & {"quarter", "half_year", "week"}), None):
        return _part_of_year(text, part.concepts)
    tokens = list(_tokens(text, languages))
    if any(printed.start <= tokens[0].start and tokens[-1].end <= printed.end for printed in find_dates(text)):
        return _month(tokens, text, near)  # one day is no period, but "Mar-26" may look like one
    if whole := _month(tokens, text, near):
        return whole
    found = {order: set(_ranges(tokens, text, order, near)) for order in (True, False)}
    readings = found[True] | found[False]
    whole_months = {
        days for days in readings if days[0].day == 1 and days[1] == _month_end(days[1].year, days[1].month)
    }
    for choices in (readings, whole_months, found[day_first] if day_first is not None else set()):
        if len(choices) == 1:
            return next(iter(choices))
    return None


def _tokens(text: str, languages: frozenset[str] = frozenset()) -> Iterator[Token]:
    for found in TOKEN.finditer(text):
        word = found[0]
        if word.isdecimal():
            yield Token({1: "n", 2: "n", 4: "Y"}.get(len(word), "?"), int(word), *found.span())
        elif month := month_named(word, languages):
            yield Token("M", month, *found.span())


def _shape(tokens: list[Token]) -> str:
    return "".join(token.shape for token in tokens)


def _part_of_year(text: str, concepts: frozenset[str]) -> Days | None:
    tokens = list(_tokens(re.sub(r"\b(?:I{1,3}|IV)\b", lambda found: ROMAN[found[0]], text)))
    if _shape(tokens) not in ("nY", "Yn", "nn"):
        return None
    number, year = (token.value for token in sorted(tokens, key=lambda token: token.shape == "Y"))
    months = 3 if "quarter" in concepts else 6
    with suppress(ValueError):
        if "week" in concepts:
            return date.fromisocalendar(_year(year), number, 1), date.fromisocalendar(_year(year), number, 7)
        return date(_year(year), (number - 1) * months + 1, 1), _month_end(_year(year), number * months)
    return None


def _month(tokens: list[Token], text: str, near: date | None) -> Days | None:
    """A month or a year by itself."""
    shape, values = _shape(tokens), [token.value for token in tokens]
    is_short_year = shape in ("Mn", "nn") and text[tokens[0].end : tokens[1].start].strip() in ("-", "/", "'")
    if shape in ("MY", "YM", "nY", "Yn", "M", "Y") or (is_short_year and near and _year(values[1]) == near.year):
        end = dict(zip("my" if is_short_year else SHAPES[shape][0], values, strict=True))
        has_words = shape not in ("MY", "YM", "Mn") and len(TOKEN.findall(text)) > len(tokens)
        return None if has_words else _days(end, end, near)
    return None


def _ranges(tokens: list[Token], text: str, day_first: bool, near: date | None) -> Iterator[Days]:
    for split in range(1, len(tokens)):
        shapes = _shape(tokens[:split]), _shape(tokens[split:])
        between = text[tokens[split - 1].end : tokens[split].start]
        is_inside_date = any(d.start < tokens[split].start < d.end and split > 2 for d in find_dates(text))
        is_marked = RANGE_MARK.search(between) or (" " in between and len(tokens) == 6)
        if not is_marked or not set(shapes) <= SHAPES.keys() or (is_inside_date and " " not in between and split != 3):
            continue
        meanings = [SHAPES[shape][not day_first] for shape in shapes]
        if shapes == ("Mn", "nY"):
            meanings[1] = "dy"
        elif shapes == ("n", "nY"):
            meanings[0] = "m"
        start, end = (
            dict(zip(meaning, (token.value for token in side), strict=True))
            for meaning, side in zip(meanings, (tokens[:split], tokens[split:]), strict=True)
        )
        is_alike = ("d" in start) == ("d" in end) and ("m" in start or "m" in end)
        if is_alike and (days := _days(start, end, near)):
            yield days


def _days(start: dict[str, int], end: dict[str, int], near: date | None) -> Days | None:
    """What one end leaves out is the other's."""
    first, last = end | start, start | end
    years = [_year(last["y"])] if "y" in last else [near.year + step for step in (-1, 0, 1)] if near else []
    found = []
    for year in years:
        wraps = first.get("m", 1) > last.get("m", 12)
        first_year = _year(start["y"]) if "y" in start else year - wraps
        last_year = year + (wraps and "y" in start and "y" not in end)
        with suppress(ValueError):
            begins = date(first_year, first.get("m", 1), first.get("d", 1))
            ends = _month_end(last_year, last.get("m", 12))
            ends = ends.replace(day=last.get("d", ends.day))
            if 0 <= (ends - begins).days <= LONGEST_DAYS and 1970 < year < 2100:
                found.append((begins, ends))
    return min(found, key=lambda days: abs((days[0] - (near or days[0])).days), default=None)


def _year(printed: int) -> int:
    return printed + 2000 * (printed < 100)


def _month_end(year: int, month: int) -> date:
    return date(year, month, monthrange(year, month)[1])
