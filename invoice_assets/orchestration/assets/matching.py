"""The rules: who the supplier is, what is a duplicate, and what agrees with its order."""

from pyspark.sql import DataFrame

from invoice_assets.matching import steps
from invoice_assets.matching.canonical import details
from invoice_assets.matching.canonical.suppliers import supplier_directory as directory_of
from invoice_assets.model import matching_tables as tables
from invoice_assets.model import published_tables as published
from invoice_assets.orchestration.step import Step
from invoice_assets.orchestration.table_assets import table_asset
from invoice_assets.storage.tables import StoredTable


@table_asset(tables.SUPPLIER_DIRECTORY, group="matching")
def supplier_directory(step: Step, suppliers: DataFrame, learnt_aliases: DataFrame) -> DataFrame:
    return directory_of(suppliers, learnt_aliases)


@table_asset(published.INVOICE_DETAILS, group="matching")
def invoice_details(
    step: Step,
    documents: DataFrame,
    extracted_invoices: DataFrame,
    structured_invoices: DataFrame,
    decisions: DataFrame,
) -> DataFrame:
    return details.corrected_invoices(
        details.stated_invoices(documents, extracted_invoices, structured_invoices), decisions
    )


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
    known = (documents, structured_invoices, decisions, supplier_directory, learnt_aliases)
    return steps.canonicalize(step.workspace, invoice_details, *known, has_list=suppliers.is_present)


@table_asset(tables.DUPLICATE_CHECK, tables.DUPLICATE_FINDINGS, group="matching")
def duplicate_check(
    step: Step,
    canonical_invoices: DataFrame,
    exports: DataFrame,
    posted_invoices: DataFrame,
    decisions: DataFrame,
    supplier_directory: DataFrame,
) -> list[StoredTable]:
    return steps.check_duplicates(
        step.workspace, canonical_invoices, exports, posted_invoices, decisions, supplier_directory
    )


@table_asset(
    *(published.RECONCILIATION, published.INVOICES, published.INVOICE_LINES, published.HOLDS),
    *(published.ORDER_USAGE, published.PO_BALANCES),
    group="matching",
    reads=["tolerances"],
)
def po_reconciliation(
    step: Step,
    canonical_invoices: DataFrame,
    canonical_lines: DataFrame,
    duplicate_check: DataFrame,
    duplicate_findings: DataFrame,
    exports: DataFrame,
    posted_invoices: DataFrame,
    purchase_orders: DataFrame | None,
    goods_receipts: DataFrame | None,
    supplier_directory: DataFrame,
) -> list[StoredTable]:
    billing = steps.Billing(
        canonical_invoices, canonical_lines, duplicate_check, duplicate_findings, exports, posted_invoices
    )
    if purchase_orders is None:
        return steps.reconcile(step.workspace, billing, None)
    ordering = steps.Ordering(purchase_orders, goods_receipts, supplier_directory, step.settings.tolerances)
    return steps.reconcile(step.workspace, billing, ordering)


ASSETS = (supplier_directory, invoice_details, canonical_invoices, duplicate_check, po_reconciliation)
