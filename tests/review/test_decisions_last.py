"""What becomes of a decision once the checks have run again."""

import shutil

import pytest
from click.testing import CliRunner

from invoice_assets.cli import main
from invoice_assets.orchestration.running import run_company
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.review.scripted import outcome_text
from tests.companies import drop_invoice, statuses
from tests.review.literal_reports import held_against, invoice, publish_invoices


@pytest.fixture
def decide(company):
    def run(*arguments):
        result = CliRunner().invoke(main, ["decide", str(company.root), *arguments, "--reason", "Checked", "--no-run"])
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_a_command_says_which_hold_it_lifted(company, decide):
    publish_invoices(company, [invoice("misread.pdf", "already_posted", holds=[held_against("P-7", "already_posted")])])
    assert "This may lift already_posted" in decide("misread.pdf", "correct", "invoice_id=A-760")
    [decision] = read_decisions(company)
    assert "lifted" not in outcome_text(company, decision, has_run=True)
    publish_invoices(company, [invoice("misread.pdf")])
    assert "This lifted already_posted: P-7 is like it" in outcome_text(company, decision, has_run=True)


def test_a_taught_alias_and_other_decisions_outlast_the_output_folder(company, decide):
    (company.root / "suppliers.csv").write_text("supplier_id,name\nS1,Northern Holdings plc\n")
    stranger = {"supplier": "Quayside Trading", "tax_id": None, "iban": None}
    drop_invoice(company, "first.pdf", number="Q-100", **stranger)
    drop_invoice(company, "again.pdf", number="Q 100", shipping=10, **stranger)
    run_company(company)
    assert set(statuses(company).values()) == {"duplicate_invoice"}
    decide("first.pdf", "supplier", "S1")
    decide("first.pdf", "not-duplicate")

    shutil.rmtree(company.output)
    drop_invoice(company, "next.pdf", number="Q-273", shipping=25, **stranger)
    run_company(company)
    assert statuses(company) == dict.fromkeys(("first.pdf", "again.pdf", "next.pdf"), "validated")
