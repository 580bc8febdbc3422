"""The Dagster code location, for the company that INVOICE_ASSETS_COMPANY names, or else for the demo."""

import os

import dagster as dg

from invoice_assets.intake.folders import COMPANY_VARIABLE, DEMO_FOLDER, copy_example
from invoice_assets.model.company import Company
from invoice_assets.orchestration.graph import company_definitions


@dg.definitions
def defs() -> dg.Definitions:
    folder = os.environ.get(COMPANY_VARIABLE)
    return company_definitions(Company.open(folder) if folder else copy_example("demo", DEMO_FOLDER))
