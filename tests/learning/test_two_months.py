from click.testing import CliRunner

from fixtures.demo.two_months import tell_two_months
from invoice_assets.cli import main
from invoice_assets.model.company import Company
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.publishing.generations import current_generation


def test_the_second_month_clears_untouched_and_a_forgotten_lesson_leaves_exports_alone(tmp_path):
    def run(name, *arguments):
        result = CliRunner().invoke(main, [name, str(tmp_path), *arguments])
        assert result.exit_code == 0, result.output
        return {
            row["document_id"]: row
            for row in current_generation(Company.open(tmp_path)).read(RECONCILIATION).to_pylist()
        }

    rows, cases = run("demo", "--learning"), tell_two_months()[0].cases
    for case in cases:
        row, bill = rows[case.document_id], case.bill
        assert (row["status"], row["invoice_id"], row["invoice_date"]) == (case.status, bill.number, bill.invoice_date)
    assert sum(row["is_touched"] for row in rows.values()) == 6

    kept, held = "second-month/quillon-QC-4002.pdf", "second-month/quillon-QC-4003.pdf"
    assert run("decide", held, "hold", "--reason", "Disputed")[held]["status"] == "on_hold"
    run("export")
    after = run("decide", "quillon-QC-4001.pdf", "forget", "--reason", "They changed their software")
    assert (after[kept]["status"], after[kept]["invoice_date"]) == ("exported", rows[kept]["invoice_date"])
    assert after[held]["invoice_date"] != rows[held]["invoice_date"]
