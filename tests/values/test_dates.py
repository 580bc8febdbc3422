from datetime import date

import pytest
from babel.dates import format_date

from invoice_assets.extraction.layout.vocabulary import vocabulary
from invoice_assets.values.dates import find_dates, parse_date
from invoice_assets.values.months import LANGUAGES, month_named


def test_months_are_known_in_every_language_that_is_read():
    assert set(LANGUAGES) == vocabulary().languages - {"ja", "zh"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_date_in_full_reads_the_same_alone_and_on_a_page(language):
    for day in (date(2026, month, 5) for month in range(1, 13)):
        text = " ".join(format_date(day, "long", language).split())
        assert parse_date(text) == (day, day), text
        assert [printed.day_first for printed in find_dates(f"Date: {text}")] == [day], text


@pytest.mark.parametrize(
    ("text", "month"),
    [("5 marraskuuta 2026", 11), ("5 listopada 2026", 11), ("5. listopada 2026.", 10), ("5-pro-26", 12)],
)
def test_a_named_month(text, month):
    assert parse_date(text) == (date(2026, month, 5),) * 2


@pytest.mark.parametrize("text", ["3 Junk 2026", "3 Marble 2026", "3 jui 2026", "5. srp 2026", "due 5 May 2026"])
def test_what_is_not_clearly_a_date(text):
    assert parse_date(text) == (None, None)


@pytest.mark.parametrize("text", ["10 LED 12", "MacBook Pro 14 2023", "5 ZAR 20"])
def test_an_abbreviation_that_is_a_word_makes_no_date_on_a_page(text):
    assert find_dates(text) == ()


def test_a_name_of_two_months_needs_its_language():
    assert [month_named("listopad", languages) for languages in (["hr"], ["cs", "pl"], [])] == [10, 11, None]
