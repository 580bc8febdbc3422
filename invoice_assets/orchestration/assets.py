"""The asset graph. Each asset runs one step and reports its table."""

from collections.abc import Iterator

import dagster as dg

from invoice_assets.model import document_tables, input_tables, matching_tables, published_tables, record_tables
from invoice_assets.model.schema import Table
from invoice_assets.orchestration.metadata import described, materialized
from invoice_assets.orchestration.resources import CompanyRun
from invoice_assets.publishing.generations import REPORT, WORKBOOK
from invoice_assets.publishing.summary import summarize, summary_markdown

COMPANY_TABLES = (
    input_tables.SUPPLIERS,
    input_tables.PURCHASE_ORDERS,
    input_tables.GOODS_RECEIPTS,
    input_tables.POSTED_INVOICES,
    input_tables.INTAKE,
)
RECORDS = (record_tables.DECISIONS, record_tables.EXPORTS)
ON_SAIL = {"spark", "parquet"}


def _specs(tables: tuple[Table, ...]) -> list[dg.AssetSpec]:
    return [dg.AssetSpec(table.name, **described(table)) for table in tables]


@dg.multi_asset(specs=_specs(COMPANY_TABLES))
def company_tables(company: CompanyRun) -> Iterator[dg.MaterializeResult]:
    problems = company.run.load_tables().problems
    for problem in problems.slice(0, 20).to_pylist():
        dg.get_dagster_logger().warning("{file} row {row}: {cause}".format(**problem))
    yield from (materialized(company.run, table) for table in COMPANY_TABLES)


@dg.multi_asset(specs=_specs(RECORDS))
def records(company: CompanyRun) -> Iterator[dg.MaterializeResult]:
    company.run.load_records()
    yield from (materialized(company.run, table) for table in RECORDS)


@dg.asset(**described(document_tables.DOWNLOADED_DOCUMENTS))
def downloaded_documents(company: CompanyRun) -> dg.MaterializeResult:
    company.run.download()
    return materialized(company.run, document_tables.DOWNLOADED_DOCUMENTS)


@dg.asset(deps=[downloaded_documents, "intake"], **described(document_tables.DOCUMENTS))
def documents(company: CompanyRun) -> dg.MaterializeResult:
    company.run.take_in()
    return materialized(company.run, document_tables.DOCUMENTS)


@dg.asset(**described(input_tables.STRUCTURED_INVOICES))
def structured_invoices(company: CompanyRun) -> dg.MaterializeResult:
    company.run.take_in_structured()
    return materialized(company.run, input_tables.STRUCTURED_INVOICES)


@dg.asset(deps=[documents], kinds=ON_SAIL, **described(document_tables.OCR_LINES))
def ocr_lines(company: CompanyRun) -> dg.MaterializeResult:
    return materialized(company.run, document_tables.OCR_LINES, stage=company.run.read())


@dg.asset(deps=[ocr_lines], kinds=ON_SAIL, **described(document_tables.DOCUMENT_ELEMENTS))
def document_elements(company: CompanyRun) -> dg.MaterializeResult:
    return materialized(company.run, document_tables.DOCUMENT_ELEMENTS, stage=company.run.lay_out())


@dg.asset(deps=[document_elements], kinds=ON_SAIL, **described(document_tables.EXTRACTED_INVOICES))
def extracted_invoices(company: CompanyRun) -> dg.MaterializeResult:
    return materialized(company.run, document_tables.EXTRACTED_INVOICES, stage=company.run.extract())


CANONICAL = {"canonical_invoices": matching_tables.CANONICAL_INVOICES, "invoice_lines": matching_tables.CANONICAL_LINES}
CANONICAL_INPUTS = (extracted_invoices, structured_invoices, "intake", "suppliers", "decisions")


@dg.multi_asset(
    specs=[
        dg.AssetSpec(name, deps=CANONICAL_INPUTS, kinds=ON_SAIL, **described(table))
        for name, table in CANONICAL.items()
    ]
)
def canonical(company: CompanyRun) -> Iterator[dg.MaterializeResult]:
    company.run.canonicalize()
    yield from (materialized(company.run, table, name) for name, table in CANONICAL.items())


@dg.asset(
    deps=[*CANONICAL, "posted_invoices", "exports"],
    kinds=ON_SAIL,
    **described(matching_tables.DUPLICATE_CHECK),
)
def duplicate_check(company: CompanyRun) -> dg.MaterializeResult:
    company.run.check_duplicates()
    return materialized(company.run, matching_tables.DUPLICATE_CHECK)


@dg.asset(
    deps=[duplicate_check, "purchase_orders", "goods_receipts"],
    kinds=ON_SAIL,
    **described(published_tables.RECONCILIATION),
)
def po_reconciliation(company: CompanyRun) -> dg.MaterializeResult:
    company.run.reconcile()
    return materialized(company.run, published_tables.RECONCILIATION, "po_reconciliation")


@dg.asset(
    deps=[po_reconciliation],
    description="A new generation of the published tables, the HTML report and the workbook. The schema, count and "
    "preview are those of `invoices`.",
    metadata=described(published_tables.INVOICES)["metadata"],
)
def published_report(company: CompanyRun) -> dg.MaterializeResult:
    generation = company.run.publish()
    table = materialized(company.run, published_tables.INVOICES)
    return dg.MaterializeResult(
        metadata={
            "summary": dg.MetadataValue.md(summary_markdown(summarize(generation))),
            "report": dg.MetadataValue.path(generation.path / REPORT),
            "workbook": dg.MetadataValue.path(generation.path / WORKBOOK),
            **(table.metadata or {}),
        }
    )
