"""Whole runs and single assets through Dagster, on real Sail."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import dagster as dg
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from invoice_assets.cli.run import run
from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import PUBLISHED_TABLES, RECONCILIATION
from invoice_assets.orchestration import tasks
from invoice_assets.orchestration.running import run_company
from invoice_assets.publishing import freshness, publication
from invoice_assets.publishing.freshness import stale_inputs
from invoice_assets.publishing.generations import current_generation
from invoice_assets.records.actions import Reject
from invoice_assets.records.binding import Binding
from invoice_assets.records.decision_log import append_decision
from invoice_assets.storage.tables import TableStore
from tests.companies import drop_invoice, materialize, published_rows, statuses
from tests.review.literal_reports import invoice, publish_invoices

MATCHING = {
    *("invoice_details", "canonical_invoices", "canonical_lines", "duplicate_check", "duplicate_findings"),
    *("po_reconciliation", "invoices", "invoice_lines", "holds", "order_usage", "po_balances"),
}


def made_again(shown):
    return {name for name, each in shown.items() if "reused" in each.metadata and not each.metadata["reused"].value}


def versions(shown):
    return {name: each.tags["dagster/data_version"] for name, each in shown.items()}


def new_files(shown):
    return [shown[name].metadata["new_files"].value for name in ("ocr_lines", "extracted_invoices")]


def reject(company, document_id):
    [row] = (
        row for row in current_generation(company).read(RECONCILIATION).to_pylist() if row["document_id"] == document_id
    )
    append_decision(company, Binding.of(row), Reject(arrival=1), made_by="ap", reason="Not ours")


def test_a_run_works_only_on_what_is_new_or_damaged(company, tmp_path):
    drop_invoice(company, "a.pdf")
    (company.inbox / "notes.txt").write_text("Not an invoice")
    _, first = materialize(company)
    assert new_files(first) == [2, 2]

    _, again = materialize(company)
    assert (made_again(again), versions(again), current_generation(company).number) == (set(), versions(first), 1)

    reject(company, "notes.txt")
    _, decided = materialize(company)
    assert made_again(decided) == MATCHING | {"decisions", "learnt_aliases", "withdrawn_rows", "teachings"}
    assert versions(decided)["learnt_aliases"] == versions(first)["learnt_aliases"]

    drop_invoice(company, "b.pdf", number="INV-2002", tax_rate=5)
    assert new_files(materialize(company)[1]) == [1, 1]
    assert statuses(company) == {"a.pdf": "validated", "b.pdf": "validated", "notes.txt": "rejected"}
    before = published_rows(company)

    for path in company.output.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9] + b"?" * 9)
    with pytest.raises(UserError, match="damaged"):
        current_generation(company)
    assert new_files(materialize(company)[1]) == [3, 3]
    assert published_rows(company) == before


def test_run_lists_the_inbox_once_and_names_the_report_by_its_lasting_path(company, monkeypatch):
    drop_invoice(company, "a.pdf")
    listings, list_inbox = [], freshness.list_inbox
    run_company(company)
    monkeypatch.setattr(freshness, "list_inbox", lambda *given: listings.append(1) or list_inbox(*given))
    drop_invoice(company, "b.pdf", number="INV-2002", tax_rate=5)
    generation = run_company(company)
    assert (len(listings), len(statuses(company))) == (1, 2)
    assert [
        table.name for table in PUBLISHED_TABLES if pq.read_schema(generation.table_file(table)) != table.schema
    ] == []

    (company.output / "latest").unlink()
    printed = CliRunner().invoke(run, [str(company.root)]).stdout.rpartition("Report: ")[2].strip()
    assert printed == str(company.output / "latest" / "report.html") and Path(printed).is_file()


def test_an_asset_is_materialized_alone_and_the_report_refuses_a_mixture(company):
    with pytest.raises(UserError, match="has not been materialized"):
        materialize(company, "duplicate_check")
    drop_invoice(company, "a.pdf")
    published = run_company(company)
    assert run_company(company) == published

    (company.root / "suppliers.csv").write_text("supplier_id,name\nS1,Harrowgate Fasteners Ltd\n,Nameless\n")
    result, shown = materialize(company, "suppliers")
    assert (set(shown), shown["suppliers"].metadata["dagster/row_count"].value) == ({"suppliers"}, 2)
    [check] = result.get_asset_check_evaluations()
    assert check.metadata["faults"].value == ["suppliers.csv row 3: supplier_id is empty"]
    assert set(materialize(company, "holds")[1]) == {"holds"}
    with pytest.raises(UserError, match="another version of suppliers"):
        materialize(company, "published_report")
    assert current_generation(company) == published


def test_a_failure_just_before_publication_leaves_the_last_report_whole(company, monkeypatch):
    published = publish_invoices(company, [invoice("a.pdf")])
    assert stale_inputs(company, published) == []
    drop_invoice(company, "b.pdf", number="INV-2002")

    def fail(company):
        raise OSError("No space left on device")

    monkeypatch.setattr(publication, "close_arrival", fail)
    with pytest.raises(OSError, match="No space"):
        run_company(company)
    assert current_generation(company) == published
    assert all(published.file(name).exists() for name in published.files)
    assert stale_inputs(company, published) == ["documents"]


def test_a_failed_download_and_a_lost_original_are_rows_and_are_tried_again(company):
    company.sources_file.write_text(json.dumps([{"id": "far.pdf", "sha256": "0" * 64, "url": "http://"}]))
    drop_invoice(company, "a.pdf")
    materialize(company, "downloaded_documents", "mailbox", "intake", "documents")
    moved = shutil.move(company.records / "originals", company.root / "moved")
    rows = run_company(company).read(RECONCILIATION).to_pylist()
    errors = {row["document_id"]: row["error"] for row in rows if row["status"] == "extraction_error"}
    assert "missing or damaged" in errors["a.pdf"]
    assert "The download from" in errors["far.pdf"]

    shutil.move(moved, company.records / "originals")
    run_company(company)
    assert statuses(company) == {"a.pdf": "validated", "far.pdf": "extraction_error"}


def failing(reading):
    raise ZeroDivisionError


@pytest.mark.parametrize(("is_rejected", "tries"), [(False, [1, 1, 0]), (True, [1, 0])])
def test_a_file_that_always_fails_is_not_tried_on_every_run(company, monkeypatch, is_rejected, tries):
    monkeypatch.setattr(tasks, "line_rows", failing)
    drop_invoice(company, "a.pdf")
    found = [new_files(materialize(company)[1])[0]]
    assert statuses(company) == {"a.pdf": "extraction_error"}
    if is_rejected:
        reject(company, "a.pdf")
    found += [materialize(company, "ocr_lines")[1]["ocr_lines"].metadata["new_files"].value for _ in tries[1:]]
    assert found == tries


def test_nothing_is_published_if_an_input_has_lost_its_row(company):
    drop_invoice(company, "a.pdf")
    published, store = run_company(company), TableStore(company.output.as_uri())
    stored = store.find(RECONCILIATION)
    row = stored.arrow().to_pylist()[0] | {"document_id": "b.pdf"}
    store.commit(replace(store.draft(RECONCILIATION, RECONCILIATION.from_rows([row, row])), origin=stored.origin))
    with pytest.raises(RuntimeError, match=r"a.pdf part 1 has 1 inputs and 0 rows.*repeats the key b.pdf, 1"):
        materialize(company, "published_report")
    result, shown = materialize(company, raise_on_error=False)
    assert [
        check.passed
        for check in result.get_asset_check_evaluations()
        if check.asset_key == dg.AssetKey("po_reconciliation")
    ] == [False, False]
    assert ("published_report" in shown, current_generation(company)) == (False, published)
