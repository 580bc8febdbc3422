"""Invoices as the ERP is to get them: balanced, coded and with a due date. The page shows what an export freezes."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

import pyarrow as pa

from invoice_assets.model.company import Company
from invoice_assets.model.errors import UserError
from invoice_assets.model.input_tables import PURCHASE_ORDERS, SUPPLIERS
from invoice_assets.model.invoice_rows import invoice_from_row
from invoice_assets.model.published_tables import INVOICE_DETAILS, INVOICE_LINES, INVOICES, ORDER_USAGE
from invoice_assets.model.schema import Table, TableRow
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.export.bill_lines import balanced_amounts
from invoice_assets.publishing.export.codes import CODES, Coder
from invoice_assets.publishing.export.due_dates import Read, with_due_dates
from invoice_assets.records.originals import original_path
from invoice_assets.values.terms import read_terms

DETAILS = [name for name in INVOICE_DETAILS.names if name not in ("evidence", "page_views")]


def prepared_bills(company: Company, read: Read, documents: pa.Table) -> Iterator[TableRow]:
    """Rows of `exports`, for those of these rows of `reconciliation` that are real invoices."""

    def by_invoice(table: Table, columns: list[str] | None = None) -> dict[tuple[str, int], list[TableRow]]:
        grouped = defaultdict(list)
        for row in among(read(table, columns or table.names), "document_id", document_ids).to_pylist():
            grouped[row["document_id"], row["part"]].append(row)
        return grouped

    settings, document_ids = company.settings().export, documents["document_id"]
    if settings.payment_terms and not read_terms(settings.payment_terms):
        raise UserError(f'{company.settings_file}: export.payment_terms is not understood. Write it as "30 days".')
    invoices, details = by_invoice(INVOICES), by_invoice(INVOICE_DETAILS, DETAILS)
    lines, usage = by_invoice(INVOICE_LINES), by_invoice(ORDER_USAGE)
    suppliers = among(read(SUPPLIERS, SUPPLIERS.names), "supplier_id", documents["supplier_id"].drop_null())
    listed = {row["supplier_id"]: row for row in suppliers.to_pylist()}
    po_ids = {row["po_id"] for rows in (*lines.values(), *usage.values()) for row in rows} - {None}
    coder = Coder(company, settings, among(read(PURCHASE_ORDERS, ["po_id", "line", *CODES]), "po_id", list(po_ids)))

    for row in with_due_dates(documents, read, settings.payment_terms).to_pylist():
        if (key := (row["document_id"], row["part"])) not in invoices:
            continue
        (stated,), (invoice,), read_lines = details[key], invoices[key], sorted(lines[key], key=itemgetter("line"))
        supplier = listed.get(invoice["supplier_id"], {})
        bill = stated | invoice | row | balanced_amounts(invoice_from_row(stated), invoice["currency"], read_lines)
        bill |= {"lines": read_lines, "usage": usage[key], "listed_tax_id": supplier.get("tax_id")}
        bill["has_original"] = bool(row["sha256"]) and original_path(company, row["sha256"]).exists()
        bill["is_only_a_total"] = not read_lines and stated["subtotal"] is None and stated["tax"] is None
        yield coder.coded(bill, supplier)
