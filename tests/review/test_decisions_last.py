"""Decisions through the real rules."""

import shutil

from click.testing import CliRunner

from invoice_assets.cli import main
from invoice_assets.orchestration.steps import run_steps
from tests.companies import drop_invoice, statuses


def test_a_taught_alias_and_other_decisions_outlast_the_output_folder(company, spark):
    def decide(*arguments):
        result = CliRunner().invoke(main, ["decide", str(company.root), *arguments, "--reason", "Checked", "--no-run"])
        assert result.exit_code == 0, result.output

    (company.root / "suppliers.csv").write_text("supplier_id,name\nS1,Northern Holdings plc\n")
    stranger = {"supplier": "Quayside Trading", "tax_id": None, "iban": None}
    drop_invoice(company, "first.pdf", number="Q-100", **stranger)
    drop_invoice(company, "again.pdf", number="Q 100", shipping=10, **stranger)
    run_steps(company, spark)
    assert set(statuses(company).values()) == {"duplicate_invoice"}
    decide("first.pdf", "supplier", "S1")
    decide("first.pdf", "not-duplicate")

    shutil.rmtree(company.output)
    drop_invoice(company, "next.pdf", number="Q-273", shipping=25, **stranger)
    run_steps(company, spark)
    assert statuses(company) == dict.fromkeys(("first.pdf", "again.pdf", "next.pdf"), "validated")
