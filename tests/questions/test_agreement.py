"""The report, the workbook and questions give the same figures."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from invoice_assets.model.company import Company
from invoice_assets.model.holds import HOLD_CODES, STATUSES
from invoice_assets.model.wording import shown
from invoice_assets.questions.service import QuestionService
from tests.publishing.test_report import page, report, sheet
from tests.review.literal_reports import invoice

pytestmark = pytest.mark.xdist_group("agreement")


def invoices():
    """Each status in two currencies, overdue, due soon and due later, under two spellings of one supplier."""
    rows = []
    for number, status in enumerate([*STATUSES] * 3):
        values = {
            "supplier_id": None,
            "supplier_name": ("Alder Tools Ltd", "ALDER TOOLS LIMITED", "Birk AG", "Birk AG")[number % 4],
            "currency": "EUR" if number % 5 else "GBP",
            "invoice_date": date(2026, 1 + number % 3, 9),
            "due_date": date.today() + timedelta((-1, 7, 8)[number // len(STATUSES)]),
            "payable_minor": 1000 + number,
            "is_touched": status in ("released", "rejected"),
        }
        rows.append(invoice(f"{number}.pdf", status, 1000 + 7 * number, **values))
    hidden = [{"hold": "total_mismatch"}, {"hold": "already_paid"}]
    return [
        *rows,
        invoice("by terms", due_date=None, payment_terms="Net 10", invoice_date=date.today() - timedelta(11)),
        invoice("by later terms", due_date=None, payment_terms="Net 10", invoice_date=date.today() - timedelta(10)),
        invoice("paid", "total_mismatch", holds=hidden, due_date=date.today() - timedelta(9)),
        invoice("copy", "duplicate_invoice", duplicate_of="5.pdf"),
        invoice("rejected", "rejected", holds=[{"hold": "already_posted"}]),
        invoice("let through", "released", holds=[{"hold": "possible_duplicate"}], is_touched=True),
    ]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    (root := tmp_path_factory.mktemp("agreement")).joinpath("inbox").mkdir()
    generation = report(company := Company.open(root), invoices())
    with QuestionService(company) as service:
        yield generation, service


def figures(published, section, title):
    """The workbook's rows, once the page is found to show the same."""
    generation, _ = published
    on_page = page(generation).get_element_by_id(section).xpath(".//tbody/tr")
    rows = sheet(generation, title)[-len(on_page) :]
    for row, cells in zip(rows, on_page, strict=True):
        for value, cell in zip(row, cells, strict=True):
            text = cell.text or ""
            assert float(text.replace(",", "")) == value if isinstance(value, float) else text == shown(value)
    return [[Decimal(str(value)) if isinstance(value, float) else value for value in row] for row in rows]


def asked(published, question, *columns):
    rows = published[1].ask(question).rows
    assert rows
    return sorted([row[column] for column in columns] for row in rows)


def test_cleared_and_held(published):
    rows = figures(published, "currencies", "Cleared and held")
    for state, start in (("cleared", 1), ("held", 3)):
        question = f"How many invoices are {state} and what are they worth?"
        wanted = [[row[0], *row[start : start + 2]] for row in rows]
        assert asked(published, question, "currency", "invoice_count", "total_gross") == wanted
    held = sorted([row[0]] for row in figures(published, "held", "Held"))
    assert asked(published, "What is held and why?", "document_id") == held
    causes = {row[0]: row[1] for row in sheet(published[0], "Holds by cause")[3:]}
    wanted = sorted([code, causes[STATUSES[code].label]] for code in HOLD_CODES)
    assert asked(published, "Holds by reason", "hold", "document_count") == wanted


def test_owed_due_and_overdue(published):
    rows = figures(published, "owed", "Owed, by due date")
    for words, band in (("overdue", "Overdue"), ("due soon", "Due within 7 days")):
        question = f"How many invoices are {words} and how much is that?"
        wanted = [[row[0], *row[2:4]] for row in rows if row[1] == band]
        assert asked(published, question, "currency", "invoice_count", "total_owed") == wanted
    wanted = [[code, sum(row[3] for row in rows if row[0] == code)] for code in ("EUR", "GBP")]
    assert asked(published, "How much do we owe?", "currency", "total_owed") == wanted
    unowed = ("exported", "rejected", "extraction_error", "not_an_invoice", "already_paid", "wrong_buyer")
    assert dict(sheet(published[0], "Overview")[3:])["Overdue"] == len(STATUSES) - len(unowed) + 1
    late = asked(published, "What is overdue, and by how many days?", "document_id", "days_overdue")
    assert ["by terms", 1] in late
    assert ["by terms", "1"] in [[row[0], str(int(row[-1] or 0))] for row in sheet(published[0], "Cleared")[3:]]


@pytest.mark.parametrize(("group", "section"), [("supplier", "suppliers"), ("month", "months")])
def test_spend(published, group, section):
    rows = figures(published, section, f"Spend by {group}")
    assert asked(published, f"Spend by {group}", "currency", group, "total_gross") == sorted(
        [currency, label, amount] for currency, label, _, amount in rows
    )
    assert not any(row[1] == "ALDER TOOLS LIMITED" for row in rows)


def test_duplicates_and_the_share_untouched(published):
    caught = sorted([row[0]] for row in figures(published, "duplicates", "Duplicates caught"))
    assert asked(published, "Which duplicates did we catch?", "document_id") == caught
    assert len(caught) == 8
    months = sorted(row[:3] for row in figures(published, "untouched", "Cleared without a touch"))
    question = "What percentage cleared without a touch, by month?"
    assert asked(published, question, "month", "out_of", "document_count") == months
