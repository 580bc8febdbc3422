"""From words that a person points at on the document to a field's value."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from invoice_assets.model.errors import UserError
from invoice_assets.model.money import minor_digits
from invoice_assets.model.pages import Box, Page
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.model.wording import plain_number
from invoice_assets.review.marks import as_fractions
from invoice_assets.review.typed_values import DATE_FIELDS, MONEY_FIELDS, check_currency
from invoice_assets.values.amounts import currencies_meant
from invoice_assets.values.dates import find_dates, parse_date
from invoice_assets.values.printed_numbers import find_numbers

MOST_READINGS = 6
CODE_FIELDS = ("invoice_id", "cited_invoice_id", "supplier_tax_id", "po_ids", "po_id", "item_code")
JOINED_CAPTION = re.compile(r"^\D*[:#№°]\s*(?=\S)")


class Picked(NamedTuple):
    """The picked words of one line, within the whole of it."""

    line: str
    start: int
    end: int

    def touches(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


def word_boxes(page: Page) -> list[Box]:
    """A word is named by its place in this list."""
    boxes = (line.box._replace(left=word.left, right=word.right) for line in page.lines for word in line.words)
    return [as_fractions(box, page) for box in boxes]


def picked_values(page: Page, words: Collection[int], field: str, currency: str | None) -> dict[str, str]:
    """What they may mean, as it would be typed and as it is asked about. Part of a date or number stands for it all."""
    picks = list(_picks(page, words))
    text = " ".join(pick.line[pick.start : pick.end] for pick in picks)
    try:
        if field in DATE_FIELDS:
            values = {str(day): f"{day.day} {day:%B %Y}" for day in _dates(picks, text)}
        elif field in (*MONEY_FIELDS, "quantity"):
            values = {f"{number:f}": f"{number:f}" for number in _numbers(picks, field, currency)}
        elif field == "currency":
            values = {code: code for mark in re.split(r"[-\d\s.,:()]+", text) for code in currencies_meant(mark)}
        else:
            text = (JOINED_CAPTION.sub("", text) if field in CODE_FIELDS else text).strip(" ,;:")
            values = {text: text} if text else {}
    except ValueError as error:
        raise UserError(f"“{text[:40]}” {error}.") from error
    if not values:
        kind = "date" if field in DATE_FIELDS else "currency" if field == "currency" else "number"
        raise UserError(f"“{text[:40]}” is no {kind}.")
    return dict(list(values.items())[:MOST_READINGS])


def _picks(page: Page, words: Collection[int]) -> Iterator[Picked]:
    first = 0
    for line in page.lines:
        texts = [word.text for word in line.words]
        if places := [place for place in range(len(texts)) if first + place in words]:
            end = len(" ".join(texts[: places[-1] + 1]))
            yield Picked(" ".join(texts), end - len(" ".join(texts[places[0] : places[-1] + 1])), end)
        first += len(texts)


def _dates(picks: list[Picked], text: str) -> Iterator[date]:
    for pick in picks:
        for printed in find_dates(pick.line):
            if pick.touches(printed.start, printed.end):
                typed = parse_date(pick.line[printed.start : printed.end])
                yield from filter(None, typed if any(typed) else (printed.day_first, printed.month_first))
    yield from filter(None, parse_date(text))


def _numbers(picks: list[Picked], field: str, currency: str | None) -> Iterator[Decimal]:
    digits = 0 if field == "quantity" else minor_digits(currency)
    for pick in picks:
        for printed in (each for decimal_mark in ".," for each in find_numbers(pick.line, decimal_mark)):
            is_too_fine = field in AMOUNT_FIELDS and printed.decimals > digits and printed.decimals == 3
            if pick.touches(printed.start, printed.end) and not printed.is_percent and not is_too_fine:
                check_currency(currencies_meant(printed.mark or ""), currency)
                yield plain_number(printed.value, digits)
