from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from invoice_assets.values.terms import due_by, printed_terms

ISSUED = date(2026, 1, 13)
WORDINGS = {
    "01-13": ["Due on receipt", "Immediate Payment", "Zahlbar sofort ohne Abzug", "0", "COD"],
    "02-12": [
        *("30", "Net 30", "NET30", "n/30", "30D", "30 days net", "2/10 net 30", "2% 10 Net 30", "30 Days After"),
        *("within thirty (30) days", "14 Tage 2% Skonto, 30 Tage netto", "30 pv netto", "binnen 30 dagen"),
    ],
    "02-11": ["Zahlbar innerhalb 30 Tagen netto bis 11.02.2026"],
    "03-02": ["30 days EOM", "Net 30 EOM", "EOM+30", "30 Days After End of Month", "30 days, end of month"],
    "02-28": ["30 jours fin de mois", "45 jours fin de mois", "30 gg d.f. f.m.", "End of Following Month"],
    "02-20": ["20 Following Month", "20th of the month following", "20th after EOM", "Net 20th prox"],
    "01-20": ["20 Current Month"],
    "02-05": ["5 Current Month"],
    "01-31": ["End of month", "31 Current Month"],
    None: [
        *("0001", "ZB01", "30/60/90 gg", "10 working days", "As agreed", "2% 10 days", "30 jours fin de mois le 10"),
        *("50% now, 50% in 30 days", "40 Following Month", "EOM 3x", "Following Month"),
    ],
}


@pytest.mark.parametrize(("day", "wordings"), WORDINGS.items())
def test_terms_give_their_day(day, wordings):
    due = day and date.fromisoformat(f"2026-{day}")
    assert {words: due_by(words, ISSUED) for words in wordings} == dict.fromkeys(wordings, due)


def test_a_page_gives_only_terms_of_payment():
    others = [
        *("Returns are accepted within 14 days", "Pay within 10 days for a discount", "Delivery terms: 5 days"),
        *("If payment is not made within 60 days, interest is due", "Over 90 days past due", "Total net 30"),
        *("Net 45.00", "Hosting, 30 days", "Amount due 1-30 days", "Net 25 kg", "Net 250"),
    ]
    assert [words for words in others if printed_terms([words])] == []
    sentence = "Payment is due within 21 days, and late payments bear interest after 7 days."
    assert printed_terms([*others, sentence]) == "Payment is due within 21 days"
    assert printed_terms([sentence, "Terms: Net 30"]) is None


@given(
    st.dates(date(1990, 1, 1), date(2100, 1, 1)),
    st.sampled_from([words for day in WORDINGS if day for words in WORDINGS[day]]),
)
def test_nothing_is_due_before_it_is_issued(issued, words):
    assert 0 <= (due_by(words, issued) - issued).days <= 76
