from decimal import Decimal

import pytest

from invoice_assets.model.errors import UserError
from invoice_assets.model.invoice import InvoiceLine
from invoice_assets.model.pages import Box, Line, Page, PageView, Word
from invoice_assets.review.pairing import implied_factor
from invoice_assets.review.picking import picked_values


def picked(field, line, currency="EUR"):
    """The words that end in * are picked."""
    words = line.split()
    printed = Line(line, Box(0, 0, 1, 1), tuple(Word(word.rstrip("*"), 0, 1) for word in words))
    places = [place for place, word in enumerate(words) if word.endswith("*")]
    return list(picked_values(Page(PageView(1, 1, 1), (printed,)), places, field, currency))


@pytest.mark.parametrize(
    ("field", "line", "values"),
    [
        ("gross", "Total* EUR* 1.728,00*", ["1728.00"]),
        ("gross", "1,728*", ["1728.00"]),
        ("gross", "(45.00)*", ["-45.00"]),
        ("tax", "VAT* 20%* 213.00*", ["213.00"]),
        ("tax", "10.00* 213.00*", ["10.00", "213.00"]),
        ("unit_price", "1.250*", ["1.25", "1250.00"]),
        ("quantity", "12* boxes*", ["12"]),
        ("due_date", "Issued 1 Nov 2026, due 15 Dec* 2026", ["2026-12-15"]),
        ("due_date", "03.04.2026*", ["2026-04-03"]),
        ("due_date", "Due:13/04/26*", ["2026-04-13"]),
        ("due_date", "20260413*", ["2026-04-13"]),
        ("invoice_id", "No.:HF-21588,*", ["HF-21588"]),
        ("invoice_id", "Invoice* #* 2026/17*", ["2026/17"]),
        ("currency", "€1.728,00*", ["EUR"]),
    ],
)
def test_picked_words_give_each_value_that_they_may_mean(field, line, values):
    assert picked(field, line) == values


@pytest.mark.parametrize(
    ("line", "message"),
    [("£* 12.00", "is not in EUR"), ("Total* 12.00", "is no number"), ("15 Dec 2026*", "no number")],
)
def test_words_that_are_no_amount_in_the_currency_are_refused(line, message):
    with pytest.raises(UserError, match=message):
        picked("gross", line)


@pytest.mark.parametrize(
    ("amount", "ordered", "factor"),
    [
        ("60", "2.50", "12"),
        ("5", "30", "1/12"),
        ("60", "30", ""),
        ("60.10", "2.50", ""),
        ("0", "2", ""),
        ("8", "0", ""),
    ],
)
def test_a_factor_is_suggested_only_where_the_prices_imply_a_whole_one(amount, ordered, factor):
    billed = InvoiceLine(quantity=Decimal(2), amount=Decimal(amount))
    assert implied_factor(billed, {"unit_price": Decimal(ordered)}) == factor
