"""Finding invoices by what a person has in hand, however it is written there."""

import operator
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from invoice_assets.model.money import currency_digits
from invoice_assets.model.schema import joined
from invoice_assets.values.amounts import currencies_meant, parse_number
from invoice_assets.values.dates import find_dates
from invoice_assets.values.text import UNDECOMPOSED, plain, squeezed

SEARCHED = ("document_id", "supplier_id", "supplier_name", "invoice_id", "po_id", "currency", "invoice_date")
AMOUNTS = ("gross_minor", "payable_minor")
MOST_TERMS = 8
LONGEST_SEARCH = 500
NOTHING = pc.scalar(False)


def searched_words(rows: pa.Table) -> pa.ChunkedArray:
    """Each row's values as `plain` gives them, and again as `squeezed` does."""
    words = pc.utf8_lower(pc.utf8_normalize(joined(rows, SEARCHED, "\n"), "NFKD"))
    words = pc.replace_substring_regex(words, r"\p{Mn}", "")
    for letter, spelling in UNDECOMPOSED.items():
        words = pc.replace_substring(words, chr(letter), spelling)
    return pc.binary_join_element_wise(words, pc.replace_substring_regex(words, r"[^\pL\pN\n]+", ""), "\n")


def matching(rows: pa.Table, search: str) -> pa.Table:
    """Those that have every term. `rows` have the column `words`."""
    if not search:
        return rows
    search = search[:LONGEST_SEARCH]
    terms = list(_terms(search))[:MOST_TERMS]
    return rows.filter((reduce(operator.and_, terms) if terms else NOTHING) | _has_amount(search))


def _terms(search: str) -> Iterator[pc.Expression]:
    for printed in reversed(find_dates(search)):
        yield _has_text(search[printed.start : printed.end]) | _has_date(printed.day_first, printed.month_first)
        search = f"{search[: printed.start]} {search[printed.end :]}"
    for word in filter(squeezed, search.split()):
        # Without its point, 12.15 would find every 15 December.
        is_amount = _amounts(word) and not word.replace("-", "").isdigit()
        yield _has_text(word if is_amount else squeezed(word)) | _has_amount(word)


def _has_text(text: str) -> pc.Expression:
    return pc.match_substring(pc.field("words"), plain(text))


def _has_date(*days: date | None) -> pc.Expression:
    wanted = list(filter(None, days))
    return pc.field("invoice_date").isin(wanted) | pc.field("due_date").isin(wanted)


def _has_amount(text: str) -> pc.Expression:
    """As its total or its payable amount, with either sign."""
    tests = [NOTHING]
    for amount, currencies in _amounts(text):
        for digits in {*currency_digits().values(), 2}:
            if (minor := amount.scaleb(digits)) < 2**63 and minor == int(minor):
                codes = [code for code in currencies if currency_digits().get(code or "", 2) == digits]
                is_total, is_payable = (pc.field(name).isin([int(minor), -int(minor)]) for name in AMOUNTS)
                tests.append((is_total | is_payable) & pc.field("currency").isin(pa.array(codes, pa.string())))
    return reduce(operator.or_, tests)


def _amounts(text: str) -> list[tuple[Decimal, tuple[str | None, ...]]]:
    """With either decimal mark, and in the currencies that it may be in."""
    if not (written := parse_number(text)):
        return []
    currencies = currencies_meant(written.label.upper()) if written.label else (*currency_digits(), None)
    amounts = {abs(amount) for amount in (written.with_point, written.with_comma) if amount is not None}
    return [(amount, currencies) for amount in amounts if currencies]
