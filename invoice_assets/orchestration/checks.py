"""Asset checks. Each names what is wrong."""

import dagster as dg

from invoice_assets.extraction.gold import load_gold
from invoice_assets.orchestration.assets import extracted_invoices, po_reconciliation
from invoice_assets.orchestration.resources import CompanyRun
from invoice_assets.orchestration.verification import gold_differences

SHOWN_AT_MOST = 200


@dg.asset_check(asset=extracted_invoices, description="Each field given in gold/ is extracted with that value.")
def matches_gold(company: CompanyRun) -> dg.AssetCheckResult:
    run = company.run
    run.extract()
    answers = load_gold(run.company.gold) if run.company.gold.is_dir() else []
    return _verdict(gold_differences(run.workspace, answers), answers_compared=len(answers))


@dg.asset_check(asset=po_reconciliation, blocking=True, description="Every input has its row, exactly once.")
def covers_every_input(company: CompanyRun) -> dg.AssetCheckResult:
    return _verdict(company.run.uncovered_inputs())


@dg.asset_check(asset=po_reconciliation, blocking=True, description="No supplier, order, invoice or line key repeats.")
def has_unique_keys(company: CompanyRun) -> dg.AssetCheckResult:
    return _verdict(company.run.repeated_keys())


def _verdict(faults: list[str], **counts: int) -> dg.AssetCheckResult:
    named = {"faults": dg.MetadataValue.json(faults[:SHOWN_AT_MOST])} if faults else {}
    return dg.AssetCheckResult(passed=not faults, metadata={"fault_count": len(faults), **counts, **named})
