"""Numbers as invoices print them: any grouping, either decimal mark, signs before or after, and currency marks."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from invoice_assets.values.amounts import read_digits
from invoice_assets.values.currency_marks import mark_after, mark_before
from invoice_assets.values.dates import find_dates

DIGITS = re.compile(r"\d{1,3}(?: \d{3})+(?:[.,]\d{1,4})?(?![.,]?\d)|\d+(?:[.,'’]\d+)*|(?<![\w.,])\.\d\d(?!\d)")
SEPARATOR = re.compile(r"[.,'’ ]")
DECIMAL_MARK = re.compile(r"(?<![\d.,])\d+(?:[.,'’]\d{3})*([.,])\d\d(?![.,/-]?\d| ?%)")
GROUPED_TWICE = re.compile(r"(?<![\d.,])\d{1,3}([.,])\d{3}(?:[.,]\d{3}(?![.,]?\d)|(?!\1)[.,]\d{4})")
THOUSANDTHS_CURRENCY = re.compile(r"\b(?:KWD|(?<!SDN )(?<!SDN\. )BHD|OMR|JOD|TND|LYD|KD|BD|(?<=\d )DT)\b")
NO_CENTS = re.compile(r"[.,:][-–—=]{1,2}|/[-=]")
MINUS_BEFORE = re.compile(r"(?:(?<![\w%])[-−–]|^\s*[-−–]\s|\(-\)\s?|:\s*[-−–]\s)$")
MINUS_AFTER = re.compile(r"[-−–](?![\w-])| [-−–]$|\s?(?:CR|Cr|cr)\b\.?")
JOINED_BEFORE = re.compile(r"(?:\w[-/_]|\d:|[^\W\d]|[#_])$")
JOINED_AFTER = re.compile(r"[-/:_]\d|[-_][^\W\d]|[^\W\d]+\d")
MOST_DIGITS = 24


class PrintedNumber(NamedTuple):
    value: Decimal
    start: int
    end: int
    """The span includes the sign and the currency mark."""
    decimals: int
    mark: str | None
    is_percent: bool


def infer_decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of a document's amounts use; None where none has decimals."""
    text = "\n".join(texts)
    votes = Counter(DECIMAL_MARK.findall(text))
    votes.update("," if first == "." else "." for first in GROUPED_TWICE.findall(text))
    if THOUSANDTHS_CURRENCY.search(text):
        votes.update(re.findall(r"\d([.,])\d{3}(?![.,]?\d)", text))
    return votes.most_common(1)[0][0] if votes else None


def parse_digits(digits: str, decimal_mark: str | None) -> Decimal | None:
    """`decimal_mark` settles only what the digits leave open, as in 1,234."""
    groups, separators = SEPARATOR.split(digits), SEPARATOR.findall(digits)
    fraction = groups.pop() if separators and _ends_in_fraction(groups, separators, decimal_mark) else ""
    # OCR takes one mark for another, so any of them may group the thousands.
    return read_digits(",".join(groups) + (fraction and f".{fraction}"), ".") if len(digits) <= MOST_DIGITS else None


def _ends_in_fraction(groups: list[str], separators: list[str], decimal_mark: str | None) -> bool:
    last = separators[-1]
    if last not in ".,":
        return False
    if len(groups[-1]) != 3:
        return True
    if len(separators) > 1:
        return last != separators[-2]
    return last == decimal_mark or groups[0] == "0" or len(groups[0]) > 3


@lru_cache(maxsize=20_000)
def find_numbers(text: str, decimal_mark: str | None) -> tuple[PrintedNumber, ...]:
    """Leaves out the digits of dates, times and codes."""
    dates = find_dates(text)
    numbers: list[PrintedNumber] = []
    for found in DIGITS.finditer(text):
        if any(date.start <= found.start() < date.end for date in dates):
            continue
        value = parse_digits(found[0], decimal_mark)
        taken = numbers[-1].end if numbers else 0
        if value is not None and (number := _dress(text, found.start(), found.end(), value, taken)):
            numbers.append(number)
    return tuple(numbers)


def _dress(text: str, start: int, end: int, value: Decimal, taken: int) -> PrintedNumber | None:
    """Adds what stands around the digits. Text before `taken` belongs to the number before."""
    decimals = -int(value.as_tuple().exponent)
    start, is_negative = _minus_before(text, start)
    mark, mark_start = mark_before(text, start)
    is_code = mark is not None and mark.isalpha() and text[start - 1] != " " and decimals < 2 and len(mark) == 3
    is_code &= bool(decimals) or text[start:end].isdigit()
    if mark and mark_start >= taken and not is_code:
        start, has_outer_minus = _minus_before(text, mark_start)
        is_negative |= has_outer_minus
    elif JOINED_BEFORE.search(text, max(0, start - 2), start) and decimals != 2:
        return None
    else:
        mark = None
    if no_cents := NO_CENTS.match(text, end):
        end, decimals = no_cents.end(), 2
    end, has_minus = _minus_after(text, end)
    if not mark:
        mark, end = mark_after(text, end)
    if not mark and decimals != 2 and JOINED_AFTER.match(text, end):
        return None
    end, has_outer_minus = _minus_after(text, end)
    if is_percent := text[end : end + 2].lstrip().startswith("%"):
        end = text.index("%", end) + 1
    elif text[:start].rstrip().endswith("(") and text[end:].lstrip().startswith(")") and (decimals or mark):
        start, end, is_negative = text.rindex("(", 0, start), text.index(")", end) + 1, True
        if not mark:
            mark, start = mark_before(text, start)
    is_negative = is_negative or has_minus or has_outer_minus
    return PrintedNumber(-value if is_negative and value else value, start, end, decimals, mark, is_percent)


def _minus_before(text: str, start: int) -> tuple[int, bool]:
    if not any(dash in text[max(0, start - 3) : start] for dash in "-−–"):
        return start, False
    if minus := MINUS_BEFORE.search(text, 0, start):
        return minus.start(), True
    is_after_mark = (
        text[start - 1] in "-−–" and mark_before(text, start - 1)[0] and re.match(r"[\d ]+[.,]\d", text[start:])
    )
    return (start - 1, True) if is_after_mark else (start, False)


def _minus_after(text: str, end: int) -> tuple[int, bool]:
    minus = MINUS_AFTER.match(text, end)
    return (minus.end(), True) if minus else (end, False)
