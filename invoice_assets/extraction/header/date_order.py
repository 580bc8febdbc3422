"""Whether a document's 03/04 is the third of April or the fourth of March."""

import re
from collections.abc import Sequence
from datetime import date

from invoice_assets.extraction.layout.sheet import Sheet
from invoice_assets.extraction.ranking.coincidences import USUAL_TERMS
from invoice_assets.values.dates import PrintedDate

MONTH_FIRST_COUNTRIES = frozenset({"US", "PH"})
EITHER_ORDER_COUNTRIES = frozenset({"CA"})
EITHER_ORDER_CURRENCIES = (None, "USD", "CAD", "PHP")


def is_day_first(sheet: Sheet, dates: Sequence[PrintedDate], country: str | None, currency: str | None) -> bool | None:
    """`dates` are the invoice's and the due date, where it has them. None if nothing says."""
    unsure = next((printed for printed in dates if printed.is_ambiguous), None)
    if unsure is None:
        return None
    alike = [printed for cell in sheet.cells for printed in cell.dates if printed.separator == unsure.separator]
    orders = {printed.day_first is not None for printed in alike if not (printed.day_first and printed.month_first)}
    if len(orders) == 1:
        return orders.pop()
    if len(dates) == 2 and (by_terms := _order_by_terms(sheet, *dates)) is not None:
        return by_terms
    if country in MONTH_FIRST_COUNTRIES and not (sheet.languages and unsure.separator == "."):
        return False
    if unsure.separator == "." or sheet.languages or (country and country not in EITHER_ORDER_COUNTRIES):
        return True
    if currency not in EITHER_ORDER_CURRENCIES:
        return True
    return _order_by_usual_terms(*dates) if len(dates) == 2 else None


def days_between(earlier: PrintedDate, later: PrintedDate) -> dict[bool, int]:
    """By whether the day comes first, for each order in which both are dates."""
    pairs = {True: (earlier.day_first, later.day_first), False: (earlier.month_first, later.month_first)}
    return {order: (end - start).days for order, (start, end) in pairs.items() if start and end}


def _order_by_usual_terms(issue: PrintedDate, due: PrintedDate) -> bool | None:
    usual = [order for order, days in days_between(issue, due).items() if days in USUAL_TERMS]
    return usual[0] if len(usual) == 1 else None


def _order_by_terms(sheet: Sheet, issue: PrintedDate, due: PrintedDate) -> bool | None:
    """The order in which the days between the dates are those of the payment terms, or at least not negative."""
    days = days_between(issue, due)
    if len(days) < 2:
        return None
    terms = {int(n) for cell, _ in sheet.labelled("terms") for n in re.findall(r"(?<!\d)\d{1,3}(?!\d)", cell.text)}
    for fitting in ([order for order in days if days[order] in terms], [order for order in days if days[order] >= 0]):
        if len(fitting) == 1:
            return fitting[0]
    return None


def year_first(printed: PrintedDate) -> PrintedDate:
    """In Sweden, 26-03-04 is the fourth of March 2026."""
    read = printed.day_first
    if read is None or printed.separator != "-" or printed.end - printed.start != len("26-03-04"):
        return printed
    try:
        meant = date(2000 + read.day, read.month, read.year % 100)
    except ValueError:
        return printed
    return PrintedDate(printed.start, printed.end, meant, meant)
