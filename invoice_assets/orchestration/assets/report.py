"""The published report."""

import dagster as dg

from invoice_assets.model.published_tables import INVOICES, PUBLISHED_TABLES
from invoice_assets.orchestration.metadata import described, previewed
from invoice_assets.orchestration.naming import Naming
from invoice_assets.orchestration.resources import DECLARED
from invoice_assets.publishing import verification
from invoice_assets.publishing.freshness import code_version
from invoice_assets.publishing.generations import REPORT, WORKBOOK
from invoice_assets.publishing.publication import publish_tables
from invoice_assets.publishing.summary import summarize, summary_markdown
from invoice_assets.storage.files import digest_of


def published_report(naming: Naming) -> dg.AssetsDefinition:
    @dg.asset(
        key=naming.key("published_report"),
        deps=[naming.key(table.name) for table in PUBLISHED_TABLES],
        description="A generation of the published tables, the HTML report and the workbook. The schema, count and "
        "preview are those of `invoices`.",
        metadata={"dagster/column_schema": described(INVOICES)["metadata"]["dagster/column_schema"]},
        group_name=naming("report"),
        code_version=code_version(),
        required_resource_keys={naming("company"), naming("tables")},
    )
    def publish(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        company, io = (getattr(context.resources, naming(name)) for name in ("company", "tables"))
        tables = {name: io.found(name) for name in DECLARED}
        verification.refuse_mixed(tables)
        # Dagster skips a blocking check when only the report is materialized, so publication asks for itself.
        if faults := verification.uncovered_inputs(io.sound) + verification.repeated_keys(io.sound):
            raise RuntimeError(f"Nothing was published, as the tables are not sound: {'; '.join(faults)}")
        generation = publish_tables(
            company.survey.company, tables, table_dates=company.survey.table_dates, ocr=company.survey.ocr
        )
        version = dg.DataVersion(digest_of(generation.versions)[:16])
        if not io.has_previews:
            return dg.MaterializeResult(data_version=version)
        return dg.MaterializeResult(
            data_version=version,
            metadata={
                "summary": dg.MetadataValue.md(summary_markdown(summarize(generation))),
                "report": dg.MetadataValue.path(generation.path / REPORT),
                "workbook": dg.MetadataValue.path(generation.path / WORKBOOK),
                **previewed(tables[INVOICES.name]),
            },
        )

    return publish
