"""Whole runs on real Sail, one after another."""

import json
import shutil

import pytest

from invoice_assets.model.errors import UserError
from invoice_assets.model.published_tables import RECONCILIATION
from invoice_assets.orchestration import publication
from invoice_assets.orchestration.steps import Run, run_steps
from invoice_assets.publishing.freshness import stale_inputs
from invoice_assets.publishing.generations import current_generation
from tests.companies import drop_invoice, published_rows, statuses


def new_files(company, spark, ocr=None):
    """How many files reading, layout and extraction each worked on."""
    with Run(company, lambda: spark, ocr).holding_lock() as run:
        run.publish()
        return [stage.new_files for stage in (run.read(), run.lay_out(), run.extract())]


def test_a_run_works_only_on_what_is_new_or_damaged(company, spark):
    drop_invoice(company, "a.pdf")
    (company.inbox / "notes.txt").write_text("Not an invoice")
    assert new_files(company, spark) == [2, 2, 2]
    drop_invoice(company, "b.pdf", number="INV-2002", tax_rate=5)
    assert new_files(company, spark) == [1, 1, 1]
    assert statuses(company) == {"a.pdf": "validated", "b.pdf": "validated", "notes.txt": "extraction_error"}
    before = published_rows(company)

    for path in company.output.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9] + b"?" * 9)
    with pytest.raises(UserError, match="damaged"):
        current_generation(company)
    assert new_files(company, spark) == [3, 3, 3]
    assert published_rows(company) == before


def test_a_failure_just_before_publication_leaves_the_last_report_whole(company, spark, monkeypatch):
    drop_invoice(company, "a.pdf")
    published = run_steps(company, spark)
    assert stale_inputs(company, published) == []
    drop_invoice(company, "b.pdf", number="INV-2002")

    def fail(company):
        raise OSError("No space left on device")

    monkeypatch.setattr(publication, "close_arrival", fail)
    with pytest.raises(OSError, match="No space"):
        run_steps(company, spark)
    assert current_generation(company) == published
    assert all(published.file(name).exists() for name in published.files)
    assert stale_inputs(company, published) == ["documents"]


def test_a_failed_download_and_a_lost_original_are_rows_and_are_not_cached(company, spark):
    source = {"id": "far.pdf", "sha256": "0" * 64, "url": "http://"}
    company.sources_file.write_text(json.dumps([source]))
    drop_invoice(company, "a.pdf")
    with Run(company, lambda: spark).holding_lock() as run:
        run.take_in()
        shutil.rmtree(company.records / "originals")
        rows = run.publish().read(RECONCILIATION).to_pylist()
    errors = {row["document_id"]: row["error"] for row in rows if row["status"] == "extraction_error"}
    assert "missing or damaged" in errors["a.pdf"]
    assert "The download from" in errors["far.pdf"]

    company.sources_file.unlink()
    drop_invoice(company, "a.pdf")
    run_steps(company, spark)
    assert statuses(company) == {"a.pdf": "validated"}


def test_nothing_is_published_if_an_input_has_lost_its_row(company, spark):
    drop_invoice(company, "a.pdf")
    with Run(company, lambda: spark).holding_lock() as run:
        run.reconcile()
        row = run.workspace.fetch(RECONCILIATION).to_pylist()[0] | {"document_id": "b.pdf"}
        shutil.rmtree(next(company.output.glob("work/*/reconciliation")))
        run.workspace.put(RECONCILIATION, RECONCILIATION.from_rows([row, row]))
        assert "a.pdf part 1 has 1 inputs and 0 rows" in run.uncovered_inputs()
        assert run.repeated_keys() == ["reconciliation repeats the key b.pdf, 1"]
        with pytest.raises(RuntimeError, match="Nothing was published"):
            run.publish()
    assert not (company.output / "CURRENT").exists()
