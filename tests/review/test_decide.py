import json

import pytest
from click.testing import CliRunner

from invoice_assets.cli import main
from invoice_assets.publishing.export import export_cleared
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.records.decisions import decisions_table, learnt_aliases, withdrawn_rows
from invoice_assets.records.originals import store_original
from tests.review.literal_reports import held_against, invoice, publish_invoices


@pytest.fixture
def decide(company):
    scan = store_original(company, b"a scan")
    doubted = [{"field": "supplier_name", "reason": "Faint"}]
    unread = dict.fromkeys(("invoice_id", "supplier_id", "supplier_name", "currency", "document_type"))
    invoices = [
        invoice("dear", "price_mismatch", sha256=scan, po_id="PO-1"),
        invoice("same bytes", "duplicate_invoice", sha256=scan, holds=[held_against("dear")]),
        invoice("same number", "duplicate_invoice", holds=[held_against("dear")]),
        invoice("stranger", "unknown_supplier", supplier_id=None, supplier_name="Acme Trading"),
        invoice("faint", "unknown_supplier", supplier_id=None, supplier_name="Acne", doubts=doubted),
        invoice("locked", "extraction_error", None, error="Locked", lines=[], **unread),
        invoice("clear", invoice_id="\x1b[2J"),
        invoice("original", "duplicate_invoice", holds=[held_against("copy")]),
        invoice("copy", "duplicate_invoice", holds=[held_against("original")]),
        invoice("replacing", "possible_duplicate"),
        invoice("no currency", "needs_review", currency=None),
        invoice("two"),
        invoice("two", part=2, first_page=2, last_page=2),
    ]
    suppliers = [{"supplier_id": "S1", "name": "Acme Tools"}, {"supplier_id": "S2", "name": "Bolt Co"}]
    order = {"po_id": "PO-1", "po_line": "3", "description": "Nuts", "ordered_quantity": 48}
    publish_invoices(company, invoices, suppliers=suppliers, po_balances=[order], posted_invoices=[{"row_id": "S1|7"}])

    def run(*arguments, reason="Checked"):
        options = ["--no-run", "--by", "ap", "--reason", reason]
        return CliRunner().invoke(main, ["decide", str(company.root), *arguments, *options])

    return run


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("nowhere", "reject"), "no document 'nowhere'"),
        (("two", "reject"), "Choose a part"),
        (("clear", "release"), "not held"),
        (("locked", "release"), "does not lift extraction_error"),
        (("same number", "release"), "does not lift duplicate_invoice"),
        (("no currency", "release"), "has no currency"),
        (("replacing", "not-duplicate"), "not held as a duplicate of any"),
        (("dear", "correct", "prepaid=1200"), "More than the total"),
        (("dear", "correct", "deductions=1.278"), "more than 2 decimals"),
        (("dear", "correct", "payable=5"), "cannot be corrected"),
        (("dear", "release", "0123"), "has changed"),
        (("same bytes", "not-duplicate"), "byte for byte"),
        (("same number", "not-duplicate", "clear"), "not held as a duplicate of clear"),
        (("dear", "supplier", "S9"), "has no 'S9'"),
        (("dear", "order", "PO-9"), "has no 'PO-9'"),
        (("dear", "withdraw"), "Reject it instead"),
        (("dear", "undo"), "no decision"),
        (("dear", "reject", "too", "dear"), "in quotes"),
        (("dear", "correct"), "Nothing was changed"),
        (("dear", "correct", "gross"), "FIELD=VALUE"),
        (("dear", "correct", "gross=1.278"), "more than 2 decimals"),
        (("dear", "correct", "gross=-5"), "credit note"),
        (("dear", "correct", "gross="), "Still needed: total"),
        (("dear", "correct", "lines.3.amount=1"), "no line 3"),
        (("locked", "correct", "invoice_id=7", "gross=5"), "currency, supplier"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_recorded(company, decide, arguments, message):
    result = decide(*arguments)
    assert (result.exit_code, read_decisions(company)) == (2, [])
    assert message in result.stderr


def test_a_decision_is_kept_with_who_and_why(company, decide):
    assert decide("two", "reject", "--part", "2", reason="").exit_code == 2
    assert decide("two", "reject", "--part", "2", reason="Not ours").exit_code == 0
    [decision] = read_decisions(company)
    assert (decision.made_by, decision.reason, decision.binding.first_page) == ("ap", "Not ours", 2)
    assert "no decision" in decide("two", "undo", "--part", "1").stderr
    assert "Undo that first" in decide("two", "order", "PO-1", "--part", "2").stderr


def test_a_release_names_what_was_shown(company, decide):
    fingerprint = decide("dear").stdout.split()[-1]
    assert decide("dear", "release", fingerprint).exit_code == 0
    [row] = decisions_table(company).to_pylist()
    assert row["released_values"] == "values 12000"
    assert ["price_mismatch" in digest for digest in row["released_holds"]] == [True]


def test_a_release_waits_for_the_checks_after_a_correction(decide):
    decide("dear", "correct", "gross=130")
    assert "once the checks have run again" in decide("dear", "release").stderr


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("dear", "correct", "gross=130", "tax=5"), ("dear", "correct", "gross=130.00")),
        (("dear", "correct", "lines.2.amount=5"), ("dear", "correct", "lines.2.amount=5,00")),
        (("stranger", "supplier", "S2"), ("stranger", "supplier", "S2", "--no-alias")),
        (("dear", "order", "PO-1"), ("dear", "correct", "po_ids=PO-1")),
        (("dear", "correct", "po_ids=PO-1"), ("dear", "order", "PO-1")),
        (("copy", "not-duplicate"), ("copy", "not-duplicate")),
        (("copy", "not-duplicate"), ("original", "not-duplicate")),
        (("S1|7", "withdraw"), ("S1|7", "withdraw")),
    ],
)
def test_a_decision_in_force_is_not_recorded_again(company, decide, first, second):
    decide(*first)
    again = decide(*second)
    assert (again.exit_code, "already decided" in again.stdout, len(read_decisions(company))) == (0, True, 1)


def test_a_correction_stores_only_what_is_new(company, decide):
    decide("dear", "correct", "gross=130")
    decide("dear", "correct", "gross=130", "payment_method=card")
    decide("dear", "undo", "1")
    assert json.loads(decisions_table(company)["corrections"][0].as_py()) == {"payment_method": "card"}


def test_an_alias_is_learnt_only_from_a_sure_name_that_no_supplier_has(company, decide):
    for document_id in ("stranger", "faint", "dear"):
        assert decide(document_id, "supplier", "S2").exit_code == 0
    assert learnt_aliases(company).to_pylist() == [
        {"alias": "Acme Trading", "supplier_id": "S2", "chosen_name": "Bolt Co", "chosen_tax_id": None}
    ]
    decide("stranger", "undo")
    decide("stranger", "supplier", "S2", "--no-alias")
    assert len(learnt_aliases(company)) == 0


def test_rows_of_the_tables_are_withdrawn(company, decide):
    decide("S1|7", "withdraw")
    decide("clear", "withdraw")
    assert withdrawn_rows(company) == {"S1|7", "clear"}
    decide("S1|7", "undo")
    assert withdrawn_rows(company) == {"clear"}


def test_a_pair_needs_lines_that_exist_and_a_sound_factor(company, decide):
    for factor in ("0", "-2", "1/0", "twelve", "1,5", "NaN", "Infinity", "1e30"):
        assert "is no factor" in decide("dear", "pair", "1", "3", "--factor", factor).stderr
    assert "has no line '2'" in decide("dear", "pair", "2", "3").stderr
    assert "such as PO-1:3" in decide("dear", "pair", "1", "1").stderr
    assert "no order with lines" in decide("clear", "pair", "1", "3").stderr
    assert "“Bolts” is 0.25 of “Nuts”" in decide("dear", "pair", "1", "PO-1:3", "--factor", "1/4").stdout
    assert "already decided" in decide("dear", "pair", "1", "3", "--factor", "0.25").stdout
    assert len(read_decisions(company)) == 1


def test_a_hold_and_an_exemption_are_recorded_once_and_only_one_teaches(company, decide):
    for action in ("exempt", "hold") * 2:
        assert decide("dear", action, reason="Disputed").exit_code == 0
    assert "has no supplier yet" in decide("locked", "exempt").stderr
    [row] = decisions_table(company).to_pylist()
    assert (row["hold_reason"], row["exempts_supplier"]) == ("Put on hold by ap in decision 2: Disputed", True)
    assert "no decision 2 that teaches" in decide("dear", "forget", "2").stderr
    assert "Decision 3 on dear: Forgot what decision 1 taught" in decide("dear", "forget").stdout
    assert decisions_table(company)["exempts_supplier"].to_pylist() == [False]


def test_what_an_exported_invoice_taught_is_forgotten_and_it_stays_exported(company, decide):
    decide("stranger", "supplier", "S2")
    publish_invoices(company, [invoice("stranger")])
    export_cleared(company, "ap")
    publish_invoices(company, [invoice("stranger", "exported", batch=1)])
    assert decide("stranger", "undo", "1").exit_code == decide("stranger", "hold").exit_code == 2
    for action, aliases in (("forget", 0), ("undo", 1)):
        assert (decide("stranger", action).exit_code, len(learnt_aliases(company))) == (0, aliases)
        assert decide("stranger").stdout.startswith("stranger: exported")


def test_a_documents_text_cannot_drive_the_terminal(decide):
    assert r"\x1b[2J" in decide("clear").stdout


def test_a_hold_after_a_lapsed_release_is_a_new_one(company, decide):
    """Or the release would clear the invoice as soon as it applied again."""
    decide("clear", "hold")
    publish_invoices(company, [invoice("clear", "on_hold")])
    decide("clear", "release")
    publish_invoices(company, [invoice("clear", "on_hold", has_lapsed_release=True)])
    decide("clear", "hold")
    assert "in decision 3" in decisions_table(company)["hold_reason"][0].as_py()
