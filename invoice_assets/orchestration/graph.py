"""Everything that Dagster needs for one company."""

import dagster as dg

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.limits import OcrMode
from invoice_assets.orchestration import assets, checks
from invoice_assets.orchestration.automation import daily_schedule, inbox_sensor, process_invoices
from invoice_assets.orchestration.resources import CompanyRun, SailResource


def company_definitions(company: Company, ocr: OcrMode | None = None, *, shows_bar: bool = False) -> dg.Definitions:
    settings = company.settings()
    try:
        schedule = daily_schedule(settings.schedule)
    except dg.DagsterInvalidDefinitionError as error:
        raise UserError(f"{company.settings_file}: schedule: {error}") from error
    sail = SailResource(url=settings.engine.url)
    return dg.Definitions(
        assets=dg.load_assets_from_modules([assets], group_name="invoices"),
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[process_invoices],
        sensors=[inbox_sensor(company)],
        schedules=[schedule],
        resources={
            "sail": sail,
            "company": CompanyRun(sail=sail, folder=str(company.root), ocr=ocr, shows_bar=shows_bar),
        },
        # With a process a step, Sail would start again for each, at ten times the cost.
        executor=dg.in_process_executor,
    )
