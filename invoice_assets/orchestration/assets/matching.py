"""The rules: who the supplier is, what is a duplicate, and what agrees with its order."""

from pyspark.sql import DataFrame

from invoice_assets.matching import steps
from invoice_assets.matching.canonical import details, directory
from invoice_assets.matching.duplicates.bills import export_bills, register_bills
from invoice_assets.matching.orders.units import unit_conversions
from invoice_assets.matching.reconciliation import Reconciliation
from invoice_assets.model import matching_tables as tables
from invoice_assets.model import published_tables as published
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import table_asset
from invoice_assets.storage.tables import StoredTable

ORDER_TABLES = (tables.ORDER_LINES, tables.ORDER_HEADERS, tables.ORDER_PROBLEMS)


@table_asset(tables.SUPPLIER_DIRECTORY, group="matching")
def supplier_directory(step: Step, suppliers: DataFrame) -> DataFrame:
    return directory.supplier_directory(suppliers)


@table_asset(*ORDER_TABLES, group="matching")
def order_lines(
    step: Step, purchase_orders: DataFrame | None, goods_receipts: DataFrame | None, supplier_directory: DataFrame
) -> list[StoredTable]:
    if purchase_orders is None:
        return [step.workspace.store.draft(table, None) for table in ORDER_TABLES]
    return steps.prepare_orders(step.workspace, purchase_orders, goods_receipts, supplier_directory)


@table_asset(tables.SETTLED_BILLS, group="matching")
def settled_bills(
    step: Step, exports: DataFrame, posted_invoices: DataFrame, supplier_directory: DataFrame
) -> list[StoredTable]:
    sources = ((export_bills, exports), (register_bills, posted_invoices))
    bills = [as_bills(rows, supplier_directory) for as_bills, rows in sources if not rows.isEmpty()]
    return [step.workspace.write(tables.SETTLED_BILLS, *bills)]


@table_asset(published.INVOICE_DETAILS, group="matching")
def invoice_details(
    step: Step,
    documents: DataFrame,
    extracted_invoices: DataFrame,
    second_readings: StoredTable,
    structured_invoices: DataFrame,
    decisions: DataFrame,
) -> DataFrame:
    reread = second_readings.frame(step.workspace.spark) if second_readings.arrow(["learnt"]).drop_null() else None
    return details.invoice_details(documents, extracted_invoices, reread, structured_invoices, decisions)


@table_asset(tables.CANONICAL_INVOICES, tables.CANONICAL_LINES, group="matching")
def canonical_invoices(
    step: Step,
    invoice_details: DataFrame,
    documents: DataFrame,
    structured_invoices: DataFrame,
    decisions: DataFrame,
    supplier_directory: DataFrame,
    learnt_aliases: DataFrame,
    suppliers: StoredTable,
) -> list[StoredTable]:
    known = details.circumstances(invoice_details, documents, structured_invoices, decisions)
    return steps.canonicalize(
        step.workspace, invoice_details, known, supplier_directory, learnt_aliases, has_list=suppliers.is_present
    )


@table_asset(tables.DUPLICATE_CHECK, tables.DUPLICATE_FINDINGS, group="matching")
def duplicate_check(
    step: Step, canonical_invoices: DataFrame, settled_bills: StoredTable, decisions: DataFrame
) -> list[StoredTable]:
    return steps.check_duplicates(step.workspace, canonical_invoices, settled_bills, decisions)


@table_asset(
    *(published.RECONCILIATION, published.INVOICES, published.INVOICE_LINES, published.HOLDS),
    *(published.ORDER_USAGE, published.PO_BALANCES),
    group="matching",
    reads=["tolerances", "need for orders", "payment terms"],  # the last for the due dates that are published with it
)
def po_reconciliation(
    step: Step,
    canonical_invoices: DataFrame,
    canonical_lines: StoredTable,
    duplicate_check: DataFrame,
    duplicate_findings: StoredTable,
    exports: DataFrame,
    posted_invoices: DataFrame,
    decisions: StoredTable,
    order_lines: StoredTable | None,
    order_headers: DataFrame,
    order_problems: DataFrame,
) -> list[StoredTable]:
    work = step.workspace
    lines = canonical_lines.frame(work.spark)
    bills = Reconciliation(work, canonical_invoices, lines, duplicate_check, duplicate_findings, decisions)
    if order_lines is None:
        return bills.without_orders()
    orders = (order_lines.frame(work.spark), order_headers, order_problems)
    conversions = unit_conversions(canonical_lines, order_lines)
    return bills.with_orders(*orders, exports, posted_invoices, conversions, step.settings)


ASSETS = (
    *(supplier_directory, order_lines, settled_bills),
    *(invoice_details, canonical_invoices, duplicate_check, po_reconciliation),
)
