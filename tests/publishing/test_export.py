import shutil
import signal
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from invoice_assets.cli import main
from invoice_assets.model.errors import UserError
from invoice_assets.publishing.export import batch_folder, export_cleared, void_batch, write_batch
from invoice_assets.publishing.export import batches as export
from invoice_assets.records.actions import Reject
from invoice_assets.records.batches import batches_digest, exports_table, list_batches, voids_digest
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import append_decision
from tests.companies import COMMAND
from tests.publishing.bills import rows_of
from tests.review.literal_reports import FORMULA, MARKUP, invoice, publish_invoices

KILLED_EXPORT = """
import os, signal, sys
from invoice_assets.model.company import Company
from invoice_assets.publishing.export import batches as export, delivery
from invoice_assets.records import batches

module, name = {"batches": batches, "export": export, "delivery": delivery}[sys.argv[2]], sys.argv[3]
step = getattr(module, name)

def die_after(*arguments):
    step(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

setattr(module, name, die_after)
export.export_cleared(Company.open(sys.argv[1]), "ap")
"""


def documents_in_files(company):
    return sorted(row["document_id"] for path in company.records.rglob("*-invoices.csv") for row in rows_of(path))


def reject(company, row):
    append_decision(company, Binding.of(row), Reject(arrival=1), made_by="ap", reason="Not ours")


def test_a_batch_has_the_cleared_invoices_in_major_units_once(company):
    credit = invoice("b", "released", -500, currency="JPY", document_type="credit_note", lines=[])
    usage = [{"document_id": "a", "part": 1, "po_id": "PO-1", "po_line": "1", "quantity": Decimal(4)}]
    publish_invoices(
        company, [invoice("a", tax=20, has_all_lines=True), credit, invoice("held", "missing_po")], order_usage=usage
    )
    [(batch, (invoices, lines, workbook))] = export_cleared(company, "ap")
    assert (batch.number, batch.invoice_count, batch.made_by) == (1, 2, "ap")
    assert [(row["document_id"], row["gross_amount"]) for row in rows_of(invoices)] == [("a", "120.00"), ("b", "-500")]
    assert [(row["quantity"], row["unit_price"], row["amount"]) for row in rows_of(lines)] == [
        ("4", "25.00", "100.00"),
        ("", "", "-500"),
    ]
    first = dict(
        zip(
            *CalamineWorkbook.from_path(workbook)
            .get_sheet_by_name("Invoices", load_merged_cells=False)
            .to_python()[:2],
            strict=True,
        )
    )
    assert (first["gross_amount"], first["invoice_date"]) == (120, date(2026, 3, 17))
    assert exports_table(company)["usage"][0][0]["quantity"].as_py() == 4
    assert export_cleared(company, "ap") == []


def test_the_same_pages_under_another_name_are_not_exported_again(company):
    publish_invoices(company, [invoice("a")])
    export_cleared(company, "ap")
    publish_invoices(company, [invoice("renamed", sha256=invoice("a")["sha256"]), invoice("b")])
    export_cleared(company, "ap")
    assert documents_in_files(company) == ["a", "b"]


def test_a_batch_is_written_again_as_it_was_frozen(company, tmp_path):
    publish_invoices(company, [invoice("a")])
    [(_, paths)] = export_cleared(company, "ap")
    shutil.rmtree(company.output)
    again = write_batch(company, 1, tmp_path / "erp")
    assert [path.read_bytes() for path in again[:2]] == [path.read_bytes() for path in paths[:2]]


def test_a_void_batch_frees_its_invoices_and_leaves_no_file(company):
    publish_invoices(company, [invoice("a")])
    export_cleared(company, "ap")
    digests = batches_digest(company), voids_digest(company)
    void_batch(company, 1, made_by="ap", reason="The period was closed")
    assert batches_digest(company) != digests[0] and voids_digest(company) != digests[1]
    assert (len(exports_table(company)), batch_folder(company, 1).exists()) == (0, False)
    with pytest.raises(UserError, match="The period was closed"):
        write_batch(company, 1)
    with pytest.raises(UserError, match="voided batches"):
        export_cleared(company, "ap")
    publish_invoices(company, [invoice("a")])
    assert [batch.number for batch, _ in export_cleared(company, "ap")] == [2]


def test_a_report_older_than_a_decision_is_refused(company):
    publish_invoices(company, [invoice("a")])
    reject(company, invoice("a"))
    with pytest.raises(UserError, match="decisions"):
        export_cleared(company, "ap")
    assert list_batches(company) == []


def test_a_rejection_made_while_the_export_is_reading_stops_it(company, monkeypatch):
    publish_invoices(company, [invoice("a")])
    read = export._cleared_invoices
    monkeypatch.setattr(export, "_cleared_invoices", lambda *given: (reject(company, invoice("a")), read(*given))[1])
    with pytest.raises(UserError, match="decisions"):
        export_cleared(company, "ap")
    assert list_batches(company) == []


def test_an_exported_invoice_takes_no_decision(company):
    publish_invoices(company, [invoice("a")])
    export_cleared(company, "ap")
    with pytest.raises(UserError, match="exported in batch 1"):
        reject(company, invoice("a"))


def test_two_exports_at_once_make_one_batch(company):
    publish_invoices(company, [invoice(f"{number:03}") for number in range(300)])
    arguments = [*COMMAND, "export", company.root, "--no-run"]
    exports = [subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(len(process.communicate()[0].splitlines()) for process in exports) == [0, 3]
    assert [process.returncode for process in exports] == [0, 0]
    assert documents_in_files(company) == [f"{number:03}" for number in range(300)]


@pytest.mark.parametrize("step", ["batches add_batch", "delivery write_atomically", "export write_batch"])
def test_an_export_that_is_killed_is_finished_by_the_next(company, step):
    publish_invoices(company, [invoice("a"), invoice("b")])
    killed = subprocess.run([sys.executable, "-c", KILLED_EXPORT, company.root, *step.split()], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert [(batch.number, len(paths)) for batch, paths in export_cleared(company, "ap")] == [(1, 3)]
    assert documents_in_files(company) == ["a", "b"]


def test_a_folder_that_cannot_be_written_loses_no_batch(company, tmp_path):
    publish_invoices(company, [invoice("a")])
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="cannot be written"):
        export_cleared(company, "ap", tmp_path / "file" / "erp")
    [(batch, paths)] = export_cleared(company, "ap", tmp_path / "erp")
    assert (batch.number, paths[0].parent) == (1, tmp_path / "erp")


def test_another_batch_of_the_same_number_is_not_overwritten(company, tmp_path):
    publish_invoices(company, [invoice("a")])
    (waiting := tmp_path / "batch-0001-invoices.csv").write_text("another company's")
    with pytest.raises(UserError, match="holds other rows"):
        export_cleared(company, "ap", tmp_path)
    assert waiting.read_text() == "another company's"


def test_formulas_and_markup_stay_text(company):
    lines = [{"description": FORMULA, "amount": Decimal(100)}]
    publish_invoices(
        company, [invoice(f"{FORMULA}.pdf", supplier_name=MARKUP, lines=lines, tax=20, has_all_lines=True)]
    )
    [(_, (invoices, lines, workbook))] = export_cleared(company, "ap")
    assert (rows_of(invoices)[0]["document_id"], rows_of(invoices)[0]["supplier_name"]) == (f"'{FORMULA}.pdf", MARKUP)
    assert rows_of(lines)[0]["description"] == f"'{FORMULA}"
    assert (
        FORMULA
        in CalamineWorkbook.from_path(workbook).get_sheet_by_name("Lines", load_merged_cells=False).to_python()[1]
    )


def test_the_command_exports_lists_and_voids(company):
    def run(*options):
        return CliRunner().invoke(main, ["export", str(company.root), "--no-run", "--by", "ap", *options])

    publish_invoices(company, [invoice("a")])
    assert run().stdout.splitlines()[0].endswith("batch-0001-invoices.csv")
    assert (run().exit_code, run().stdout) == (0, "")
    assert [run(*options).exit_code for options in (("--void", "1"), ("--again", "9"), ("--reason", "x"))] == [2, 2, 2]
    assert run("--void", "1", "--reason", "Refused").exit_code == 0
    assert run("--list").stdout.endswith("by ap: Refused\n")


@pytest.mark.parametrize("kept", ["batches", "output"])
def test_records_from_before_a_batch_are_refused(company, tmp_path, kept):
    publish_invoices(company, [invoice("a")])
    shutil.copy(company.records / "records.sqlite", tmp_path)
    export_cleared(company, "ap")
    shutil.copy(tmp_path / "records.sqlite", company.records)
    shutil.rmtree(company.output if kept == "batches" else company.records / "batches")
    for _ in range(2):
        with pytest.raises(UserError, match="older than the files beside it"):
            export_cleared(company, "ap")


def test_no_file_of_a_batch_is_overwritten(company):
    publish_invoices(company, [invoice("a")])
    [(_, (invoices, _, workbook))] = export_cleared(company, "ap")
    written = workbook.stat().st_ino
    write_batch(company, 1)
    assert workbook.stat().st_ino == written
    invoices.write_text("edited")
    with pytest.raises(UserError, match="holds other rows"):
        write_batch(company, 1)
    assert invoices.read_text() == "edited"
