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
from invoice_assets.model.record_tables import EXPORTS
from invoice_assets.model.schema import TableRow
from invoice_assets.model.signs import AMOUNT_FIELDS
from invoice_assets.publishing.aggregates import among
from invoice_assets.publishing.due_dates import Read, with_due_dates
from invoice_assets.publishing.export.bill_lines import balanced_amounts
from invoice_assets.publishing.export.codes import CODES, Coder
from invoice_assets.records.originals import original_name
from invoice_assets.values.terms import read_terms

# Only the amounts, and what a batch keeps.
DETAILS = [name for name in INVOICE_DETAILS.names if name in (*EXPORTS.names, *AMOUNT_FIELDS, "taxes", "has_all_lines")]
# As Python's objects, all the bills of a large batch would take gigabytes.
BILLS_AT_ONCE = 1000


def prepared_bills(company: Company, read: Read, documents: pa.Table) -> Iterator[TableRow]:
    """Rows of `exports`, for those of these rows of `reconciliation` that are real invoices."""
    settings, records = company.settings().export, company.records
    if settings.payment_terms and not read_terms(settings.payment_terms):
        raise UserError(f'{company.settings_file}: export.payment_terms is not understood. Write it as "30 days".')
    tables = [
        read(INVOICE_DETAILS, DETAILS),
        *(read(each, each.names) for each in (INVOICES, INVOICE_LINES, ORDER_USAGE)),
    ]
    tables = [among(rows, "document_id", documents["document_id"]) for rows in tables]
    suppliers = among(read(SUPPLIERS, SUPPLIERS.names), "supplier_id", documents["supplier_id"].drop_null())
    listed = {row["supplier_id"]: row for row in suppliers.to_pylist()}
    po_ids = {po_id for rows in tables[2:] for po_id in rows["po_id"].drop_null().unique().to_pylist()}
    coder = Coder(company, settings, among(read(PURCHASE_ORDERS, ["po_id", "line", *CODES]), "po_id", list(po_ids)))

    documents = with_due_dates(documents, read, settings.payment_terms)
    for start in range(0, len(documents), BILLS_AT_ONCE):
        some = documents.slice(start, BILLS_AT_ONCE)
        details, invoices, lines, usage = (
            _by_invoice(among(rows, "document_id", some["document_id"])) for rows in tables
        )
        for row in some.to_pylist():
            if (key := (row["document_id"], row["part"])) not in invoices:
                continue
            (stated,), (invoice,), read_lines = details[key], invoices[key], sorted(lines[key], key=itemgetter("line"))
            supplier = listed.get(invoice["supplier_id"], {})
            bill = stated | invoice | row | balanced_amounts(invoice_from_row(stated), invoice["currency"], read_lines)
            bill |= {"lines": read_lines, "usage": usage[key], "listed_tax_id": supplier.get("tax_id")}
            bill["has_original"] = bool(row["sha256"]) and (records / original_name(row["sha256"])).exists()
            bill["is_only_a_total"] = not read_lines and stated["subtotal"] is None and stated["tax"] is None
            yield coder.coded(bill, supplier)


def _by_invoice(rows: pa.Table) -> dict[tuple[str, int], list[TableRow]]:
    grouped = defaultdict(list)
    for row in rows.to_pylist():
        grouped[row["document_id"], row["part"]].append(row)
    return grouped
