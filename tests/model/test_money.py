from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.model.money import MAX_MINOR, currency_digits, format_money, to_major, to_minor

currencies = st.sampled_from(sorted(currency_digits()))


@pytest.mark.parametrize(
    ("amount", "currency", "minor"),
    [("12.345", "EUR", 1235), ("1200", "JPY", 1200), ("1.2345", "KWD", 1235), ("10", "HUF", 1000), ("1.5", None, 150)],
)
def test_minor_units_follow_iso_4217(amount, currency, minor):
    assert to_minor(Decimal(amount), currency) == minor


@given(st.integers(-MAX_MINOR, MAX_MINOR), currencies)
def test_major_units_lose_nothing(minor, currency):
    assert to_minor(to_major(minor, currency), currency) == minor


@given(st.decimals(-(10**9), 10**9, places=5), currencies)
def test_a_credit_rounds_as_its_invoice_does(amount, currency):
    assert to_minor(-amount, currency) == -to_minor(amount, currency)


def test_money_is_shown_with_its_currency():
    assert format_money(-123456, "GBP") == "-1,234.56 GBP"
