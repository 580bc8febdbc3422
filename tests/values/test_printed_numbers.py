from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.values.printed_numbers import find_numbers, infer_decimal_mark


@pytest.mark.parametrize(
    ("text", "value", "mark"),
    [
        ("1.234,56", "1234.56", None),
        ("12 160,00 €", "12160.00", "€"),
        ("₹ 1,86,760.00", "186760.00", "₹"),
        ("CHF 1'234.50", "1234.50", "CHF"),
        ("189,00-", "-189.00", None),
        ("(45.00)", "-45.00", None),
        ("$(45.00)", "-45.00", "$"),
        ("12.00 CR", "-12.00", None),
        ("12.00cr", "-12.00", None),
        ("-N$ 606.22", "-606.22", "N$"),
        ("R -16 868,84", "-16868.84", "R"),
        ("R-5.00", "-5.00", "R"),
        ("− 3,50 zł", "-3.50", "zł"),
        ("€ 95,-", "95", "€"),
        ("Rs. 500/-", "500", "Rs"),
        ("USD $20.00", "20.00", "USD"),
        ("$.50", "0.50", "$"),
    ],
)
def test_an_amount_keeps_its_value_sign_and_mark(text, value, mark):
    (number,) = find_numbers(text, None)
    assert (number.value, number.mark) == (Decimal(value), mark)


@pytest.mark.parametrize("text", ["12.03.2026", "INV-2026-14", "COP733", "SJH/COP12.4", "10:42", "315/80R22"])
def test_dates_times_and_codes_are_no_numbers(text):
    assert find_numbers(text, ".") == ()


@pytest.mark.parametrize(
    ("others", "value"),
    [
        (["9.50"], 1234),
        (["9,50"], Decimal("1.234")),
        ([], 1234),
        (["19,00 %", "4,500,000"], 1234),
        (["810.555.0137"], 1234),
    ],
)
def test_three_digits_after_a_mark_are_settled_by_the_rest_of_the_document(others, value):
    assert find_numbers("1,234", infer_decimal_mark(["1,234", *others]))[0].value == value


@given(
    cents=st.integers(-(10**12), 10**12),
    marks=st.sampled_from([",.", ".,", " ,", " .", "'.", "’."]),
    negative=st.sampled_from(["-{}", "{}-", "({})", "{} CR"]),
    dress=st.sampled_from(["{}", "Total: {}", "EUR {}"]),
)
def test_any_amount_in_any_style_is_read_back(cents, marks, negative, dress):
    value = Decimal(cents).scaleb(-2)
    digits = f"{abs(value):,.2f}".translate(str.maketrans(",.", marks))
    text = dress.format(negative.format(digits) if cents < 0 else digits)
    assert [number.value for number in find_numbers(text, infer_decimal_mark([text]))] == [value]
