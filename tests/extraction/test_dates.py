from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.values.dates import find_dates
from tests.typeset import invoice_in


@pytest.mark.parametrize(
    "text",
    [
        *("3 April 2026", "April 3rd, 2026", "03-APR-26", "Apr3,2026", "3. April 2026", "le 3 avril 2026"),
        *("3 de abril de 2026", "3 aprile 2026", "3 kwietnia 2026", "3. dubna 2026", "3. huhtikuuta 2026"),
        *("3 rd April 2026", "the 3rd day of April, 2026", "Apr 3 '26", "abril 3 de 2026", "2026–04–03"),
        *("2026-04-03", "2026/04/03 14:11", "2026.04.03.", "2026年4月3日"),
    ],
)
def test_a_named_month_or_a_leading_year_leaves_no_choice(text):
    (printed,) = find_dates(text)
    assert printed.day_first == printed.month_first == date(2026, 4, 3)


@pytest.mark.parametrize("text", ["30 days", "1.234,56", "31/02/2026", "Mayfair 12 2026", "20-00-00"])
def test_what_is_no_date(text):
    assert find_dates(text) == ()


@given(st.dates(date(1990, 1, 1), date(2060, 12, 31)), st.sampled_from("-/."))
def test_figures_are_read_both_ways(day, separator):
    assert find_dates(f"{day:%d{separator}%m{separator}%Y}")[0].day_first == day
    assert find_dates(f"{day:%m{separator}%d{separator}%Y}")[0].month_first == day


def dated(address, extra=""):
    return invoice_in(f"^Acme Inc\n{address}\n\n^Invoice 1042\nDate: 03/04/2026\n{extra}\n\nTotal  USD 10.00\n")


@pytest.mark.parametrize(
    ("address", "extra", "month"),
    [
        ("Dayton, OH 45402", "", 3),
        ("Leeds LS1 4AB", "", 4),
        ("Dayton, OH 45402", "Order date: 28/03/2026", 4),
        ("", "Due date: 04/03/2026\nNet 30", 3),
        ("", "Due date: 03/05/2026\nNet 30", 4),
        ("", "Due date: 03/05/2026", 4),
    ],
)
def test_the_order_is_settled_by_other_dates_the_terms_or_the_country(address, extra, month):
    invoice = dated(address, extra)
    assert (invoice.invoice_date.month, invoice.doubts) == (month, ())


@pytest.mark.parametrize("printed", ["13,03,2026", "13032026", "13/03 2026", "13.03.'26"])
def test_a_label_makes_a_date_of_loosely_printed_figures(printed):
    assert invoice_in(f"^Invoice 1042\nDate: {printed}\n\nTotal  £10.00\n").invoice_date == date(2026, 3, 13)


def test_an_order_that_nothing_settles_is_in_doubt():
    assert [doubt.field for doubt in dated("").doubts] == ["invoice_date"]


def test_a_tax_point_stands_in_for_the_date_but_a_delivery_date_does_not():
    page = "^Acme Ltd\n\n^Invoice 1042\n{}: 14 May 2026\n\nTotal  £10.00\n"
    assert invoice_in(page.format("Tax point")).invoice_date == date(2026, 5, 14)
    assert invoice_in(page.format("Delivery date")).invoice_date is None


def test_a_second_date_a_usual_term_after_the_first_is_the_due_date():
    page = "^Acme Ltd\n\n^Invoice 1042\nDate        19 March 2026\nDate        18 April 2026\n\nTotal  £10.00\n"
    invoice = invoice_in(page, source="ocr")
    assert (invoice.invoice_date, invoice.due_date) == (date(2026, 3, 19), date(2026, 4, 18))
