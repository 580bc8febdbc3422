"""Everything that Dagster needs for one company."""

from typing import Any

import dagster as dg

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.orchestration.assets import documents, learning, mailbox, matching, records, tables
from invoice_assets.orchestration.assets.report import published_report
from invoice_assets.orchestration.automation import daily_schedule, inbox_sensor
from invoice_assets.orchestration.checks import asset_checks
from invoice_assets.orchestration.naming import JOB, Naming
from invoice_assets.orchestration.resources import company_resources

TABLE_ASSETS = (*tables.ASSETS, *records.ASSETS, *mailbox.ASSETS, *documents.ASSETS, *learning.ASSETS, *matching.ASSETS)


def company_definitions(
    company: Company, naming: Naming, *, owns_instance: bool = False, **options: Any
) -> dg.Definitions:
    """`options` are those of `company_resources`."""
    try:
        schedule = daily_schedule(company.settings().schedule, naming)
    except dg.DagsterInvalidDefinitionError as error:
        raise UserError(f"{company.settings_file}: schedule: {error}") from error
    assets = [*(asset.definition(naming) for asset in TABLE_ASSETS), published_report(naming)]
    job = dg.define_asset_job(
        naming(JOB),
        dg.AssetSelection.assets(*assets),
        description="Takes in what is new, applies the rules and publishes the report.",
        # With a process a step, Sail would start again for each, at ten times the cost.
        executor_def=dg.in_process_executor,
    )
    return dg.Definitions(
        assets=assets,
        asset_checks=asset_checks(naming),
        jobs=[job],
        sensors=[inbox_sensor(company, naming, owns_instance=owns_instance)],
        schedules=[schedule],
        resources=company_resources(company, naming, **options),
        executor=dg.in_process_executor if owns_instance else None,
    )
