from datetime import UTC, datetime

import dagster as dg

from invoice_assets.definitions import defs
from invoice_assets.intake.folders import COMPANY_VARIABLE
from tests.companies import drop_invoice, statuses

GRAPH = {
    "downloaded_documents",
    "mailbox",
    "documents",
    "ocr_lines",
    "document_elements",
    "extracted_invoices",
    "structured_invoices",
    "canonical_invoices",
    "invoice_lines",
    "duplicate_check",
    "po_reconciliation",
    "published_report",
}


def test_the_schedules_run_publishes_and_describes_every_asset(company, monkeypatch):
    monkeypatch.setenv(COMPANY_VARIABLE, str(company.root))
    drop_invoice(company, "a.pdf")
    definitions = defs()
    schedule = definitions.resolve_schedule_def("daily_run")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    context = dg.build_schedule_context(
        scheduled_execution_time=datetime(2026, 5, 4, 6, tzinfo=UTC), repository_def=definitions.get_repository_def()
    )
    [request] = schedule.evaluate_tick(context).run_requests

    result = definitions.resolve_job_def(schedule.job_name).execute_in_process(request.run_config)

    assert statuses(company) == {"a.pdf": "validated"}
    checks = {check.check_name: check.passed for check in result.get_asset_check_evaluations()}
    names = ("has_no_bad_rows", "has_all_mail", "matches_gold", "covers_every_input", "has_unique_keys")
    assert checks == dict.fromkeys(names, True)
    shown = {event.asset_key: event.materialization.metadata for event in result.get_asset_materialization_events()}
    assert {key.to_user_string() for key in shown} >= GRAPH
    for spec in definitions.resolve_all_asset_specs():
        assert spec.description and spec.code_version
        assert spec.metadata["dagster/column_schema"].columns
        assert {"dagster/row_count", "preview"} <= shown[spec.key].keys()
    assert shown[dg.AssetKey("invoice_lines")]["dagster/row_count"].value == 2
