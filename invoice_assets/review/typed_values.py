"""Values as a person types them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from invoice_assets.model.changes import Corrections, LineChanges
from invoice_assets.model.errors import UserError
from invoice_assets.model.money import currency_digits
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.model.wording import plain_number
from invoice_assets.values.amounts import currencies_meant, parse_number
from invoice_assets.values.dates import parse_date

FIELD_LABELS, LINE_LABELS = Corrections.labels(), LineChanges.labels()
DATE_FIELDS = ("invoice_date", "due_date")
MONEY_FIELDS = (*AMOUNT_FIELDS, "unit_price", "amount", "net_amount")
CHOICES = {
    "document_type": {"invoice": "Invoice", "credit_note": "Credit note", "other": "Not an invoice"},
    "payment_method": {
        "": "Not stated",
        "transfer": "Transfer",
        "direct_debit": "Direct debit",
        "card": "Card",
        "cash": "Cash",
    },
}
LINE_FIELD = re.compile(r"lines\.(\d{1,6})(?:\.(\w+))?", re.ASCII)
# As the page shows a number, so 1.250 is a little over one. 1,250 and €1.250 may as well be a thousand.
AS_SHOWN = re.compile(r"-?\d+\.\d+")
EXPONENT_OR_FOREIGN_DIGIT = re.compile(r"\d[eE][+-]?\d|(?![0-9])\d")
TOO_LARGE = 10**13
MOST_DECIMALS = 6
LONGEST_TEXT = 2000


def typed_changes(texts: Mapping[str, str], currency: str | None = None) -> tuple[Corrections, dict[int, LineChanges]]:
    """Of the invoice, and of each line by position. `lines.N=` empties all of a line's cells."""
    currency = texts.get("currency", "").strip().upper() or currency
    fields: dict[str, str] = {}
    lines: dict[int, dict[str, str]] = defaultdict(dict)
    for name, text in texts.items():
        if not (named := LINE_FIELD.fullmatch(name)):
            fields[name] = text
        elif text and not named[2]:
            raise UserError(f"Name the line's field, as in lines.{named[1]}.quantity={text}.")
        else:
            lines[int(named[1])] |= {named[2]: text} if named[2] else dict.fromkeys(LINE_LABELS, "")
    return Corrections(**_values(fields, FIELD_LABELS, currency, "")), {
        at: LineChanges(**_values(cells, LINE_LABELS, currency, f"Line {at}, ")) for at, cells in lines.items()
    }


def field_text(item: object, name: str, currency_digits: int = 2) -> str:
    """A field of an invoice or a line, as it would be typed."""
    value = getattr(item, name)
    if isinstance(value, Decimal):
        return f"{plain_number(value, 0 if name == 'quantity' else currency_digits):f}"
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else " ".join(str(value).split())


def check_currency(meant: tuple[str, ...], currency: str | None) -> None:
    """`meant` is what the sign beside an amount may stand for."""
    if meant and currency and currency not in meant:
        raise ValueError(f"is not in {currency}. If the invoice is not either, correct its currency too")


def _values(texts: Mapping[str, str], labels: Mapping[str, str], currency: str | None, where: str) -> dict[str, Any]:
    values = {}
    for name, text in texts.items():
        if name not in labels:
            raise UserError(f"{name!r} cannot be corrected. These can: {', '.join(labels)}.")
        try:
            values[name] = _value(name, " ".join(text.split()), currency)
        except ValueError as error:
            raise UserError(f"{where}{labels[name]}: {text[:40]!r} {error}.") from error
    return values


def _value(name: str, text: str, currency: str | None) -> Any:
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"is longer than {LONGEST_TEXT:,} characters")
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("has bytes that are not text")
    if name == "po_ids":
        return [po_id.strip() for po_id in text.split(",") if po_id.strip()]
    if name in CHOICES and text not in CHOICES[name]:
        raise ValueError(f"is not one of {', '.join(filter(None, CHOICES[name]))}")
    if not text:
        return None
    if name in DATE_FIELDS:
        return _date(text)
    if name in MONEY_FIELDS or name == "quantity":
        return _number(text, currency, is_money=name in MONEY_FIELDS)
    if name == "currency" and text.upper() not in currency_digits():
        raise ValueError("is not a currency code such as EUR or USD")
    return text.upper() if name == "currency" else text


def _date(text: str) -> date:
    # A year of two digits could be the day.
    days = sorted({day for day in parse_date(text) if day and 1900 <= day.year <= 2200 and str(day.year) in text})
    if len(days) != 1:
        cause = f"could be {days[0]} or {days[1]}" if days else "is not a date"
        raise ValueError(f"{cause}. Write it as 2026-03-17 or 17 Mar 2026")
    return days[0]


def _number(text: str, currency: str | None, is_money: bool) -> Decimal:
    written = None if EXPONENT_OR_FOREIGN_DIGIT.search(text) else parse_number(text)
    if written and written.label:
        if not (is_money and (meant := currencies_meant(written.label))):
            written = None
        else:
            check_currency(meant, currency)
    readings = (written.with_point, None if AS_SHOWN.fullmatch(text) else written.with_comma) if written else ()
    numbers = {number for number in readings if number is not None}
    if len(numbers) != 1:
        raise ValueError("is not clearly a number. Write it as 1234.50")
    (number,) = numbers
    if abs(number) >= TOO_LARGE or number != round(number, MOST_DECIMALS):
        raise ValueError("has too many digits")
    return number
