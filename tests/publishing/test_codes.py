from datetime import date
from decimal import Decimal

import pytest

from invoice_assets.intake.tables.loading import load_table
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.model.settings import TableSettings
from invoice_assets.publishing.export.bills import prepared_bills
from invoice_assets.publishing.freshness import Survey
from invoice_assets.publishing.generations import current_generation
from tests.publishing.bills import SETTINGS, SUPPLIER, bill, exported, line
from tests.review.literal_reports import invoice, publish_invoices

ORDERS = [{"po_id": "PO-1", "line": "1", "account_code": "710", "tax_code": "CAPITAL"}]
ORDERED = {"po_id": "PO-1", "po_line": "1"}


def prepared(company):
    generation = current_generation(company)
    bills = prepared_bills(company, generation.read, generation.read(RECONCILIATION))
    return {each["document_id"]: each for each in bills}


def codes(company, name="account_code"):
    return {key: [line[name] for line in each["bill_lines"]] for key, each in prepared(company).items()}


def test_codes_come_from_the_order_the_supplier_and_the_rate_and_from_nowhere_else(company):
    company.settings_file.write_text(SETTINGS + "account_codes = { rounding = 860 }")
    mixed = [line("Lathe", "900", **ORDERED), line("Oil", "40", 5), line("Delivery", "10"), line("Stamp", "3", 12)]
    bills = [
        bill("mixed", *mixed, rounding=Decimal("0.40")),
        bill("stranger", supplier_id="S9", supplier_name="Other"),
        invoice("bare total", lines=[]),
        invoice("no rate", gross_minor=10825, tax=Decimal("8.25"), has_all_lines=True),
    ]
    publish_invoices(company, bills, suppliers=[SUPPLIER], purchase_orders=ORDERS)
    assert list(codes(company).values()) == [["710", "400", "710", "400", "860"], [None], ["400"], ["400"]]
    assert codes(company, "tax_code") == {
        "mixed": ["CAPITAL", "T5", "CAPITAL", None, "T0"],
        "stranger": ["T20"],
        "bare total": [None],
        "no rate": ["TX"],
    }


@pytest.mark.parametrize(
    ("default", "expected"),
    [
        ("T20", ["T20", "T0", "T20", "T5"]),
        ("20% (VAT on Capital)", ["20% (VAT on Capital)", "T0", "20% (VAT on Capital)", "T5"]),
        ("Reverse Charge (20%)", ["T20", "Reverse Charge (20%)", "T20", "T5"]),
        ("X", ["X", "X", "T20", "T5"]),
    ],
)
def test_a_suppliers_tax_code_is_not_put_on_another_rate(company, default, expected):
    company.settings_file.write_text(SETTINGS)
    bills = [bill("a"), bill("b", line("Book", "10", 0)), bill("c", line("Bolts", "90"), line("Fuel", "10", 5))]
    publish_invoices(company, bills, suppliers=[SUPPLIER | {"tax_code": default}])
    assert [code for each in codes(company, "tax_code").values() for code in each] == expected


def test_a_choice_is_remembered_until_it_is_undone_or_forgotten(company, cli):
    first = bill("first", line("Rent", "900"), line("Water", "40"))
    later = bill("later", line("Rent, May", "900"), line("Water", "45"), line("Lathe", "5", **ORDERED))
    other = bill("other", supplier_id="S2", supplier_name="Bolt Co")
    publish_invoices(company, [first, later, other], suppliers=[SUPPLIER], purchase_orders=ORDERS)

    assert "Coded line 2 to account 445" in cli("decide", "first", "code", "lines.2.account_code=445").stdout
    assert codes(company) == {"first": ["400", "445"], "later": ["400", "445", "710"], "other": [None]}
    assert "already decided" in cli("decide", "first", "code", "lines.2.account_code=445").stdout
    cli("decide", "first", "undo")
    cli("decide", "first", "code", "lines.1.account_code=469")
    assert codes(company) == {"first": ["469", "400"], "later": ["469", "469", "710"], "other": [None]}
    cli("decide", "first", "forget")
    cli("decide", "later", "code", "account_code=500", "--no-alias")
    assert codes(company) == {"first": ["469", "400"], "later": ["500"] * 3, "other": [None]}


def test_a_supplier_without_a_default_takes_the_account_of_its_last_ordered_bill(company, cli):
    publish_invoices(company, [bill("ordered", line("Lathe", "900", **ORDERED))], purchase_orders=ORDERS)
    cli("export")
    publish_invoices(company, [bill("next")])
    cli("export")
    assert [row["account_code"] for row in exported(company, "-lines.csv")] == ["710", "710"]


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("account_code=", "needs a code"),
        ("account=1", "is no code"),
        ("lines.0.tax_code=T", "no line 0"),
        ("tax_code=T", "several rates"),
    ],
)
def test_a_bad_choice_is_refused(company, cli, assignment, message):
    publish_invoices(company, [bill("a", line("Bolts", "90"), line("Fuel", "10", 5))])
    assert message in cli("decide", "a", "code", assignment).stderr


def test_a_due_date_comes_from_the_nearest_terms_and_is_marked(company, cli):
    company.settings_file.write_text("[export]\npayment_terms = 7")
    suppliers = [SUPPLIER | {"payment_terms": "30 days EOM"}, {"supplier_id": "S3", "payment_terms": "ZB01"}]
    bills = [
        bill("a", due_date=date(2026, 3, 18), payment_terms="Net 10"),
        bill("b", due_date=None, payment_terms="Net 10"),
        *(bill(name, due_date=None, supplier_id=f"S{number}") for number, name in enumerate("cde", 1)),
        bill("f", line("Bolts", "-100")),
    ]
    publish_invoices(company, bills, suppliers=suppliers)
    assert "Due on 2026-03-27, derived from the invoice’s terms, “Net 10”" in cli("decide", "b").stdout
    cli("export")
    assert [(row["due_date"], row["due_date_source"]) for row in exported(company, "-invoices.csv")] == [
        ("2026-03-18", "stated"),
        ("2026-03-27", "invoice_terms"),
        ("2026-04-30", "supplier_terms"),
        ("2026-03-24", "company_terms"),
        ("", ""),
        ("", ""),
    ]


def test_new_company_terms_call_for_a_new_report_but_do_not_stop_an_export(company, cli):
    generation = publish_invoices(company, [bill("a", due_date=None)])
    company.settings_file.write_text("[export]\npayment_terms = 7")
    assert Survey(company).changed_since(generation) == ["payment terms"]
    cli("export")
    assert [row["due_date"] for row in exported(company, "-invoices.csv")] == ["2026-03-24"]


def test_company_terms_that_are_not_understood_stop_the_export(company, cli):
    company.settings_file.write_text('[export]\npayment_terms = "soon"')
    publish_invoices(company, [bill("a")])
    assert "export.payment_terms" in cli("export").stderr


def test_the_defaults_of_xeros_contacts_are_read_and_hold_nothing(tmp_path):
    (path := tmp_path / "suppliers.csv").write_text(
        "*ContactName,AccountsPayableTaxCodeName,DueDateBillDay,DueDateBillTerm,SalesAccount,PurchasesAccount\n"
        "Acme,20% (VAT on Expenses),20,Following Month,200,0429\nBolt Co,,14,,,#REF!\nTwice,,,,,300\nTwice,,,,,310\n"
    )
    rows = load_table("suppliers", path, TableSettings()).select(
        ["payment_terms", "account_code", "tax_code", "problem"]
    )
    assert [tuple(row.values()) for row in rows.to_pylist()] == [
        ("20 Following Month", "0429", "20% (VAT on Expenses)", None),
        ("14", None, None, None),
        (None, None, None, None),
    ]
