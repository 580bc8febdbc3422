from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from invoice_assets.publishing.export import export_cleared
from invoice_assets.questions.answer import Chart
from invoice_assets.questions.service import QuestionService
from invoice_assets.records.actions import Exempt, Forget
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import append_decision
from tests.questions.ledger import publish_tables
from tests.review import literal_reports


def publish_invoices(company, *changes, **tables):
    usual = {"part": 1, "supplier_name": "Acme Ltd", "currency": "USD", "invoice_date": date(2026, 3, 1)}
    usual |= {"status": "match"}
    rows = [usual | {"document_id": f"{number}.pdf"} | change for number, change in enumerate(changes)]
    publish_tables(company, {"invoices": rows, "reconciliation": rows} | tables)


def texts(answer):
    return [tuple(map(str, row.values())) for row in answer.rows]


def test_each_currency_is_rounded_half_up_to_its_own_digits(company, service):
    amounts = {"USD": (1, 2), "JPY": (2, 3), "KWD": (-1, -4)}
    publish_invoices(company, *({"currency": code, "gross_minor": n} for code in amounts for n in amounts[code]))
    for aggregate in ("average", "median"):
        assert texts(service.ask(f"{aggregate} invoice")) == [("3", "JPY"), ("-0.003", "KWD"), ("0.02", "USD")]


def test_a_total_beyond_64_bits_is_exact(company, service):
    publish_invoices(company, *[{"gross_minor": 9 * 10**15}] * 1100)
    assert texts(service.ask("total spend")) == [("99000000000000000.00", "USD")]


def test_the_total_of_nothing_is_zero(company, service):
    publish_invoices(company, {"gross_minor": 5})
    assert texts(service.ask("spend in 2019")) == texts(service.ask("total discount")) == [("0.00", "USD")]


def test_spellings_of_one_supplier_count_as_one(company, service):
    names = {"Acme Ltd": None, "ACME LIMITED": None, "Birk AG": "1111", "Birk GmbH": "2222"}
    publish_invoices(
        company, *({"supplier_name": n, "supplier_tax_id": t, "gross_minor": 100} for n, t in names.items())
    )
    assert [row[:2] for row in texts(service.ask("spend by supplier"))] == [
        ("Acme Ltd", "2.00"),
        ("Birk AG", "1.00"),
        ("Birk GmbH", "1.00"),
    ]
    assert service.ask("total for Birk").suggestions == ("total for Birk AG", "total for Birk GmbH")
    assert texts(service.ask("total for Birk GmbH")) == [("1.00", "USD")]


@pytest.mark.parametrize(
    "name",
    ["O'Neill & Sons", "Total Energies", "Credit Services", "3M Company", "Back\\slash's -- Shop", "May Freight Ltd"],
)
def test_a_name_is_only_a_name(company, service, name):
    publish_invoices(company, {"supplier_name": name, "gross_minor": 100}, {"gross_minor": 7})
    assert texts(service.ask(f"How much do we owe {name}?")) == [("1.00", "USD")]


def test_an_alias_finds_its_supplier(company, service):
    listed = [{"supplier_id": "S1", "name": "Acme Ltd", "aliases": ["Roadrunner Supplies"]}]
    publish_invoices(company, {"supplier_id": "S1", "gross_minor": 100}, suppliers=listed)
    assert texts(service.ask("spend with Roadrunner")) == [("1.00", "USD")]


def test_what_the_company_does_not_record_is_refused_rather_than_zero(company, service):
    publish_invoices(company, {"gross_minor": 100})
    assert "due date" in service.ask("how much is overdue").refused
    assert "no purchase orders" in service.ask("what is left on our orders").refused
    assert "never converted" in service.ask("total in euros").refused


def test_an_answer_says_what_it_leaves_out(company, service):
    bill = {"supplier_id": "S1", "supplier_name": "Acme Ltd", "currency": "USD", "invoice_date": date(2026, 3, 1)}
    publish_invoices(
        company,
        bill | {"invoice_id": "A-1", "gross_minor": 100, "subtotal_minor": 80, "due_date": date(2026, 4, 1)},
        {"gross_minor": 2000, "status": "exported"},
        {"gross_minor": 300, "status": "wrong_buyer"},
        {"gross_minor": 400},
        holds=[{"document_id": "2.pdf", "part": 1, "hold": "wrong_buyer", "is_open": True}],
        posted_invoices=[bill | {"invoice_id": name, "gross_amount": Decimal(7)} for name in ("a1", "A-0")],
    )
    owed = service.ask("How much do we owe Acme?")
    assert texts(owed) == [("5.00", "USD")]
    assert owed.reading.endswith(
        "Left out: 1 invoice exported, which the ERP may have paid (20.00 USD); 1 invoice held as already paid or "
        "as someone else's (3.00 USD); 1 invoice only in the ERP's register (7.00 USD)."
    )
    assert "3 invoices with no subtotal stated" in service.ask("Net spend with Acme").reading
    assert "no due date (4.00 USD); 1 invoice already overdue (1.00 USD)" in service.ask("What's due soon?").reading
    assert "Left out" not in service.ask("Spend in 2025").reading
    assert service.ask("Do we have invoice A-0?").rows[0]["gross"] == 7


def test_a_hold_is_told_in_its_own_words(company, service):
    hold = {"document_id": "0.pdf", "part": 1, "hold": "price_mismatch", "is_open": True, "remedy": "Ask the buyer."}
    holds = [hold | {"detail": f"Line {line} is dearer"} for line in (2, 1)]
    publish_invoices(company, {"invoice_id": "HF-21588", "gross_minor": 1, "status": "price_mismatch"}, holds=holds)
    (row,) = service.ask("Why is hf21588 held?").rows
    assert (row["reason"], row["remedy"]) == ("Line 1 is dearer. Line 2 is dearer.", "Ask the buyer.")
    assert service.ask("What is held?").rows[0]["reason"] == row["reason"]


def test_a_dispute_that_is_released_is_over(company, service):
    settled = literal_reports.invoice("settled", "released", holds=[{"hold": "on_hold"}])
    literal_reports.publish_invoices(company, [settled, literal_reports.invoice("open", "on_hold")])
    assert [row["document_id"] for row in service.ask("Which invoices are in dispute?").rows] == ["open"]


def test_exports_go_by_the_day_of_their_batch(company, shared_engine):
    literal_reports.publish_invoices(company, [literal_reports.invoice("a")])
    export_cleared(company, "ap")
    literal_reports.publish_invoices(company, [literal_reports.invoice("a", "exported", batch=1)])
    with QuestionService(company) as service:
        counts = [texts(service.ask(f"How many were exported {when}?")) for when in ("today", "in March 2026")]
    assert counts == [[("1",)], [("0",)]]


def test_a_word_is_not_taken_for_an_item_that_looks_like_it(company, service):
    line = {"document_id": "0.pdf", "part": 1, "description": "Packing tape", "net_minor": 100}
    publish_invoices(company, {"gross_minor": 100}, invoice_lines=[line])
    assert service.ask("Spend on packaging").refused
    assert texts(service.ask("Spend on pakcing tape")) == [("1.00", "USD")]


def test_a_month_without_a_year_needs_data_for_only_one(questions):
    assert "2025-03 or 2026-03" in questions.ask("spend in March").refused
    assert "dated 2025-11" in questions.ask("spend in November").reading


def test_the_reading_gives_filters_and_respellings(questions):
    reading = questions.ask("totl shiping for Alder in 2025").reading
    assert reading.startswith("Total shipping, over invoices from Alder Fasteners Ltd and dated 2025. Held and")
    assert '"shiping" as "shipping"' in reading


def test_suggestions_can_be_answered(questions):
    for question in ("total for Dunmore", "total for Brightside Office", "hello there"):
        suggestions = questions.ask(question).suggestions
        assert suggestions
        assert not any(questions.ask(suggestion).refused for suggestion in suggestions)


def test_a_refusal_about_a_day_is_in_sound_english(questions):
    received = questions.ask("How many invoices were received in January 2025?")
    assert received.suggestions == ("How many invoices were dated in January 2025?",)
    assert 'those of "at the end of 2025".' in questions.ask("What did we owe at the end of 2025?").refused


def test_what_is_due_first_goes_by_due_date_stated_or_derived(company, service):
    rows = [
        literal_reports.invoice("older", invoice_date=date(2026, 1, 1), due_date=date(2026, 4, 1)),
        literal_reports.invoice("sooner", invoice_date=date(2026, 2, 1), due_date=None, payment_terms="Net 10"),
        literal_reports.invoice("quote", "not_an_invoice", due_date=None, payment_terms="Net 10"),
    ]
    literal_reports.publish_invoices(company, rows)
    answer = service.ask("Which invoice is due first?")
    assert [(row["document_id"], row["due_date"]) for row in answer.rows] == [("sooner", date(2026, 2, 11))]
    assert "derived from payment terms" in answer.reading
    assert texts(service.query("SELECT document_id FROM derived_due_dates")) == [("sooner",)]
    assert service.ask("Which invoices have no due date?").rows == []


def test_an_exempted_supplier_needs_no_order_until_that_is_forgotten(company, service):
    def unordered():
        suppliers = [{"supplier_id": "S1", "name": "Acme Tools", "po_required": True}]
        literal_reports.publish_invoices(company, [row], suppliers=suppliers, po_balances=[{"po_id": "1"}])
        return service.ask("Which suppliers don't need a PO?")

    binding = Binding.of(row := literal_reports.invoice("a"))
    exemption = append_decision(company, binding, Exempt(), made_by="ap", reason="Rent")
    assert [(each["supplier"], each["po_required"]) for each in unordered().rows] == [("Acme Tools", False)]
    append_decision(company, binding, Forget(number=exemption.number), made_by="ap", reason="No longer")
    assert (unordered().rows, unordered().refused) == ([], None)
    company.settings_file.write_text('[company]\npo_required = "if_ordered"')
    assert "if it is ordered from" in unordered().refused


def test_the_sql_of_an_answer_gives_the_same_rows(questions):
    answer = questions.ask("top 2 suppliers by average tax")
    assert questions.query(answer.sql).rows == answer.rows
    assert isinstance(answer.rows[0]["average_tax"], Decimal)


def test_a_chart_never_mixes_currencies(questions):
    assert questions.ask("spend by month").chart is None
    assert questions.ask("spend by month in EUR").chart == Chart("month", "total_gross")


def test_each_question_reads_the_current_generation(company, service):
    publish_invoices(company, {"gross_minor": 100})
    assert service.ask("total for Birk").refused
    assert texts(service.ask("total")) == [("1.00", "USD")]
    publish_invoices(company, {"supplier_name": "Birk AG", "gross_minor": 200})
    assert texts(service.ask("total for Birk")) == [("2.00", "USD")]


def test_threads_get_their_own_answers(questions):
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(questions.query, [f"SELECT {number} AS n FROM invoices LIMIT 1" for number in range(12)])
    assert [answer.rows[0]["n"] for answer in answers] == list(range(12))
