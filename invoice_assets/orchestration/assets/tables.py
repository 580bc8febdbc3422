"""The company's tables, and the rows that are remembered from them."""

import pyarrow as pa

from invoice_assets.intake import remembering
from invoice_assets.intake.company_tables import load_company_table
from invoice_assets.intake.tables.loading import bad_rows_of
from invoice_assets.model.input_tables import POSTED_INVOICES, STRUCTURED_INVOICES, TABLE_FILES, TABLE_PROBLEMS
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import TableAsset, TableCheck, table_asset
from invoice_assets.publishing.freshness import Survey
from invoice_assets.publishing.report_rows import without_accounts
from invoice_assets.records.arrivals import open_arrival
from invoice_assets.records.decisions import decided_documents
from invoice_assets.records.remembered import remembered_digest
from invoice_assets.storage.tables import StoredTable


def _bad_rows(stored: StoredTable) -> list[str]:
    rows = bad_rows_of(stored.arrow(["bad_rows"])).to_pylist()
    return [without_accounts("{file} row {row}: {cause}".format(**row)) for row in rows]


def _file_asset(name: str) -> TableAsset:
    def load(step: Step) -> pa.Table | None:
        rows = load_company_table(step.company, step.settings, name, step.survey.table_files.get(name))
        step.is_final = Survey(step.company).digests([name]) == step.survey.digests([name])  # or it was saved meanwhile
        return rows

    check = TableCheck("has_no_bad_rows", "Every row of the file could be read.", _bad_rows)
    reads = [name, "need for orders"] if name == "suppliers" else [name]
    return TableAsset(load, [TABLE_FILES[name]], "tables", reads=reads, checks=[check])


@table_asset(TABLE_PROBLEMS, group="tables")
def table_problems(
    step: Step,
    suppliers: StoredTable,
    purchase_orders: StoredTable,
    goods_receipts: StoredTable,
    posted_invoices_file: StoredTable,
    invoices_file: StoredTable,
    intake: StoredTable,
) -> pa.Table:
    files = (suppliers, purchase_orders, goods_receipts, posted_invoices_file, invoices_file, intake)
    return bad_rows_of(*(stored.arrow(["bad_rows"]) for stored in files))


@table_asset(
    POSTED_INVOICES, group="remembered", state=lambda its: remembered_digest(its.survey.company, POSTED_INVOICES.name)
)
def posted_invoices(
    step: Step, posted_invoices_file: pa.Table, suppliers: pa.Table, withdrawn_rows: pa.Table
) -> pa.Table:
    rows = posted_invoices_file.select(POSTED_INVOICES.names)
    return remembering.posted_invoices(step.company, rows, suppliers, withdrawn_rows["row_id"].to_pylist())


@table_asset(
    STRUCTURED_INVOICES,
    group="remembered",
    state=lambda its: remembered_digest(its.survey.company, STRUCTURED_INVOICES.name),
)
def structured_invoices(
    step: Step, invoices_file: pa.Table, suppliers: pa.Table, withdrawn_rows: pa.Table, documents: StoredTable
) -> pa.Table:
    return remembering.structured_invoices(
        step.company,
        invoices_file.select(STRUCTURED_INVOICES.names),
        suppliers,
        open_arrival(step.company),
        withdrawn=withdrawn_rows["row_id"].to_pylist(),
        decided_ids=decided_documents(step.company),
        other_ids=documents.arrow(["document_id"])["document_id"],
    )


ASSETS = (*map(_file_asset, TABLE_FILES), table_problems, posted_invoices, structured_invoices)
